// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s

// CHECK: .const {{.*}} table_$_
// CHECK: .entry table(
constant int digits[] = {3, 1, 4, 1, 5, 9, 2, 6};
kernel void table(global int *p, int i) { *p = digits[i]; }

// CHECK: .entry k1$WARP_SZ(
void k1$WARP_SZ(global int *p) { *p = 1; }
kernel void WARP_SZ(global int *p) { k1$WARP_SZ(p); }

// CHECK: .entry k2$gr(
kernel void größe(global int *p) { *p = 1; }

// CHECK: .entry k3$2d_blur(
kernel void blur(global int *p) __asm__("2d_blur");
kernel void blur(global int *p) { *p = 1; }
