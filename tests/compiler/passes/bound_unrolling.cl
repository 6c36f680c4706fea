// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s

// A short loop goes altogether.
// CHECK-LABEL: .entry whole(
// CHECK-COUNT-99: fma
// CHECK-NOT: bra
kernel void whole(global float *p)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 100; i++)
        sum = sum * 3 + p[i];
    p[0] = sum;
}

// CHECK-LABEL: .entry bare(
// CHECK-COUNT-64: fma
// CHECK-NOT: fma
// CHECK: bra
kernel void bare(global float *p)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 1 << 20; i++)
        sum = sum * 3 + p[i];
    p[0] = sum;
}

// CHECK-LABEL: .entry counted(
// CHECK-COUNT-64: fma
// CHECK-NOT: fma
// CHECK: bra
kernel void counted(global float *p)
{
    float sum = 0;
#pragma unroll 1000000
    for (int i = 0; i < 1 << 20; i++)
        sum = sum * 3 + p[i];
    p[0] = sum;
}

// CHECK-LABEL: .entry full(
// CHECK-COUNT-64: fma
// CHECK-NOT: fma
// CHECK: bra
kernel void full(global float *p)
{
    float sum = 0;
#pragma clang loop unroll(full)
    for (int i = 0; i < 1 << 18; i++)
        sum = sum * 3 + p[i];
    p[0] = sum;
}
