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

// Only the value is truncated, and only if it is in one of LLVM's registers.
// CHECK: cvt.u8.u32 %low0, {{.*}} st.global.L2::cache_hint.b8 {{.*}}, %low0, %rd{{[0-9]+}};
// CHECK-NOT: cvt
// CHECK: st.global.b32 {{.*}}, %rdata;
// CHECK: st.global.b32 {{.*}}, %rd1x;
kernel void inline_ptx(global uint *out, uint x, ulong policy)
{
    __asm__ volatile("st.global.L2::cache_hint.b8 [%0], %1, %2;" ::"l"(out), "r"(x), "l"(policy));
    __asm__ volatile(".reg .b32 %%rdata, %%rd1x;\n\t"
                     "st.global.b32 [%0], %%rdata;\n\t"
                     "st.global.b32 [%0], %%rd1x;" ::"l"(out));
}
