// DEFINE: %{cc} = lockstep-compiler --target=avx2
// RUN: %{cc} --kernel=long_fill %s | FileCheck %s --check-prefix=CALL
// RUN: %{cc} --kernel=long_fill --size=64 %s | FileCheck %s --check-prefix=CALL
// RUN: %{cc} --kernel=long_fill --skip=fill-at-once %s | FileCheck %s --check-prefix=LOOP
// RUN: %{cc} --kernel=short_fill %s | FileCheck %s --check-prefix=LOOP

// CALL: memset
// LOOP-NOT: memset

#define KERNEL(name, length)                                                                       \
    kernel void name(global int *p)                                                                \
    {                                                                                              \
        local int counts[length];                                                                  \
        for (int i = 0; i < length; i++)                                                           \
            counts[i] = 0;                                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        counts[get_local_id(0)] = p[get_global_id(0)];                                             \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        p[get_global_id(0)] = counts[get_local_id(0) + 1] * 3;                                     \
    }

KERNEL(long_fill, 2000)
KERNEL(short_fill, 20)
