/* Computes a value afresh at the start of a work-item function, from ids and arguments. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Whether it is a global or a local id in dimension 1. */
bool ls_is_row_id(LLVMValueRef value);

/* Whether the value can be recomputed within `*budget` instructions, which are then taken from the
 * budget. */
bool ls_can_recompute(LLVMValueRef value, unsigned *budget);

/* Builds the value that the work-item `row` rows further on would have. It may be poison
 * where the original would not have been reached, so freeze what a branch takes from it. */
LLVMValueRef ls_recompute(LLVMBuilderRef builder, LLVMValueRef value, unsigned row);
