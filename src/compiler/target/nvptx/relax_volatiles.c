/* Programs for GPUs declare an index `volatile` to steer the use of registers, and NVIDIA's
 * compilers keep such a variable in one. In memory, each use would take dozens of cycles. Nothing
 * can watch a private integer or pointer whose address goes nowhere, so it becomes an ordinary one.
 * A floating-point variable stays, since its author may want each rounding to happen. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"

static bool is_unobservable(LLVMValueRef variable, ls_values users)
{
    for (size_t i = 0; i < users.count; i++) {
        LLVMValueRef user = users.items[i];
        bool accesses = LLVMIsALoadInst(user) ||
                        (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable);
        if (accesses ? !ls_integer_width(ls_accessed_type(user))
                     : !ls_calls_intrinsic(user, "llvm.lifetime"))
            return false;
    }
    return true;
}

/* Reading a volatile variable that was never set gives some value. From an ordinary one it would
 * let LLVM drop all that follows a branch on it, so the variable starts as zero. */
static void relax(LLVMBuilderRef b, LLVMValueRef variable, LLVMValueRef access)
{
    LLVMSetVolatile(access, false);
    ls_build_before(b, LLVMGetNextInstruction(variable));
    LLVMBuildStore(b, LLVMConstNull(ls_accessed_type(access)), variable);
}

static void relax_volatiles(struct ls_compilation *c, LLVMValueRef function)
{
    bool any = false;
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        ls_values users = LLVMIsAAllocaInst(all.items[i]) ? ls_users(all.items[i]) : (ls_values){0};
        if (!is_unobservable(all.items[i], users))
            continue;
        for (size_t k = 0; k < users.count; k++)
            if (!LLVMIsACallInst(users.items[k]) && LLVMGetVolatile(users.items[k])) {
                relax(c->builder, all.items[i], users.items[k]);
                any = true;
            }
    }
    if (any)
        ls_run_llvm_on(c, function, "sroa");
}

LS_DEFINE_PASS(ls_nvptx_relax_volatiles_pass, .name = "relax-volatiles", .targets = LS_FOR_NVIDIA,
               .optional = true, .run_on_function = relax_volatiles);
