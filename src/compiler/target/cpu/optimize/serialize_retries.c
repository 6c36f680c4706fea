/* Runs a loop that retries a compare-and-exchange for one lane after another. Programs write their
 * atomic operations on floats so. If n lanes with one address ran that loop together, all but one
 * would fail in each round, and they would make n * (n + 1) / 2 attempts instead of n.
 *
 * A lane that runs alone must not wait for the others. So the loop must expect the value that it
 * has just seen at that address, and must go round only when the exchange fails. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/optimize/outline.h"
#include "compiler/target/cpu/plan/plan.h"

static bool is_member(LLVMValueRef value, LLVMValueRef exchange, unsigned member)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == exchange &&
           LLVMGetIndices(value)[0] == member;
}

/* Whether the condition says if the exchange succeeded. `sense` is its value if so. */
static bool tests_success(LLVMValueRef condition, LLVMValueRef exchange, bool *sense)
{
    *sense = true;
    if (ls_opcode(condition) == LLVMXor && LLVMIsConstant(LLVMGetOperand(condition, 1))) {
        *sense = LLVMIsNull(LLVMGetOperand(condition, 1));
        condition = LLVMGetOperand(condition, 0);
    }
    return is_member(condition, exchange, 1);
}

/* Whether the loop goes round only after the exchange has failed. */
static bool repeats_on_failure(const struct ls_flow *flow, const struct ls_node *header,
                               LLVMValueRef exchange)
{
    const struct ls_node *node = ls_node_of(flow, LLVMGetInstructionParent(exchange));
    bool sense = true;
    if (node->successor_count != 2 ||
        !tests_success(LLVMGetCondition(LLVMGetLastInstruction(node->block)), exchange, &sense) ||
        node->successors[!sense] <= header->repeat)
        return false;
    /* Nothing before the exchange may lead past it, except out of the loop. */
    for (const struct ls_node *earlier = header; earlier < node; earlier++)
        for (unsigned i = 0; i < earlier->successor_count; i++)
            if (&flow->nodes[earlier->successors[i]] > node &&
                earlier->successors[i] <= header->repeat)
                return false;
    return true;
}

/* Whether each attempt but the first expects a value that the address held within the loop. */
static bool expects_value_seen(const struct ls_flow *flow, const struct ls_node *header,
                               LLVMValueRef exchange)
{
    LLVMValueRef pointer = ls_accessed_pointer(exchange);
    LLVMValueRef expected = ls_without_bit_casts(LLVMGetOperand(exchange, 1));
    if (LLVMIsAPHINode(expected) && LLVMGetInstructionParent(expected) == header->block) {
        LLVMValueRef first = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(expected, 0));
        expected = ls_without_bit_casts(
            LLVMGetIncomingValue(expected, !ls_loop_contains(flow, header, first)));
    }
    bool reloads = LLVMIsALoadInst(expected) && ls_accessed_pointer(expected) == pointer;
    return !ls_loop_contains(flow, header, pointer) && ls_loop_contains(flow, header, expected) &&
           (reloads || is_member(expected, exchange, 0));
}

/* The loop's compare-and-exchange, if it has no other effect and no inner loop. */
static LLVMValueRef only_exchange(const struct ls_flow *flow, const struct ls_node *header)
{
    if (!ls_is_innermost(flow, header))
        return NULL;
    LLVMValueRef exchange = NULL;
    ls_values all = ls_loop_instructions(flow, header);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef instruction = all.items[i];
        if (LLVMIsAAtomicCmpXchgInst(instruction) && !exchange)
            exchange = instruction;
        else if (!ls_is_pure(instruction) && !LLVMIsALoadInst(instruction) &&
                 !LLVMIsAPHINode(instruction) && !LLVMIsABranchInst(instruction))
            return NULL;
    }
    return exchange;
}

static const struct ls_node *find_retry(struct ls_compilation *c, const struct ls_flow *flow)
{
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        LLVMValueRef exchange = node->repeat ? only_exchange(flow, node) : NULL;
        if (exchange && repeats_on_failure(flow, node, exchange) &&
            expects_value_seen(flow, node, exchange) && ls_can_outline_loop(flow, node)) {
            ls_remark(c, exchange,
                      "work-items would make each other repeat this exchange, so its loop runs for "
                      "one work-item at a time");
            return node;
        }
    }
    return NULL;
}

static void serialize_retries(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    bool exchanges = false;
    ls_values all = plan && plan->lanes > 1 ? ls_instructions(plan->function) : (ls_values){0};
    for (size_t i = 0; i < all.count; i++)
        exchanges |= LLVMIsAAtomicCmpXchgInst(all.items[i]) != NULL;
    while (exchanges) {
        const struct ls_flow *flow = ls_prepare_flow(c, plan->function);
        const struct ls_node *header = find_retry(c, flow);
        if (!header)
            return;
        ls_outline_loop(c, flow, header);
    }
}

LS_DEFINE_PASS(ls_serialize_retries_pass, .name = "serialize-retries", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = serialize_retries);
