/* The back end for Intel's sub-groups, which have block reads. */

#define SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(SUB_GROUP_SIZE)))
#define SHUFFLE_WIDTH SUB_GROUP_SIZE

INLINE uint lane_number(void) {
    return get_sub_group_id() * SUB_GROUP_SIZE + get_sub_group_local_id();
}

INLINE uint shuffle_xor(uint word, uint mask) {
    return intel_sub_group_shuffle_xor(word, mask);
}

#define HAS_BLOCK_READ
INLINE uint4 block_read(const __global uint *block) {
    return intel_sub_group_block_read4(block);
}
