// DEFINE: %{variant} = lockstep-compiler --target=sm_90 --remarks --disjoint
// DEFINE: %{facts} = --assume=any-groups,no-offset,aligned,small-buffers

// RUN: %{variant} --kernel=product --size=32,8 %{facts},rows=4,3=512 %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROWS
// ROWS: this load serves 4 rows of work-items
// ROWS: .minnctapersm 2
// ROWS-COUNT-4: ld.global{{.*}}.v4.
kernel void product(global float *c, global const float *a, global const float *b, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    for (int k = 0; k < n; k++)
        c[y * n + x] += a[y * n + k] * b[k * n + x];
}

// Rows that could part within the loop stay on threads of their own.
// RUN: %{variant} --kernel=triangle --size=32,8 %{facts},rows=4 %s 2>&1 | not grep "load serves"
kernel void triangle(global float *c, global const float *b, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    for (int k = 0; k < y; k++)
        c[y * n + x] += b[k * n + x];
}

// RUN: %{variant} --kernel=columns --size=32 %{facts},few-items,2=4096,3=4096 %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEEP
// RUN: %{variant} --kernel=columns --size=32 %{facts},2=4096 %s 2>&1 | not grep "few work-items"
// RUN: %{variant} --kernel=columns --size=32 %{facts},few-items %s 2>&1 | not grep "few work-items"
// DEEP: there are few work-items, so this loop loads for 128 iterations at once
// DEEP-COUNT-128: ld.global
// RUN: lockstep-compiler --target=sm_90 --remarks --kernel=columns %s 2>&1 | grep "'pitch' bounds"
kernel void columns(global float *sums, global const float *a, int rows, int pitch)
{
    int x = get_global_id(0);
    for (int i = 0; i < rows; i++)
        sums[x] += a[i * pitch + x];
}

// RUN: %{variant} --kernel=in_step --size=32 %s 2>&1 | FileCheck %s --check-prefix=STEP
// STEP: no barrier orders this kernel's local memory
// STEP: st.volatile.shared
// STEP: st.volatile.shared
// STEP: bar.warp.sync
// STEP: ld.volatile.shared
kernel void in_step(global int *data)
{
    local int shared[32];
    int id = get_local_id(0);
    shared[id] = data[id];
    if (id < 16)
        shared[id + 16] += shared[id];
    data[id] = shared[id];
}

// RUN: lockstep-compiler --target=sm_90 --kernel=counted %s | not grep local
kernel void counted(global int *data, int count)
{
    for (volatile int i = 0; i < count; i++)
        data[i] = i;
}
