/* Lists a module's values, and answers simple questions about one. */
#pragma once

#include "compiler/ir/map.h"
#include "compiler/ir/memory.h"

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

typedef LS_LIST(LLVMValueRef) ls_values;

/* These lists are copies, so the IR may change while one is walked. */
ls_values ls_functions(LLVMModuleRef module); /* declarations too */
ls_values ls_globals(LLVMModuleRef module);
ls_values ls_instructions(LLVMValueRef function);
ls_values ls_module_instructions(LLVMModuleRef module);
ls_values ls_users(LLVMValueRef value); /* once for each use */

/* Returns the set of these values and of all that is computed from them. It overwrites the list. */
struct ls_map ls_with_dependents(ls_values values);

const char *ls_name(LLVMValueRef value);
void ls_set_name(LLVMValueRef value, const char *name);

/* A function's name in the source. The function that holds a kernel's body has the kernel's. */
const char *ls_function_name(LLVMValueRef function);

/* The function that `value` calls directly, or NULL. Any value may be asked about. */
LLVMValueRef ls_callee(LLVMValueRef value);

/* Whether `value` calls the function of that name. */
bool ls_calls(LLVMValueRef value, const char *name);

/* Whether `value` calls the intrinsic whose name starts so: "llvm.memcpy". */
bool ls_calls_intrinsic(LLVMValueRef value, const char *prefix);

LLVMValueRef ls_function_of(LLVMValueRef instruction);
unsigned ls_parameter_index(LLVMValueRef parameter);

/* The address space of a pointer. */
unsigned ls_space_of(LLVMValueRef pointer);

/* Whether that operand is an address at which the instruction reads or writes. */
bool ls_is_address_operand(LLVMValueRef instruction, int index);

/* The bytes that a value of the type takes as an element of an array, in the module's data
 * layout. */
uint64_t ls_size_of(LLVMModuleRef module, LLVMTypeRef type);

/* The bytes that an alloca of constant size reserves. */
uint64_t ls_alloca_size(LLVMValueRef alloca);
