#include "driver/run/input.h"

#include "driver/failure.h"
#include "driver/run/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool open_reader(reader *in, const char *path) {
    struct stat status;
    in->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!in->file || fstat(fileno(in->file), &status) != 0)
        return fail("%s", strerror(errno));
    if (isatty(fileno(in->file)))
        return fail("this is a terminal; name a file, or pipe one in");
    bool whole_file = S_ISREG(status.st_mode) && ftello(in->file) == 0;
    in->size = whole_file ? (uint64_t)status.st_size : UNKNOWN_SIZE;
    return true;
}

/* NumPy has no bf16 or f8, so people keep their bits in raw or unsigned arrays. */
static bool settle_type(tensor_header *header, tenred_type wanted) {
    if (!wanted && !header->type)
        return fail("the file does not say what its %d-byte elements are; if they are %s",
                    header->element_size,
                    header->element_size == 2 ? "bfloat16, add --sdt=bf16"
                                              : "float8_e4m3fn, add --sdt=f8_e4m3");
    if (!wanted || wanted == header->type)
        return true;
    const tenred_type_info *info = tenred_type_get_info(wanted);
    bool holds_bits = !header->type || header->type == unsigned_of_size(header->element_size);
    if (!holds_bits || npy_holds(wanted) || info->size != header->element_size)
        return fail("--sdt=%s does not convert: it reads raw or unsigned elements of the same size "
                    "as bf16 or f8, and these are %s",
                    info->name, header->type ? tenred_type_get_info(header->type)->name : "raw");
    header->type = wanted;
    return true;
}

bool input_open(input *tensor, const char *path, const char *name, tenred_type type) {
    tensor->label = strcmp(path, "-") == 0 ? "standard input" : path;
    return (open_reader(&tensor->in, path) && header_read(&tensor->in, name, &tensor->header) &&
            settle_type(&tensor->header, type)) ||
           fail_in("%s", tensor->label);
}

bool input_describe(const input *tensor, tenred_memory_desc *md) {
    const tensor_header *header = &tensor->header;
    const tensor_shape *shape = &header->shape;
    if (!header->fortran_order)
        return succeeded(
            tenred_memory_desc_init(md, header->type, shape->rank, shape->dims, nullptr));
    int64_t strides[TENRED_MAX_DIMS] = {1};
    for (int i = 1; i < shape->rank; i++)
        strides[i] = strides[i - 1] * shape->dims[i - 1];
    return succeeded(
        tenred_memory_desc_init_strided(md, header->type, shape->rank, shape->dims, strides));
}

bool check_fits_device(const tenred_engine *engine, const char *what, uint64_t size) {
    const tenred_device_info *device = tenred_engine_get_device(engine);
    return size <= device->max_buffer_size ||
           fail("%s has %" PRIu64 " bytes, and the largest buffer of %s has %" PRIu64, what, size,
                device->name, device->max_buffer_size);
}

/* False where the elements cannot be used as they lie, or the file cannot be mapped. */
static bool try_mapping(input *tensor, uint64_t max_size) {
    const tensor_header *header = &tensor->header;
    size_t lead = header->offset % sysconf(_SC_PAGESIZE), size = lead + header->size;
    if (tensor->in.size == UNKNOWN_SIZE || header->big_endian || header->size == 0 ||
        lead % header->element_size != 0 || size > max_size)
        return false;
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(tensor->in.file),
                       (off_t)(header->offset - lead));
    if (bytes == MAP_FAILED)
        return false;
    tensor->bytes = bytes;
    tensor->mapped_size = size;
    tensor->arg.offset = lead;
    return true;
}

static void swap_bytes(void *elements, size_t size, int element_size) {
    for (size_t i = 0; element_size == 2 && i < size / 2; i++)
        ((uint16_t *)elements)[i] = __builtin_bswap16(((uint16_t *)elements)[i]);
    for (size_t i = 0; element_size == 4 && i < size / 4; i++)
        ((uint32_t *)elements)[i] = __builtin_bswap32(((uint32_t *)elements)[i]);
    for (size_t i = 0; element_size == 8 && i < size / 8; i++)
        ((uint64_t *)elements)[i] = __builtin_bswap64(((uint64_t *)elements)[i]);
}

static bool read_copy(input *tensor) {
    const tensor_header *header = &tensor->header;
    if (!reader_skip_to(&tensor->in, header->offset) ||
        !(tensor->bytes = reader_take(&tensor->in, header->size)))
        return false;
    if (header->big_endian)
        swap_bytes(tensor->bytes, header->size, header->element_size);
    return true;
}

static bool check_end(input *tensor) {
    uint64_t end = tensor->header.file_size;
    return !end ||
           (reader_skip_to(&tensor->in, end) &&
            (reader_at_end(&tensor->in) || fail("the file is damaged: it goes on past the %" PRIu64
                                                " bytes that its header claims",
                                                end)));
}

bool input_load(input *tensor, tenred_engine *engine, tenred_stream *stream) {
    const tenred_device_info *device = tenred_engine_get_device(engine);
    if (!check_fits_device(engine, "the tensor", tensor->header.size) ||
        !(try_mapping(tensor, device->max_buffer_size) || read_copy(tensor)) || !check_end(tensor))
        return fail_in("%s", tensor->label);

    tenred_memory **memory = &tensor->arg.memory;
    size_t size = tensor->arg.offset + tensor->header.size;
    if (device->shares_host_memory)
        return succeeded(tenred_memory_wrap(memory, engine, tensor->bytes, size, true));
    return succeeded(tenred_memory_create(memory, engine, size)) &&
           succeeded(tenred_memory_write(*memory, stream, 0, tensor->bytes, size));
}

bool input_make_row_major(input *tensor, tenred_engine *engine, tenred_stream *stream) {
    if (!tensor->header.fortran_order)
        return true;
    tenred_reduction_desc copy = {.outputs = {{.alg = TENRED_COPY}}};
    tenred_args args = {.src = tensor->arg};
    if (!input_describe(tensor, &copy.src))
        return false;
    /* As bits, since storing an f8 infinity would saturate it. */
    copy.src.type = unsigned_of_size(tensor->header.element_size);
    bool ok = succeeded(tenred_memory_desc_init(&copy.outputs[0].dst, copy.src.type, copy.src.rank,
                                                copy.src.dims, nullptr)) &&
              succeeded(tenred_memory_create(&args.dst[0].memory, engine, tensor->header.size)) &&
              succeeded(tenred_reduce(stream, &copy, &args));
    tenred_memory_destroy(tensor->arg.memory);
    tensor->arg = args.dst[0];
    tensor->header.fortran_order = false;
    return ok;
}

void input_close(input *tensor) {
    tenred_memory_destroy(tensor->arg.memory);
    if (tensor->mapped_size)
        munmap(tensor->bytes, tensor->mapped_size);
    else
        free(tensor->bytes);
    if (tensor->in.file && tensor->in.file != stdin)
        fclose(tensor->in.file);
}
