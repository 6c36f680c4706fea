/* The exponential functions in single precision, from the special function units of NVIDIA's GPUs.
 * Those are within 2 ulp of 2^x, and OpenCL allows 3. The pass approximate calls these in the place
 * of exp2 and exp. */
#include "common.h"

float gradual_exp2(float x) __asm__("llvm.nvvm.ex2.approx.f32");
float flushing_exp2(float x) __asm__("llvm.nvvm.ex2.approx.ftz.f32");

BUILTIN float __unit_exp2(float x)
{
    return gradual_exp2(x);
}

/* e^x = 2^n * 2^r. Since 2^n stays a normal number, r is large only where the result is infinite or
 * is a denormal with as many fewer bits. */
BUILTIN float __unit_exp(float x)
{
    const float head = M_LOG2E_F, tail = (float)(M_LOG2E - M_LOG2E_F);
    const float shifter = 0x1.8p23F + 127; /* a sum with it has n's biased exponent in its last bits */
    float shifted = FMA(x, head, shifter);
    shifted = __builtin_elementwise_minnum(__builtin_elementwise_maxnum(shifted, shifter - 126),
                                           shifter + 127);
    float r = FMA(x, tail, FMA(x, head, shifter - shifted));
    return flushing_exp2(r) * __builtin_astype(__builtin_astype(shifted, uint) << 23, float);
}
