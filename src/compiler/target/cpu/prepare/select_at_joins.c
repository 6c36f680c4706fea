/* After `if (a) { x = 1; } else { if (b) f(); x = 2; }`, LLVM lets all three paths meet at one phi.
 * If `b` diverges, the analysis takes the phi to vary, although `a` alone decides its value. In a
 * kernel with callees, one such value can make the parameters of a whole tree of calls vary. So
 * there this pass replaces the phi by a select on `a`. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/plan/plan.h"

enum { UNKNOWN = -1 };

/* Each node's immediate dominator. One sweep is enough, since every edge that counts leads
 * forward. */
static unsigned *find_dominators(const struct ls_flow *flow)
{
    unsigned *dominators = LS_NEW(unsigned, flow->count);
    for (unsigned n = 1; n < flow->count; n++)
        dominators[n] = UNKNOWN;
    for (unsigned n = 0; n < flow->count; n++)
        for (unsigned i = 0; flow->nodes[n].block && i < flow->nodes[n].successor_count; i++) {
            unsigned *other = &dominators[flow->nodes[n].successors[i]], own = n;
            while (*other != (unsigned)UNKNOWN && *other != own)
                if (*other > own)
                    *other = dominators[*other];
                else
                    own = dominators[own];
            *other = own;
        }
    return dominators;
}

struct joins {
    const struct ls_flow *flow;
    const unsigned *dominators;
};

static unsigned index_of(const struct joins *j, LLVMBasicBlockRef block)
{
    const struct ls_node *node = ls_node_of(j->flow, block);
    return node ? node - j->flow->nodes : (unsigned)UNKNOWN;
}

static bool dominates(const struct joins *j, unsigned above, unsigned below)
{
    while (below != (unsigned)UNKNOWN && below > above)
        below = j->dominators[below];
    return below == above;
}

/* The successor of `fork` by which work-items must have left it to come to `join` from `from`. */
static int side_of(const struct joins *j, unsigned fork, unsigned from, unsigned join)
{
    for (int side = 0; side < 2; side++) {
        unsigned next = j->flow->nodes[fork].successors[side];
        LLVMBasicBlockRef block = j->flow->nodes[next].block;
        bool has_one_entry = block && ls_is_used_once(LLVMBasicBlockAsValue(block));
        if (from == fork ? next == join : has_one_entry && dominates(j, next, from))
            return side;
    }
    return UNKNOWN;
}

static void replace_phi(const struct joins *j, LLVMBuilderRef b, LLVMValueRef phi, unsigned join)
{
    unsigned fork = j->dominators[join];
    LLVMValueRef values[2] = {NULL, NULL};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        int side = side_of(j, fork, index_of(j, LLVMGetIncomingBlock(phi, i)), join);
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (side == UNKNOWN || (values[side] && values[side] != value) ||
            (LLVMIsAInstruction(value) &&
             !dominates(j, index_of(j, LLVMGetInstructionParent(value)), fork)))
            return;
        values[side] = value;
    }
    if (!values[0] || !values[1])
        return;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(j->flow->nodes[fork].block);
    ls_build_before(b, ls_skip_phis(phi));
    ls_replace(phi, LLVMBuildSelect(b, LLVMGetCondition(branch), values[0], values[1], ""));
}

static void select_in(struct ls_compilation *c, LLVMValueRef function)
{
    const struct ls_flow *flow = ls_prepare_flow(c, function);
    struct joins j = {flow, find_dominators(flow)};
    for (unsigned n = 1; n < flow->count; n++) {
        const struct ls_node *node = &flow->nodes[n];
        if (!node->block || node->repeat || flow->nodes[j.dominators[n]].successor_count != 2)
            continue;
        for (LLVMValueRef phi = ls_first_instruction(node), next; LLVMIsAPHINode(phi); phi = next) {
            next = LLVMGetNextInstruction(phi);
            if (LLVMCountIncoming(phi) > 2)
                replace_phi(&j, c->builder, phi, n);
        }
    }
}

static void select_at_joins(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    ls_values tree = plan ? ls_call_tree(plan->function) : (ls_values){0};
    for (size_t i = 0; tree.count > 1 && i < tree.count; i++)
        select_in(c, tree.items[i]);
}

LS_DEFINE_PASS(ls_select_at_joins_pass, .name = "select-at-joins", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = select_at_joins);
