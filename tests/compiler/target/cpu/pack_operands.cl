// DEFINE: %{variant} = lockstep-compiler --target=avx2 --remarks --disjoint %s --size=64
// RUN: %{variant},32 --kernel=product 2>&1 | FileCheck %s --check-prefixes=PACKED
// RUN: %{variant},32 --kernel=pairs 2>&1 | FileCheck %s --check-prefixes=PACKED,MERGED
// RUN: %{variant},4 --kernel=product 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %{variant},32 --kernel=product --constant=3:16 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %{variant},32 --kernel=triangle 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %{variant},32 --kernel=writes 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %{variant},32 --kernel=repeats 2>&1 | FileCheck %s --check-prefix=PLAIN

// PACKED: what this load reads is packed
// PACKED: this load serves 4 rows
// MERGED: 8 loads of neighbouring elements are merged
// PACKED: vectorized: 16 work-items at a time
// PLAIN-NOT: is packed
// PLAIN: vectorized:
#define PARAMETERS global const float *a, global float *b, global float *c, int n, int depth
#define IDS int x = get_global_id(0), y = get_global_id(1)

kernel void product(PARAMETERS)
{
    IDS;
    for (int k = 0; k < depth; k++)
        c[y * n + x] += a[y * depth + k] * b[k * n + x];
}

kernel void pairs(PARAMETERS)
{
    IDS;
    for (int k = 0; k < depth; k++)
        c[y * n + x] += a[y * depth + k] * b[x * depth + k];
}

kernel void triangle(PARAMETERS)
{
    IDS;
    for (int k = 0; k < y; k++)
        c[y * n + x] += a[y * depth + k] * b[k * n + x];
}

// In these two, a single row could read what it has itself written.
kernel void writes(PARAMETERS)
{
    IDS;
    for (int k = 0; k < depth; k++)
        b[(k + y + 1) * n + x] = b[k * n + x] * 2;
}

kernel void repeats(PARAMETERS)
{
    IDS;
    for (int round = 0; round < n; round++) {
        float sum = 0;
        for (int k = 0; k < depth; k++)
            sum += a[y * depth + k] * b[k * n + x];
        b[y * n + x] = sum;
    }
}
