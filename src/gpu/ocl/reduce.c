#include "gpu/ocl/reduce.h"

#include "gpu/ocl/primitive.h"
#include "gpu/ocl/stream.h"

/* A descriptor is hashed member by member, which leaves out its pointers and the padding of its
 * structs. It has not been checked yet: a wrong one must only differ from every right one. */

#define ADD_MEMBERS(key, object, first, last)                                                      \
    digest_add(key, &(object)->first,                                                              \
               (size_t)((const char *)(&(object)->last + 1) - (const char *)&(object)->first))

static void add_output(digest *key, const tenred_output_desc *output) {
    const int64_t counts[] = {output->alg, output->post_op_count, output->post_ops != nullptr};
    digest_add(key, counts, sizeof counts);
    ADD_MEMBERS(key, output, dst, correction);
    digest_add(key, output->reserved, sizeof output->reserved);
    for (int i = 0; output->post_ops && output->post_op_count <= TENRED_MAX_POST_OPS &&
                    i < output->post_op_count;
         i++) {
        const tenred_post_op *op = &output->post_ops[i];
        digest_add(key, &op->kind, sizeof op->kind);
        ADD_MEMBERS(key, op, alpha, reserved);
    }
}

static digest key_of(const tenred_reduction_desc *desc) {
    digest key = {};
    ADD_MEMBERS(&key, desc, src, axis_count);
    for (int k = 0; k < TENRED_MAX_OUTPUTS; k++)
        if (desc->outputs[k].alg)
            add_output(&key, &desc->outputs[k]);
        else
            digest_add(&key, &k, sizeof k);
    if (desc->reducer.source)
        digest_add_string(&key, desc->reducer.source);
    ADD_MEMBERS(&key, &desc->reducer, state_size, reserved);
    ADD_MEMBERS(&key, desc, nan, batch_invariant);
    digest_add(&key, desc->reserved, sizeof desc->reserved);
    return key;
}

void forget_reductions(tenred_engine *engine, int kept) {
    for (;;) {
        pthread_mutex_lock(&engine->lock);
        lru_entry *oldest = engine->reductions.count > kept ? engine->reductions.oldest : nullptr;
        if (oldest)
            lru_remove(&engine->reductions, oldest);
        pthread_mutex_unlock(&engine->lock);
        if (!oldest)
            return;
        tenred_primitive_destroy((tenred_primitive *)oldest);
    }
}

static tenred_primitive *recall(tenred_engine *engine, digest key) {
    pthread_mutex_lock(&engine->lock);
    tenred_primitive *primitive = (tenred_primitive *)lru_find(&engine->reductions, key);
    if (primitive)
        refcount_retain(&primitive->references);
    pthread_mutex_unlock(&engine->lock);
    return primitive;
}

static tenred_status create(tenred_primitive **primitive, tenred_engine *engine,
                            const tenred_reduction_desc *desc, digest key) {
    tenred_primitive_desc *pd;
    TRY(tenred_primitive_desc_create(&pd, engine, desc));
    /* First, so that the program cache may drop what only the oldest used. */
    forget_reductions(engine, engine->programs.capacity - 1);
    tenred_status status = tenred_primitive_create(primitive, pd);
    tenred_primitive_desc_destroy(pd);
    TRY(status);

    /* If another thread was first, or memory ran out, this one is used once and not kept. */
    pthread_mutex_lock(&engine->lock);
    if (!lru_find(&engine->reductions, key) &&
        lru_add(&engine->reductions, &(*primitive)->entry, key) == TENRED_OK)
        refcount_retain(&(*primitive)->references);
    pthread_mutex_unlock(&engine->lock);
    return TENRED_OK;
}

tenred_status tenred_reduce_cl(tenred_stream *stream, const tenred_reduction_desc *desc,
                               const tenred_args *args, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *done) {
    REQUIRE(stream);
    REQUIRE(desc);
    REQUIRE(args);
    digest key = key_of(desc);
    tenred_primitive *primitive = recall(stream->engine, key);
    if (!primitive)
        TRY(create(&primitive, stream->engine, desc, key));
    tenred_status status =
        tenred_primitive_execute_cl(primitive, stream, args, wait_count, wait_list, done);
    tenred_primitive_destroy(primitive);
    return status;
}

tenred_status tenred_reduce(tenred_stream *stream, const tenred_reduction_desc *desc,
                            const tenred_args *args) {
    return tenred_reduce_cl(stream, desc, args, 0, nullptr, nullptr);
}
