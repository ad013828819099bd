/* tenred: tensor reductions for any OpenCL device.
 *
 * Rules that hold for the whole interface:
 *  - In a parameter struct, zero means the default. Its `reserved` members stay zero, which lets
 *    later versions add fields without changing its size.
 *  - A call that fails returns a status, leaves a message for tenred_last_error(), and does not
 *    write the handle. What a parameter struct points to is copied, unless it says otherwise.
 *  - Objects keep what they need alive, so they may be destroyed in any order, also while their
 *    work is in flight. Destroying NULL does nothing.
 *  - Every call is thread-safe, but an object must not be destroyed while a call is using it.
 */
#ifndef TENRED_TENRED_H
#define TENRED_TENRED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TENRED_VERSION_MAJOR 0
#define TENRED_VERSION_MINOR 1
#define TENRED_VERSION_PATCH 0

#if defined(_WIN32) && defined(TENRED_BUILDING_SHARED)
#define TENRED_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TENRED_API __attribute__((visibility("default")))
#else
#define TENRED_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define TENRED_MAX_DIMS 12
#define TENRED_MAX_BLOCKS 12
#define TENRED_MAX_OUTPUTS 4
#define TENRED_MAX_POST_OPS 32 /* for each output */
#define TENRED_MAX_SCALARS 8
#define TENRED_MAX_STATE_SIZE 128

/* ---- Status ---- */

typedef enum tenred_status {
    TENRED_OK,
    TENRED_INVALID,       /* the request is wrong on any device */
    TENRED_UNSUPPORTED,   /* the request is right, but this device or version cannot serve it */
    TENRED_OUT_OF_MEMORY, /* on the host or on the device */
    TENRED_NO_DEVICE,
    TENRED_BUILD_FAILED, /* the message holds the compiler's log */
    TENRED_DRIVER_ERROR,
} tenred_status;

/* The message of this thread's latest failed call, valid until its next one. */
TENRED_API const char *tenred_last_error(void);
TENRED_API const char *tenred_status_name(tenred_status status);
/* The version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
TENRED_API const char *tenred_version(void);

/* ---- Types, algorithms and post-ops ----
 * Each enum counts up from 1 without gaps, and its query gives NULL outside that range. */

typedef enum tenred_type {
    TENRED_F32 = 1,
    TENRED_F64,
    TENRED_F16,
    TENRED_BF16,
    TENRED_F8_E4M3,
    TENRED_F8_E5M2,
    TENRED_S8,
    TENRED_S16,
    TENRED_S32,
    TENRED_S64,
    TENRED_U8,
    TENRED_U16,
    TENRED_U32,
    TENRED_U64,
    TENRED_BOOL, /* one byte; any non-zero byte reads as 1 */
} tenred_type;

typedef struct tenred_type_info {
    const char *name;
    int size; /* in bytes */
    bool is_float;
    bool is_signed;
} tenred_type_info;

TENRED_API const tenred_type_info *tenred_type_get_info(tenred_type type);

typedef enum tenred_alg {
    TENRED_SUM = 1,
    TENRED_MUL,
    TENRED_PRODNZ,
    TENRED_MEAN,
    TENRED_MIN,
    TENRED_MAX,
    TENRED_ABSMAX,
    TENRED_ARGMIN,
    TENRED_ARGMAX,
    TENRED_AND,
    TENRED_OR,
    TENRED_XOR,
    TENRED_ALL,
    TENRED_ANY,
    TENRED_COUNT_NONZERO,
    TENRED_L1,
    TENRED_L2,
    TENRED_SUMSQUARE,
    TENRED_NORM_LP_MAX,
    TENRED_NORM_LP_SUM,
    TENRED_NORM_LP_POWER_P_MAX,
    TENRED_NORM_LP_POWER_P_SUM,
    TENRED_LOGSUMEXP,
    TENRED_VAR,
    TENRED_STD,
    TENRED_COPY,
    TENRED_CUSTOM, /* the next result of the descriptor's `reducer` */
} tenred_alg;

/* What kind of number an algorithm gives, which suggests a destination type. */
typedef enum tenred_result_kind {
    TENRED_RESULT_ELEMENT,  /* fits the source's type */
    TENRED_RESULT_TOTAL,    /* an integer for integers, but may outgrow the source's type */
    TENRED_RESULT_FRACTION, /* a fraction even for integers */
    TENRED_RESULT_INDEX,    /* needs s32 or s64 */
    TENRED_RESULT_COUNT,
    TENRED_RESULT_TRUTH,
} tenred_result_kind;

typedef struct tenred_alg_info {
    const char *name;
    const char *alias; /* another spelling, or NULL */
    tenred_result_kind result;
    bool integers_only;
    bool uses_p_and_eps;
    bool uses_correction;
} tenred_alg_info;

TENRED_API const tenred_alg_info *tenred_alg_get_info(tenred_alg alg);
/* A destination type for a caller who names none: NumPy's, but f32 for bf16 and f8 sources, and in
 * place of f64 for integers unless the device `has_f64`. An integer's absmax is unsigned. 0 if
 * `alg` or `source` is out of range. */
TENRED_API tenred_type tenred_alg_default_type(tenred_alg alg, tenred_type source, bool has_f64);

typedef enum tenred_post_op_kind {
    TENRED_POST_SUM = 1, /* adds alpha times what the destination held */
    TENRED_POST_ABS,
    TENRED_POST_CLIP,
    TENRED_POST_CLIP_V2,
    TENRED_POST_ELU,
    TENRED_POST_EXP,
    TENRED_POST_GELU_ERF,
    TENRED_POST_GELU_TANH,
    TENRED_POST_HARDSIGMOID,
    TENRED_POST_HARDSWISH,
    TENRED_POST_LINEAR,
    TENRED_POST_LOG,
    TENRED_POST_LOGISTIC,
    TENRED_POST_MISH,
    TENRED_POST_POW,
    TENRED_POST_RELU,
    TENRED_POST_ROUND,
    TENRED_POST_SOFT_RELU,
    TENRED_POST_SQRT,
    TENRED_POST_SQUARE,
    TENRED_POST_SWISH,
    TENRED_POST_TANH,
    TENRED_POST_ADD,
    TENRED_POST_SUB,
    TENRED_POST_MUL,
    TENRED_POST_DIV,
    TENRED_POST_MAX,
    TENRED_POST_MIN,
    TENRED_POST_GE,
    TENRED_POST_GT,
    TENRED_POST_LE,
    TENRED_POST_LT,
    TENRED_POST_EQ,
    TENRED_POST_NE,
    TENRED_POST_SELECT, /* keeps the result where `condition` is non-zero, else takes `operand` */
} tenred_post_op_kind;

typedef struct tenred_post_op_info {
    const char *name;
    int tensor_count; /* 1 for a binary post-op, 2 for select, else 0 */
} tenred_post_op_info;

TENRED_API const tenred_post_op_info *tenred_post_op_get_info(tenred_post_op_kind kind);

/* ---- Memory descriptors ---- */

typedef enum tenred_layout {
    TENRED_LAYOUT_ROW_MAJOR, /* dense; `padded_dims`, `strides` and `blocks` stay zero */
    TENRED_LAYOUT_STRIDED,   /* as those three members say */
    TENRED_LAYOUT_ANY,       /* not for a source: keeps the source's order and blocks */
} tenred_layout;

typedef struct tenred_block {
    int dim;
    int size;
} tenred_block;

/* A plain value with the meaning of oneDNN's blocking descriptor. The blocks are dense, the last
 * one innermost. A stride is in elements, and steps over all the blocks of its dimension. */
typedef struct tenred_memory_desc {
    tenred_type type;
    int rank;
    int64_t dims[TENRED_MAX_DIMS];
    tenred_layout layout;
    int block_count;
    tenred_block blocks[TENRED_MAX_BLOCKS];
    int64_t padded_dims[TENRED_MAX_DIMS]; /* 0: the extent rounded up to whole blocks */
    int64_t strides[TENRED_MAX_DIMS];
    uint64_t reserved[2];
} tenred_memory_desc;

/* Fills in a strided descriptor from a tag such as "abx", "nhwc" or "aBcd16b". NULL means
 * row-major, and "any" gives TENRED_LAYOUT_ANY. */
TENRED_API tenred_status tenred_memory_desc_init(tenred_memory_desc *md, tenred_type type, int rank,
                                                 const int64_t *dims, const char *tag);
/* Strides are in elements. A source's may be zero or negative. */
TENRED_API tenred_status tenred_memory_desc_init_strided(tenred_memory_desc *md, tenred_type type,
                                                         int rank, const int64_t *dims,
                                                         const int64_t *strides);
/* The bytes from the tensor's lowest element to the end of its highest, padding included.
 * 0 if it is empty, invalid or of TENRED_LAYOUT_ANY. */
TENRED_API size_t tenred_memory_desc_size(const tenred_memory_desc *md);
/* How many of those bytes lie before element zero: none, unless a stride is negative. */
TENRED_API size_t tenred_memory_desc_origin(const tenred_memory_desc *md);

/* ---- Engines ---- */

typedef struct tenred_engine tenred_engine;

typedef enum tenred_device_kind {
    TENRED_DEVICE_DEFAULT, /* a GPU if there is one, else a CPU */
    TENRED_DEVICE_GPU,     /* accelerators too */
    TENRED_DEVICE_CPU,
} tenred_device_kind;

/* A set of schedules and tuning values. Any profile runs on any device. */
typedef enum tenred_profile {
    TENRED_PROFILE_AUTO,
    TENRED_PROFILE_CPU,
    TENRED_PROFILE_GENERIC,
    TENRED_PROFILE_INTEL,
    TENRED_PROFILE_NVIDIA,
    TENRED_PROFILE_AMD,
    TENRED_PROFILE_MOBILE,
} tenred_profile;

/* How the lanes of a sub-group read and exchange data. */
typedef enum tenred_backend {
    TENRED_BACKEND_AUTO, /* the profile's own if the device has it, else local memory */
    TENRED_BACKEND_LOCAL,
    TENRED_BACKEND_KHRONOS,
    TENRED_BACKEND_INTEL,
    TENRED_BACKEND_NVIDIA,
} tenred_backend;

/* Both give NULL past the last value. */
TENRED_API const char *tenred_profile_name(tenred_profile profile);
TENRED_API const char *tenred_backend_name(tenred_backend backend);

/* Keeps compiled programs between runs. The callbacks may be called from any thread, and with
 * `user` they must stay valid as long as the engine or anything made from it lives. A key is a
 * short string of letters and digits. Entries are verified, so a store may lose or damage them. */
typedef struct tenred_binary_store {
    /* Returns the entry's size, or 0 if there is none, and copies it if `capacity` holds it. */
    size_t (*load)(void *user, const char *key, void *data, size_t capacity);
    void (*store)(void *user, const char *key, const void *data, size_t size);
    void *user;
} tenred_binary_store;

typedef struct tenred_engine_params {
    tenred_device_kind kind;
    int index; /* among the devices of that kind, over all platforms */
    tenred_profile profile;
    tenred_backend backend;
    int64_t max_fold;        /* at least 2: caps each phase's fold, and makes each phase a launch */
    bool plan_only;          /* no device: plans for a typical one of `profile`, and runs nothing */
    int max_programs;        /* kept in memory; default 256 */
    const char *cache_dir;   /* keeps binaries in this folder, which is created */
    uint64_t cache_dir_size; /* its cap in bytes; default 256 MiB */
    tenred_binary_store store; /* instead of a folder */
    uint64_t reserved[8];
} tenred_engine_params;

typedef struct tenred_device_info {
    char name[128];
    char platform[128];
    char driver[64];
    tenred_device_kind kind;
    int index; /* with `kind`, selects this device in tenred_engine_params */
    tenred_profile profile;
    tenred_backend backend;
    int compute_units;
    bool has_f64;
    bool shares_host_memory; /* tenred_memory_wrap() copies nothing that starts on a page */
    uint64_t memory_size;
    uint64_t max_buffer_size;
    uint64_t cache_size;
    uint64_t reserved[8];
} tenred_device_info;

typedef struct tenred_engine_stats {
    uint64_t programs_compiled; /* from source */
    uint64_t programs_loaded;   /* from a stored binary */
    uint64_t programs_cached;   /* in memory now */
    uint64_t reserved[5];
} tenred_engine_stats;

/* Counts the devices, and describes the first `capacity` of them. Having none is no error. */
TENRED_API tenred_status tenred_list_devices(tenred_device_info *devices, int capacity, int *count);

/* `params` may be NULL. */
TENRED_API tenred_status tenred_engine_create(tenred_engine **engine,
                                              const tenred_engine_params *params);
TENRED_API void tenred_engine_destroy(tenred_engine *engine);
/* Valid as long as the engine. The profile and back end are those in use. */
TENRED_API const tenred_device_info *tenred_engine_get_device(const tenred_engine *engine);
TENRED_API tenred_engine_stats tenred_engine_get_stats(tenred_engine *engine);

/* ---- Streams and memory ---- */

typedef struct tenred_stream tenred_stream;
typedef struct tenred_memory tenred_memory;

typedef struct tenred_stream_params {
    bool out_of_order;
    uint64_t reserved[4];
} tenred_stream_params;

/* `params` may be NULL. */
TENRED_API tenred_status tenred_stream_create(tenred_stream **stream, tenred_engine *engine,
                                              const tenred_stream_params *params);
TENRED_API void tenred_stream_destroy(tenred_stream *stream);
/* Returns when everything enqueued so far has finished. */
TENRED_API tenred_status tenred_stream_wait(tenred_stream *stream);

/* A buffer on the device, with undefined contents. `size` may be 0. */
TENRED_API tenred_status tenred_memory_create(tenred_memory **memory, tenred_engine *engine,
                                              size_t size);
/* A buffer over the caller's bytes, which must outlive the work that uses it, and which the caller
 * must not change meanwhile. Results are certain to be in them after tenred_memory_sync(). */
TENRED_API tenred_status tenred_memory_wrap(tenred_memory **memory, tenred_engine *engine,
                                            void *data, size_t size, bool read_only);
TENRED_API void tenred_memory_destroy(tenred_memory *memory);
TENRED_API size_t tenred_memory_size(const tenred_memory *memory);

/* These three run after all earlier work of the stream, and return when they are done. */
TENRED_API tenred_status tenred_memory_write(tenred_memory *memory, tenred_stream *stream,
                                             size_t offset, const void *data, size_t size);
TENRED_API tenred_status tenred_memory_read(tenred_memory *memory, tenred_stream *stream,
                                            size_t offset, void *data, size_t size);
TENRED_API tenred_status tenred_memory_sync(tenred_memory *memory, tenred_stream *stream);

/* ---- Describing a reduction ---- */

/* A tensor that a post-op reads has the destination's rank, and its extents or 1s. */
typedef struct tenred_post_op {
    tenred_post_op_kind kind;
    double alpha; /* for TENRED_POST_SUM too, 0 means 0 */
    double beta;
    tenred_memory_desc operand;
    tenred_memory_desc condition;
    uint64_t reserved[2];
} tenred_post_op;

typedef struct tenred_output_desc {
    tenred_alg alg;
    tenred_memory_desc dst;
    double p;          /* finite and at least 1; default 1 */
    double eps;        /* finite and not negative */
    double correction; /* var and std divide by the count less this */
    const tenred_post_op *post_ops;
    int post_op_count;
    uint64_t reserved[4];
} tenred_output_desc;

/* The caller's own algorithm. `source` is OpenCL C that defines
 *
 *     typedef ... state;
 *     state identity(void);
 *     state lift(value x, long index, scalars args);
 *     state combine(state a, state b, scalars args);    associative and commutative
 *     void finish(state s, long count, scalars args, result *out);
 *
 * `args.at[i]` is tenred_args.scalars[i]. `finish` sets out[k], with from_real() or from_integer(),
 * for the k-th output whose algorithm is TENRED_CUSTOM. */
typedef struct tenred_reducer {
    const char *source;
    size_t state_size; /* at least sizeof(state); default 16, at most TENRED_MAX_STATE_SIZE */
    uint64_t reserved[2];
} tenred_reducer;

typedef enum tenred_nan {
    TENRED_NAN_PROPAGATE,
    TENRED_NAN_SKIP
} tenred_nan;
typedef enum tenred_ties {
    TENRED_TIES_FIRST,
    TENRED_TIES_LAST
} tenred_ties;
typedef enum tenred_overflow {
    TENRED_OVERFLOW_SATURATE,
    TENRED_OVERFLOW_WRAP
} tenred_overflow;
typedef enum tenred_rounding {
    TENRED_ROUNDING_NEAREST,
    TENRED_ROUNDING_TRUNCATE
} tenred_rounding;
typedef enum tenred_acc_mode {
    TENRED_ACC_STRICT,
    TENRED_ACC_F16,
    TENRED_ACC_F64
} tenred_acc_mode;
typedef enum tenred_scratchpad_mode {
    TENRED_SCRATCHPAD_LIBRARY,
    TENRED_SCRATCHPAD_USER,
} tenred_scratchpad_mode;

/* As `axis_count`: every axis, in ascending order. */
#define TENRED_ALL_AXES (-1)

typedef struct tenred_reduction_desc {
    tenred_memory_desc src;
    /* Negative axes count from the end, and their order defines an arg algorithm's index. A
     * destination keeps them as 1s or drops them. With an `axis_count` of 0, the reduced axes are
     * those where the destination has 1 and the source does not. */
    int axes[TENRED_MAX_DIMS];
    int axis_count;
    tenred_output_desc outputs[TENRED_MAX_OUTPUTS]; /* end at the first without an `alg` */
    tenred_reducer reducer;
    tenred_nan nan;
    tenred_ties ties;
    tenred_overflow overflow;
    tenred_rounding rounding;
    tenred_acc_mode acc_mode;
    tenred_scratchpad_mode scratchpad;
    bool batch_invariant;
    uint64_t reserved[16];
} tenred_reduction_desc;

/* ---- Primitive descriptors ---- */

typedef struct tenred_primitive_desc tenred_primitive_desc;

typedef struct tenred_plan_info {
    const char *schedule; /* the first phase's */
    int phase_count;
    int launch_count;
    bool block_reads; /* reads with the sub-group back end's own block reads */
    bool general;     /* runs on the programs of tenred_engine_prepare() */
    uint64_t reserved[4];
} tenred_plan_info;

typedef enum tenred_text {
    TENRED_TEXT_PROBLEM, /* one line of arguments for `tenred bench` */
    TENRED_TEXT_PLAN,    /* collapse, phases, scratchpads, work sizes and defines */
    TENRED_TEXT_SOURCE,  /* the OpenCL C program of a launch */
} tenred_text;

/* Checks and plans; compiles nothing. */
TENRED_API tenred_status tenred_primitive_desc_create(tenred_primitive_desc **pd,
                                                      tenred_engine *engine,
                                                      const tenred_reduction_desc *desc);
TENRED_API void tenred_primitive_desc_destroy(tenred_primitive_desc *pd);

/* The layouts that were chosen, always as TENRED_LAYOUT_STRIDED and valid as long as `pd`, or NULL
 * past the last. Operands are numbered as in tenred_args. */
TENRED_API const tenred_memory_desc *tenred_primitive_desc_get_dst(const tenred_primitive_desc *pd,
                                                                   int output);
TENRED_API const tenred_memory_desc *
tenred_primitive_desc_get_operand(const tenred_primitive_desc *pd, int operand);
/* The bytes that tenred_args.scratchpad needs under TENRED_SCRATCHPAD_USER. */
TENRED_API size_t tenred_primitive_desc_get_scratchpad_size(const tenred_primitive_desc *pd);
TENRED_API tenred_plan_info tenred_primitive_desc_get_plan(const tenred_primitive_desc *pd);
/* Writes text as snprintf does, and returns its full length, or 0 on failure. `launch` matters
 * only to TENRED_TEXT_SOURCE. */
TENRED_API size_t tenred_primitive_desc_print(const tenred_primitive_desc *pd, tenred_text what,
                                              int launch, char *buffer, size_t capacity);

/* ---- Primitives ---- */

typedef struct tenred_primitive tenred_primitive;

/* A tensor in a buffer. `offset` is that of element zero, in bytes: any multiple of the element
 * size. An empty tensor needs no memory. */
typedef struct tenred_arg {
    tenred_memory *memory;
    size_t offset;
} tenred_arg;

typedef struct tenred_args {
    tenred_arg src;
    tenred_arg dst[TENRED_MAX_OUTPUTS];
    /* What the post-ops read: by output, then by post-op, a condition after its operand. */
    const tenred_arg *operands;
    int operand_count;
    tenred_arg scratchpad;              /* under TENRED_SCRATCHPAD_USER; may hold anything */
    double scalars[TENRED_MAX_SCALARS]; /* for the caller's own reducer */
    uint64_t reserved[8];
} tenred_args;

/* Builds the plan's programs, or finds them in the engine's cache. */
TENRED_API tenred_status tenred_primitive_create(tenred_primitive **primitive,
                                                 const tenred_primitive_desc *pd);
TENRED_API void tenred_primitive_destroy(tenred_primitive *primitive);
/* Enqueues and returns; never compiles and never waits. */
TENRED_API tenred_status tenred_primitive_execute(const tenred_primitive *primitive,
                                                  tenred_stream *stream, const tenred_args *args);

/* Describes, creates and executes, with a bounded cache: for shapes that change on each call. */
TENRED_API tenred_status tenred_reduce(tenred_stream *stream, const tenred_reduction_desc *desc,
                                       const tenred_args *args);

/* Builds a few general programs for the algorithms, types, post-ops and options of `desc`, whose
 * shapes, layouts and axes are ignored. From then on they serve every such reduction on this
 * engine, and none compiles. */
TENRED_API tenred_status tenred_engine_prepare(tenred_engine *engine,
                                               const tenred_reduction_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
