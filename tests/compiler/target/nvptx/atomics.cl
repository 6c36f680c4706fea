// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 %s \
// RUN:   | FileCheck %s --implicit-check-not=.sys --implicit-check-not=mmio

// CHECK-LABEL: .entry relaxed(
// CHECK-NOT: fence
// CHECK: atom.global.add
// CHECK-NOT: fence
kernel void relaxed(global int *count)
{
    atomic_add(count, 2);
}

// CHECK-LABEL: .entry ordered(
// CHECK: {{fence.sc.gpu|membar.gl}}
// CHECK: atom.global.add
// CHECK: {{fence.acq_rel.gpu|membar.gl}}
// CHECK: ld.{{acquire|relaxed}}.gpu.global
kernel void ordered(global atomic_int *count, global int *out)
{
    atomic_fetch_add(count, 2);
    *out = atomic_load(count + 1);
}

// CHECK-LABEL: .entry floats(
// CHECK-DAG: atom.global.add.f32
// CHECK-DAG: atom.relaxed.gpu.global.cas.b32
kernel void floats(global atomic_float *sum, float x)
{
    atomic_fetch_add_explicit(sum, x, memory_order_relaxed);
}
