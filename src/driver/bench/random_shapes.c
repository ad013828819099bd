/* The shapes, axes and layouts of a random problem. */
#include "driver/bench/random_draw.h"
#include "driver/check/parallel.h"
#include "driver/problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

constexpr int MAX_DRAWN_BLOCKS = 3;
/* In problems for timing, a view leaves gaps only after runs of this many elements, and a block
 * pads only extents of this many blocks. Else the limit would count bytes that cannot be had.
 */
constexpr int LONG_RUN = 256;
constexpr int MANY_BLOCKS = 8;

typedef struct layout {
    int order[TENRED_MAX_DIMS]; /* outermost first */
    int block_count;
    tenred_block blocks[MAX_DRAWN_BLOCKS];
    bool has_strides;
    int64_t strides[TENRED_MAX_DIMS];
} layout;

static void shuffle(dice *d, int *items, int count) {
    for (int i = count - 1; i > 0; i--) {
        int other = (int)roll(d, 0, i), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

/* Near `wanted`: odd, a power of two, next to one, or as it comes. */
static int64_t draw_extent(dice *d, double wanted) {
    int64_t extent = wanted < 1 ? 1 : llround(wanted), power = INT64_C(1) << lround(log2(extent));
    switch (roll(d, 0, 5)) {
    case 0:
    case 1: return extent | 1;
    case 2: return power;
    case 3: return power < 2 ? 1 : power + (one_in(d, 2) ? 1 : -1);
    default: return extent;
    }
}

static void draw_dims(draw *d, shapes *s, int64_t least, int64_t most) {
    s->rank = (int)(d->for_speed ? roll(&d->dice, 1, 6)
                                 : roll(&d->dice, 0, one_in(&d->dice, 6) ? TENRED_MAX_DIMS : 5));
    if (s->rank == 0 && (least > 1 || !one_in(&d->dice, 4)))
        s->rank = 2;
    /* The larger of two draws, since few elements are soon covered. */
    double place = (double)roll_real(&d->dice, 0, 1);
    place = d->for_speed ? place : fmax(place, (double)roll_real(&d->dice, 0, 1));
    double left = least * pow((double)most / least, place), weights[TENRED_MAX_DIMS], total = 0;
    for (int i = 0; i < s->rank; i++)
        total += weights[i] = pow((double)roll_real(&d->dice, 0.2L, 1), 2);
    int64_t count = 1;
    int largest = 0;
    for (int i = 0; i < s->rank; i++) {
        s->src[i] = draw_extent(&d->dice, pow(fmax(left / count, 1), weights[i] / total));
        count *= s->src[i];
        total -= weights[i];
        largest = s->src[i] > s->src[largest] ? i : largest;
    }
    if (s->rank > 0 && (count < least || count > most)) {
        int64_t others = count / s->src[largest];
        s->src[largest] = count < least || most < others ? divide_up(least, others) : most / others;
    }
}

static void draw_axes(draw *d, shapes *s) {
    int axes[TENRED_MAX_DIMS], count = 0;
    for (int i = 0; i < s->rank; i++) {
        s->dst[i] = s->src[i];
        if (!d->is_copy && one_in(&d->dice, 2))
            axes[count++] = i;
    }
    if (count == 0 && s->rank > 0 && !d->is_copy && (d->for_speed || !one_in(&d->dice, 4)))
        axes[count++] = (int)roll(&d->dice, 0, s->rank - 1);
    for (int i = 0; i < count; i++)
        s->dst[axes[i]] = 1;
    if (d->for_speed)
        return;
    if (s->rank > 0 && one_in(&d->dice, 25)) {
        int dim = (int)roll(&d->dice, 0, s->rank - 1);
        bool is_reduced = false;
        for (int i = 0; i < count; i++)
            is_reduced |= axes[i] == dim;
        if (!is_reduced || !d->has_index) {
            s->src[dim] = 0;
            s->dst[dim] = is_reduced;
        }
    }
    shuffle(&d->dice, axes, count);
    for (int i = 0, named = one_in(&d->dice, 2) ? count : 0; i < named; i++)
        write_words(d, "%s%d", i ? "," : " --axes=", axes[i] - (one_in(&d->dice, 3) ? s->rank : 0));
}

static int64_t block_size(const layout *l, int dim) {
    int64_t size = 1;
    for (int i = 0; i < l->block_count; i++)
        size *= dim < 0 || l->blocks[i].dim == dim ? l->blocks[i].size : 1;
    return size;
}

static void draw_blocks(draw *d, layout *l, int rank, const int64_t *dims) {
    static const int usual[] = {8, 16, 16, 32}, any[] = {2, 3, 4, 4, 5, 8, 16, 16, 24, 32};
    for (int64_t tries = roll(&d->dice, 1, d->for_speed ? 2 : MAX_DRAWN_BLOCKS); tries > 0;
         tries--) {
        int dim = (int)roll(&d->dice, 0, rank - 1);
        int size = d->for_speed ? PICK(&d->dice, usual) : PICK(&d->dice, any);
        int64_t whole = block_size(l, dim) * size;
        if (d->for_speed ? dims[dim] % whole == 0 || dims[dim] >= MANY_BLOCKS * whole
                         : block_size(l, -1) * size <= 64 || dims[dim] >= whole)
            l->blocks[l->block_count++] = (tenred_block){dim, size};
    }
}

/* A slice of a larger tensor, perhaps reversed, stepped or broadcast. */
static void draw_view(draw *d, layout *l, int rank, const int64_t *dims, bool is_source) {
    int64_t stride = block_size(l, -1);
    l->has_strides = true;
    if (!d->for_speed && one_in(&d->dice, 4))
        stride *= roll(&d->dice, 2, 3);
    for (int place = rank - 1, gaps = 0; place >= 0; place--) {
        int dim = l->order[place];
        l->strides[dim] = is_source && one_in(&d->dice, 5) ? -stride : stride;
        if (is_source && !d->for_speed && one_in(&d->dice, 8))
            l->strides[dim] = 0;
        else if (dims[dim] > 0)
            stride *= divide_up(dims[dim], block_size(l, dim));
        if (gaps < 2 && (!d->for_speed || stride >= LONG_RUN) && one_in(&d->dice, 2)) {
            stride += roll(&d->dice, 1, stride / 8 + 1);
            gaps++;
        }
    }
}

static layout draw_layout(draw *d, int rank, const int64_t *dims, bool is_source) {
    layout l = {};
    for (int i = 0; i < rank; i++)
        l.order[i] = i;
    if (one_in(&d->dice, 3))
        shuffle(&d->dice, l.order, rank);
    if (rank > 0 && one_in(&d->dice, 4))
        draw_blocks(d, &l, rank, dims);
    if (rank > 0 && one_in(&d->dice, 4))
        draw_view(d, &l, rank, dims, is_source);
    return l;
}

static void write_tag(draw *d, const layout *l, int rank) {
    for (int place = 0; place < rank; place++)
        write_words(d, "%c", l->order[place] + (block_size(l, l->order[place]) > 1 ? 'A' : 'a'));
    for (int i = 0; i < l->block_count; i++)
        write_words(d, "%d%c", l->blocks[i].size, 'a' + l->blocks[i].dim);
}

void draw_any_rank_tag(draw *d) {
    static const char *const tags[] = {"abx", "axb", "bax", "aBx8b", "ABx2a4b"};
    write_words(d, "%s", PICK(&d->dice, tags));
}

static void write_strides(draw *d, const layout *layouts, int rank) {
    for (int t = 0; t <= d->result_count; t++) {
        write_words(d, "%s", t == 0 ? " --strides=" : t == 1 ? ":" : "/");
        for (int dim = 0; layouts[t].has_strides && dim < rank; dim++)
            write_words(d, "%s%" PRId64, dim ? "x" : "", layouts[t].strides[dim]);
    }
}

/* The source's layout is first, and has a flag or a side of its own. */
static void write_layouts(draw *d, const layout *layouts, const bool *is_any, int rank) {
    bool has_strides = false;
    for (int t = 0; t <= d->result_count; t++) {
        write_words(d, "%s", t == 0 ? " --stag=" : t == 1 ? " --dtag=" : "/");
        if (is_any[t])
            write_words(d, "any");
        else
            write_tag(d, &layouts[t], rank);
        has_strides |= layouts[t].has_strides;
    }
    if (has_strides)
        write_strides(d, layouts, rank);
}

static void draw_offsets(draw *d) {
    write_words(d, " --offsets=%d", (int)roll(&d->dice, 1, 17));
    for (int k = 0; !d->for_speed && k < d->result_count; k++)
        write_words(d, "%s%d", k ? "/" : ":", (int)roll(&d->dice, 0, 5));
}

/* `any` would pad a reduced blocked dimension from 1 to its block. */
static bool reduces_a_block(const layout *src, const shapes *s) {
    for (int i = 0; i < src->block_count; i++)
        if (s->dst[src->blocks[i].dim] == 1)
            return true;
    return false;
}

void draw_shapes(draw *d, int64_t least_bytes, int64_t most_bytes) {
    int size = tenred_type_get_info(d->src_type)->size;
    shapes s = {};
    draw_dims(d, &s, divide_up(least_bytes, size), divide_up(most_bytes, size));
    draw_axes(d, &s);

    layout layouts[1 + TENRED_MAX_OUTPUTS] = {draw_layout(d, s.rank, s.src, true)};
    bool is_any[1 + TENRED_MAX_OUTPUTS] = {};
    for (int t = 1; t <= d->result_count; t++) {
        is_any[t] = d->for_speed ? !reduces_a_block(layouts, &s) : one_in(&d->dice, 2);
        if (d->for_speed)
            memcpy(layouts[t].order, layouts[0].order, sizeof layouts[t].order);
        else if (!is_any[t])
            layouts[t] = draw_layout(d, s.rank, s.dst, false);
    }
    write_layouts(d, layouts, is_any, s.rank);
    if (one_in(&d->dice, 3))
        draw_offsets(d);

    char text[SHAPES_TEXT_CAPACITY];
    format_shapes(&s, text);
    write_words(d, " %s", text);
}
