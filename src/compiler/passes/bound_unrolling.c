/* Keeps a request to unroll a long loop from taking minutes. LLVM would obey any count, and would
 * copy a loop under a bare pragma until it had 16,384 instructions, which gains nothing over a few
 * dozen copies. Afterwards no loop asks for more than LARGEST_COUNT, and LLVM has its limits. */
#include "compiler/passes/passes.h"
#include "compiler/support/ir.h"

#include <string.h>

enum { LARGEST_COUNT = 256 };

static bool is_large_count(LLVMValueRef hint)
{
    ls_values parts = ls_node_operands(hint);
    return parts.count == 2 && parts.items[0] && LLVMIsAMDString(parts.items[0]) &&
           strcmp(ls_metadata_text(parts.items[0]), "llvm.loop.unroll.count") == 0 &&
           LLVMConstIntGetZExtValue(parts.items[1]) > LARGEST_COUNT;
}

static void drop_large_count(LLVMValueRef loop)
{
    static const char bare[] = "llvm.loop.unroll.enable";
    LLVMContextRef context = LLVMGetValueContext(loop);
    LLVMMetadataRef name = LLVMMDStringInContext2(context, bare, strlen(bare));
    ls_values hints = ls_node_operands(loop);
    for (unsigned i = 1; i < hints.count; i++)
        if (is_large_count(hints.items[i]))
            LLVMReplaceMDNodeOperandWith(loop, i, LLVMMDNodeInContext2(context, &name, 1));
}

static void run(struct ls_compilation *c)
{
    ls_set_llvm_option("-unroll-full-max-count=1024");
    ls_set_llvm_option("-unroll-max-count=64");
    unsigned kind =
        LLVMGetMDKindIDInContext(LLVMGetModuleContext(c->module), "llvm.loop", strlen("llvm.loop"));
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++)
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(functions.items[i]); block;
             block = LLVMGetNextBasicBlock(block)) {
            LLVMValueRef loop = LLVMGetMetadata(LLVMGetBasicBlockTerminator(block), kind);
            if (loop)
                drop_large_count(loop);
        }
}

const struct ls_pass ls_bound_unrolling_pass = {.name = "bound-unrolling", .run = run};
