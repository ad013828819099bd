/* A view is read as if it were dense, or a position in memory is taken for an index. */
#include "hazards/hazards.h"

static layout whole_view(int64_t rows, int64_t columns, int64_t row_stride, int64_t column_stride) {
    layout view = {.axes = {0, 1}, .axis_count = 2};
    assert_ok(tenred_memory_desc_init_strided(&view.src, TENRED_F32, 2, (int64_t[]){rows, columns},
                                              (int64_t[]){row_stride, column_stride}));
    return view;
}

static void two_rows_of_a_count(line *l) {
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = i < 20 ? i : i + 12;
    expect(l, l->uses == &f32_sums ? TENRED_SUM : TENRED_MAX, l->uses == &f32_sums ? 1020 : 51);
}

/* No two lines have an element in common. */
static void a_count(line *l) {
    const int64_t first = l->number * l->n;
    for (int64_t i = 0; i < l->n; i++)
        l->x[i] = first + i;
    expect(l, TENRED_MAX, first + l->n - 1);
    expect(l, TENRED_SUM, l->n * first + (long double)l->n * (l->n - 1) / 2);
}

void offsets_and_strides_are_kept(void **) {
    in_layout(&f32_order, whole_view(2, 20, 32, 1), two_rows_of_a_count);
    in_layout(&f32_sums, whole_view(2, 20, 32, 1), two_rows_of_a_count);
    on_every_schedule(&s64_kit, a_count);
}

static void one_nine(line *l) {
    fill(l, 0);
    l->x[l->place] = 9;
    expect(l, TENRED_ARGMAX, l->place);
}

void an_index_is_logical(void **) {
    in_layout(&f32_order, whole_view(3, 2, 1, 3), one_nine);
    layout shuffled = {.axes = {3, 4, 1}, .axis_count = 3};
    const int64_t dims[] = {2, 3, 11, 5, 7};
    assert_ok(tenred_memory_desc_init(&shuffled.src, TENRED_F32, 5, dims, "ceadb"));
    in_layout(&f32_order, shuffled, one_nine);
    on_every_schedule(&f32_order, one_nine);
    on_every_padded_schedule(&f32_order, one_nine);
}
