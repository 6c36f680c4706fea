#include "compiler/ir/values.h"

#include "compiler/ir/symbols.h"
#include "compiler/ir/text.h"

#include <llvm-c/Target.h>
#include <string.h>

ls_values ls_functions(LLVMModuleRef module)
{
    ls_values list = {0};
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
        LS_PUSH(list, next);
    return list;
}

ls_values ls_globals(LLVMModuleRef module)
{
    ls_values list = {0};
    for (LLVMValueRef next = LLVMGetFirstGlobal(module); next; next = LLVMGetNextGlobal(next))
        LS_PUSH(list, next);
    return list;
}

static void add_instructions(ls_values *list, LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
             next = LLVMGetNextInstruction(next))
            LS_PUSH(*list, next);
}

ls_values ls_instructions(LLVMValueRef function)
{
    ls_values list = {0};
    add_instructions(&list, function);
    return list;
}

ls_values ls_module_instructions(LLVMModuleRef module)
{
    ls_values list = {0};
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
        add_instructions(&list, next);
    return list;
}

ls_values ls_users(LLVMValueRef value)
{
    ls_values list = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        LS_PUSH(list, LLVMGetUser(use));
    return list;
}

struct ls_map ls_with_dependents(ls_values values)
{
    struct ls_map found = {0};
    while (values.count) {
        LLVMValueRef value = values.items[--values.count];
        if (ls_map_get(&found, value))
            continue;
        ls_map_put(&found, value, value);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
            LS_PUSH(values, LLVMGetUser(use));
    }
    return found;
}

unsigned ls_parameter_index(LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    return index;
}

const char *ls_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

const char *ls_function_name(LLVMValueRef function)
{
    const char *name = ls_name(function);
    const char *own = ls_starts_with(name, LS_CALLEE_PREFIX) ? strchr(name, '.') : NULL;
    if (own)
        return ls_format("%.*s", (int)strcspn(own + 1, "."), own + 1);
    return ls_starts_with(name, LS_KERNEL_BODY_PREFIX) ? name + strlen(LS_KERNEL_BODY_PREFIX)
                                                       : name;
}

void ls_set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

LLVMValueRef ls_callee(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ls_calls(LLVMValueRef value, const char *name)
{
    return ls_callee(value) && strcmp(ls_name(ls_callee(value)), name) == 0;
}

bool ls_calls_intrinsic(LLVMValueRef value, const char *prefix)
{
    return LLVMIsAIntrinsicInst(value) && ls_starts_with(ls_name(ls_callee(value)), prefix);
}

LLVMValueRef ls_function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

unsigned ls_space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

bool ls_is_address_operand(LLVMValueRef instruction, int index)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return index == 0;
    case LLVMStore:
        return index == 1;
    default:
        return LLVMIsAMemIntrinsic(instruction) &&
               (index == 0 || (index == 1 && !LLVMIsAMemSetInst(instruction)));
    }
}

uint64_t ls_size_of(LLVMModuleRef module, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

uint64_t ls_alloca_size(LLVMValueRef alloca)
{
    LLVMModuleRef module = LLVMGetGlobalParent(ls_function_of(alloca));
    return ls_size_of(module, LLVMGetAllocatedType(alloca)) *
           LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
}
