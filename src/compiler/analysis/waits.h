/* Finds spin-waits: loops in which a work-item may wait for another work-group. OpenCL promises
 * them no progress, but single-pass scans and solvers rely on groups that run independently and
 * start in rising order. */
#pragma once

#include "compiler/analysis/flow.h"

/* Whether the instruction can communicate with other groups while they run. That is so for a fence,
 * and for an atomic or volatile access to memory that they can reach. */
bool ls_reaches_other_groups(LLVMValueRef instruction);

/* Returns such an instruction on which the exit of a loop may depend, or NULL. */
LLVMValueRef ls_find_wait(const struct ls_flow *flow);

/* Whether the exit of the loop may depend on an atomic or volatile access to local memory, as it
 * does where a work-item waits for another of its own group. */
bool ls_may_wait_in_group(const struct ls_flow *flow, const struct ls_node *header);
