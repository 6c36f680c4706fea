// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s
// RUN: lockstep-compiler --target=sm_90 --kernel=long_block --size=64 %s \
// RUN:   | FileCheck --check-prefix=VARIANT %s

// CHECK-LABEL: .entry short_block
// CHECK-NOT: pmevent
kernel void short_block(global double *p, double x)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        p[2 * i] = exp(x * i);
}

// CHECK-LABEL: .entry long_block
// CHECK: st.global
// CHECK: pmevent.mask 0;
// VARIANT: .entry long_block
// VARIANT-NOT: pmevent
kernel void long_block(global double *p, double x)
{
#pragma unroll
    for (int i = 0; i < 40; i++)
        p[2 * i] = exp(x * i);
}
