// DEFINE: %{cc} = lockstep-compiler --target=avx2 --remarks
// DEFINE: %{variant} = %{cc} --disjoint --size=64
// RUN: %{cc} --kernel=crossed %s 2>&1 | FileCheck %s --check-prefix=CROSSED
// RUN: %{variant} --kernel=stretch %s 2>&1 | FileCheck %s --check-prefix=STRETCH
// RUN: %{variant},4 --kernel=product %s 2>&1 | FileCheck %s --check-prefix=BLOCKED
// RUN: %{variant} --kernel=product %s 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: %{variant} --kernel=product --alternative=1 %s 2>&1 | FileCheck %s --check-prefix=INVERTED
// RUN: %{variant} --kernel=product --streaming %s 2>&1 | FileCheck %s --check-prefix=INVERTED

// CROSSED: the lanes run across dimension 1, at an estimated cost of
// CROSSED: store to global memory is contiguous
kernel void crossed(global float *matrix, int n)
{
    matrix[(int)get_global_id(0) * n + (int)get_global_id(1)] *= 2;
}

// STRETCH: work-items run one at a time; the estimated cost of each is
// STRETCH: vaddps {{.*}}ymm
kernel void stretch(global float *y, global const float *x, int share)
{
    int begin = get_global_id(0) * share;
    for (int i = 0; i < share; i++)
        y[begin + i] += x[begin + i];
}

// BLOCKED: work-items run in lanes
// BLOCKED: this load serves 4 rows of work-items
// PLAIN-NOT: {{this load serves|inside out}}
// PLAIN: lockstep.product:
// INVERTED: this loop is turned inside out
kernel void product(global const float *a, global const float *b, global float *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < n && y < n)
        for (int k = 0; k < n; k++)
            c[y * n + x] += a[y * n + k] * b[k * n + x];
}

// A struct's members and the whole struct are reached through one pointer, so the stored values are
// not loaded again.
// RUN: %{variant} --kernel=members --skip=lanes --print-after=advance-pointers %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MEMBERS
// MEMBERS: %iteration = phi
// MEMBERS-NOT: sext
// MEMBERS: br i1
typedef struct { float x, y; } pair;
kernel void members(global pair *a, global pair *b, int share)
{
    int begin = get_global_id(0) * share;
    for (int i = 0; i < share; i++) {
        a[begin + i].x *= 2;
        a[begin + i].y *= 3;
        b[begin + i] = a[begin + i];
    }
}

// AVX2's masked stores are slow, so this loop stays scalar.
// RUN: %{variant} --kernel=replace --skip=lanes %s 2>&1 | FileCheck %s --check-prefix=REPLACE \
// RUN:   --implicit-check-not=maskmov
// REPLACE: movl $7,
kernel void replace(global int *a, int share)
{
    int begin = get_global_id(0) * share;
    for (int i = 0; i < share; i++)
        if (a[begin + i] < 0)
            a[begin + i] = 7;
}

// RUN: %{variant} --kernel=count --skip=lanes %s 2>&1 | FileCheck %s --check-prefix=UNROLLED
// UNROLLED-COUNT-4: incl (
kernel void count(global int *bins, global const int *keys, int share)
{
    for (int i = 0; i < share; i++)
        bins[keys[get_global_id(0) * share + i]]++;
}
