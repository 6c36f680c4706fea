// With AVX-512, LLVM's back end can fail on a mask of one lane that crosses a call.
// RUN: lockstep-compiler --target=avx512 --size=1 --options=-lockstep-keep-calls \
// RUN:   --print-after=vectorize %s 2>&1 >/dev/null \
// RUN:   | FileCheck %s --implicit-check-not="stir{{.*}}<1 x i1>"

// CHECK: define internal <1 x i8> @{{.*}}stir{{.*}}<1 x i8> %{{.*}}, <1 x i8> %
bool stir(global uint *data, bool twice)
{
    uint x = data[0];
    for (uint i = 0; i < data[1] << twice; i++)
        x = (x * data[2] + data[3]) ^ (x >> data[4]) ^ (data[5] - i) * data[6] ^ data[7];
    data[8] = x;
    return x > data[9];
}

kernel void test(global uint *data)
{
    data += 16 * get_group_id(0) + get_local_id(0);
    bool odd = atomic_max(data, 1) & 1;
    if (stir(data + 1, odd))
        data[0] = stir(data + 2, !odd) ? odd : 7;
}
