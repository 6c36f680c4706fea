// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 %s | FileCheck %s
// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 --size=64 --disjoint %s \
// RUN:   | FileCheck %s
// RUN: lockstep-compiler --target=sm_90 '--options=-cl-std=CL3.0 -lockstep-keep-calls' %s \
// RUN:   | FileCheck %s

constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

float4 look_up(image2d_t image, sampler_t sampler, float2 at)
{
    return read_imagef(image, sampler, at);
}

// Two samplers make two textures of one image, which follow the grid's 184 bytes. Equal reads are
// merged, and nothing is left of the software.
// CHECK-LABEL: .entry two_samplers
// CHECK: .param .align 8 .b8 {{.*}}[216]
// CHECK-NOT: ld.global
// CHECK-COUNT-2: tex.level.2d.v4.f32.f32
// CHECK-NOT: {{tex\.|ld.global}}
kernel void two_samplers(image2d_t image, sampler_t given, float2 at, global float4 *out)
{
    out[0] = read_imagef(image, smooth, at) + read_imagef(image, given, at);
    out[1] = read_imagef(image, smooth, at);
}

// CHECK-LABEL: .entry kinds
// CHECK-DAG: tex.level.3d.v4.s32.f32
// CHECK-DAG: tex.level.a2d.v4.s32.f32
// CHECK-DAG: tex.1d.v4.s32.s32
// CHECK-DAG: tex.level.2d.v4.s32.f32
kernel void kinds(image3d_t volume, image1d_array_t rows, image1d_buffer_t list, image1d_t row,
                  int4 at, global int4 *out)
{
    *out = read_imagei(volume, at) + read_imagei(rows, at.xy) + read_imagei(list, at.x) +
           read_imagei(row, at.x);
}

// The texture units would not see the write.
// CHECK-LABEL: .entry in_place
// CHECK: .param .align 8 .b8 {{.*}}[184]
// CHECK-NOT: tex.
kernel void in_place(read_write image2d_t image, int2 at)
{
    write_imagef(image, at, 2 * read_imagef(image, at));
}

// CHECK-LABEL: .entry through_a_function
// CHECK: tex.level.2d.v4.f32.f32
kernel void through_a_function(image2d_t image, float2 at, global float4 *out)
{
    *out = look_up(image, smooth, at);
}

// Eleven images with three samplers each are one texture too many.
// CHECK-LABEL: .entry many
// CHECK: .param .align 8 .b8 {{.*}}[696]
#define THRICE(image) \
    read_imagef(image, smooth, at) + read_imagef(image, p, at) + read_imagef(image, q, at)
kernel void many(image2d_t a, image2d_t b, image2d_t c, image2d_t d, image2d_t e, image2d_t f,
                 image2d_t g, image2d_t h, image2d_t i, image2d_t j, image2d_t k, sampler_t p,
                 sampler_t q, float2 at, global float4 *out)
{
    *out = THRICE(a) + THRICE(b) + THRICE(c) + THRICE(d) + THRICE(e) + THRICE(f) + THRICE(g) +
           THRICE(h) + THRICE(i) + THRICE(j) + THRICE(k);
}
