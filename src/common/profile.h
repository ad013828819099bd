/* Tuning: a few numbers for each kind of device. */
#ifndef TENRED_COMMON_PROFILE_H
#define TENRED_COMMON_PROFILE_H

#include "common/device.h"

typedef struct tuning {
    bool on_cpu;
    bool block_reads;
    int group_size;
    /* Work-groups for each compute unit that keep the memory busy. */
    int groups_per_unit;
    /* A reduction is not split into parts below this many bytes; merging them costs more. */
    int min_split_size;
    /* Below this many bytes the launch takes the time, so one program serves many shapes. */
    int small_size;

    /* The rest is for GPUs. */

    /* Loads that a lane has in flight, which together cover the memory's latency. */
    int unroll;
    /* The most, where the vectors are aligned and that saves a turn. */
    int max_unroll;
    /* For a few long rows; 0: no larger than `group_size`. */
    int largest_group;
    /* Vectors for each lane that pay for finding its place and combining with the others. */
    int steps_per_lane;
    /* Registers, in words, that a lane's states may take before it must read narrower vectors. */
    int state_words;
    /* The fewest adjacent bytes that a work-group reads without wasting the memory's bursts. */
    int burst_size;
    /* Rows up to this many bytes that are not whole vectors waste less in local memory. */
    int short_row_size;
    /* With this many elements to a result, the destination does not mind if the source is marked as
     * read once. 0: never. */
    int stream_ratio;
    /* Bytes that the memory can bring in the time that a launch takes to reach its first loads. */
    int head_start;
    /* Columns give a work-group one line of results, so that must come from this many bytes. */
    int min_line_size;
} tuning;

const tuning *profile_tuning(tenred_profile kind);

#endif
