/* Count the bytes of one tensor up from its lowest, and those of the other down from its highest.
 * They meet if the distance between those two is a sum of strides, each taken no more often than
 * its extent allows. Where strides nest, as in any two views of one array, each has a few
 * candidates at most, and the search is short. */
#include "common/overlap.h"

#include <stdlib.h>
#include <string.h>

constexpr int MAX_TERMS = 2 * (TENRED_MAX_DIMS + 1);
constexpr int MAX_SEARCH_STEPS = 4096;

/* Any multiple of `stride` from 0 to `reach`. */
typedef struct term {
    int64_t stride;
    int64_t reach;
} term;

typedef struct search {
    term terms[MAX_TERMS]; /* by ascending stride */
    int count;
    int steps_left;
} search;

static void add_term(search *sum, int64_t stride, int64_t reach) {
    if (reach == 0)
        return;
    int place = sum->count++;
    for (; place > 0 && sum->terms[place - 1].stride > stride; place--)
        sum->terms[place] = sum->terms[place - 1];
    sum->terms[place] = (term){stride, reach};
}

static void add_tensor(search *sum, const tenred_memory_desc *md) {
    int64_t size = tenred_type_get_info(md->type)->size;
    int64_t dense_bytes = size;
    for (int dim = 0; dim < md->rank; dim++) {
        int64_t last = memory_desc_steps(md, dim) - 1;
        int64_t stride = llabs(md->strides[dim]) * size;
        add_term(sum, stride, stride * last);
        dense_bytes *= memory_desc_block_size(md, dim);
    }
    add_term(sum, 1, dense_bytes - 1);
}

/* A term that only prolongs the run of a smaller one becomes part of it. */
static void merge_terms(search *sum) {
    int kept = 0;
    for (int i = 0; i < sum->count; i++) {
        term next = sum->terms[i];
        term *last = kept > 0 ? &sum->terms[kept - 1] : nullptr;
        if (last && next.stride % last->stride == 0 && next.stride <= last->reach + last->stride)
            last->reach += next.reach;
        else
            sum->terms[kept++] = next;
    }
    sum->count = kept;
}

/* Can the first `count` terms, which together reach `reach`, add up to `target`? */
static overlap solve(search *sum, int count, int64_t reach, int64_t target) {
    if (count == 0)
        return target == 0 ? OVERLAP_FOUND : OVERLAP_NONE;
    term largest = sum->terms[count - 1];
    int64_t rest = reach - largest.reach;
    int64_t taken = target < largest.reach ? target - target % largest.stride : largest.reach;
    for (; taken >= 0 && target - taken <= rest; taken -= largest.stride) {
        if (sum->steps_left-- == 0)
            return OVERLAP_UNDECIDED;
        overlap found = solve(sum, count - 1, rest, target - taken);
        if (found != OVERLAP_NONE)
            return found;
    }
    return OVERLAP_NONE;
}

overlap find_overlap(const tenred_memory_desc *a, const tenred_memory_desc *b, int64_t distance) {
    byte_span a_span = memory_desc_span(a);
    byte_span b_span = memory_desc_span(b);
    int64_t target = distance + b_span.end - 1 - a_span.begin;
    int64_t reach = a_span.end - a_span.begin - 1 + b_span.end - b_span.begin - 1;
    if (target < 0 || target > reach)
        return OVERLAP_NONE;
    search sum = {.steps_left = MAX_SEARCH_STEPS};
    add_tensor(&sum, a);
    add_tensor(&sum, b);
    merge_terms(&sum);
    return solve(&sum, sum.count, reach, target);
}

bool same_layout(const tenred_memory_desc *a, const tenred_memory_desc *b) {
    if (tenred_type_get_info(a->type)->size != tenred_type_get_info(b->type)->size ||
        a->rank != b->rank || memcmp(a->blocks, b->blocks, sizeof a->blocks) != 0)
        return false;
    for (int dim = 0; dim < a->rank; dim++)
        if (a->dims[dim] != b->dims[dim] ||
            (a->dims[dim] > memory_desc_block_size(a, dim) && a->strides[dim] != b->strides[dim]))
            return false;
    return true;
}
