/* Gives each thread several work-items. A short kernel that moves a few bytes for each work-item
 * cannot otherwise keep enough loads in flight to use the memory's bandwidth.
 *
 * This file decides whether and how, and interleave.c rewrites the kernel. The pass acts on a large
 * variant of a kernel that ignores groups. It needs guard-range to have run, and the function in
 * the form that analysis/shape.h needs. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/interleave.h"

/* Whether the condition compares values that rise steadily with the id, as a bounds check does. The
 * conditions in `seen` do, or the search would have ended. */
static bool rarely_differs(const struct ls_coarsening *k, struct ls_map *seen,
                           LLVMValueRef condition)
{
    int64_t stride;
    if (ls_is_uniform(k->shapes, condition) || ls_map_get(seen, condition))
        return true;
    ls_map_put(seen, condition, condition);
    if (LLVMIsAICmpInst(condition))
        return ls_stride_of(k->shapes, ls_shape_of(k->shapes, LLVMGetOperand(condition, 0)),
                            &stride) &&
               ls_stride_of(k->shapes, ls_shape_of(k->shapes, LLVMGetOperand(condition, 1)),
                            &stride);
    if (!LLVMIsABinaryOperator(condition) && !LLVMIsASelectInst(condition))
        return false;
    for (unsigned i = 0; i < ls_operand_count(condition); i++)
        if (!rarely_differs(k, seen, LLVMGetOperand(condition, i)))
            return false;
    return true;
}

static bool refuse(const struct ls_coarsening *k, LLVMValueRef where, const char *reason)
{
    ls_remark(k->c, where, "each thread keeps one work-item: %s", reason);
    return false;
}

static bool is_suitable(const struct ls_coarsening *k)
{
    const struct ls_flow *flow = k->shapes->flow;
    struct ls_map seen = {0};
    bool stored = false; /* by this node or an earlier one */
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        if (node->repeat)
            return refuse(k, LLVMGetBasicBlockTerminator(node->block), "it has a loop");
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i)) {
            if (ls_kept_callee(i))
                return refuse(k, i, "one has enough to do");
            if (!ls_can_interleave(i))
                return refuse(k, i, "it uses private memory, or an atomic or volatile access");
            stored |= LLVMIsAStoreInst(i) != NULL;
        }
        if (node->successor_count < 2)
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
        if (!rarely_differs(k, &seen, LLVMGetCondition(branch)))
            return refuse(k, branch, "neighbouring items may often part at this branch");
        if (stored && ls_differs_between_items(k, LLVMGetCondition(branch)))
            return refuse(k, branch, "items may part at this branch, after a store");
    }
    return true;
}

/* Whether the access is to `argument[get_global_id(0)]`, so that neighbours' accesses merge. */
static bool is_element_x(const struct ls_coarsening *k, LLVMValueRef pointer, uint64_t size)
{
    if (!LLVMIsAGetElementPtrInst(pointer) || ls_operand_count(pointer) != 2)
        return false;
    return LLVMIsAArgument(LLVMGetOperand(pointer, 0)) &&
           ls_is_global_id(LLVMGetOperand(pointer, 1), 0) &&
           ls_size_of(k->c->module, LLVMGetGEPSourceElementType(pointer)) == size;
}

static void choose_items(struct ls_coarsening *k)
{
    uint64_t loaded = 0, stored = 0, widest = 0;
    k->adjacent = k->c->request.variant.aligned;
    for (size_t i = 0; i < k->code.count; i++) {
        LLVMValueRef access = k->code.items[i], pointer = ls_accessed_pointer(access);
        if (!pointer || ls_is_uniform(k->shapes, pointer))
            continue;
        uint64_t size = ls_size_of(k->c->module, ls_accessed_type(access));
        *(LLVMIsALoadInst(access) ? &loaded : &stored) += size;
        widest = ls_max(widest, size);
        k->adjacent &= is_element_x(k, pointer, size);
    }
    const struct ls_nvptx_costs *costs = &k->c->costs->nvptx;
    unsigned most = widest < 4 ? costs->max_coarsened_narrow_items : costs->max_coarsened_items;
    k->items = 1;
    while (k->items < most && k->items * ls_max(loaded, stored) < costs->coarsened_bytes &&
           2 * k->items * k->code.count <= costs->max_coarsened_size)
        k->items *= 2;
    k->adjacent &= k->items * widest <= LS_NVPTX_WIDEST_ACCESS;
}

static void coarsen(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    const struct ls_launch_facts *variant = &c->request.variant;
    if (!c->optimize || !kernel->nvptx.ignores_groups || !variant->large || !variant->no_offset)
        return;
    struct ls_coarsening k = ls_begin_coarsening(c, ls_kernel_function(c, kernel), 0);
    if (!is_suitable(&k))
        return;
    choose_items(&k);
    if (k.items == 1) {
        refuse(&k, k.function, "one has enough to do");
        return;
    }
    ls_interleave_items(&k);
    kernel->nvptx.items_per_thread = k.items;
    ls_remark(c, k.function, "each thread runs %u work-items %s", k.items,
              k.adjacent ? "side by side, with wide loads and stores"
                         : "with their loads together");
}

LS_DEFINE_PASS(ls_nvptx_coarsen_pass, .name = "coarsen", .targets = LS_FOR_NVIDIA, .optional = true,
               .run_on_kernel = coarsen);
