// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s --check-prefix=NONE
// NONE-NOT: .maxnreg

// RUN: lockstep-compiler --target=sm_90 --options=-cl-nv-maxrregcount=100 %s | FileCheck %s -DANY=100 -DFIXED=72
// RUN: lockstep-compiler --target=sm_90 --options='-cl-nv-maxrregcount 40' %s | FileCheck %s -DANY=40 -DFIXED=40
// RUN: lockstep-compiler --target=sm_90 --options=-cl-nv-maxrregcount=1 %s | FileCheck %s -DANY=24 -DFIXED=24
// RUN: lockstep-compiler --target=sm_90 --options=-cl-nv-maxrregcount=99999999999 %s | FileCheck %s -DANY=255 -DFIXED=72
// RUN: lockstep-compiler --target=sm_90 --options=-cl-nv-maxrregcount=100 --size=800 %s | FileCheck %s -DANY=72 -DFIXED=72

// CHECK-LABEL: .entry any_size(
// CHECK: .maxnreg [[ANY]]
kernel void any_size(global int *p) { *p = 1; }

// CHECK-LABEL: .entry fixed_size(
// CHECK: .maxnreg [[FIXED]]
__attribute__((reqd_work_group_size(800, 1, 1)))
kernel void fixed_size(global int *p) { *p = 1; }

// RUN: not lockstep-compiler --options=-cl-nv-maxrregcount=many %s 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: -cl-nv-maxrregcount needs a number of registers, not 'many'
