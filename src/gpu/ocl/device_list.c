/* Walking the platforms, to number their devices. */
#include "gpu/ocl/device.h"

#include <pthread.h>

constexpr int MAX_PLATFORMS = 32;
constexpr int MAX_DEVICES = 256;
constexpr int PLATFORM_NOT_FOUND_KHR = -1001;

typedef struct device_list {
    struct {
        cl_device_id id;
        tenred_device_kind kind;
        int index;
    } devices[MAX_DEVICES];
    int count;
    int count_of[TENRED_DEVICE_CPU + 1];
} device_list;

static tenred_status list_platform(device_list *list, cl_platform_id platform) {
    cl_device_id ids[MAX_DEVICES];
    cl_uint count;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
    if (code == CL_OUT_OF_HOST_MEMORY)
        return driver_status("clGetDeviceIDs", code);
    /* A driver whose hardware is gone must not hide the devices of the others. */
    if (code != CL_SUCCESS)
        return TENRED_OK;
    for (cl_uint i = 0; i < count && list->count < MAX_DEVICES; i++, list->count++) {
        tenred_device_kind kind;
        TRY(device_kind(ids[i], &kind));
        list->devices[list->count].id = ids[i];
        list->devices[list->count].kind = kind;
        list->devices[list->count].index = list->count_of[kind]++;
    }
    return TENRED_OK;
}

static tenred_status list_platforms(device_list *list) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (code == PLATFORM_NOT_FOUND_KHR)
        return TENRED_OK;
    TRY(driver_status("clGetPlatformIDs", code));
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        TRY(list_platform(list, platforms[i]));
    return TENRED_OK;
}

static tenred_status list_devices(device_list *list) {
    /* Loaders and drivers start up in these calls, and not all do so safely on two threads. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *list = (device_list){};
    pthread_mutex_lock(&lock);
    tenred_status status = list_platforms(list);
    pthread_mutex_unlock(&lock);
    return status;
}

static tenred_status query_listed(ocl_device *device, const device_list *list, int place) {
    TRY(device_query(device, list->devices[place].id));
    device->info.index = list->devices[place].index;
    return TENRED_OK;
}

tenred_status device_find(ocl_device *device, tenred_device_kind kind, int index) {
    device_list list;
    TRY(list_devices(&list));
    if (list.count == 0)
        return FAIL(TENRED_NO_DEVICE, "there is no OpenCL device; install a GPU's OpenCL driver, "
                                      "or PoCL to run on the CPU");
    if (kind == TENRED_DEVICE_DEFAULT)
        kind = list.count_of[TENRED_DEVICE_GPU] > 0 ? TENRED_DEVICE_GPU : TENRED_DEVICE_CPU;
    for (int place = 0; place < list.count; place++)
        if (list.devices[place].kind == kind && list.devices[place].index == index)
            return query_listed(device, &list, place);
    return FAIL(TENRED_NO_DEVICE, "there is no OpenCL %s with index %d; the number of them is %d",
                kind == TENRED_DEVICE_GPU ? "GPU" : "CPU", index, list.count_of[kind]);
}

tenred_status tenred_list_devices(tenred_device_info *devices, int capacity, int *count) {
    REQUIRE(count);
    if (capacity < 0)
        return FAIL(TENRED_INVALID, "capacity %d must not be negative", capacity);
    if (capacity > 0)
        REQUIRE(devices);
    device_list list;
    TRY(list_devices(&list));
    for (int place = 0; place < list.count && place < capacity; place++) {
        ocl_device device;
        TRY(query_listed(&device, &list, place));
        devices[place] = device.info;
    }
    *count = list.count;
    return TENRED_OK;
}
