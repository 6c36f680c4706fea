// A GPU may compute some of these sums as products. They must still wrap, in a loop as well.
kernel void mix(global uint4 *state, int passes)
{
    uint4 s = state[get_global_id(0)];
    for (int pass = 0; pass < passes; pass++)
#pragma unroll
        for (int i = 0; i < 40; i++)
            s = (uint4)(s.yz, rotate(s.w, 9u), (s.y ^ s.w) + s.x + s.z + (s.x >> 3) + i);
    state[get_global_id(0)] = s;
}

/* TEST
state = random(uint32, (1000, 4), 0, 2**32 - 1)
x, y, z, w = state.T.copy()
run("mix", 1000, None, state, int32(3))
for i in list(range(40)) * 3:
    x, y, z, w = y, z, w << 9 | w >> 23, (y ^ w) + x + z + (x >> 3) + uint32(i)
expect(state, stack([x, y, z, w], 1))
*/
