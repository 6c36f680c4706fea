// RUN: lockstep-compiler --passes=prune --options=-cl-std=CL3.0 %s | FileCheck %s --implicit-check-not=@unused

global int kept = 1;
// CHECK: @kept =

// CHECK: define internal {{.*}} @used(
int used(int x) { return x + 1; }

int unused_callee(int x) { return used(x) * 2; }
int unused_caller(int x) { return unused_callee(x) + kept; }

// CHECK: define {{.*}}spir_kernel void @k(
kernel void k(global int *p) { *p = used(*p); }
