/* For a variant whose work-items run one at a time. Unrolls the short loops that LLVM has not
 * vectorized, whatever their trip counts, since the counter and the branch would otherwise be much
 * of their time. A loop with branches inside stays, as its copies would be predicted worse. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/plan/plan.h"

static bool is_short(const struct ls_plan *plan, const struct ls_node *header)
{
    ls_values all = ls_loop_instructions(plan->shapes->flow, header);
    unsigned size = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (LLVMIsACallInst(all.items[i]) && !ls_is_pure(all.items[i]))
            return false;
        size += !LLVMIsAPHINode(all.items[i]) && !LLVMIsAGetElementPtrInst(all.items[i]);
    }
    return size <= plan->costs->max_short_loop_size;
}

static void unroll_short_loops(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (!plan || !plan->alone || !plan->is_variant)
        return;
    ls_analyze(plan);
    const struct ls_flow *flow = plan->shapes->flow;
    bool any = false;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        if (node->repeat == node - flow->nodes + 1 && !ls_has_unroll_pragma(flow, node) &&
            is_short(plan, node)) {
            ls_set_unroll_count(flow, node, plan->costs->short_loop_copies);
            any = true;
        }
    if (any)
        ls_unroll_by_counts(c, plan->function);
}

LS_DEFINE_PASS(ls_unroll_short_loops_pass, .name = "unroll-short-loops", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = unroll_short_loops);
