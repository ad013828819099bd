/* Greedy decoding while requests join the batch. Each step has a new shape, and none may stop for
 * a compiler, so the programs are prepared first. */
#include "check.h"

#include <inttypes.h>

constexpr int MAX_BATCH = 5;
constexpr int VOCABULARY = 32000;

static float logits[MAX_BATCH][VOCABULARY];

/* Stands in for a language model, whose favourite after token t is token 2t + 1. */
static void run_model(const int32_t *tokens, int batch) {
    for (int row = 0; row < batch; row++)
        for (int token = 0; token < VOCABULARY; token++)
            logits[row][token] = (float)-abs(token - (2 * tokens[row] + 1));
}

static tenred_reduction_desc best_tokens(int batch) {
    return (tenred_reduction_desc){
        .src = {.type = TENRED_F32, .rank = 2, .dims = {batch, VOCABULARY}},
        .axes = {-1},
        .axis_count = 1,
        .outputs = {{.alg = TENRED_ARGMAX,
                     .dst = {.type = TENRED_S32, .rank = 1, .dims = {batch}}}},
    };
}

int main() {
    int32_t tokens[MAX_BATCH] = {10, 20, 30, 40, 50}; /* each request's latest */
    tenred_engine *engine;
    tenred_stream *stream;
    tenred_args args = {};
    check(tenred_engine_create(&engine, nullptr));
    check(tenred_stream_create(&stream, engine, nullptr));
    check(tenred_memory_create(&args.src.memory, engine, sizeof logits));
    check(tenred_memory_create(&args.dst[0].memory, engine, sizeof tokens));

    tenred_reduction_desc desc = best_tokens(1); /* whose shape does not matter here */
    check(tenred_engine_prepare(engine, &desc));
    uint64_t prepared = tenred_engine_get_stats(engine).programs_compiled;

    for (int batch = 1; batch <= MAX_BATCH; batch++) {
        run_model(tokens, batch);
        desc = best_tokens(batch);
        check(tenred_memory_write(args.src.memory, stream, 0, logits, batch * sizeof *logits));
        check(tenred_reduce(stream, &desc, &args));
        check(tenred_memory_read(args.dst[0].memory, stream, 0, tokens, batch * sizeof *tokens));
        printf("batch %d:", batch);
        for (int row = 0; row < batch; row++)
            printf(" %" PRId32, tokens[row]);
        printf("\n");
    }
    printf("programs built while decoding: %" PRIu64 "\n",
           tenred_engine_get_stats(engine).programs_compiled - prepared);

    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    tenred_stream_destroy(stream);
    tenred_engine_destroy(engine);
    return 0;
}
