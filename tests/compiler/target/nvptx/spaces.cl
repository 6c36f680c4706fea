// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 %s | FileCheck %s

typedef struct {
    int values[40];
} Block;

static void set(int *target, int value)
{
    if (target)
        *target = value;
}

// CHECK-LABEL: .entry known(
// CHECK-DAG: st.shared.b32
// CHECK-DAG: st.global.b32
kernel void known(global int *g, local int *l)
{
    set(g, 1);
    set(l + 1, 2);
}

// CHECK-LABEL: .entry unknown(
// CHECK: cvta.shared
// CHECK: st.b32
kernel void unknown(global int *g, local int *l, int which)
{
    set(which ? (int *)g : (int *)l, 1);
}

// CHECK-LABEL: .entry copied(
// CHECK: ld.global
// CHECK-NOT: ld.const
kernel void copied(constant Block *from, global Block *to)
{
    to[get_global_id(0)] = from[get_global_id(0)];
}
