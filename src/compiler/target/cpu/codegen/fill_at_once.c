/* A loop that clears an array is the same in every lane, so the vectorizer leaves it scalar, and it
 * stores one element at a time. This has LLVM turn such loops into calls of memset. It looks first
 * for a long one, since the analysis takes time and a call is slower than a short loop. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/types.h"
#include "compiler/ir/pass.h"

static bool is_long_loop(const struct ls_compilation *c, LLVMBasicBlockRef block)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
        (LLVMGetSuccessor(branch, 0) != block && LLVMGetSuccessor(branch, 1) != block))
        return false;
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetCondition(branch));
    int64_t bound = 0;
    return test && ls_is_constant(LLVMGetOperand(test, 1), &bound) &&
           bound >= c->costs->cpu.min_fill_length;
}

static bool only_clears(LLVMBasicBlockRef block)
{
    unsigned stores = 0;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); i != branch;
         i = LLVMGetNextInstruction(i)) {
        if (LLVMIsACallInst(i) || (ls_accessed_pointer(i) && !LLVMIsAStoreInst(i)))
            return false;
        LLVMValueRef stored = LLVMIsAStoreInst(i) ? LLVMGetOperand(i, 0) : NULL;
        if (stored && (!LLVMIsNull(stored) || ls_is_vector(LLVMTypeOf(stored))))
            return false;
        stores += stored != NULL;
    }
    return stores != 0;
}

static bool has_long_fill(const struct ls_compilation *c, LLVMValueRef function)
{
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        if (is_long_loop(c, b) && only_clears(b))
            return true;
    return false;
}

static void run(struct ls_compilation *c)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(c->module); f; f = LLVMGetNextFunction(f)) {
        if (!has_long_fill(c, f))
            continue;
        /* The device's loader lacks the first two functions, and the rest are not wanted here. */
        ls_set_llvm_option("-disable-loop-idiom-strlen");
        ls_set_llvm_option("-disable-loop-idiom-wcslen");
        ls_set_llvm_option("-disable-loop-idiom-hashrecognize");
        ls_set_llvm_option("-disable-loop-idiom-memcpy");
        ls_run_llvm_on(c, f, "loop(loop-idiom,loop-deletion)");
    }
}

LS_DEFINE_PASS(ls_fill_at_once_pass, .name = "fill-at-once", .targets = LS_FOR_CPU,
               .optional = true, .run = run);
