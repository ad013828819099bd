/* Layer normalisation in a program that has its own context, queue, buffers and kernels. tenred
 * finds each row's mean and variance in one read. The queue is out-of-order, so events chain the
 * three steps. */
#include "check.h"

#include <tenred/opencl.h>

constexpr int ROWS = 2;
constexpr int WIDTH = 4;

static const char *source =
    "kernel void add_residual(global float *x, global const float *residual) {\n"
    "    x[get_global_id(0)] += residual[get_global_id(0)];\n"
    "}\n"
    "kernel void normalise(global float *x, global const float *statistics) {\n"
    "    size_t row = get_global_id(1), at = row * get_global_size(0) + get_global_id(0);\n"
    "    float mean = statistics[row], variance = statistics[get_global_size(1) + row];\n"
    "    x[at] = (x[at] - mean) * rsqrt(variance + 1e-5f);\n"
    "}\n";

static void check_cl(cl_int code) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(EXIT_FAILURE);
    }
}

static cl_mem make_buffer(cl_context context, size_t size, void *data) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, data ? CL_MEM_COPY_HOST_PTR : 0, size, data, &code);
    check_cl(code);
    return buffer;
}

static cl_kernel make_kernel(cl_program program, const char *name, cl_mem first, cl_mem second) {
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check_cl(code);
    check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first));
    check_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), &second));
    return kernel;
}

int main() {
    float x[ROWS][WIDTH] = {{0, 1, 2, 3}, {5, 5, 5, 0}};
    float residual[ROWS][WIDTH] = {{1, 1, 1, 1}, {3, 3, 3, 0}};

    /* What the program has already. */
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
    check_cl(clGetPlatformIDs(1, &platform, nullptr));
    check_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    check_cl(code);
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
    check_cl(code);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &code);
    check_cl(code);
    check_cl(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    cl_mem x_buffer = make_buffer(context, sizeof x, x);
    cl_mem residual_buffer = make_buffer(context, sizeof residual, residual);
    cl_mem statistics = make_buffer(context, sizeof(float[2][ROWS]), nullptr);
    cl_kernel add_residual = make_kernel(program, "add_residual", x_buffer, residual_buffer);
    cl_kernel normalise = make_kernel(program, "normalise", x_buffer, statistics);

    /* tenred borrows it. Both results go into one buffer, the variances after the means. */
    const tenred_memory_desc per_row = {.type = TENRED_F32, .rank = 1, .dims = {ROWS}};
    const tenred_reduction_desc desc = {
        .src = {.type = TENRED_F32, .rank = 2, .dims = {ROWS, WIDTH}},
        .axes = {-1},
        .axis_count = 1,
        .outputs = {{.alg = TENRED_MEAN, .dst = per_row}, {.alg = TENRED_VAR, .dst = per_row}},
    };
    tenred_engine *engine;
    tenred_stream *stream;
    tenred_primitive_desc *pd;
    tenred_primitive *primitive;
    tenred_args args = {};
    check(tenred_engine_from_cl(&engine, context, device, nullptr));
    check(tenred_stream_from_cl(&stream, engine, queue));
    check(tenred_memory_from_cl(&args.src.memory, engine, x_buffer));
    check(tenred_memory_from_cl(&args.dst[0].memory, engine, statistics));
    args.dst[1] = (tenred_arg){args.dst[0].memory, sizeof(float[ROWS])};
    check(tenred_primitive_desc_create(&pd, engine, &desc));
    check(tenred_primitive_create(&primitive, pd));

    /* The layer. */
    cl_event added;
    cl_event reduced;
    cl_event normalised;
    check_cl(clEnqueueNDRangeKernel(queue, add_residual, 1, nullptr, (size_t[]){ROWS * WIDTH},
                                    nullptr, 0, nullptr, &added));
    check(tenred_primitive_execute_cl(primitive, stream, &args, 1, &added, &reduced));
    check_cl(clEnqueueNDRangeKernel(queue, normalise, 2, nullptr, (size_t[]){WIDTH, ROWS}, nullptr,
                                    1, &reduced, &normalised));
    check_cl(
        clEnqueueReadBuffer(queue, x_buffer, CL_TRUE, 0, sizeof x, x, 1, &normalised, nullptr));
    for (int row = 0; row < ROWS; row++)
        printf("%.3f %.3f %.3f %.3f\n", x[row][0], x[row][1], x[row][2], x[row][3]);

    tenred_primitive_destroy(primitive);
    tenred_primitive_desc_destroy(pd);
    tenred_memory_destroy(args.src.memory);
    tenred_memory_destroy(args.dst[0].memory);
    tenred_stream_destroy(stream);
    tenred_engine_destroy(engine);
    clReleaseEvent(added);
    clReleaseEvent(reduced);
    clReleaseEvent(normalised);
    clReleaseKernel(add_residual);
    clReleaseKernel(normalise);
    clReleaseMemObject(x_buffer);
    clReleaseMemObject(residual_buffer);
    clReleaseMemObject(statistics);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
