// Rows of work-items that load the same values may be computed together. They need not agree on their
// tests of bounds, and each must update its own element exactly once.
kernel void product(global const int *a, global const int *b, global int *c, int rows, int columns,
                    int depth)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (y >= rows || x >= columns || y == 5)
        return;
    c[y * columns + x] *= 3;
    for (int k = 0; k < depth; k++)
        c[y * columns + x] += a[y * depth + k] * b[k * columns + x];
}

kernel void row_pairs(global const int *a, global int *c, int n, int depth)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (y < n && x < n)
        for (int k = 0; k < depth; k++)
            c[y * n + x] += a[y * depth + k] * a[x * depth + k];
}

// The compiler may join each pair of tests into one.
kernel void window(global const int *a, global int *c, int first, int depth)
{
    int x = get_global_id(0), y = get_global_id(1), u = x - first, v = y - first;
    if (u < 0 || v < 0)
        return;
    for (int k = 0; k < depth; k++)
        c[y * 96 + x] += a[y * depth + k] * a[k * 64 + x];
    if (x < 32 && y < 32)
        c[y * 96 + x] *= 2;
}

kernel void tiled(global const int *a, global const int *b, global int *c, int depth)
{
    local int left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    int columns = get_global_size(0);
    for (int t = 0; t < depth; t += 16) {
        left[y][x] = a[get_global_id(1) * depth + t + x];
        right[y][x] = b[(t + y) * columns + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[get_global_id(1) * columns + get_global_id(0)] = sum;
}

/* TEST
depth = 67
for rows, columns, size, first in (70, 130, (192, 73), 0), (64, 64, (64, 61), 3), (3, 9, (9, 3), 0):
    a, b = random(int32, (rows, depth), -9, 9), random(int32, (depth, columns), -9, 9)
    c = random(int32, (rows, columns), -9, 9)
    runs = (arange(rows) != 5) & (arange(rows) >= first)
    want = where(runs[:, None], 3 * c + a @ b, c)
    run("product", size, None, a, b, c, int32(rows), int32(columns), int32(depth), offset=(0, first))
    expect(c, want)

a, c = random(int32, (69, depth), -9, 9), random(int32, (69, 69), -9, 9)
want = c + a @ a.T
run("row_pairs", (96, 72), (32, 8), a, c, int32(69), int32(depth))
expect(c, want)

a, c = random(int32, (69, depth), -9, 9), zeros((68, 96), int32)
run("window", (64, 68), None, a, c, int32(6), int32(depth))
want = zeros_like(c)
want[6:, 6:64] = (a @ a.ravel()[: depth * 64].reshape(depth, 64))[6:68, 6:]
want[:32, :32] *= 2
expect(c, want)

a, b, c = random(int32, (32, 80), -9, 9), random(int32, (80, 48), -9, 9), zeros((32, 48), int32)
run("tiled", (48, 32), (16, 16), a, b, c, int32(80))
expect(c, a @ b)
*/
