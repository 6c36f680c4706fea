// RUN: lockstep-compiler --target=sm_80 %s | FileCheck %s --implicit-check-not=f32 --implicit-check-not=f64
// RUN: lockstep-compiler --target=sm_90 --size=64 --disjoint --assume=aligned %s \
// RUN:   | FileCheck %s --implicit-check-not=f32 --implicit-check-not=f64
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: .entry fused(
// CHECK-COUNT-6: fma.rn.f16x2
// CHECK-NOT: fma
kernel void fused(global half4 *p)
{
    p[0] = mad(p[1], p[2], fma(p[3], p[4], p[5] * p[6] + p[7]));
}

// CHECK-LABEL: .entry common(
// CHECK-DAG: sub.rn.f16x2
// CHECK-DAG: fma.rn.f16x2
// CHECK-DAG: max.f16x2
// CHECK-DAG: min.f16x2
// CHECK-DAG: setp.lt.f16x2
kernel void common(global half2 *p)
{
    p[0] = clamp(mix(p[1], p[2], p[3].x), p[4], p[5]) + step(p[6], p[7]);
}
