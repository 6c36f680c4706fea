/* For a kernel that uses local memory and has no barrier at all. Programs for NVIDIA's cards leave
 * the barriers out where a group is one warp, and count on its lanes running in step. That is a
 * race, which survives only as long as a compiler happens to leave the accesses alone.
 *
 * So the accesses become volatile, and the warp synchronizes wherever its lanes have all come
 * together again. The function must be in the form that analysis/shape.h needs. */
#include "compiler/analysis/instruction.h"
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

static void keep_lockstep(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef function = ls_kernel_function(c, kernel);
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

LS_DEFINE_PASS(ls_nvptx_keep_lockstep_pass, .name = "keep-lockstep", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = keep_lockstep);
