/* For a variant with too few work-items to fill the GPU. No other warps hide the latency of its
 * loads, but each thread may have all the registers. So a long loop that reads global memory is
 * unrolled until it has as many loads in flight as those can hold.
 *
 * The function must be in the form that analysis/flow.h needs. The pass only marks the loops. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"

/* Returns about how often the loop runs, or 0 if its counter has no constant step and bound. */
static uint64_t estimate_trips(const struct ls_flow *flow, const struct ls_node *header,
                               LLVMValueRef test)
{
    int64_t bound = 0, step = 0, start = 0;
    if (!LLVMIsAICmpInst(test) || !ls_is_constant(LLVMGetOperand(test, 1), &bound))
        return 0;
    LLVMValueRef counter = LLVMGetOperand(test, 0);
    if (ls_is_sum(counter) || LLVMIsACastInst(counter))
        counter = LLVMGetOperand(counter, 0);
    LLVMValueRef increment =
        LLVMIsAPHINode(counter) ? ls_increment_of(flow, header, counter) : NULL;
    if (!increment || !ls_is_constant(increment, &step) || step == 0)
        return 0;
    unsigned outside = ls_loop_contains(flow, header, LLVMGetIncomingValue(counter, 0));
    ls_is_constant(LLVMGetIncomingValue(counter, outside), &start);
    double trips = ((double)bound - (double)start) / (double)step;
    return trips > 0 && trips < UINT32_MAX ? (uint64_t)trips : 0;
}

/* Returns the condition of the loop's only branch, or NULL. Loads cannot be moved past others. */
static LLVMValueRef find_test(const struct ls_flow *flow, const struct ls_node *header)
{
    LLVMValueRef test = NULL;
    for (const struct ls_node *node = header; node < &flow->nodes[header->repeat]; node++) {
        if (node->successor_count == 2 && test)
            return NULL;
        if (node->successor_count == 2)
            test = LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block));
    }
    return test;
}

/* Returns the bytes that an iteration loads from changing places in global memory, or 0 if the loop
 * has anything that loads cannot pass. */
static uint64_t loaded_bytes(const struct ls_compilation *c, const struct ls_shapes *shapes,
                             const struct ls_node *header, ls_values body)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < body.count; i++) {
        LLVMValueRef each = body.items[i], pointer = ls_accessed_pointer(each);
        if (pointer ? !ls_is_plain_access(each) : LLVMIsACallInst(each) && !ls_is_pure(each))
            return 0;
        if (LLVMIsALoadInst(each) && ls_space_of(pointer) != LS_LOCAL &&
            ls_space_of(pointer) != LS_PRIVATE && ls_step_of(shapes, header, pointer) != 0)
            bytes += ls_max(4, ls_size_of(c->module, LLVMTypeOf(each)));
    }
    return bytes;
}

static void deepen(struct ls_compilation *c, const struct ls_shapes *shapes,
                   const struct ls_node *header)
{
    const struct ls_nvptx_costs *costs = &c->costs->nvptx;
    const struct ls_flow *flow = shapes->flow;
    LLVMValueRef test = find_test(flow, header);
    if (!test || ls_has_unroll_pragma(flow, header))
        return;
    ls_values body = ls_loop_instructions(flow, header);
    uint64_t bytes = loaded_bytes(c, shapes, header, body),
             trips = estimate_trips(flow, header, test);
    unsigned count = 1;
    while (bytes && 2 * count * bytes <= costs->deepened_bytes && 4 * count <= trips &&
           2 * count * body.count <= costs->max_deepened_size)
        count *= 2;
    if (count * body.count <= costs->partial_unroll_threshold) /* LLVM goes that far by itself */
        return;
    ls_set_unroll_count(flow, header, count);
    ls_remark(c, test, "there are few work-items, so this loop loads for %u iterations at once",
              count);
}

static void deepen_loops(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    if (!c->optimize || !c->request.variant.few_items)
        return;
    LLVMValueRef function = ls_kernel_function(c, kernel);
    const struct ls_shapes *shapes = ls_shapes_of(function, (struct ls_lanes){0});
    const struct ls_flow *flow = shapes->flow;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        if (node->repeat && ls_is_innermost(flow, node))
            deepen(c, shapes, node);
    /* NVIDIA's compiler would otherwise save registers for blocks that never come. */
    ls_add_text_attribute(function, "nvvm.minctasm", "1");
}

LS_DEFINE_PASS(ls_nvptx_deepen_loops_pass, .name = "deepen-loops", .targets = LS_FOR_NVIDIA,
               .optional = true, .run_on_kernel = deepen_loops);
