// Launches that are large enough for a GPU's thread to run several rows, or so small that its loops
// load far ahead.
kernel void product(global int *c, global const int *a, global const int *b, int m, int n, int depth)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= m)
        return;
    c[y * n + x] *= 3;
    for (int k = 0; k < depth + x % 3; k++)
        c[y * n + x] += a[y * (depth + 2) + k] * b[k * n + x];
}

// It has no test of its own for the last rows, and every third row leaves after the loop.
kernel void pairs(global int *c, global const int *b, int depth)
{
    size_t x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    int sum = 0;
    for (int k = 0; k < depth; k++)
        sum += b[k * n + x] ^ (y + k);
    if (y < 100 && y % 3 == 0)
        return;
    c[y * n + x] += sum;
}

kernel void columns(global int *a, global int *sums, int rows, int pitch)
{
    int x = get_global_id(0);
    for (int i = 0; i < rows; i++)
        sums[x] += a[i * pitch + x];
    for (int i = 1; i < rows; i++)
        a[i * pitch + x] += a[(i - 1) * pitch + x] & sums[x];
}

/* TEST
for m, n, size, group in (603, 500, (512, 608), (32, 8)), (301, 499, (499, 301), None):
    depth = 9
    a, b = random(int32, (m, depth + 2), -99, 99), random(int32, (depth + 2, n), -99, 99)
    c = random(int32, (m, n), -99, 99)
    want = 3 * c + a @ (b * (arange(depth + 2)[:, None] < depth + arange(n) % 3))
    run("product", size, group, c, a, b, int32(m), int32(n), int32(depth))
    expect(c, want)

    c, y = zeros((m, n), int32), arange(m)[:, None]
    run("pairs", (n, m), None, c, b, int32(depth))
    want = sum([b[k] ^ (y + k) for k in range(depth)], axis=0)
    expect(c, where((y < 100) & (y % 3 == 0), 0, want))

for rows, pitch in (1000, 512), (700, 0):
    a, sums = random(int32, (rows, 512), -99, 99), zeros(512, int32)
    want = a.copy()
    total = a.sum(axis=0) if pitch else rows * a[0]
    for i in range(1, rows):
        want[i if pitch else 0] += want[i - 1 if pitch else 0] & total
    run("columns", 512, 256, a, sums, int32(rows), int32(pitch))
    expect(sums, total)
    expect(a, want)
*/
