/* Keeps more values alive than any GPU has registers, to show that a spill would be seen. */
#define LIVE 400

__attribute__((reqd_work_group_size(256, 1, 1))) kernel void reduce(volatile global float *data) {
    float values[LIVE];
    data += get_global_id(0) * LIVE;
#pragma unroll
    for (int i = 0; i < LIVE; i++)
        values[i] = data[i];
#pragma unroll
    for (int i = 0; i < LIVE; i++)
        data[i] = values[LIVE - 1 - i];
}
