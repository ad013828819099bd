#include "driver/check/trial.h"

#include "driver/check/judge.h"
#include "driver/check/parallel.h"
#include "driver/dice.h"
#include "driver/failure.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr int GUARD_SIZE = 256; /* keeps the alignment that any device gives a buffer */
constexpr int COPY_ALIGNMENT = 4096;
constexpr int BLIND_PERIOD = 1 << 20; /* bytes of a source that is filled blindly */
constexpr int MAX_REREAD = 1 << 18;   /* inputs up to this size are checked to be unchanged */

static int result_count(const trial *t) {
    return t->problem->result_count;
}

static int first_operand(const trial *t) {
    return 1 + result_count(t);
}

static bool is_scratchpad(const trial *t, int index) {
    return index == first_operand(t) + t->operand_count;
}

static void add_tensor(trial *t, const tenred_memory_desc *md, int64_t offset, size_t guard) {
    size_t before = guard + offset * format_of(md->type)->size;
    t->tensors[t->tensor_count++] = (tensor){
        .md = *md,
        .size = before + tenred_memory_desc_size(md) + guard,
        .origin = before + tenred_memory_desc_origin(md),
    };
}

static void lay_out(trial *t, const request *r, size_t guard) {
    add_tensor(t, &t->problem->desc.src, r->src_offset, guard);
    for (int k = 0; k < result_count(t); k++)
        add_tensor(t, tenred_primitive_desc_get_dst(t->pd, k), FOR_RESULT(r->dst_offsets, k),
                   guard);
    for (const tenred_memory_desc *md;
         (md = tenred_primitive_desc_get_operand(t->pd, t->operand_count)); t->operand_count++)
        add_tensor(t, md, 0, guard);
    if (r->scratchpad == TENRED_SCRATCHPAD_USER) {
        size_t size = tenred_primitive_desc_get_scratchpad_size(t->pd);
        tensor scratchpad = tensor_of_bytes(TENRED_U8, nullptr, size);
        add_tensor(t, &scratchpad.md, 0, guard);
    }
}

bool trial_open(trial *t, station *on, const problem *p, const request *r, bool with_guards) {
    t->station = on;
    t->problem = p;
    t->tensor_count = t->operand_count = 0;
    t->decided = 0;
    if (!succeeded(tenred_primitive_desc_create(&t->pd, on->engine, &p->desc)) ||
        !succeeded(tenred_primitive_create(&t->primitive, t->pd)))
        return false;
    lay_out(t, r, with_guards ? GUARD_SIZE : 0);
    t->args = (tenred_args){.operands = t->operands, .operand_count = t->operand_count};
    memcpy(t->args.scalars, r->scalars, sizeof r->scalars);
    /* Cases differ in their data too, yet the line that names a case repeats it. */
    t->seed = random_at(r->seed, t->tensors[0].size);
    for (int k = 0; k < result_count(t); k++) {
        t->rules[k] = rules_for(&p->desc, k, r->algs.at[k]);
        t->rules[k].flushes = on->flushes_subnormals;
        t->seed = random_at(random_at(t->seed, t->tensors[1 + k].size), r->algs.at[k]);
    }
    return true;
}

void trial_close(trial *t) {
    tenred_primitive_destroy(t->primitive);
    tenred_primitive_desc_destroy(t->pd);
    t->primitive = nullptr;
    t->pd = nullptr;
}

bool trial_fits(const trial *t) {
    const tenred_device_info *device = t->station->device;
    uint64_t total = 0, host_size = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (int i = 0; i < t->tensor_count; i++) {
        if (t->tensors[i].size > device->max_buffer_size)
            return fail("a tensor takes %zu bytes, and the device's largest buffer %" PRIu64,
                        t->tensors[i].size, device->max_buffer_size);
        total += t->tensors[i].size;
    }
    if (total > device->memory_size || total * (device->shares_host_memory ? 2 : 1) > host_size)
        return fail("the tensors take %" PRIu64 " bytes, for which there is no room", total);
    return true;
}

/* From one copy of a tensor to the next. The scratchpad has only one. */
static size_t pitch(const trial *t, int index) {
    if (is_scratchpad(t, index))
        return 0;
    return divide_up(t->tensors[index].size, COPY_ALIGNMENT) * COPY_ALIGNMENT;
}

static size_t all_copies(const trial *t, int index) {
    return (t->copies - 1) * pitch(t, index) + t->tensors[index].size;
}

bool trial_allocate(trial *t, uint64_t rotation) {
    size_t one_copy = 1;
    for (int i = 0; i < t->tensor_count; i++)
        one_copy += pitch(t, i);
    t->copies = rotation ? divide_up(rotation, one_copy) : 1;
    for (int i = 0; i < t->tensor_count; i++) {
        if (!host_reserve(&t->station->images[i], t->tensors[i].size) ||
            !station_reserve(t->station, &t->station->memories[i], all_copies(t, i), rotation == 0))
            return false;
        t->tensors[i].bytes = t->station->images[i].bytes;
    }
    return true;
}

uint64_t trial_bytes(const trial *t) {
    uint64_t bytes = 0;
    for (int i = 0; i < first_operand(t); i++)
        bytes += tensor_held_bytes(&t->tensors[i]);
    return bytes;
}

static bool upload(trial *t, int index, size_t size) {
    return succeeded(tenred_memory_write(t->station->memories[index], t->station->stream, 0,
                                         t->tensors[index].bytes, size));
}

static bool upload_copies(trial *t, int index) {
    return upload(t, index, t->tensors[index].size) &&
           station_repeat(t->station, t->station->memories[index], pitch(t, index),
                          all_copies(t, index));
}

static bool reads_destination(const rules *r) {
    for (int i = 0; i < r->post_op_count; i++)
        if (r->post_ops[i].kind == TENRED_POST_SUM)
            return true;
    return false;
}

bool trial_accumulates(const trial *t) {
    for (int k = 0; k < result_count(t); k++)
        if (reads_destination(&t->rules[k]))
            return true;
    return false;
}

static void fill_all_but_source(trial *t, uint64_t seed) {
    int next = first_operand(t);
    for (int k = 0; k < result_count(t); k++) {
        const rules *r = &t->rules[k];
        if (reads_destination(r))
            fill_operand(&t->tensors[1 + k], false, random_at(seed, 1 + k));
        else
            fill_noise(&t->tensors[1 + k], random_at(seed, 1 + k));
        for (int i = 0; i < r->post_op_count; i++)
            for (int j = 0; j < tenred_post_op_get_info(r->post_ops[i].kind)->tensor_count;
                 j++, next++)
                fill_operand(&t->tensors[next], j == 1, random_at(seed, next));
    }
    if (next < t->tensor_count)
        fill_noise(&t->tensors[next], random_at(seed, next));
}

bool trial_fill(trial *t, int suited, fill_kind kind, int round) {
    uint64_t seed = random_at(t->seed, round * TENRED_MAX_OUTPUTS + suited);
    bool whole_numbers = fill_source(&t->tensors[0], &t->rules[suited], kind, random_at(seed, 0));
    for (int k = 0; k < result_count(t); k++)
        t->rules[k].whole_numbers = whole_numbers;
    fill_all_but_source(t, seed);
    for (int i = 0; i < t->tensor_count; i++)
        if (!upload_copies(t, i))
            return false;
    return true;
}

bool trial_fill_blindly(trial *t) {
    palette colours;
    source_palette(&colours, &t->rules[0], FILL_TIMING, t->seed);
    for (int i = 0; i < t->tensor_count; i++) {
        const tensor *whole = &t->tensors[i];
        tensor start =
            tensor_of_bytes(whole->md.type, whole->bytes, min_of(whole->size, BLIND_PERIOD));
        if (i == 0)
            tensor_paint(&start, &colours);
        else
            fill_operand(&start, false, t->seed);
        if (!upload(t, i, start.size) ||
            !station_repeat(t->station, t->station->memories[i], start.size, all_copies(t, i)))
            return false;
    }
    return true;
}

bool trial_restore(trial *t) {
    for (int i = 1; i < first_operand(t); i++)
        if (!upload(t, i, t->tensors[i].size))
            return false;
    return true;
}

bool trial_execute(trial *t, int64_t call) {
    int64_t copy = call % t->copies;
    for (int i = 0; i < t->tensor_count; i++) {
        tenred_arg arg = {t->station->memories[i], copy * pitch(t, i) + t->tensors[i].origin};
        if (i == 0)
            t->args.src = arg;
        else if (i < first_operand(t))
            t->args.dst[i - 1] = arg;
        else if (is_scratchpad(t, i))
            t->args.scratchpad = arg;
        else
            t->operands[i - first_operand(t)] = arg;
    }
    return succeeded(tenred_primitive_execute(t->primitive, t->station->stream, &t->args));
}

bool trial_read(trial *t, int index, tensor *out) {
    *out = t->tensors[index];
    if (!host_reserve(&t->station->readback, out->size))
        return false;
    out->bytes = t->station->readback.bytes;
    return succeeded(tenred_memory_read(t->station->memories[index], t->station->stream, 0,
                                        out->bytes, out->size));
}

static bool same_bytes(const tensor *expected, const tensor *got, const char *role) {
    if (memcmp(expected->bytes, got->bytes, got->size) == 0)
        return true;
    size_t at = 0;
    while (expected->bytes[at] == got->bytes[at])
        at++;
    return fail("%s: byte %" PRId64 " from element zero must be 0x%02x, and is 0x%02x", role,
                (int64_t)(at - got->origin), expected->bytes[at], got->bytes[at]);
}

/* Padding must be zero, and all else round the elements as it was. Clears the host's elements. */
static bool check_surroundings(const tensor *before, const tensor *after, const char *role) {
    tensor_clear(before, true);
    tensor_clear(after, false);
    return same_bytes(before, after, role);
}

static bool check_result(trial *t, int k, const tensor *operands) {
    tensor after;
    verdict v;
    const rules *r = &t->rules[k];
    evidence e = {&t->tensors[0], &t->tensors[1 + k], &after, operands};
    if (!trial_read(t, 1 + k, &after) || !judge(r, &e, &v))
        return false;
    for (int i = 0; i < v.listed; i++)
        printf("  %s\n", v.points[i].text);
    if (v.wrong)
        return fail("%" PRId64 " of %" PRId64 " elements are wrong", v.wrong, r->kept.count);
    t->decided += r->kept.count - v.open;
    return check_surroundings(e.before, &after, "the padding, gaps or guards of the destination");
}

static bool check_other_tensor(trial *t, int index) {
    tensor after;
    if (is_scratchpad(t, index))
        return trial_read(t, index, &after) &&
               check_surroundings(&t->tensors[index], &after, "the guards of the scratchpad");
    return t->tensors[index].size > MAX_REREAD ||
           (trial_read(t, index, &after) &&
            same_bytes(&t->tensors[index], &after, index ? "an operand" : "the source"));
}

bool trial_check(trial *t, fill_kind kind) {
    const tensor *operands = &t->tensors[first_operand(t)];
    for (int k = 0; k < result_count(t); k++) {
        const rules *r = &t->rules[k];
        if (!check_result(t, k, operands))
            return fail_in("%s on the %s fill", tenred_alg_get_info(r->alg)->name, fill_name(kind));
        for (int i = 0; i < r->post_op_count; i++)
            operands += tenred_post_op_get_info(r->post_ops[i].kind)->tensor_count;
    }
    for (int i = 0; i < t->tensor_count; i++)
        if ((i == 0 || i >= first_operand(t)) && !check_other_tensor(t, i))
            return false;
    return true;
}
