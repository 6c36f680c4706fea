// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s --check-prefixes=CHECK,ANY
// RUN: lockstep-compiler --target=sm_90 --size=64 --disjoint %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DISJOINT

// `const` promises nothing: the same buffer may be passed twice.
// CHECK-LABEL: .entry copy(
// ANY: ld.global.b32
// DISJOINT: ld.global.nc.b32
kernel void copy(global const int *a, global int *b)
{
    b[get_global_id(0)] = a[get_global_id(0)];
}

// CHECK-LABEL: .entry promised(
// CHECK-COUNT-2: ld.global.nc.b32
kernel void promised(global int *restrict a, constant int *table, global int *b)
{
    b[get_global_id(0)] = table[a[get_global_id(0)]];
}

// Another work-item may have written the element in between.
// CHECK-LABEL: .entry across_barrier(
// CHECK: st.global
// CHECK: bar.sync
// CHECK: ld.global.b32
kernel void across_barrier(global int *restrict a, global int *restrict b)
{
    a[0] = get_local_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[get_global_id(0)] = a[0];
}

// CHECK-LABEL: .entry either(
// CHECK-NOT: .nc
kernel void either(global int *a, global int *b, int which)
{
    (which ? a : b)[get_global_id(0)] = a[1] + b[2];
}
