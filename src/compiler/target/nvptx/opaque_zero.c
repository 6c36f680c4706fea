#include "compiler/target/nvptx/opaque_zero.h"

#include "compiler/ir/calls.h"
#include "compiler/target/nvptx/nvvm.h"

#include <stddef.h>

static LLVMValueRef load_in_entry(struct ls_compilation *c, LLVMValueRef entry)
{
    ls_remove_attribute(entry, LLVMCountParams(entry), "readnone");
    ls_build_at_entry(c->builder, entry);
    LLVMValueRef address =
        ls_build_offset(c->builder, LLVMGetLastParam(entry), offsetof(struct ls_nvptx_grid, zero));
    return LLVMBuildLoad2(c->builder, LLVMInt32TypeInContext(c->context), address, "zero");
}

/* A callee cannot see the launch's parameters, so it reads a variable that the host could set. */
static LLVMValueRef load_in_callee(struct ls_compilation *c, LLVMValueRef callee)
{
    static const char name[] = LS_RESERVED_PREFIX "zero";
    LLVMTypeRef i32 = LLVMInt32TypeInContext(c->context);
    LLVMValueRef variable = LLVMGetNamedGlobal(c->module, name);
    if (!variable) {
        variable = LLVMAddGlobalInAddressSpace(c->module, i32, name, LS_NVPTX_CONSTANT_BANK);
        LLVMSetInitializer(variable, LLVMConstNull(i32));
        LLVMSetExternallyInitialized(variable, true);
    }
    ls_build_at_entry(c->builder, callee);
    return LLVMBuildLoad2(c->builder, i32, variable, "zero");
}

LLVMValueRef ls_load_opaque_zero(struct ls_compilation *c, LLVMValueRef function)
{
    return ls_is_callee(function) ? load_in_callee(c, function) : load_in_entry(c, function);
}
