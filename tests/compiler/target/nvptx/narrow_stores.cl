// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s

// CHECK: mul.rn.f32 [[PRODUCT:%r[0-9]+]]
// CHECK: cvt.u8.u32 %low0, [[PRODUCT]]; st.global.b8 {{.*}}, %low0;
kernel void low_byte(global uchar *out, global float *x)
{
    *out = as_uint(3 * *x);
}

// CHECK: mul.rn.f64 [[PRODUCT:%rd[0-9]+]]
// CHECK: cvt.u32.u64 %low0, [[PRODUCT]]; st.global.b32 {{.*}}, %low0;
kernel void low_word(global uint *out, global double *x)
{
    *out = as_ulong(3 * *x);
}

// CHECK: cvt.u8.u16 %low0, {{.*}} cvt.u8.u16 %low1, {{.*}} st.global.v2.b8 {{.*}} {%low0, %low1};
kernel void pair(global uchar2 *out, uchar x)
{
    *out = (uchar2)(x + 1, x * x);
}
