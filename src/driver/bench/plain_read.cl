/* The yardstick: kernels that read every byte once and do as little else as they can. Each folds
 * what it reads into a few registers, and would store those if they matched an argument, so that
 * no load can be left out. `first` and `count` are in the kernel's own vectors. */

#define READER(name, vector)                                                                       \
    kernel void name(global const vector *restrict data, ulong first, ulong count, uint key,       \
                     global uint *restrict sink)

static inline void keep(uint4 folded, uint key, global uint *sink) {
    if ((folded.x ^ folded.y ^ folded.z ^ folded.w) == key)
        *sink = key;
}

/* For GPUs: neighbouring work-items read neighbouring vectors, `depth` each at a time, and a group
 * goes on to a further tile if there are fewer groups than tiles. */
static inline uint4 read_tiles(global const uint4 *restrict data, ulong count, const int depth) {
    uint4 folded = 0;
    uint lanes = get_local_size(0);
    ulong i = (ulong)get_group_id(0) * lanes * depth + get_local_id(0);
    for (; i + (depth - 1) * lanes < count; i += (ulong)get_global_size(0) * depth) {
#pragma unroll
        for (int k = 0; k < depth; k++)
            folded ^= data[i + k * lanes];
    }
    for (int k = 0; k < depth && i < count; k++, i += lanes)
        folded ^= data[i];
    return folded;
}

READER(tiles_1, uint4) {
    keep(read_tiles(data + first, count, 1), key, sink);
}

READER(tiles_4, uint4) {
    keep(read_tiles(data + first, count, 4), key, sink);
}

READER(tiles_8, uint4) {
    keep(read_tiles(data + first, count, 8), key, sink);
}

/* Hardware prefetchers stop at each page. A prefetch never faults, so it may pass the end. */
static inline void fetch(global const uint16 *line) {
#ifdef POCL_DEVICE_ADDRESS_BITS /* whose prefetch() does nothing */
    __builtin_prefetch(line, 0, 3);
#else
    prefetch(line, 1);
#endif
}

/* For CPUs: each work-item reads one contiguous share, as `streams` parts side by side, which keeps
 * that many hardware prefetchers busy. It may also fetch each part's line `ahead` itself. */
static inline uint4 read_streams(global const uint16 *restrict data, ulong count, const int streams,
                                 const int ahead) {
    uint16 folded = 0;
    ulong begin = count * get_global_id(0) / get_global_size(0);
    ulong end = count * (get_global_id(0) + 1) / get_global_size(0);
    ulong part = (end - begin) / streams;
    /* An odd length keeps the parts out of one another's cache sets. */
    part -= part > 0 && part % 2 == 0;
    for (ulong i = begin; i < begin + part; i++) {
#pragma unroll
        for (int k = 0; k < streams; k++) {
            if (ahead)
                fetch(data + i + k * part + ahead);
            folded ^= data[i + k * part];
        }
    }
    for (ulong i = begin + streams * part; i < end; i++)
        folded ^= data[i];
    return folded.lo.lo ^ folded.lo.hi ^ folded.hi.lo ^ folded.hi.hi;
}

#define STREAMS(streams, ahead)                                                                    \
    READER(streams_##streams##_ahead_##ahead, uint16) {                                            \
        keep(read_streams(data + first, count, streams, ahead), key, sink);                        \
    }

STREAMS(1, 0)
STREAMS(4, 0)
STREAMS(8, 0)
STREAMS(1, 32)
STREAMS(1, 64)
STREAMS(2, 64)
STREAMS(4, 16)

kernel void nothing(void) {
}
