#pragma once

#include "compiler/ir/pass.h"

/* Loads a 32-bit zero that NVIDIA's compiler cannot know, at the start of an entry point or of a
 * callee. The builder is left just after it. */
LLVMValueRef ls_load_opaque_zero(struct ls_compilation *c, LLVMValueRef function);
