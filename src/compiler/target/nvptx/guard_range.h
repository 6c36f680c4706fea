#pragma once

#include "compiler/ir/compilation.h"

/* Makes the threads return at once that lie past the range's end in that dimension. */
void ls_guard_dimension(struct ls_compilation *c, LLVMValueRef function, unsigned dimension);
