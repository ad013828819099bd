/* The back end for any device: each lane is a sub-group of its own, and the work-group layer does
 * all the combining, in local memory.
 *
 * A back end gives a lane its number, so that a sub-group's lanes have consecutive ones, and lets
 * it read a word from the lane whose number differs in the bits of `mask`. */

#define SHUFFLE_WIDTH 1

INLINE uint lane_number(void) {
    return get_local_id(0);
}

INLINE uint shuffle_xor(uint word, uint mask) {
    return word;
}
