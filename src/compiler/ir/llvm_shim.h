/* The few things that the compiler needs of LLVM and that only its C++ API can do. */
#pragma once

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The C API can add fast-math flags to an instruction, but cannot take them away. */
void ls_clear_fast_math_flags(LLVMValueRef instruction);

/* Adds a copy of a function to its module. */
LLVMValueRef ls_clone_function(LLVMValueRef function);

/* Replaces one call by the body of its function. A call that LLVM cannot inline stays. */
void ls_inline_call(LLVMValueRef call);

/* Has the back end mark the code with its source lines, and write no other debug information. */
void ls_keep_only_line_directives(LLVMModuleRef module);

/* Has Clang and LLVM call `handler`, which does not return, when they get no memory. */
void ls_on_failed_allocation(void (*handler)(void));

#ifdef __cplusplus
}
#endif
