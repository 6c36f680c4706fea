// Storing the low bits of a number is no conversion, although a GPU's assembler has taken it for one.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void low(global const float *x, global uchar *bytes, global ushort *shorts,
                global uint *words, global uchar *of_halves)
{
    size_t i = get_global_id(0);
    bytes[i] = as_uint(3 * x[i]);
    shorts[i] = as_uint(5 * x[i]);
    words[i] = as_ulong(0.1 * x[i]);
    of_halves[i] = as_ushort((half)x[i] * 3);
}

/* TEST
x = random(int16, 200, 1, 2000).astype(float32) / float32(7)
bytes_, shorts, words, of_halves = (zeros(200, t) for t in (uint8, uint16, uint32, uint8))
run("low", 200, None, x, bytes_, shorts, words, of_halves)
expect(bytes_, (3 * x).view(uint8)[::4])
expect(shorts, (5 * x).view(uint16)[::2])
expect(words, (0.1 * x.astype(float64)).view(uint32)[::2])
expect(of_halves, (x.astype(float16) * float16(3)).view(uint8)[::2])
*/
