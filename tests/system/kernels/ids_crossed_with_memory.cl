// A dimension other than 0 counts along memory, so the lanes may run across it. Every query must still
// answer for the dimension that it names.
kernel void plane(global int *out, global const int *in, int width, int height)
{
    int row = get_global_id(0), column = get_global_id(1);
    if (row < height && column < width)
        out[row * width + column] += in[row * width + column] * (row + 1) + in[column];
}

kernel void volume(global int *out, global const int *in, global int *sizes, int ask)
{
    int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    int z = get_global_id(2) - get_global_offset(2);
    int at = (x * (int)get_global_size(1) + y) * (int)get_global_size(2) + z;
    out[at] = in[at] + in[z] + 1000 * get_global_id(ask) + get_global_linear_id();
    if (at == 0)
        for (int d = 0; d < 3; d++)
            sizes[d] = 100 * get_global_size(d) + 10 * get_global_offset(d) + get_work_dim();
}

/* TEST
build("-cl-std=CL3.0")
launches = [(37, 83, (40, 96), (8, 4)), (70, 1, (70,), None)]
launches += [(20001, 1, (20001,), None), (9000, 2, (9003, 2), None), (200, 99, (200, 99), None)]
for height, width, size, local_size in launches:  # flat ones get code that keeps dimension 0
    data, out = random(int32, (height, width), -99, 99), random(int32, (height, width), -99, 99)
    want = out + data * arange(1, height + 1)[:, None] + data[0]
    run("plane", size, local_size, out, data, int32(width), int32(height))
    expect(out, want)

shape, offset = (5, 3, 71), (2, 4, 7)
data, ids = random(int32, shape, -99, 99), indices(shape)
for ask in range(3):
    out, sizes = zeros(shape, int32), zeros(3, int32)
    run("volume", shape, None, out, data, sizes, int32(ask), offset=offset)
    linear = ids[0] + 5 * ids[1] + 15 * ids[2]
    expect(out, data + data[0, 0] + 1000 * (ids[ask] + offset[ask]) + linear)
    expect(sizes, [523, 343, 7173])
*/
