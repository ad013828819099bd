/* A user's program: pools a blocked activation tensor with an installed tenred. */
#include <stdio.h>
#include <stdlib.h>
#include <tenred/tenred.h>

enum {
    CHANNELS = 16,
    SIDE = 7,
    PIXELS = SIDE * SIDE
};

/* The library has an internal function of this name, which must not collide with ours. */
void set_error(tenred_status status);

void set_error(tenred_status status) {
    if (status != TENRED_OK) {
        fprintf(stderr, "%s\n", tenred_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    static float activations[PIXELS][CHANNELS];
    float means[CHANNELS];
    for (int pixel = 0; pixel < PIXELS; pixel++)
        for (int channel = 0; channel < CHANNELS; channel++)
            activations[pixel][channel] = (float)(2 * pixel + channel);

    tenred_reduction_desc desc = {
        .axes = {2, 3},
        .axis_count = 2,
        .outputs = {{.alg = TENRED_MEAN,
                     .dst = {.type = TENRED_F32, .rank = 2, .dims = {1, CHANNELS}}}},
    };
    const int64_t dims[] = {1, CHANNELS, SIDE, SIDE};
    set_error(tenred_memory_desc_init(&desc.src, TENRED_F32, 4, dims, "nChw16c"));

    tenred_engine *engine = NULL;
    tenred_stream *stream = NULL;
    tenred_args args = {0};
    set_error(tenred_engine_create(&engine, NULL));
    set_error(tenred_stream_create(&stream, engine, NULL));
    set_error(tenred_memory_wrap(&args.src.memory, engine, activations, sizeof activations, true));
    set_error(tenred_memory_create(&args.dst[0].memory, engine, sizeof means));
    set_error(tenred_reduce(stream, &desc, &args));
    set_error(tenred_memory_read(args.dst[0].memory, stream, 0, means, sizeof means));
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    tenred_stream_destroy(stream);
    tenred_engine_destroy(engine);

    for (int channel = 0; channel < CHANNELS; channel++) {
        if (means[channel] != (float)(PIXELS - 1 + channel)) {
            fprintf(stderr, "channel %d has the wrong mean, %g\n", channel, means[channel]);
            return EXIT_FAILURE;
        }
    }
    printf("tenred %s pooled %d channels\n", tenred_version(), CHANNELS);
    return EXIT_SUCCESS;
}
