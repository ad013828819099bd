/* The back end for NVIDIA, whose OpenCL has no sub-groups but takes inline PTX. */

#define SHUFFLE_WIDTH 32

INLINE uint lane_number(void) {
    return get_local_id(0);
}

#define MEMBERS (~0u >> (32 - LESSER(GROUP_SIZE, 32)))

INLINE uint shuffle_xor(uint word, uint mask) {
    uint other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, %3;"
                     : "=r"(other)
                     : "r"(word), "r"(mask), "r"(MEMBERS));
    return other;
}

#define HAS_VOTE
INLINE bool all_neighbours(bool holds) {
    uint all;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, %2;"
                     " selp.u32 %0, 1, 0, p; }"
                     : "=r"(all)
                     : "r"((uint)holds), "r"(MEMBERS));
    return all;
}

/* Counts an arrival, and tells the last of `expected`, who leaves the counter at zero. It orders
 * memory across the device, which mem_fence() does not do here. */
INLINE bool count_arrival(__global uint *counter, uint expected) {
    uint before;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(counter), "r"(expected - 1)
                     : "memory");
    return before == expected - 1;
}
