/* Gives each kernel the parameters of common/protocol/nvptx_abi.h, and tells LLVM what is known of
 * its buffers. Loads from a buffer that nothing writes during the launch go through the read-only
 * cache, and may move past stores and barriers. The pure primitives and SPIR's address spaces are
 * left for later passes. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/pointer_uses.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/nvptx/nvvm.h"

#include <CL/cl.h>
#include <string.h>

/* LLVM is told which buffers do not overlap, so that it can use the read-only cache and move
 * loads. */
LS_DEFINE_PASS(ls_read_only_loads_pass, .name = "read-only-loads", .targets = LS_FOR_NVIDIA,
               .optional = true);

static bool items_communicate(LLVMValueRef function)
{
    ls_values code = ls_instructions(function);
    for (size_t i = 0; i < code.count; i++)
        if (ls_synchronizes(code.items[i]))
            return true;
    return false;
}

/* To LLVM, `noalias` means that other threads do not write the buffer either. So one that is
 * written gets it only if work-items have no way to see each other's stores. */
static void describe_buffer(struct ls_compilation *c, const struct ls_argument *argument,
                            LLVMValueRef old, LLVMValueRef entry, unsigned index, bool independent)
{
    const struct ls_launch_facts *variant = &c->request.variant;
    bool buffer = argument->kind != LS_ARGUMENT_IMAGE;
    bool separate = ls_is_enabled(c, &ls_read_only_loads_pass) &&
                    (argument->kind != LS_ARGUMENT_GLOBAL || variant->disjoint ||
                     (argument->qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT));
    bool read_only = ls_is_only_read(old);
    if (separate && (read_only || (independent && buffer)))
        ls_add_attribute(entry, index + 1, "noalias", 0);
    if (read_only)
        ls_add_attribute(entry, index + 1, "readonly", 0);
    if (variant->aligned && buffer)
        ls_add_attribute(entry, index + 1, "align", LS_NVPTX_WIDEST_ACCESS);
    if (separate && read_only && buffer && LLVMGetFirstUse(old))
        ls_remark(c, entry, "nothing writes '%s' meanwhile, so it goes through the read-only cache",
                  argument->name);
}

static void copy_attribute(LLVMValueRef old, LLVMValueRef entry, unsigned index, const char *name)
{
    LLVMAttributeRef attribute = ls_attribute(old, index + 1, name);
    if (attribute)
        LLVMAddAttributeAtIndex(entry, index + 1, attribute);
}

static LLVMTypeRef parameter_type(const struct ls_compilation *c,
                                  const struct ls_argument *argument, LLVMValueRef old)
{
    if (argument->kind == LS_ARGUMENT_LOCAL)
        return LLVMInt64TypeInContext(c->context);
    if (argument->kind == LS_ARGUMENT_CONSTANT)
        return LLVMPointerTypeInContext(c->context, LS_GLOBAL);
    return LLVMTypeOf(old);
}

static LLVMValueRef build_argument(const struct ls_compilation *c,
                                   const struct ls_argument *argument, LLVMValueRef parameter,
                                   LLVMTypeRef type)
{
    if (argument->kind != LS_ARGUMENT_LOCAL)
        return ls_reinterpret_pointer(c->builder, parameter, type);
    return LLVMBuildInBoundsGEP2(c->builder, LLVMInt8TypeInContext(c->context),
                                 ls_build_primitive(c->builder, LS_LOCAL_MEMORY, NULL), &parameter,
                                 1, "");
}

static void describe_entry(const struct ls_compilation *c,
                           const struct ls_kernel_description *kernel, LLVMValueRef entry)
{
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    ls_add_attribute(entry, LLVMAttributeFunctionIndex, "convergent", 0);

    /* Knowing the block's size, NVIDIA's compiler keeps to the registers that it can have. */
    const uint32_t *exact = c->request.variant.size, *most = kernel->required_size;
    if (exact[0] > 0)
        ls_add_text_attribute(entry, "nvvm.reqntid",
                              ls_format("%u,%u,%u", exact[0], exact[1], exact[2]));
    else if (most[0] > 0 && (double)most[0] * most[1] * most[2] <= LS_NVPTX_MAX_GROUP)
        ls_add_text_attribute(entry, "nvvm.maxntid",
                              ls_format("%u,%u,%u", most[0], most[1], most[2]));

    unsigned grid = kernel->argument_count + 1;
    size_t size =
        sizeof(struct ls_nvptx_grid) + (kernel->texture_count * sizeof(struct ls_texture_object));
    LLVMTypeRef words = LLVMArrayType2(LLVMInt64TypeInContext(c->context), size / sizeof(uint64_t));
    unsigned byval = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAddAttributeAtIndex(entry, grid, LLVMCreateTypeAttribute(c->context, byval, words));
    ls_add_attribute(entry, grid, "align", sizeof(uint64_t));
}

static void make_entry(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef old = ls_kernel_function(c, kernel);
    bool independent = !items_communicate(old);
    unsigned count = kernel->argument_count;
    LLVMTypeRef *types = LS_NEW(LLVMTypeRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        types[i] = parameter_type(c, &kernel->arguments[i], LLVMGetParam(old, i));
    types[count] = LLVMPointerTypeInContext(c->context, LS_PRIVATE);
    LLVMValueRef entry = ls_move_body(
        old, LLVMFunctionType(LLVMVoidTypeInContext(c->context), types, count + 1, false));
    describe_entry(c, kernel, entry);

    ls_build_at_entry(c->builder, entry);
    for (unsigned i = 0; i < count; i++) {
        const struct ls_argument *argument = &kernel->arguments[i];
        LLVMValueRef before = LLVMGetParam(old, i);
        if (argument->kind == LS_ARGUMENT_VALUE) {
            copy_attribute(old, entry, i, "byval");
            copy_attribute(old, entry, i, "align");
        } else if (argument->kind == LS_ARGUMENT_GLOBAL || argument->kind == LS_ARGUMENT_CONSTANT ||
                   argument->kind == LS_ARGUMENT_IMAGE) {
            describe_buffer(c, argument, before, entry, i, independent);
        }
        LLVMReplaceAllUsesWith(
            before, build_argument(c, argument, LLVMGetParam(entry, i), LLVMTypeOf(before)));
    }
    LLVMDeleteFunction(old);
}

LS_DEFINE_PASS(ls_nvptx_entry_pass, .name = "entry", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = make_entry);
