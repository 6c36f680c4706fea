/* Gives each read of an image a second way, through the texture units. Only inlining shows which
 * argument and which sampler a read uses, so the pass bind-textures later keeps one of the two.
 * This pass runs before the built-ins are linked.
 *
 * The device makes a 1D image a 2D texture of one row, and puts the channels in a colour's order.
 */
#include "compiler/analysis/image_call.h"
#include "compiler/analysis/types.h"
#include "compiler/builtins/link/library.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/nvptx/nvvm.h"

#include <CL/cl.h>
#include <stddef.h>

enum { ALPHA = 3, CHANNELS = 4, MAX_OPERANDS = 5 };

static LLVMValueRef number(const struct ls_compilation *c, int value)
{
    return ls_integer(LLVMInt32TypeInContext(c->context), value);
}

static LLVMValueRef real(const struct ls_compilation *c, double value)
{
    return LLVMConstReal(LLVMFloatTypeInContext(c->context), value);
}

static bool is_integer(LLVMValueRef value)
{
    return LLVMGetTypeKind(ls_element_type(LLVMTypeOf(value))) == LLVMIntegerTypeKind;
}

static LLVMValueRef build_clamp(const struct ls_compilation *c, LLVMValueRef index,
                                LLVMValueRef last)
{
    LLVMTypeRef type = LLVMTypeOf(index);
    index = ls_build_intrinsic(c->builder, "llvm.smin", &type, 1, (LLVMValueRef[]){index, last});
    return ls_build_intrinsic(c->builder, "llvm.smax", &type, 1,
                              (LLVMValueRef[]){index, number(c, 0)});
}

/* The hardware applies an addressing mode only to floating-point coordinates. */
static LLVMValueRef build_position(const struct ls_compilation *c, const struct ls_image_call *call,
                                   unsigned dimension)
{
    LLVMValueRef value = ls_build_coordinate(c->builder, call, dimension);
    LLVMTypeRef type = LLVMFloatTypeInContext(c->context);
    return is_integer(value) ? LLVMBuildSIToFP(c->builder, value, type, "") : value;
}

/* The hardware takes a layer of 16 bits, and clamps that to the array. */
static LLVMValueRef build_layer(const struct ls_compilation *c, const struct ls_image_call *call,
                                unsigned dimension)
{
    LLVMValueRef layer = ls_build_coordinate(c->builder, call, dimension);
    if (!is_integer(layer))
        layer = ls_build_nvvm(c->builder, "f2i.rn", &layer);
    return build_clamp(c, layer, number(c, UINT16_MAX));
}

/* A texture over a buffer has no addressing modes. */
static LLVMValueRef build_index(const struct ls_compilation *c, const struct ls_image_call *call)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef field =
        ls_build_offset(b, call->image, offsetof(struct ls_image_descriptor, width));
    LLVMValueRef width = LLVMBuildLoad2(b, LLVMInt32TypeInContext(c->context), field, "");
    return build_clamp(c, call->coordinates, LLVMBuildSub(b, width, number(c, 1), ""));
}

/* Returns the geometry, as it is in the names of the intrinsics. */
static const char *build_coordinates(const struct ls_compilation *c,
                                     const struct ls_image_call *call, LLVMValueRef *operands)
{
    uint32_t type = call->image_type;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        *operands = build_index(c, call);
        return "1d";
    }
    bool has_layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    unsigned sampled = call->dimensions - has_layers;
    if (has_layers)
        *operands++ = build_layer(c, call, sampled);
    for (unsigned d = 0; d < sampled; d++)
        *operands++ = build_position(c, call, d);
    if (sampled == 1) /* the middle of the only row, whether or not coordinates are normalized */
        *operands = real(c, 0.5);
    return has_layers ? "2d.array.level" : sampled == 3 ? "3d.level" : "2d.level";
}

/* Gives a vector of the four channels. `depth` replaces the third coordinate, unless it is NULL. */
static LLVMValueRef build_fetch(const struct ls_compilation *c, const struct ls_image_call *call,
                                LLVMValueRef texture, bool gives_integers, LLVMValueRef depth)
{
    /* The mipmap level follows the coordinates. Naming level 0 can double the rate of reads. */
    LLVMValueRef operands[MAX_OPERANDS] = {
        ls_build_primitive(c->builder, LS_TEXTURE_HANDLE, &texture)};
    for (int i = 1; i < MAX_OPERANDS; i++)
        operands[i] = real(c, 0);
    const char *geometry = build_coordinates(c, call, operands + 1);
    if (depth)
        operands[3] = depth;
    const char *name = ls_format("tex.unified.%s.v4%s.%s", geometry, gives_integers ? "s32" : "f32",
                                 call->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? "s32" : "f32");
    LLVMValueRef fetch = ls_build_nvvm(c->builder, name, operands);
    /* A texture does not change during a launch, so reads may be merged, moved and deleted. */
    ls_mark_as_pure(fetch);

    LLVMValueRef channels =
        LLVMGetPoison(LLVMVectorType(ls_member_type(LLVMTypeOf(fetch), 0), CHANNELS));
    for (int i = 0; i < CHANNELS; i++)
        channels = LLVMBuildInsertElement(c->builder, channels,
                                          LLVMBuildExtractValue(c->builder, fetch, i, ""),
                                          number(c, i), "");
    return channels;
}

/* The difference of the two could overflow, so each is weighted on its own. */
static LLVMValueRef build_mix(const struct ls_compilation *c, LLVMValueRef near, LLVMValueRef far,
                              LLVMValueRef share)
{
    LLVMBuilderRef b = c->builder;
    LLVMTypeRef type = LLVMTypeOf(near);
    LLVMValueRef shares = LLVMGetPoison(type), rests = shares;
    LLVMValueRef rest = LLVMBuildFSub(b, real(c, 1), share, "");
    for (int i = 0; i < CHANNELS; i++) {
        shares = LLVMBuildInsertElement(b, shares, share, number(c, i), "");
        rests = LLVMBuildInsertElement(b, rests, rest, number(c, i), "");
    }
    LLVMValueRef operands[] = {shares, far, LLVMBuildFMul(b, rests, near, "")};
    return ls_build_intrinsic(b, "llvm.fma", &type, 1, operands);
}

/* The sampler is part of the condition so that a declared one which does not filter removes it. */
static LLVMValueRef build_mixes_slices(const struct ls_compilation *c,
                                       const struct ls_image_call *call, LLVMValueRef scale)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef bits = LLVMBuildPtrToInt(b, call->sampler, LLVMInt32TypeInContext(c->context), "");
    LLVMValueRef filters =
        LLVMBuildIsNotNull(b, LLVMBuildAnd(b, bits, number(c, LS_SAMPLER_LINEAR), ""), "");
    return LLVMBuildAnd(b, filters, LLVMBuildFCmp(b, LLVMRealONE, scale, real(c, 0), ""), "");
}

/* Reads a volume. If the texture has a `slice_scale`, the hardware only filters within the two
 * nearest slices, and this code mixes those. It leaves the builder in a new block. */
static LLVMValueRef build_volume_fetch(const struct ls_compilation *c,
                                       const struct ls_image_call *call, LLVMValueRef texture)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef scale = ls_build_primitive(b, LS_TEXTURE_SLICE_SCALE, &texture);
    LLVMValueRef mixes = build_mixes_slices(c, call, scale), depth = build_position(c, call, 2);
    LLVMTypeRef type = LLVMTypeOf(depth);
    LLVMValueRef position =
        ls_build_intrinsic(b, "llvm.fma", &type, 1, (LLVMValueRef[]){depth, scale, real(c, -0.5)});
    LLVMValueRef slice = ls_build_intrinsic(b, "llvm.floor", &type, 1, &position);
    LLVMValueRef step = ls_build_nvvm(b, "rcp.approx.ftz.f", &scale);
    LLVMValueRef middle = LLVMBuildFMul(b, LLVMBuildFAdd(b, slice, real(c, 0.5), ""), step, "");
    LLVMValueRef near =
        build_fetch(c, call, texture, false, LLVMBuildSelect(b, mixes, middle, depth, ""));

    LLVMBasicBlockRef first = LLVMGetInsertBlock(b), next = LLVMGetNextBasicBlock(first);
    LLVMBasicBlockRef second = LLVMInsertBasicBlockInContext(c->context, next, "slice");
    LLVMBasicBlockRef end = LLVMInsertBasicBlockInContext(c->context, next, "");
    LLVMValueRef is_between = LLVMBuildFCmp(b, LLVMRealONE, position, slice, "");
    LLVMBuildCondBr(b, LLVMBuildAnd(b, mixes, is_between, ""), second, end);
    LLVMPositionBuilderAtEnd(b, second);
    LLVMValueRef far = build_fetch(c, call, texture, false, LLVMBuildFAdd(b, middle, step, ""));
    LLVMValueRef mixed = build_mix(c, near, far, LLVMBuildFSub(b, position, slice, ""));
    LLVMBuildBr(b, end);
    LLVMPositionBuilderAtEnd(b, end);
    LLVMValueRef channels = LLVMBuildPhi(b, LLVMTypeOf(near), "");
    LLVMAddIncoming(channels, (LLVMValueRef[]){near, mixed}, (LLVMBasicBlockRef[]){first, second},
                    2);
    return channels;
}

static LLVMValueRef build_read(const struct ls_compilation *c, const struct ls_image_call *call,
                               LLVMValueRef old, LLVMValueRef texture)
{
    LLVMBuilderRef b = c->builder;
    bool filters_volume = call->image_type == CL_MEM_OBJECT_IMAGE3D && call->sampler &&
                          !is_integer(call->coordinates) && !is_integer(old);
    LLVMValueRef channels = filters_volume ? build_volume_fetch(c, call, texture)
                                           : build_fetch(c, call, texture, is_integer(old), NULL);
    if (!ls_is_vector(LLVMTypeOf(old))) /* a depth image */
        return LLVMBuildExtractElement(b, channels, number(c, 0), "");

    LLVMValueRef is_opaque =
        LLVMBuildIsNotNull(b, ls_build_primitive(b, LS_TEXTURE_IS_OPAQUE, &texture), "");
    LLVMValueRef alpha =
        LLVMBuildSelect(b, is_opaque, is_integer(old) ? number(c, 1) : real(c, 1),
                        LLVMBuildExtractElement(b, channels, number(c, ALPHA), ""), "");
    LLVMValueRef colour = LLVMBuildInsertElement(b, channels, alpha, number(c, ALPHA), "");
    return is_integer(old) ? colour : LLVMBuildFPCast(b, colour, LLVMTypeOf(old), "");
}

static LLVMValueRef build_search(const struct ls_compilation *c, const struct ls_image_call *call)
{
    LLVMValueRef sampler = call->sampler ? call->sampler : LLVMConstNull(LLVMTypeOf(call->image));
    LLVMValueRef operands[] = {call->image, sampler, number(c, is_integer(call->coordinates))};
    return ls_build_primitive(c->builder, LS_FIND_TEXTURE, operands);
}

static void add_texture_path(struct ls_compilation *c, LLVMValueRef old,
                             const struct ls_image_call *call)
{
    LLVMBuilderRef b = c->builder;
    LLVMBasicBlockRef after = ls_split_block(b, LLVMGetNextInstruction(old));
    LLVMBasicBlockRef ways[] = {LLVMInsertBasicBlockInContext(c->context, after, "texture"), NULL};
    ways[1] = ls_split_block(b, old);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));

    ls_build_before(b, old); /* for its line */
    LLVMPositionBuilderAtEnd(b, before);
    LLVMValueRef texture = build_search(c, call);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSGE, texture, number(c, 0), ""), ways[0], ways[1]);
    LLVMPositionBuilderAtEnd(b, ways[0]);
    LLVMValueRef colours[] = {build_read(c, call, old, texture), old};
    ways[0] = LLVMGetInsertBlock(b);
    LLVMBuildBr(b, after);

    ls_build_before(b, LLVMGetFirstInstruction(after));
    LLVMValueRef colour = LLVMBuildPhi(b, LLVMTypeOf(old), "");
    LLVMReplaceAllUsesWith(old, colour);
    LLVMAddIncoming(colour, colours, ways, 2);
}

/* A program may declare other overloads, whose calls are left to fail the build. */
static bool is_built_in_read(LLVMValueRef value, struct ls_image_call *call)
{
    return ls_is_image_call(value, call) && !call->written && call->image_type &&
           !ls_stays_undefined(ls_callee(value), LS_LIBRARY_NVPTX) &&
           (call->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER || !call->sampler);
}

static void run(struct ls_compilation *c)
{
    ls_values functions = ls_functions(c->module);
    for (size_t f = 0; f < functions.count; f++) {
        ls_values users = ls_users(functions.items[f]);
        struct ls_image_call call;
        for (size_t i = 0; i < users.count; i++)
            if (is_built_in_read(users.items[i], &call))
                add_texture_path(c, users.items[i], &call);
    }
}

LS_DEFINE_PASS(ls_nvptx_textures_pass, .name = "textures", .targets = LS_FOR_NVIDIA, .run = run);
