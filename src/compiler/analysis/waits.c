#include "compiler/analysis/waits.h"

#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/calls.h"

#include <string.h>

static bool clobbers_memory(LLVMValueRef instruction)
{
    LLVMValueRef assembly =
        LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
    return assembly &&
           strstr(LLVMGetInlineAsmConstraintString(assembly, &(size_t){0}), LS_MEMORY_CLOBBER);
}

/* A call counts as a fence if there is one in the callee, or an atomic or volatile access. */
static bool is_fence(LLVMValueRef instruction)
{
    return LLVMIsAFenceInst(instruction) || ls_calls_one_of(instruction, "nvvm.membar") ||
           clobbers_memory(instruction) || ls_call_has_trait(instruction, LS_CALLEE_REACHES_GROUPS);
}

bool ls_reaches_other_groups(LLVMValueRef instruction)
{
    LLVMValueRef pointer = ls_accessed_pointer(instruction);
    if (!pointer)
        return is_fence(instruction);
    return !ls_is_plain_access(instruction) && ls_space_of(pointer) != LS_LOCAL &&
           ls_space_of(pointer) != LS_PRIVATE;
}

/* Appends the conditions of the branches that leave the loop, or with `all` of every branch in
 * it. */
static void add_conditions(ls_values *values, const struct ls_flow *flow,
                           const struct ls_node *header, bool all)
{
    for (const struct ls_node *node = header; node < &flow->nodes[header->repeat]; node++)
        if (node->block && node->successor_count == 2 &&
            (all || node->successors[0] > header->repeat || node->successors[1] > header->repeat))
            LS_PUSH(*values, LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block)));
}

/* Follows the conditions for leaving the loop back to what they are computed from. A value that
 * passes through memory may come from anywhere in the loop, and one where branches meet depends on
 * those branches. */
static LLVMValueRef find_wait_in(const struct ls_flow *flow, const struct ls_node *header,
                                 LLVMValueRef candidate)
{
    ls_values values = {0};
    struct ls_map seen = {0};
    bool has_branches = false;
    add_conditions(&values, flow, header, false);
    for (size_t i = 0; i < values.count; i++) {
        LLVMValueRef value = values.items[i];
        if (!ls_loop_contains(flow, header, value) || ls_map_get(&seen, value))
            continue;
        ls_map_put(&seen, value, value);
        if (ls_reaches_other_groups(value))
            return value;
        if (ls_kept_callee(value) && !ls_call_has_trait(value, LS_CALLEE_PURE))
            return candidate;
        if (ls_accessed_pointer(value) &&
            (is_fence(candidate) || ls_space_of(ls_accessed_pointer(value)) != LS_GLOBAL))
            return candidate;
        if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) != header->block &&
            !has_branches) {
            add_conditions(&values, flow, header, true);
            has_branches = true;
        }
        for (unsigned k = 0; k < ls_operand_count(value); k++)
            LS_PUSH(values, LLVMGetOperand(value, k));
    }
    return NULL;
}

/* A fence, or else any access whose answer the loop could be waiting for. */
static LLVMValueRef find_candidate(const struct ls_flow *flow, const struct ls_node *header)
{
    LLVMValueRef candidate = NULL;
    ls_values all = ls_loop_instructions(flow, header);
    for (size_t i = 0; i < all.count; i++) {
        if (is_fence(all.items[i]))
            return all.items[i];
        if (ls_reaches_other_groups(all.items[i]) && LLVMGetFirstUse(all.items[i]))
            candidate = all.items[i];
    }
    return candidate;
}

LLVMValueRef ls_find_wait(const struct ls_flow *flow)
{
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i))
            if (ls_call_has_trait(i, LS_CALLEE_WAITS))
                return i;
        LLVMValueRef candidate = node->repeat ? find_candidate(flow, node) : NULL;
        LLVMValueRef wait = candidate ? find_wait_in(flow, node, candidate) : NULL;
        if (wait)
            return wait;
    }
    return NULL;
}

/* A callee that is not pure may hold such an access. */
static bool may_hear_from_group(LLVMValueRef instruction)
{
    LLVMValueRef pointer = ls_accessed_pointer(instruction);
    if (!pointer)
        return ls_kept_callee(instruction) && !ls_call_has_trait(instruction, LS_CALLEE_PURE);
    return ls_space_of(pointer) == LS_LOCAL && LLVMGetFirstUse(instruction) &&
           (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction));
}

bool ls_may_wait_in_group(const struct ls_flow *flow, const struct ls_node *header)
{
    ls_values all = ls_loop_instructions(flow, header);
    for (size_t i = 0; i < all.count; i++)
        if (may_hear_from_group(all.items[i]))
            return find_wait_in(flow, header, all.items[i]) != NULL;
    return false;
}
