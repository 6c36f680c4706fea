/* Rewrites a kernel so that each thread runs several work-items.
 *
 * The items' instructions are interleaved, so that all their loads come before any of their
 * stores, and what does not depend on the item is done once. Should the items disagree on a branch,
 * as at the end of the range, the thread starts again and runs them one after another. So the
 * kernel must store nothing before such a branch. */
#pragma once

#include "compiler/analysis/shape.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/primitives.h"

struct ls_coarsening {
    struct ls_compilation *c;
    LLVMValueRef function;
    ls_values code;
    const struct ls_shapes *shapes;
    unsigned dimension;      /* in which a thread's items differ */
    struct ls_map dependent; /* the instructions that differ between them */
    unsigned items;
    bool adjacent; /* a thread's items are neighbours; otherwise they are a block apart */

    LLVMBasicBlockRef one_by_one; /* afterwards, the preheader of the loop over the items */

    /* Only interleave.c uses these. */
    LLVMValueRef first_id, step;
    struct ls_map *copies;      /* of each value, in one map for each item */
    struct ls_map starts, ends; /* of each block's interleaved form */
};

static inline bool ls_is_global_id(LLVMValueRef value, unsigned dimension)
{
    return ls_primitive_of(value) == LS_GLOBAL_ID && ls_primitive_dimension(value) == dimension;
}

/* Analyzes the function for items that differ in that dimension. */
struct ls_coarsening ls_begin_coarsening(struct ls_compilation *c, LLVMValueRef function,
                                         unsigned dimension);

static inline bool ls_differs_between_items(const struct ls_coarsening *k, LLVMValueRef value)
{
    return ls_map_get(&k->dependent, value);
}

bool ls_can_interleave(LLVMValueRef instruction);

void ls_interleave_items(struct ls_coarsening *k);
