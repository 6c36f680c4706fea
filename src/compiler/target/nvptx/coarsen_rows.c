/* Register blocking: gives each thread several work-items that are neighbours in dimension 1, if a
 * loop loads something that they all share. In a product of matrices, that is the element of B.
 *
 * In general code the pass only notes that a variant could gain. It needs the pass entry to have
 * run, since a sum must be in a register before it is copied. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/guard_range.h"
#include "compiler/target/nvptx/interleave.h"

/* Whether the rows can part only outside loops, and before anything that would have to be undone.
 */
static bool rows_stay_together(const struct ls_coarsening *k)
{
    const struct ls_flow *flow = k->shapes->flow;
    bool has_begun = false;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i)) {
            if (!ls_can_interleave(i) || ((has_begun || node->depth) && LLVMIsABranchInst(i) &&
                                          ls_differs_between_items(k, i)))
                return false;
            has_begun |= LLVMIsAStoreInst(i) || (LLVMIsACallInst(i) && !ls_is_pure(i));
        }
    }
    return true;
}

/* A load that is the same throughout a warp is cheap anyway. */
static LLVMValueRef find_shared_load(const struct ls_coarsening *k)
{
    for (size_t i = 0; i < k->code.count; i++) {
        LLVMValueRef load = LLVMIsALoadInst(k->code.items[i]);
        if (load && ls_node_of(k->shapes->flow, LLVMGetInstructionParent(load))->depth &&
            !ls_differs_between_items(k, load) && !ls_is_uniform(k->shapes, load))
            return load;
    }
    return NULL;
}

static unsigned choose_rows(const struct ls_coarsening *k)
{
    const struct ls_nvptx_costs *costs = &k->c->costs->nvptx;
    const struct ls_flow *flow = k->shapes->flow;
    uint64_t carried = 0;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        for (LLVMValueRef phi = node->repeat ? ls_first_instruction(node) : NULL;
             phi && LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
            if (ls_differs_between_items(k, phi))
                carried += ls_size_of(k->c->module, LLVMTypeOf(phi));
    unsigned rows = k->c->request.variant.spare_rows;
    while (rows > 1 && (rows * carried > costs->max_blocked_bytes ||
                        rows * k->dependent.count > costs->max_blocked_size))
        rows /= 2;
    return rows;
}

static struct ls_coarsening analyze(struct ls_compilation *c, LLVMValueRef function)
{
    ls_prepare_flow(c, function);
    return ls_begin_coarsening(c, function, 1);
}

/* A row's own loads merge only if the loop is unrolled, and LLVM would now find it too large. The
 * loop over the rows that have parted seldom runs, so that one is kept whole. */
static void choose_unrolling(struct ls_compilation *c, LLVMValueRef function,
                             const struct ls_coarsening *k)
{
    const struct ls_flow *flow = ls_prepare_flow(c, function);
    const struct ls_node *parted = ls_node_of(flow, k->one_by_one);
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        if (!node->repeat || ls_has_unroll_pragma(flow, node))
            continue;
        if (parted && node == &flow->nodes[parted->successors[0]])
            ls_set_unroll_count(flow, node, 1);
        else if (ls_is_innermost(flow, node))
            ls_set_unroll_count(flow, node, c->costs->nvptx.blocked_unroll_count);
    }
}

static bool asks_for_row(LLVMValueRef function)
{
    ls_values code = ls_instructions(function);
    for (size_t i = 0; i < code.count; i++)
        if (ls_is_global_id(code.items[i], 1))
            return true;
    return false;
}

static void coarsen_rows(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    const struct ls_launch_facts *variant = &c->request.variant;
    struct ls_nvptx_traits *traits = &kernel->nvptx;
    LLVMValueRef function = ls_kernel_function(c, kernel);
    if (!c->optimize || !traits->ignores_groups || traits->items_per_thread > 1 ||
        !asks_for_row(function))
        return;
    if (variant->spare_rows > 1 && variant->no_offset) {
        ls_guard_dimension(c, function, 1);
        ls_run_llvm_on(c, function, "loop-mssa(loop-rotate,licm),early-cse<memssa>,simplifycfg");
    } else if (variant->size[0]) {
        return;
    }
    struct ls_coarsening k = analyze(c, function);
    LLVMValueRef load = rows_stay_together(&k) ? find_shared_load(&k) : NULL;
    traits->shares_rows = load != NULL;
    k.items = load ? choose_rows(&k) : 1;
    if (k.items <= 1)
        return;
    ls_remark(c, load, "this load serves %u rows of work-items, which one thread runs together",
              k.items);
    k.adjacent = true;
    ls_interleave_items(&k);
    choose_unrolling(c, function, &k);
    /* NVIDIA's compiler would otherwise spill, to make room for threads that the rows have
     * replaced. */
    uint32_t threads = variant->size[0] * variant->size[1] * variant->size[2];
    ls_add_text_attribute(function, "nvvm.minctasm",
                          ls_format("%zu", ls_max(1, c->costs->nvptx.blocked_threads /
                                                         ls_max(threads, 2U * LS_NVPTX_WARP))));
    traits->items_per_thread = k.items;
    traits->coarsened_dimension = 1;
}

LS_DEFINE_PASS(ls_nvptx_coarsen_rows_pass, .name = "coarsen-rows", .targets = LS_FOR_NVIDIA,
               .optional = true, .run_on_kernel = coarsen_rows);
