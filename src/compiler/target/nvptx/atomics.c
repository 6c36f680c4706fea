/* Narrows atomic operations to the GPU, or for local memory to the group, since the device offers
 * no atomics across SVM. LLVM drops the ordering of a read-modify-write operation on this target,
 * so fences around a relaxed one provide it. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"

#include <string.h>

/* These are bits of a float. From 2^-100 on, a denormal is less than half of the gap to either
 * neighbour. */
enum { EXPONENT = 0xff << 23, ABSORBING = (127 - 100) << 23 };

static bool is_atomic(LLVMValueRef instruction)
{
    return (ls_accessed_pointer(instruction) || LLVMIsAFenceInst(instruction)) &&
           LLVMIsAtomic(instruction);
}

static void order_by_fences(LLVMBuilderRef builder, LLVMValueRef operation, unsigned scope)
{
    LLVMAtomicOrdering ordering = LLVMGetOrdering(operation);
    if (ordering == LLVMAtomicOrderingMonotonic)
        return;
    LLVMSetOrdering(operation, LLVMAtomicOrderingMonotonic);
    ls_build_before(builder, operation);
    LLVMBuildFenceSyncScope(builder, ordering, scope, "");
    ls_build_before(builder, LLVMGetNextInstruction(operation));
    LLVMBuildFenceSyncScope(builder, LLVMAtomicOrderingAcquireRelease, scope, "");
}

/* In global memory the GPU's float addition flushes denormals. That cannot show if the addend is
 * large enough to absorb them, so only a smaller one takes a loop of compare-and-swap. */
static void keep_denormals(struct ls_compilation *c, LLVMValueRef add, unsigned scope)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef function = ls_function_of(add), pointer = LLVMGetOperand(add, 0);
    LLVMValueRef addend = LLVMGetOperand(add, 1);
    LLVMTypeRef type = LLVMTypeOf(addend), bits = LLVMInt32TypeInContext(c->context);
    LLVMBasicBlockRef direct = LLVMAppendBasicBlockInContext(c->context, function, "direct");
    LLVMBasicBlockRef swap = LLVMAppendBasicBlockInContext(c->context, function, "swap");
    LLVMBasicBlockRef after = ls_split_block(b, add), before = LLVMGetInsertBlock(b);

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    ls_build_in(b, before);
    LLVMValueRef exponent =
        LLVMBuildAnd(b, LLVMBuildBitCast(b, addend, bits, ""), ls_integer(bits, EXPONENT), "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntUGE, exponent, ls_integer(bits, ABSORBING), ""),
                    direct, swap);

    ls_build_in(b, direct);
    LLVMValueRef added = LLVMInstructionClone(add);
    LLVMInsertIntoBuilder(b, added);
    LLVMBuildBr(b, after);

    ls_build_in(b, swap);
    LLVMValueRef guess = LLVMBuildPhi(b, bits, "");
    LLVMValueRef old = LLVMBuildBitCast(b, guess, type, "");
    LLVMValueRef sum = LLVMBuildBitCast(b, LLVMBuildFAdd(b, old, addend, ""), bits, "");
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchgSyncScope(
        b, pointer, guess, sum, LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingMonotonic, scope);
    LLVMAddIncoming(guess,
                    (LLVMValueRef[]){ls_integer(bits, 0), LLVMBuildExtractValue(b, outcome, 0, "")},
                    (LLVMBasicBlockRef[]){before, swap}, 2);
    LLVMBuildCondBr(b, LLVMBuildExtractValue(b, outcome, 1, ""), after, swap);

    ls_build_before(b, add);
    LLVMValueRef result = LLVMBuildPhi(b, type, "");
    LLVMAddIncoming(result, (LLVMValueRef[]){added, old}, (LLVMBasicBlockRef[]){direct, swap}, 2);
    ls_replace(add, result);
}

static bool adds_floats(LLVMValueRef operation)
{
    return LLVMIsAAtomicRMWInst(operation) &&
           LLVMGetAtomicRMWBinOp(operation) == LLVMAtomicRMWBinOpFAdd &&
           LLVMGetTypeKind(LLVMTypeOf(operation)) == LLVMFloatTypeKind;
}

static void narrow_atomics(struct ls_compilation *c, LLVMValueRef function)
{
    ls_values code = ls_instructions(function);
    for (size_t i = 0; i < code.count; i++) {
        LLVMValueRef operation = code.items[i], pointer = ls_accessed_pointer(operation);
        if (!is_atomic(operation))
            continue;
        bool local = pointer && ls_space_of(ls_pointer_root(pointer)) == LS_LOCAL;
        const char *name = local ? "block" : "device";
        unsigned scope = LLVMGetSyncScopeID(c->context, name, strlen(name));
        LLVMSetAtomicSyncScopeID(operation, scope);
        if (LLVMIsAAtomicRMWInst(operation))
            order_by_fences(c->builder, operation, scope);
        else if (LLVMIsALoadInst(operation) || LLVMIsAStoreInst(operation))
            LLVMSetVolatile(operation, false); /* volatile and atomic is PTX's MMIO */
        if (adds_floats(operation) && c->denormals && !local)
            keep_denormals(c, operation, scope);
    }
}

LS_DEFINE_PASS(ls_nvptx_atomics_pass, .name = "atomics", .targets = LS_FOR_NVIDIA,
               .run_on_function = narrow_atomics);
