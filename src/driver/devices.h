#ifndef TENRED_DRIVER_DEVICES_H
#define TENRED_DRIVER_DEVICES_H

#include <tenred/tenred.h>

/* Says what to install for each vendor that has a GPU in `pci_folder`, which is laid out as
 * Linux's /sys/bus/pci/devices, but none among `devices`. */
void print_missing_drivers(const char *pci_folder, const tenred_device_info *devices, int count);

#endif
