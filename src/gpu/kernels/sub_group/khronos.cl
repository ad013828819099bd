/* The back end for Khronos sub-groups, whose size the compiler chooses. */

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#define SHUFFLE_WIDTH get_max_sub_group_size()

INLINE uint lane_number(void) {
    return get_sub_group_id() * SHUFFLE_WIDTH + get_sub_group_local_id();
}

INLINE uint shuffle_xor(uint word, uint mask) {
    return sub_group_shuffle_xor(word, mask);
}
