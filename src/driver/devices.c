/* `tenred devices` */
#include "driver/devices.h"

#include "driver/commands.h"
#include "driver/failure.h"
#include "driver/flags.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int MAX_DEVICES = 256;
constexpr int PCI_DISPLAY_CONTROLLER = 0x03;
constexpr int PCI_ACCELERATOR = 0x12;

static const struct vendor {
    unsigned long pci_id;
    tenred_profile profile;
    bool has_accelerators; /* GPUs that do not call themselves display controllers */
    const char *name, *driver;
} vendors[] = {
    {0x10de, TENRED_PROFILE_NVIDIA, false, "NVIDIA",
     "Install NVIDIA's own driver: nvidia-driver and nvidia-opencl-icd on Debian, or\n"
     "`ubuntu-drivers install` on Ubuntu. In a container, /etc/OpenCL/vendors/nvidia.icd must\n"
     "also hold the line libnvidia-opencl.so.1."},
    {0x8086, TENRED_PROFILE_INTEL, false, "Intel",
     "Install Intel's compute runtime (intel-opencl-icd on Debian and Ubuntu), and join the group\n"
     "`render`."},
    {0x1002, TENRED_PROFILE_AMD, true, "AMD",
     "Install ROCm's OpenCL runtime (rocm-opencl-icd on Ubuntu, or rocm-opencl-runtime from AMD),\n"
     "and join the group `render`. Or install mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi."},
};

static unsigned long read_pci_number(const char *folder, const char *device, const char *name) {
    char path[PATH_MAX], text[32] = "";
    snprintf(path, sizeof path, "%s/%s/%s", folder, device, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    unsigned long number = fgets(text, sizeof text, file) ? strtoul(text, nullptr, 16) : 0;
    fclose(file);
    return number;
}

static bool has_gpu_on_bus(const char *folder, const struct vendor *v) {
    DIR *bus = opendir(folder);
    if (!bus)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(bus));) {
        unsigned long class = read_pci_number(folder, entry->d_name, "class") >> 16;
        found = (class == PCI_DISPLAY_CONTROLLER ||
                 (class == PCI_ACCELERATOR && v->has_accelerators)) &&
                read_pci_number(folder, entry->d_name, "vendor") == v->pci_id;
    }
    closedir(bus);
    return found;
}

void print_missing_drivers(const char *pci_folder, const tenred_device_info *devices, int count) {
    for (const struct vendor *v = vendors; v < vendors + COUNT_OF(vendors); v++) {
        bool has_driver = false;
        for (int i = 0; i < count; i++)
            has_driver |= devices[i].kind == TENRED_DEVICE_GPU && devices[i].profile == v->profile;
        if (!has_driver && has_gpu_on_bus(pci_folder, v))
            printf("\nThis machine has an %s GPU, but no OpenCL driver shows it.\n%s\n", v->name,
                   v->driver);
    }
}

static void print_device(const tenred_device_info *d, bool is_default) {
    printf("%s:%d  %s%s\n", d->kind == TENRED_DEVICE_GPU ? "gpu" : "cpu", d->index, d->name,
           is_default ? "  (default)" : "");
    printf("       platform %s, driver %s\n", d->platform, d->driver);
    printf("       profile %s, sub-group back end %s, %s\n", tenred_profile_name(d->profile),
           tenred_backend_name(d->backend), d->has_f64 ? "has f64" : "no f64");
    printf("       %d compute units, %.1f GiB of %s memory, buffers up to %.1f GiB\n",
           d->compute_units, d->memory_size / 0x1p30,
           d->shares_host_memory ? "the host's" : "its own", d->max_buffer_size / 0x1p30);
}

int devices_command(int argc, char **argv) {
    if (asks_for_help(argc, argv)) {
        puts("usage: tenred devices\n\n"
             "Lists the OpenCL devices, with the profile and the sub-group back end that tenred "
             "uses\n"
             "on each. The first word of an entry, such as gpu:0, is its name for --engine. On "
             "Linux,\n"
             "it says what to install for a GPU that has no driver. The exit status is 1 if there "
             "is\n"
             "no device.");
        return EXIT_DONE;
    }
    if (argc > 0) {
        fail_unknown_flag(argv[0], "devices");
        return failure_report(EXIT_USAGE);
    }
    static tenred_device_info devices[MAX_DEVICES];
    int count;
    if (!succeeded(tenred_list_devices(devices, MAX_DEVICES, &count)))
        return failure_report(EXIT_FAILED);
    count = count < MAX_DEVICES ? count : MAX_DEVICES;
    bool has_gpu = false;
    for (int i = 0; i < count; i++)
        has_gpu |= devices[i].kind == TENRED_DEVICE_GPU;
    for (int i = 0; i < count; i++)
        print_device(&devices[i],
                     devices[i].index == 0 && has_gpu == (devices[i].kind == TENRED_DEVICE_GPU));
    if (count == 0)
        puts("There is no OpenCL device. To run on the CPU, install PoCL: pocl-opencl-icd on "
             "Debian\n"
             "and Ubuntu.");
    print_missing_drivers("/sys/bus/pci/devices", devices, count);
    return count ? EXIT_DONE : EXIT_FAILED;
}
