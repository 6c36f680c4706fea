/* If all work-items reach each barrier together, a region stores live values only as the last thing
 * that it does. So a value's place in the frame still holds it at the start of every block. */
#include "compiler/target/cpu/emit/sink_reloads.h"

#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/plan/entry.h"

/* A live value is loaded from the frame only on the path that needs it. */
LS_DEFINE_PASS(ls_sink_reloads_pass, .name = "sink-reloads", .targets = LS_FOR_CPU,
               .optional = true);

/* Returns the access's constant offset in the frame, or -1 if it has none. */
static int64_t offset_in_frame(LLVMValueRef access)
{
    LLVMValueRef pointer = ls_accessed_pointer(access);
    LLVMValueRef frame = LLVMGetParam(ls_function_of(access), LS_CPU_SCRATCH);
    if (!LLVMIsAGetElementPtrInst(pointer) || ls_operand_count(pointer) != 2 ||
        LLVMGetOperand(pointer, 0) != frame)
        return pointer == frame ? 0 : -1;
    struct ls_address_term term;
    ls_address_terms(LLVMGetModuleDataLayout(LLVMGetGlobalParent(ls_function_of(access))), pointer,
                     &term);
    return term.index ? -1 : term.bytes;
}

static void sink(LLVMBuilderRef builder, LLVMValueRef load)
{
    ls_values users = ls_users(load);
    LLVMBasicBlockRef home = NULL;
    bool can_move = true;
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.items[i];
        if (LLVMIsAStoreInst(user) && offset_in_frame(user) == offset_in_frame(load)) {
            LLVMInstructionEraseFromParent(user);
            continue;
        }
        can_move &= !LLVMIsAPHINode(user) && (!home || home == LLVMGetInstructionParent(user));
        home = LLVMGetInstructionParent(user);
    }
    if (!can_move || !home || home == LLVMGetInstructionParent(load))
        return;
    LLVMInstructionRemoveFromParent(load);
    ls_build_before(builder, ls_skip_phis(LLVMGetFirstInstruction(home)));
    LLVMInsertIntoBuilder(builder, load);
}

void ls_sink_reloads(const struct ls_plan *plan, const struct ls_regions *regions,
                     LLVMValueRef function)
{
    if (!regions->uniform_barriers || !ls_is_enabled(plan->c, &ls_sink_reloads_pass))
        return;
    ls_values all = ls_instructions(function), loads = {0};
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef value = all.items[i];
        /* Such phis are left at the header of a loop that the region does not repeat. */
        if (LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 1)
            ls_replace(value, LLVMGetIncomingValue(value, 0));
        else if (LLVMIsALoadInst(value) && offset_in_frame(value) >= 0 &&
                 LLVMGetInstructionParent(value) == LLVMGetEntryBasicBlock(function))
            LS_PUSH(loads, value);
    }
    for (size_t i = 0; i < loads.count; i++)
        sink(plan->c->builder, loads.items[i]);
    LLVMSetCurrentDebugLocation2(plan->c->builder, NULL);
}
