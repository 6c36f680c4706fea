/* Questions about a loop, which is identified by the node of its header. */
#pragma once

#include "compiler/analysis/shape.h"
#include "compiler/ir/ir.h"

/* The header of the innermost loop around the node, or NULL. */
const struct ls_node *ls_header_around(const struct ls_node *node);

bool ls_loop_contains(const struct ls_flow *flow, const struct ls_node *header, LLVMValueRef value);

bool ls_is_innermost(const struct ls_flow *flow, const struct ls_node *header);

/* Whether the loop has a barrier or a sub-group operation. */
bool ls_loop_synchronizes(const struct ls_flow *flow, const struct ls_node *header);

/* Whether lanes may leave the loop in different iterations. */
bool ls_is_divergent_loop(const struct ls_shapes *shapes, const struct ls_node *header);

enum { LS_UNKNOWN_STEP = INT32_MIN };

/* By how much an integer or an address changes from one iteration to the next, if by a constant.
 * It overlooks wrapping, so it may guide a choice but must not justify one. */
int64_t ls_step_of(const struct ls_shapes *shapes, const struct ls_node *header,
                   LLVMValueRef value);

/* What a counter gains in each iteration, or NULL if `phi` is not a counter. For a pointer it is
 * the address that advances it. */
LLVMValueRef ls_increment_of(const struct ls_flow *flow, const struct ls_node *header,
                             LLVMValueRef phi);

/* Whether this is a grid-stride loop, in which each work-item starts at its own id and strides on
 * from there. */
bool ls_strides_by_items(const struct ls_shapes *shapes, const struct ls_node *header);

/* The instructions of the loop's blocks, inner loops included. */
ls_values ls_loop_instructions(const struct ls_flow *flow, const struct ls_node *header);

/* These three need a single latch. A count of 1 forbids unrolling. */
bool ls_has_unroll_pragma(const struct ls_flow *flow, const struct ls_node *header);
void ls_set_unroll_count(const struct ls_flow *flow, const struct ls_node *header, unsigned count);
void ls_forbid_loop_vectorizing(const struct ls_flow *flow, const struct ls_node *header);

/* Has LLVM unroll by those counts, and simplifies the result. Any flow is stale afterwards. */
void ls_unroll_by_counts(struct ls_compilation *c, LLVMValueRef function);
