#include "compiler/ir/llvm_shim.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/FMF.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <new>

void ls_clear_fast_math_flags(LLVMValueRef instruction)
{
    llvm::unwrap<llvm::Instruction>(instruction)->copyFastMathFlags(llvm::FastMathFlags());
}

LLVMValueRef ls_clone_function(LLVMValueRef function)
{
    llvm::ValueToValueMapTy copies;
    return llvm::wrap(llvm::CloneFunction(llvm::unwrap<llvm::Function>(function), copies));
}

void ls_inline_call(LLVMValueRef call)
{
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*llvm::unwrap<llvm::CallBase>(call), info);
}

/* A unit's kind cannot be changed, so a new unit takes the place of all the old ones. */
void ls_keep_only_line_directives(LLVMModuleRef module)
{
    llvm::DebugInfoFinder found;
    found.processModule(*llvm::unwrap(module));
    if (found.compile_unit_count() == 0)
        return;
    const llvm::DICompileUnit *old = *found.compile_units().begin();
    llvm::unwrap(module)->getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
    llvm::DIBuilder builder(*llvm::unwrap(module));
    llvm::DICompileUnit *unit =
        builder.createCompileUnit(old->getSourceLanguage(), old->getFile(), "", true, "", 0, "",
                                  llvm::DICompileUnit::DebugDirectivesOnly);
    for (llvm::DISubprogram *function : found.subprograms())
        if (function->getUnit())
            function->replaceUnit(unit);
    builder.finalize();
}

void ls_on_failed_allocation(void (*handler)(void))
{
    std::set_new_handler(handler);
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { std::get_new_handler()(); });
}
