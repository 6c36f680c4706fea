/* Runs on an executable before it is saved. Nothing more can be linked with it, so this deletes the
 * functions that no kernel reaches. A program that includes a large library may consist mostly of
 * those, and every variant would have to read them again. */
#include "compiler/frontend/portable/prune.h"

#include "compiler/ir/ir.h"

#include <llvm-c/Comdat.h>

static void run(struct ls_compilation *c)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(c->module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f) || LLVMGetFunctionCallConv(f) == LLVMSPIRKERNELCallConv)
            continue;
        LLVMSetLinkage(f, LLVMInternalLinkage);
        LLVMSetComdat(f, NULL);
    }
    ls_run_llvm_within(c, "globaldce");
}

LS_DEFINE_PASS(ls_prune_pass, .name = "prune", .run = run);
