/* The algorithms, types, options and post-ops of a random problem. */
#include "driver/bench/random_draw.h"

#include <stdarg.h>
#include <stdio.h>

static const int64_t default_bytes[][2] = {
    [RANDOM_EDGE] = {1, 256 << 10},
    [RANDOM_SPEED] = {32 << 20, 128 << 20},
};

void write_words(draw *d, const char *format, ...) {
    va_list args;
    va_start(args, format);
    d->length += vsnprintf(d->line + d->length, RANDOM_LINE_CAPACITY - d->length, format, args);
    va_end(args);
}

static const char *name_of(tenred_type type) {
    return tenred_type_get_info(type)->name;
}

/* Half of the draws are of the types that models use. */
static tenred_type draw_type(draw *d) {
    static const tenred_type usual[] = {TENRED_F32, TENRED_F32, TENRED_F16, TENRED_BF16, TENRED_S8};
    return one_in(&d->dice, 2) ? PICK(&d->dice, usual)
                               : (tenred_type)roll(&d->dice, 1, TENRED_BOOL);
}

static tenred_alg draw_alg(draw *d) {
    bool is_float = tenred_type_get_info(d->src_type)->is_float;
    for (;;) {
        tenred_alg alg = roll(&d->dice, 1, d->result_count == 1 ? TENRED_COPY : TENRED_COPY - 1);
        if (!is_float || !tenred_alg_get_info(alg)->integers_only)
            return alg;
    }
}

/* Mostly the type that a user would ask for. */
static tenred_type draw_result_type(draw *d, tenred_alg alg) {
    const tenred_type_info *src = tenred_type_get_info(d->src_type);
    tenred_result_kind kind = tenred_alg_get_info(alg)->result;
    if (kind == TENRED_RESULT_INDEX)
        return one_in(&d->dice, 3) ? TENRED_S32 : TENRED_S64;
    if (!d->for_speed && one_in(&d->dice, 2))
        return draw_type(d);
    if (kind == TENRED_RESULT_TRUTH || kind == TENRED_RESULT_COUNT)
        return kind == TENRED_RESULT_TRUTH ? TENRED_BOOL : TENRED_S32;
    if (kind == TENRED_RESULT_ELEMENT || (src->is_float && src->size > 1))
        return d->src_type;
    if (src->is_float || kind == TENRED_RESULT_FRACTION)
        return TENRED_F32;
    return src->size > 2 ? TENRED_S64 : TENRED_S32;
}

static void draw_operand(draw *d, char separator) {
    write_words(d, ":%s", name_of(draw_type(d)));
    write_words(d, "%c%d", separator, one_in(&d->dice, 4) ? 0 : (int)roll(&d->dice, 1, 4095));
    if (one_in(&d->dice, 2)) {
        write_words(d, "%c", separator);
        draw_any_rank_tag(d);
    }
}

static void draw_post_op(draw *d) {
    static const char *const parameters[] = {"0.25:0.5", "-1:2", "2:3", "0.5:1.5", "-0.5:-0.25"};
    tenred_post_op_kind kind =
        one_in(&d->dice, 8) ? TENRED_POST_SUM : roll(&d->dice, 1, TENRED_POST_SELECT);
    write_words(d, "%s", tenred_post_op_get_info(kind)->name);
    if (kind == TENRED_POST_SELECT) {
        draw_operand(d, '.');
        write_words(d, ":%d", (int)roll(&d->dice, 0, 4095));
    } else if (tenred_post_op_get_info(kind)->tensor_count == 1) {
        draw_operand(d, ':');
    } else if (kind == TENRED_POST_SUM) {
        write_words(d, one_in(&d->dice, 2) ? ":-0.5" : ":1");
    } else {
        write_words(d, ":%s", PICK(&d->dice, parameters));
    }
}

static void draw_post_ops(draw *d, const tenred_alg *algs) {
    write_words(d, " --attr-post-ops=");
    for (int k = 0; k < d->result_count; k++) {
        bool is_index = tenred_alg_get_info(algs[k])->result == TENRED_RESULT_INDEX;
        int64_t count = is_index ? 0 : roll(&d->dice, k == 0, 3);
        write_words(d, "%s", k ? "/" : "");
        for (int i = 0; i < count; i++) {
            write_words(d, "%s", i ? "+" : "");
            draw_post_op(d);
        }
    }
}

static void draw_options(draw *d) {
    static const struct {
        const char *flag;
        int rarity;
    } options[] = {
        {"--nan=skip", 4},
        {"--ties=last", 3},
        {"--overflow=wrap", 4},
        {"--rounding=truncate", 4},
        {"--attr-acc-mode=f64", 12},
        {"--attr-acc-mode=f16", 12},
        {"--attr-scratchpad=user", 4},
        {"--attr-batch-invariant=true", 8},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (one_in(&d->dice, options[i].rarity))
            write_words(d, " %s", options[i].flag);
}

static void draw_parameters(draw *d, const tenred_alg *algs) {
    static const char *const powers[] = {"1", "2", "2", "1.5", "3", "2.3"};
    static const char *const epsilons[] = {"0", "0.5", "1e-6"};
    static const char *const corrections[] = {"0", "1", "1", "2.5"};
    bool uses_p = false, uses_correction = false;
    for (int k = 0; k < d->result_count; k++) {
        uses_p |= tenred_alg_get_info(algs[k])->uses_p_and_eps;
        uses_correction |= tenred_alg_get_info(algs[k])->uses_correction;
    }
    for (int k = 0; uses_p && k < d->result_count; k++)
        write_words(d, "%s%s", k ? "+" : " --p=", PICK(&d->dice, powers));
    if (uses_p)
        write_words(d, " --eps=%s", PICK(&d->dice, epsilons));
    if (uses_correction)
        write_words(d, " --correction=%s", PICK(&d->dice, corrections));
}

static void draw_computation(draw *d) {
    tenred_alg algs[TENRED_MAX_OUTPUTS] = {};
    d->src_type = draw_type(d);
    d->result_count =
        !d->for_speed && one_in(&d->dice, 4) ? (int)roll(&d->dice, 2, TENRED_MAX_OUTPUTS) : 1;
    for (int k = 0; k < d->result_count; k++) {
        algs[k] = draw_alg(d);
        d->is_copy |= algs[k] == TENRED_COPY;
        d->has_index |= tenred_alg_get_info(algs[k])->result == TENRED_RESULT_INDEX;
        write_words(d, "%s%s", k ? "+" : "--alg=", tenred_alg_get_info(algs[k])->name);
    }
    write_words(d, " --sdt=%s", name_of(d->src_type));
    for (int k = 0; k < d->result_count; k++)
        write_words(d, "%s%s", k ? "+" : " --ddt=", name_of(draw_result_type(d, algs[k])));
    draw_parameters(d, algs);
    if (d->for_speed)
        return;
    draw_options(d);
    if (one_in(&d->dice, 4))
        draw_post_ops(d, algs);
}

void random_problem(const bench_settings *settings, uint64_t seed, int64_t index,
                    char line[RANDOM_LINE_CAPACITY]) {
    draw d = {
        .dice = {random_at(random_at(seed, 0), index / settings->random_group), 0},
        .for_speed = settings->random_kind == RANDOM_SPEED,
    };
    d.line = line;
    draw_computation(&d);
    const int64_t *bytes =
        settings->random_bytes[0] ? settings->random_bytes : default_bytes[settings->random_kind];
    d.dice = (dice){random_at(random_at(seed, 1), index), 0};
    draw_shapes(&d, bytes[0], bytes[1]);
}
