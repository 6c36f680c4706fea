/* Programs for NVIDIA's cards often count on the lanes of a warp running in step. That is a race,
 * which survives only as long as a compiler happens to leave the code alone. This pass makes two
 * common kinds of it work in every variant.
 *
 * The function must be in the form that analysis/shape.h needs. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/shape.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/nvptx/reconvergence.h"

/* Returns the accesses to local memory, or none if the kernel synchronizes in any way of its own.
 * A barrier that is added to such a kernel could keep a lock's holder from going on. */
static ls_values unsynchronized_accesses(LLVMValueRef function)
{
    ls_values all = ls_tree_instructions(function), accesses = {0};
    bool loads = false, stores = false;
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef each = all.items[i], pointer = ls_accessed_pointer(each);
        if (ls_primitive_is_convergent(ls_primitive_of(each)))
            return (ls_values){0};
        if (!pointer || ls_space_of(pointer) != LS_LOCAL)
            continue;
        if (!ls_is_plain_access(each) || LLVMGetVolatile(each))
            return (ls_values){0};
        *(LLVMIsALoadInst(each) ? &loads : &stores) = true;
        LS_PUSH(accesses, each);
    }
    return loads && stores ? accesses : (ls_values){0};
}

/* A kernel whose group is one warp may have no barrier at all. Its accesses to local memory become
 * volatile, and the warp synchronizes wherever its lanes have all come together again. */
static void supply_barriers(struct ls_compilation *c, LLVMValueRef function)
{
    ls_values accesses = unsynchronized_accesses(function);
    if (!accesses.count)
        return;
    for (size_t i = 0; i < accesses.count; i++)
        LLVMSetVolatile(accesses.items[i], true);
    ls_remark(c, accesses.items[0],
              "no barrier orders this kernel's local memory, so each warp accesses it in step");
    const struct ls_shapes *shapes = ls_shapes_of(function, (struct ls_lanes){.independent = true});
    if (ls_find_wait(shapes->flow))
        return;
    for (unsigned n = 0; n < shapes->flow->count; n++) {
        const struct ls_node *node = &shapes->flow->nodes[n];
        if (!node->block || !shapes->schedule.steps[n].join ||
            ls_may_be_partial(&shapes->schedule, n))
            continue;
        ls_build_before(c->builder, ls_skip_phis(ls_first_instruction(node)));
        ls_build_primitive(c->builder, LS_LANE_BARRIER, NULL);
    }
}

/* Whether this is an innermost loop that writes to volatile local memory, reads that, and
 * synchronizes in no other way. */
static bool retries_in_local_memory(const struct ls_flow *flow, const struct ls_node *header)
{
    bool loads = false, stores = false;
    ls_values all = ls_loop_instructions(flow, header);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef each = all.items[i], pointer = ls_accessed_pointer(each);
        if (pointer && !ls_is_plain_access(each))
            return false;
        if (pointer && ls_space_of(pointer) == LS_LOCAL && LLVMGetVolatile(each))
            *(LLVMIsALoadInst(each) ? &loads : &stores) = true;
    }
    return loads && stores && ls_is_innermost(flow, header) && !ls_loop_synchronizes(flow, header);
}

/* Whether a lane may spin until another has gone on, as it does for a lock. The one that holds the
 * lock must then not be made to wait for it. */
static bool may_spin(const struct ls_flow *flow)
{
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        if (node->repeat && ls_may_wait_in_group(flow, node) &&
            !retries_in_local_memory(flow, node))
            return true;
    return ls_find_wait(flow);
}

/* Histograms count without atomics: each lane writes a tagged count, and tries again unless it
 * reads its own tag back. That loses counts if some lanes run ahead, so they enter such a loop
 * together. */
static void align_retries(struct ls_compilation *c, LLVMValueRef function)
{
    const struct ls_flow *flow = ls_flow_of(function);
    ls_values preheaders = {0};
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        for (unsigned i = 0; node->block && i < node->successor_count; i++) {
            const struct ls_node *header = &flow->nodes[node->successors[i]];
            if (header->repeat && retries_in_local_memory(flow, header))
                LS_PUSH(preheaders, LLVMGetBasicBlockTerminator(node->block));
        }
    }
    if (preheaders.count && may_spin(flow))
        return;
    for (size_t i = 0; i < preheaders.count; i++) {
        ls_build_before(c->builder, preheaders.items[i]);
        ls_build_primitive(c->builder, LS_LANE_BARRIER, NULL);
    }
}

static void keep_lockstep(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef function = ls_kernel_function(c, kernel);
    align_retries(c, function);
    supply_barriers(c, function);
}

LS_DEFINE_PASS(ls_nvptx_keep_lockstep_pass, .name = "keep-lockstep", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = keep_lockstep);
