/* A stream: a queue, and the scratch that executions on it share. */
#ifndef TENRED_OCL_STREAM_H
#define TENRED_OCL_STREAM_H

#include "gpu/ocl/engine.h"

/* A buffer that only grows. */
typedef struct stream_buffer {
    cl_mem buffer;
    size_t size;
    uint64_t serial;
} stream_buffer;

struct tenred_stream {
    tenred_engine *engine;
    cl_command_queue queue;
    bool out_of_order;

    pthread_mutex_t lock; /* held while an execution that uses the members below is enqueued */
    stream_buffer scratch;
    stream_buffer counters;
    cl_event last_use; /* of those two; only on an out-of-order queue */
};

/* With the lock held: makes the two buffers large enough. */
tenred_status stream_reserve(tenred_stream *stream, size_t scratch_size, size_t counter_count);
/* With the lock held: takes over a reference to `event`, which may be NULL. */
void stream_set_last_use(tenred_stream *stream, cl_event event);
/* Makes whatever is enqueued next follow all earlier work. */
tenred_status stream_order(tenred_stream *stream);
/* Returns when a command of the stream is over, on failure too, and releases its event. */
tenred_status stream_await(tenred_stream *stream, cl_event event);

#endif
