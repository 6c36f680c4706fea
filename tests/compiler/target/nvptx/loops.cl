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

// Each work-item has a copy of a struct argument to itself, so items that change it share no thread.
// RUN: %{variant} --kernel=weighted --size=32,8 %{facts},rows=4 %s 2>&1 | not grep "load serves"
// RUN: %{variant} --kernel=shifted --size=256 %{facts},large %s 2>&1 | grep "keeps one work-item"
typedef struct {
    int of[8];
} weights;

kernel void weighted(global int *c, global const int *b, weights w, int n)
{
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    w.of[y % 8] += 1;
    for (int k = 0; k < n; k++)
        sum += b[k * n + x] * w.of[k % 8];
    c[y * n + x] = sum;
}

kernel void shifted(global int *c, weights w)
{
    size_t x = get_global_id(0);
    w.of[x % 8] += 1;
    c[x] = w.of[(x + 1) % 8];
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

void count_in(volatile local uint *bin, uint tag)
{
    uint written;
    do
        *bin = written = tag << 27 | ((*bin + 1) & 0xffff);
    while (*bin != written);
}

// DEFINE: %{build} = lockstep-compiler --target=sm_90 %s
// RUN: %{build} --kernel=retrying | grep bar.warp.sync
kernel void retrying(global uint *keys, local uint *bins, int count)
{
    for (int i = get_local_id(0); i < count; i += 32)
        count_in(&bins[keys[i]], get_local_id(0));
}

// The lane that holds a lock must not wait for those that spin.
// RUN: %{build} --kernel=locked | not grep -E "bar.warp|vote"
// RUN: %{build} --kernel=in_turn | not grep -E "bar.warp|vote"
kernel void locked(volatile local uint *bins, local int *lock, int count)
{
    while (atomic_cmpxchg(lock, 0, 1)) {}
    for (int i = 0; i < count; i++)
        bins[i] += 1;
    count_in(bins, 1);
    atomic_xchg(lock, 0);
}

kernel void in_turn(local uint *bins, volatile local int *turn)
{
    while (*turn != get_local_id(0)) {}
    count_in(bins, 1);
    *turn += 1;
}

// RUN: lockstep-compiler --target=sm_90 --kernel=counted %s | not grep local
kernel void counted(global int *data, int count)
{
    for (volatile int i = 0; i < count; i++)
        data[i] = i;
}

// RUN: %{build} --kernel=never_set | grep "st.global.*, 345;"
kernel void never_set(global int *data)
{
    volatile int opaque;
    if (opaque == 12)
        data[0] = 1;
    data[100] = 345;
}
