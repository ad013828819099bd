#include "gpu/ocl/prepare.h"

#include "gpu/ocl/reduce.h"

#include <stdlib.h>
#include <string.h>

typedef struct prepared {
    lru_entry entry;
    device_caps caps;
    program_set programs; /* in use, and so never dropped from the program cache */
} prepared;

/* Two reductions are alike if their general programs are. */
static tenred_status key_of(digest *key, const problem *job, const device_caps *caps) {
    variant variants[MAX_GENERAL_VARIANTS];
    int count = general_variants(job, caps, variants);
    *key = (digest){};
    for (int i = 0; i < count; i++) {
        char *source = program_source(job, caps, &variants[i]);
        if (!source)
            return OUT_OF_MEMORY("a program's text");
        digest_add_string(key, source);
        free(source);
    }
    return TENRED_OK;
}

/* Stands for everything in a problem but its shapes, layouts and axes. */
static digest kind_of(const problem *job) {
    const tenred_reduction_desc *desc = &job->desc;
    const size_t options[] = {
        desc->src.type,          desc->nan,      desc->ties,       desc->overflow,
        desc->rounding,          desc->acc_mode, desc->scratchpad, desc->batch_invariant,
        desc->reducer.state_size};
    digest kind = {};
    digest_add(&kind, options, sizeof options);
    digest_add_string(&kind, desc->reducer.source ? desc->reducer.source : "");
    for (int k = 0; k < job->output_count; k++) {
        const tenred_output_desc *output = &desc->outputs[k];
        const double result[] = {output->alg, output->dst.type,   output->p,
                                 output->eps, output->correction, output->post_op_count};
        digest_add(&kind, result, sizeof result);
        for (int i = 0; i < output->post_op_count; i++) {
            const tenred_post_op *op = &output->post_ops[i];
            const double step[] = {op->kind, op->alpha, op->beta, op->operand.type,
                                   op->condition.type};
            digest_add(&kind, step, sizeof step);
        }
    }
    return kind;
}

static tenred_status judge(verdict *result, tenred_engine *engine, const problem *job) {
    digest kind = kind_of(job);
    verdict *kept = &engine->verdicts[kind.low % VERDICT_COUNT];
    pthread_mutex_lock(&engine->lock);
    *result = *kept;
    bool holds = kept->prepared_count == engine->prepared.count;
    pthread_mutex_unlock(&engine->lock);
    if (holds && memcmp(&result->kind, &kind, sizeof kind) == 0)
        return TENRED_OK;

    digest key;
    TRY(key_of(&key, job, &engine->device.caps));
    pthread_mutex_lock(&engine->lock);
    *result = *kept =
        (verdict){kind, engine->prepared.count, (prepared *)lru_find(&engine->prepared, key)};
    pthread_mutex_unlock(&engine->lock);
    return TENRED_OK;
}

tenred_status find_prepared(tenred_engine *engine, const problem *job, bool *found,
                            device_caps *caps) {
    verdict result = {};
    if (atomic_load(&engine->has_prepared))
        TRY(judge(&result, engine, job));
    *found = result.match != nullptr;
    if (result.match)
        *caps = result.match->caps;
    return TENRED_OK;
}

static void destroy(prepared *known) {
    program_set_release(&known->programs);
    free(known);
}

void forget_prepared(tenred_engine *engine) {
    for (lru_entry *entry; (entry = engine->prepared.oldest);) {
        lru_remove(&engine->prepared, entry);
        destroy((prepared *)entry);
    }
}

static tenred_status build_programs(prepared *fresh, tenred_engine *engine, const problem *job) {
    variant variants[MAX_GENERAL_VARIANTS];
    /* Listed each time round, because adding a program may lower the limits. */
    while (fresh->programs.count < general_variants(job, &fresh->caps, variants))
        TRY(program_set_add(&fresh->programs, &engine->programs, job, &fresh->caps,
                            &variants[fresh->programs.count]));
    return TENRED_OK;
}

/* Takes `fresh` over. */
static tenred_status remember(tenred_engine *engine, prepared *fresh, digest key) {
    pthread_mutex_lock(&engine->lock);
    bool is_new = !lru_find(&engine->prepared, key);
    tenred_status status = is_new ? lru_add(&engine->prepared, &fresh->entry, key) : TENRED_OK;
    pthread_mutex_unlock(&engine->lock);
    if (!is_new || status != TENRED_OK) {
        destroy(fresh);
        return status;
    }
    atomic_store(&engine->has_prepared, true);
    /* A shape's plan, and with it the last bit of its results, must not depend on the past. */
    forget_reductions(engine, 0);
    return TENRED_OK;
}

static tenred_status prepare(tenred_engine *engine, const problem *job) {
    digest key;
    TRY(key_of(&key, job, &engine->device.caps));
    prepared *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return OUT_OF_MEMORY("a prepared reduction");
    *fresh = (prepared){.caps = engine->device.caps};
    tenred_status status = engine->context ? build_programs(fresh, engine, job) : TENRED_OK;
    if (status == TENRED_OK)
        return remember(engine, fresh, key);
    destroy(fresh);
    return status;
}

tenred_status tenred_engine_prepare(tenred_engine *engine, const tenred_reduction_desc *desc) {
    REQUIRE(engine);
    REQUIRE(desc);
    problem job;
    TRY(problem_init_shapeless(&job, desc, &engine->device.caps));
    tenred_status status = prepare(engine, &job);
    problem_release(&job);
    return status;
}
