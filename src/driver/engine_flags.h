/* The flags that choose a device and how tenred uses it. */
#ifndef TENRED_DRIVER_ENGINE_FLAGS_H
#define TENRED_DRIVER_ENGINE_FLAGS_H

#include "driver/flags.h"

#include <limits.h>

typedef struct engine_settings {
    tenred_engine_params params;
    char cache_dir[PATH_MAX]; /* as the flag gave it */
} engine_settings;

/* Their settings are an engine_settings, for which zero is the default. */
extern const flag engine_flags[];

bool engine_open(const engine_settings *settings, tenred_engine **engine);
bool engine_settings_equal(const engine_settings *a, const engine_settings *b);

#endif
