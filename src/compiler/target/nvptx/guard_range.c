/* A kernel that ignores groups may be launched with more threads than it has work-items. This pass
 * makes the threads past the end return at once. It needs the pass traits. */
#include "compiler/target/nvptx/guard_range.h"

#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"

void ls_guard_dimension(struct ls_compilation *c, LLVMValueRef function, unsigned dimension)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef x = ls_integer(LLVMInt32TypeInContext(c->context), dimension);

    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    LLVMBasicBlockRef body = ls_split_block(b, start);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef past = LLVMAppendBasicBlockInContext(c->context, function, "past");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(entry));

    ls_build_in(b, entry);
    LLVMValueRef index = ls_build_primitive(b, LS_GLOBAL_ID, &x);
    if (!c->request.variant.no_offset)
        index = LLVMBuildSub(b, index, ls_build_primitive(b, LS_GLOBAL_OFFSET, &x), "");
    LLVMValueRef size = ls_build_primitive(b, LS_GLOBAL_SIZE, &x);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, index, size, "inside"), body, past);
    ls_build_in(b, past);
    LLVMBuildRetVoid(b);
}

static void guard_range(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    if (kernel->nvptx.ignores_groups)
        ls_guard_dimension(c, ls_kernel_function(c, kernel), 0);
}

LS_DEFINE_PASS(ls_nvptx_guard_range_pass, .name = "guard-range", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = guard_range);
