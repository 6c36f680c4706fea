// DEFINE: %{variant} = lockstep-compiler --target=avx2 --remarks --disjoint --size=64,4 %s
// RUN: %{variant} '--options=-DTEST=x<512&&y<512' 2>&1 | FileCheck %s
// RUN: %{variant} '--options=-DTEST=(x-n|y-n)>=0' 2>&1 | FileCheck %s

// LLVM makes one test of such a pair, on the bitwise `or` of the two values.
// CHECK: this load serves 4 rows of work-items
kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (TEST)
        for (int k = 0; k < n; k++)
            c[y * n + x] += a[y * n + k] * b[k * n + x];
}
