// RUN: lockstep-compiler --target=avx2 --size=16 --print-after=vectorize %s 2>&1 | FileCheck %s

// The region after the loop's last barrier neither loads the sum before it tests the loop's end,
// nor stores the sum again.
// CHECK: define internal i32 @lockstep-region
// CHECK: define internal i32 @lockstep-region
// CHECK: define internal i32 @lockstep-region
// CHECK-NOT: load <{{[0-9]+}} x double>
// CHECK: br label
// CHECK-NOT: store <{{[0-9]+}} x double>
// CHECK: ret i32
kernel void k(global const float *in, global float *out, int n)
{
    local float tile[16];
    int i = get_local_id(0), t = 0;
    double sum = 0;
    do {
        tile[i] = in[t + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[15 - i];
        barrier(CLK_LOCAL_MEM_FENCE);
    } while ((t += 16) < n);
    out[i] = sum;
}
