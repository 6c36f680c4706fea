/* A region loads all its live values from the frame when it starts. In a loop with two barriers,
 * one region often only hands the loop's values on, and needs them just when the loop ends. */
#pragma once

#include "compiler/target/cpu/emit/regions.h"

/* In a region's function, removes the stores that put such a value back where it was. Then moves
 * each load that a single block needs into that block. */
void ls_sink_reloads(const struct ls_plan *plan, const struct ls_regions *regions,
                     LLVMValueRef function);
