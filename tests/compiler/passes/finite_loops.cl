// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s

// A loop with a stride is unrolled, although its counter may wrap.
// CHECK-LABEL: .entry strided(
// CHECK-COUNT-4: ld.global
kernel void strided(global const float *in, global float *out, int end)
{
    float sum = 0;
    for (int i = get_local_id(0); i < end; i += 32)
        sum += in[i];
    out[get_global_id(0)] = sum;
}

// A conversion is one instruction, with no test of its range around it.
// CHECK-LABEL: .entry convert(
// CHECK-NOT: {{min|max|nan}}.f64
// CHECK: cvt.rzi.s32.f64
// CHECK-NOT: selp
kernel void convert(global double *data)
{
    data[get_global_id(0)] = (int)data[get_global_id(0)];
}
