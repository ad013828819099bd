/* A reducer of one's own: the two largest logits of each row, and the probability that the best
 * has, from one read. */
#include "check.h"

#include <math.h>

static const char top_two[] =
    "typedef struct { float first, second; } state;\n"
    "state identity(void) { return (state){-INFINITY, -INFINITY}; }\n"
    "state lift(value x, long index, scalars args) { return (state){x, -INFINITY}; }\n"
    "state combine(state a, state b, scalars args) {\n"
    "    float loser = fmin(a.first, b.first);\n"
    "    return (state){fmax(a.first, b.first), fmax(loser, fmax(a.second, b.second))};\n"
    "}\n"
    "void finish(state s, long count, scalars args, result *out) {\n"
    "    out[0] = from_real(s.first);\n"
    "    out[1] = from_real(s.second);\n"
    "}\n";

constexpr int ROWS = 2;
constexpr int COLUMNS = 5;
constexpr int RESULTS = 3;

int main() {
    float logits[ROWS][COLUMNS] = {{1, 7, -2, 4, 0}, {3, -1, 3, 2, 0}};
    float results[RESULTS][ROWS];
    const tenred_memory_desc per_row = {.type = TENRED_F32, .rank = 1, .dims = {ROWS}};
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_F32, .rank = 2, .dims = {ROWS, COLUMNS}},
        .axes = {1},
        .axis_count = 1,
        .outputs = {{.alg = TENRED_CUSTOM, .dst = per_row},
                    {.alg = TENRED_CUSTOM, .dst = per_row},
                    {.alg = TENRED_LOGSUMEXP, .dst = per_row}},
        .reducer = {.source = top_two, .state_size = 2 * sizeof(float)},
        .nan = TENRED_NAN_SKIP, /* so `lift` never sees one */
    };

    tenred_engine *engine;
    tenred_stream *stream;
    tenred_memory *src, *dst;
    check(tenred_engine_create(&engine, nullptr));
    check(tenred_stream_create(&stream, engine, nullptr));
    check(tenred_memory_wrap(&src, engine, logits, sizeof logits, true));
    check(tenred_memory_create(&dst, engine, sizeof results));
    tenred_args args = {.src = {.memory = src}};
    for (size_t k = 0; k < RESULTS; k++)
        args.dst[k] = (tenred_arg){dst, k * sizeof *results};
    check(tenred_reduce(stream, &desc, &args));
    check(tenred_memory_read(dst, stream, 0, results, sizeof results));

    for (int row = 0; row < ROWS; row++)
        printf("%g, then %g; probability %.3f\n", results[0][row], results[1][row],
               expf(results[0][row] - results[2][row]));

    tenred_memory_destroy(src);
    tenred_memory_destroy(dst);
    tenred_stream_destroy(stream);
    tenred_engine_destroy(engine);
    return 0;
}
