/* The mean of each row of a matrix. */
#include <stdio.h>
#include <tenred/tenred.h>

int main() {
    float x[2][3] = {{1, 2, 3}, {10, 20, 30}};
    float means[2];
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_F32, .rank = 2, .dims = {2, 3}},
        .axes = {1},
        .axis_count = 1,
        .outputs = {{.alg = TENRED_MEAN, .dst = {.type = TENRED_F32, .rank = 1, .dims = {2}}}},
    };
    tenred_engine *engine = nullptr;
    tenred_stream *stream = nullptr;
    tenred_args args = {};
    bool failed = tenred_engine_create(&engine, nullptr) ||
                  tenred_stream_create(&stream, engine, nullptr) ||
                  tenred_memory_wrap(&args.src.memory, engine, x, sizeof x, true) ||
                  tenred_memory_create(&args.dst[0].memory, engine, sizeof means) ||
                  tenred_reduce(stream, &desc, &args) ||
                  tenred_memory_read(args.dst[0].memory, stream, 0, means, sizeof means);
    if (failed)
        fprintf(stderr, "%s\n", tenred_last_error());
    else
        printf("row means: %g %g\n", means[0], means[1]);

    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    tenred_stream_destroy(stream);
    tenred_engine_destroy(engine);
    return failed;
}
