#include "driver/bench/limit.h"

#include "driver/check/fill.h"
#include "driver/check/parallel.h"
#include "driver/failure.h"

#include <math.h>
#include <stdlib.h>

/* NVIDIA's driver does not report the last-level cache, which has 50 MB on an H100. */
constexpr int LEAST_ROTATION = 512 << 20;
constexpr int MOST_ROTATION = 1 << 30;
constexpr int CACHE_PASSES = 4;
constexpr int PAGE = 4096;
constexpr int NOISE_PERIOD = 1 << 20;
constexpr int SIZE_CLASSES = 64;   /* one for each power of two */
constexpr int SIZES_IN_CLASS = 64; /* within one of these steps, time is taken to follow size */
constexpr int MOST_CHOICES = 3;

constexpr double CLEAR_LEAD = 1.03;

static const char plain_read[] = {
#embed "plain_read.cl" suffix(, 0)
};

static const struct variant {
    const char *kernel;
    tenred_device_kind kind;
    int vector_size, depth, group_size;
    int groups_per_unit; /* 0: as many groups as there are tiles */
} variants[] = {
    {"tiles_1", TENRED_DEVICE_GPU, 16, 1, 256, 0},
    {"tiles_4", TENRED_DEVICE_GPU, 16, 4, 256, 0},
    {"tiles_8", TENRED_DEVICE_GPU, 16, 8, 256, 0},
    {"tiles_4", TENRED_DEVICE_GPU, 16, 4, 256, 8},
    {"tiles_8", TENRED_DEVICE_GPU, 16, 8, 256, 4},
    {"streams_1_ahead_0", TENRED_DEVICE_CPU, 64, 1, 1, 16},
    {"streams_4_ahead_0", TENRED_DEVICE_CPU, 64, 4, 1, 1},
    {"streams_4_ahead_0", TENRED_DEVICE_CPU, 64, 4, 1, 16},
    {"streams_8_ahead_0", TENRED_DEVICE_CPU, 64, 8, 1, 1},
    {"streams_1_ahead_32", TENRED_DEVICE_CPU, 64, 1, 1, 16},
    {"streams_1_ahead_64", TENRED_DEVICE_CPU, 64, 1, 1, 16},
    {"streams_2_ahead_64", TENRED_DEVICE_CPU, 64, 2, 1, 1},
    {"streams_4_ahead_16", TENRED_DEVICE_CPU, 64, 4, 1, 1},
};

typedef struct size_class {
    const struct variant *fastest;
    int choices; /* how often it was chosen */
    double seconds_per_byte[SIZES_IN_CLASS];
} size_class;

struct yardstick {
    station *station;
    effort effort;
    uint64_t rotation;
    cl_program program;
    cl_kernel kernels[COUNT_OF(variants)], nothing;
    tenred_memory *data, *sink;
    timing empty;
    size_class classes[SIZE_CLASSES];
};

typedef struct reading {
    const yardstick *yardstick;
    cl_kernel kernel;
    size_t global_size, group_size;
    cl_ulong pitch, copies; /* the pitch is in vectors */
} reading;

uint64_t rotation_for(const tenred_device_info *device) {
    uint64_t wanted = CACHE_PASSES * device->cache_size;
    wanted = wanted < LEAST_ROTATION ? LEAST_ROTATION : min_of(wanted, MOST_ROTATION);
    return min_of(wanted, min_of(device->max_buffer_size / 2, device->memory_size / 8));
}

static bool enqueue_reading(void *context, int64_t call) {
    const reading *r = context;
    cl_ulong first = call % r->copies * r->pitch;
    cl_int status = r->pitch ? clSetKernelArg(r->kernel, 1, sizeof first, &first) : CL_SUCCESS;
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(tenred_stream_get_cl_queue(r->yardstick->station->stream),
                                        r->kernel, 1, nullptr, &r->global_size, &r->group_size, 0,
                                        nullptr, nullptr);
    return cl_succeeded(status, "launch a plain kernel");
}

static bool time_reading(reading *r, effort how, timing *t) {
    return measure(r->yardstick->station->stream, enqueue_reading, r, how, t);
}

static bool build(yardstick *y) {
    const char *source = plain_read;
    cl_device_id device = tenred_engine_get_cl_device(y->station->engine);
    cl_int status;
    y->program = clCreateProgramWithSource(tenred_engine_get_cl_context(y->station->engine), 1,
                                           &source, nullptr, &status);
    if (status == CL_SUCCESS)
        status = clBuildProgram(y->program, 1, &device, "-w", nullptr, nullptr);
    for (size_t i = 0; i < COUNT_OF(variants) && status == CL_SUCCESS; i++)
        y->kernels[i] = clCreateKernel(y->program, variants[i].kernel, &status);
    if (status == CL_SUCCESS)
        y->nothing = clCreateKernel(y->program, "nothing", &status);
    return cl_succeeded(status, "build the plain kernels");
}

bool yardstick_create(yardstick **out, station *on, effort how, uint64_t rotation) {
    yardstick *y = calloc(1, sizeof *y);
    if (!y)
        return fail_for_memory();
    y->station = on;
    y->effort = how;
    y->rotation = rotation;
    if (!build(y) || !station_reserve(on, &y->sink, PAGE, false) ||
        !time_reading(&(reading){y, y->nothing, 1, 1, 0, 1}, how, &y->empty)) {
        yardstick_destroy(y);
        return false;
    }
    *out = y;
    return true;
}

void yardstick_destroy(yardstick *y) {
    if (!y)
        return;
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (y->kernels[i])
            clReleaseKernel(y->kernels[i]);
    if (y->nothing)
        clReleaseKernel(y->nothing);
    if (y->program)
        clReleaseProgram(y->program);
    tenred_memory_destroy(y->data);
    tenred_memory_destroy(y->sink);
    free(y);
}

double yardstick_empty(const yardstick *y) {
    return y->empty.median;
}

/* Pages that were never written may all be one page of zeros, so every byte gets noise. */
static bool reserve_noise(yardstick *y, size_t size) {
    if (y->data && tenred_memory_size(y->data) >= size)
        return true;
    size = min_of(divide_up(size + y->rotation / 2, NOISE_PERIOD) * NOISE_PERIOD,
                  y->station->device->max_buffer_size);
    if (!station_reserve(y->station, &y->data, size, false) ||
        !host_reserve(&y->station->readback, NOISE_PERIOD))
        return false;
    tensor noise = tensor_of_bytes(TENRED_U64, y->station->readback.bytes, NOISE_PERIOD);
    fill_noise(&noise, 0);
    return succeeded(
               tenred_memory_write(y->data, y->station->stream, 0, noise.bytes, noise.size)) &&
           station_repeat(y->station, y->data, noise.size, size);
}

static bool time_variant(yardstick *y, const struct variant *v, uint64_t bytes, effort how,
                         timing *t) {
    size_t pitch = divide_up(bytes, PAGE) * PAGE, allowed = 1;
    reading r = {y, y->kernels[v - variants], .pitch = pitch / v->vector_size,
                 .copies = y->rotation ? divide_up(y->rotation, pitch) : 1};
    if (!reserve_noise(y, r.copies * pitch))
        return false;
    cl_mem data = tenred_memory_get_cl_buffer(y->data), sink = tenred_memory_get_cl_buffer(y->sink);
    cl_ulong count = divide_up(bytes, v->vector_size);
    cl_uint key = 1;
    cl_int status =
        clGetKernelWorkGroupInfo(r.kernel, tenred_engine_get_cl_device(y->station->engine),
                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof allowed, &allowed, nullptr);
    const struct {
        cl_uint index;
        size_t size;
        const void *value;
    } args[] = {
        {0, sizeof(cl_mem), &data},
        {2, sizeof count, &count},
        {3, sizeof key, &key},
        {4, sizeof(cl_mem), &sink},
    };
    for (size_t i = 0; i < COUNT_OF(args) && status == CL_SUCCESS; i++)
        status = clSetKernelArg(r.kernel, args[i].index, args[i].size, args[i].value);
    r.group_size = min_of(v->group_size, allowed);
    int64_t groups = divide_up(count, r.group_size * v->depth);
    if (v->groups_per_unit)
        groups = min_of(groups, v->groups_per_unit * y->station->device->compute_units);
    r.global_size = groups * r.group_size;
    return cl_succeeded(status, "set up a plain kernel") && time_reading(&r, how, t);
}

/* By the best round, which other work on the machine is least likely to have slowed. */
static bool choose_variant(yardstick *y, uint64_t bytes, size_class *class) {
    effort brief = {.rounds = 3, .seconds = y->effort.seconds / 8};
    double best = INFINITY;
    for (const struct variant *v = variants; v < variants + COUNT_OF(variants); v++) {
        timing t;
        if (v->kind != y->station->device->kind)
            continue;
        if (!time_variant(y, v, bytes, brief, &t))
            return false;
        if (t.least < best) {
            best = t.least;
            class->fastest = v;
        }
    }
    class->choices++;
    return class->fastest || fail("no plain kernel suits this kind of device");
}

static bool lower_rate(yardstick *y, const size_class *class, uint64_t bytes, double *rate) {
    timing t;
    if (!time_variant(y, class->fastest, bytes, y->effort, &t))
        return false;
    *rate = *rate > 0 ? fmin(*rate, t.median / bytes) : t.median / bytes;
    return true;
}

bool yardstick_limit(yardstick *y, uint64_t bytes, double rival, bool afresh, double *seconds) {
    *seconds = y->empty.median;
    if (bytes == 0)
        return true;
    /* Classes and steps are centred on powers of two, round which sizes gather. */
    uint64_t read = min_of(bytes, y->station->device->max_buffer_size / PAGE * PAGE);
    int place = (int)lround((log2((double)read) + 0.5) * SIZES_IN_CLASS);
    size_class *class = &y->classes[place / SIZES_IN_CLASS];
    double *rate = &class->seconds_per_byte[place % SIZES_IN_CLASS];
    if (!class->fastest && !choose_variant(y, read, class))
        return false;
    if ((afresh || *rate == 0 || *rate * bytes > rival) && !lower_rate(y, class, read, rate))
        return false;
    /* A limit that is clearly beaten may be that of a variant which won by chance. */
    if (*rate * bytes > CLEAR_LEAD * rival && class->choices < MOST_CHOICES &&
        !(choose_variant(y, read, class) && lower_rate(y, class, read, rate)))
        return false;
    *seconds = *rate * bytes;
    return true;
}
