// RUN: lockstep-compiler --target=sm_90 --remarks %s 2>&1 | FileCheck %s --check-prefix=GENERAL
// RUN: lockstep-compiler --target=sm_90 --remarks --size=8,4 --assume=no-offset,2=3 %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VARIANT

// GENERAL-NOT: 'scale' bounds
// GENERAL: 'count' bounds a loop, scales an index or divides
// GENERAL-NOT: .reqntid
// GENERAL: %ntid.x

// VARIANT: compiled for groups of 8 x 4 x 1, with 32-bit ids
// VARIANT: compiled for 'count' = 3
// VARIANT: .reqntid 8, 4, 1
// VARIANT-NOT: {{%ntid|bra|mul.lo.s64}}
kernel void sum(global int *data, int scale, int count)
{
    int total = 0;
    for (int i = 0; i < count; i++)
        total += data[get_global_id(0) + i * get_local_size(0)];
    data[get_global_id(0)] = total * scale;
}
