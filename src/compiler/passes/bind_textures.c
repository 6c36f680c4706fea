/* Lists each kernel's textures in its description, and replaces LS_FIND_TEXTURE by constants. It
 * needs the calls inlined.
 *
 * A read stays in software if the kernel may also write the image, since the texture units do not
 * see such writes, or if its image or its sampler is not known here, as in a callee. The two ways
 * filter with different precision, so the choice depends on nothing but the kernel's code. */
#include "common/base/checked.h"
#include "common/protocol/language.h"
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"
#include "compiler/passes/passes.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

static bool is_argument(const struct ls_kernel_description *kernel, LLVMValueRef value,
                        enum ls_argument_kind kind, uint32_t *index)
{
    if (!LLVMIsAArgument(value))
        return false;
    *index = ls_parameter_index(value);
    return kernel->arguments[*index].kind == kind;
}

static bool is_declared_sampler(LLVMValueRef value, uint32_t *sampler)
{
    int64_t bits = 0;
    bool is_known = LLVMIsAConstantPointerNull(value) ||
                    (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr &&
                     ls_is_constant(LLVMGetOperand(value, 0), &bits));
    *sampler = bits;
    return is_known;
}

/* Returns false if the read must stay in software. */
static bool identify(const struct ls_kernel_description *kernel, LLVMValueRef search,
                     struct ls_texture_use *use)
{
    *use = (struct ls_texture_use){
        .sampler_argument = LS_DECLARED_SAMPLER,
        .has_integer_coordinates = !LLVMIsNull(LLVMGetOperand(search, 2)),
    };
    LLVMValueRef sampler = LLVMGetOperand(search, 1);
    return is_argument(kernel, LLVMGetOperand(search, 0), LS_ARGUMENT_IMAGE, &use->image) &&
           kernel->arguments[use->image].access == CL_KERNEL_ARG_ACCESS_READ_ONLY &&
           (is_declared_sampler(sampler, &use->sampler) ||
            is_argument(kernel, sampler, LS_ARGUMENT_SAMPLER, &use->sampler_argument));
}

static ls_values searches_in(LLVMValueRef function)
{
    ls_values all = ls_instructions(function), searches = {0};
    for (size_t i = 0; i < all.count; i++)
        if (ls_primitive_of(all.items[i]) == LS_FIND_TEXTURE)
            LS_PUSH(searches, all.items[i]);
    return searches;
}

static int compare_uses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct ls_texture_use));
}

/* Textures are passed with the arguments, and share their limit. */
static size_t room_for_textures(const struct ls_kernel_description *kernel)
{
    size_t taken = ls_min(kernel->block_size + sizeof(struct ls_nvptx_grid), LS_MAX_PARAMETER_SIZE);
    return ls_min((LS_MAX_PARAMETER_SIZE - taken) / sizeof(struct ls_texture_object),
                  LS_MAX_TEXTURES);
}

/* The list is sorted, so that the order of the kernel's blocks does not matter. */
static void list_textures(struct ls_kernel_description *kernel, ls_values searches)
{
    struct ls_texture_use *uses = LS_NEW(struct ls_texture_use, searches.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < searches.count; i++)
        count += identify(kernel, searches.items[i], &uses[count]);
    qsort(uses, count, sizeof *uses, compare_uses);
    kernel->texture_count = 0;
    for (size_t i = 0; i < count && kernel->texture_count < room_for_textures(kernel); i++)
        if (i == 0 || compare_uses(&uses[i - 1], &uses[i]) != 0)
            kernel->textures[kernel->texture_count++] = uses[i];
}

static int64_t index_of(const struct ls_kernel_description *kernel, LLVMValueRef search)
{
    struct ls_texture_use use;
    if (!kernel || !identify(kernel, search, &use))
        return -1;
    const struct ls_texture_use *found =
        bsearch(&use, kernel->textures, kernel->texture_count, sizeof use, compare_uses);
    return found ? found - kernel->textures : -1;
}

/* `kernel` is NULL for a callee. */
static void bind(struct ls_compilation *c, struct ls_kernel_description *kernel,
                 LLVMValueRef function)
{
    ls_values searches = searches_in(function);
    if (searches.count == 0)
        return;
    if (kernel)
        list_textures(kernel, searches);
    for (size_t i = 0; i < searches.count; i++) {
        LLVMValueRef search = searches.items[i];
        int64_t index = index_of(kernel, search);
        ls_remark(c, search, "this image is read %s",
                  index < 0 ? "in software" : "by the texture units");
        ls_replace(search, ls_integer(LLVMTypeOf(search), index));
    }
    ls_run_llvm_on(c, function, "sccp,simplifycfg,adce");
}

static void run(struct ls_compilation *c)
{
    for (uint32_t i = 0; i < c->reply.binary.kernel_count; i++) {
        struct ls_kernel_description *kernel = &c->reply.binary.kernels[i];
        if (ls_awaits_code(kernel))
            bind(c, kernel, ls_kernel_function(c, kernel));
    }
    ls_values callees = ls_callees_bottom_up(c->module);
    for (size_t i = 0; i < callees.count; i++)
        bind(c, NULL, callees.items[i]);
    ls_delete_unused_callees(c->module);
}

LS_DEFINE_PASS(ls_bind_textures_pass, .name = "bind-textures", .targets = LS_FOR_NVIDIA,
               .run = run);
