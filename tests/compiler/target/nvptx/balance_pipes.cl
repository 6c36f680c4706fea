// Additions move to the multiplier only in a block that waits for the integer pipe.
// RUN: lockstep-compiler --target=sm_90 %s | FileCheck %s
// RUN: lockstep-compiler --target=sm_120 %s | FileCheck --check-prefix=NEWER %s

// NEWER-NOT: mad.lo.u32
#define ROUNDS(count, extra)                                           \
    uint4 s = state[get_global_id(0)];                                 \
    _Pragma("unroll") for (int i = 0; i < count; i++)                  \
        s = (uint4)(s.yz, rotate(s.w, 9u), (s.y ^ s.w) + s.x + (extra)); \
    state[get_global_id(0)] = s;

// CHECK-LABEL: .entry many_rounds
// CHECK-COUNT-20: mad.lo.u32
kernel void many_rounds(global uint4 *state)
{
    ROUNDS(40, s.z)
}

// CHECK-LABEL: .entry few_rounds
// CHECK-NOT: mad.lo.u32
kernel void few_rounds(global uint4 *state)
{
    ROUNDS(4, s.z)
}

// CHECK-LABEL: .entry busy_multiplier
// CHECK-NOT: mad.lo.u32
// CHECK: ret;
kernel void busy_multiplier(global uint4 *state)
{
    ROUNDS(40, s.z * s.y * s.w * s.x)
}

// Loads among the moved additions are still merged.
// RUN: lockstep-compiler --target=sm_90 --kernel=wide_loads --size=64 --disjoint \
// RUN:   --assume=aligned %s | FileCheck --check-prefix=WIDE --implicit-check-not=ld.global.nc.b32 \
// RUN:   --implicit-check-not=ld.global.nc.v2.b32 %s
// WIDE: mad.lo.u32
kernel void wide_loads(global uint4 *state, global const uint *words)
{
    global const uint *word = words + 64 * get_global_id(0);
    ROUNDS(64, (rotate(s.z, 3u) ^ rotate(s.y, 7u) ^ rotate(s.x, 5u)) + word[i])
}
