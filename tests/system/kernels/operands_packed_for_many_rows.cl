// What a loop loads alike in every row may be copied once and then read from that copy. Only high
// boxes do so, and the device cuts those if there are many. So each range has many planes, of which
// the first two do the work, each with operands of its own.
#define START                                                                                      \
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);                          \
    if (z > 1 || x >= columns || y >= rows)                                                        \
        return;                                                                                    \
    b += z * depth * columns;                                                                      \
    c += (z * rows + y) * columns + x;

#define PARAMETERS global const int *a, global const int *b, global int *c, int rows, int columns, int depth

// The first row that reaches the loop differs from column to column.
kernel void product(PARAMETERS)
{
    START
    if (y < 2 || (y < 9 && x % 3 == 0))
        return;
    int sum = 0;
    for (int k = 0; k < depth; k++)
        sum += a[y * depth + k] * b[k * columns + x];
    *c = sum;
}

kernel void pairs(PARAMETERS)
{
    START
    for (int k = 0; k < depth; k++)
        *c += a[y * depth + k] * b[x * depth + k];
}

// There are two panels, loads of several sizes, a pointer that steps, and a last value that is used.
kernel void mixed(PARAMETERS)
{
    START
    int sum = 0, last = 0;
    global const int *p = b + x;
    for (int k = 0; k < depth; k++, p += columns) {
        sum += a[y * depth + k] * (*p + ((global const char *)b)[x * depth + k]) + last;
        last = *p;
    }
    for (int k = depth - 1; k >= 0; k--)
        sum += a[y * depth + k] * b[x * depth + k];
    *c = sum * last;
}

// The rows do not all make the same loads, although no address is computed from the row.
kernel void unlike(PARAMETERS)
{
    START
    int sum = 0;
    for (int k = 0; k < depth - y; k++)
        sum += a[y * depth + k] * b[k * columns + x];
    for (int k = y > 6; k < depth; k++)
        sum += a[y * depth + k] * b[k * columns + x];
    *c = sum;
}

/* TEST
def check(kernel, rows, columns, depth, size, compute):
    a, b = random(int32, (rows, depth), -9, 9), random(int32, (2, depth * columns), -9, 9)
    c = zeros((2, rows, columns), int32)
    run(kernel, (*size, 1024), None, a, b, c, int32(rows), int32(columns), int32(depth))
    expect(c, array([compute(a, plane, depth, columns) for plane in b], int32))

def product(a, b, depth, columns):
    y, x = indices((len(a), columns))
    return where((y < 2) | ((y < 9) & (x % 3 == 0)), 0, a @ b.reshape(depth, columns))

def pairs(a, b, depth, columns):
    return a @ b.reshape(columns, depth).T

def mixed(a, b, depth, columns):
    matrix, small = b.reshape(depth, columns), b.view(int8)[: columns * depth].reshape(columns, depth)
    return (a @ (matrix + small.T) + matrix[:-1].sum(0) + pairs(a, b, depth, columns)) * matrix[-1]

def unlike(a, b, depth, columns):
    y, k = indices(a.shape)
    return (a * (k < depth - y) + a * (k >= (y > 6))) @ b.reshape(depth, columns)

for kernel, compute in ("product", product), ("pairs", pairs), ("mixed", mixed), ("unlike", unlike):
    check(kernel, 37, 75, 67, (128, 41), compute)
    check(kernel, 33, 65, 1, (128, 33), compute)
# These loops are longer than their panels, by a part of a strip and by nothing.
check("pairs", 9, 3, 65536 + 77, (64, 32), pairs)
check("pairs", 5, 2, 65536, (64, 32), pairs)
check("mixed", 6, 2, 70001, (64, 32), mixed)
*/
