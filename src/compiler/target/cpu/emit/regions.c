#include "compiler/target/cpu/emit/regions.h"

#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/simd/lanes.h"

/* A cheap value is recomputed after a barrier, and not kept in memory. */
LS_DEFINE_PASS(ls_rematerialize_pass, .name = "rematerialize", .targets = LS_FOR_CPU,
               .optional = true);

/* A phi shares its place in the frame with its operands. */
LS_DEFINE_PASS(ls_share_frame_pass, .name = "share-frame", .targets = LS_FOR_CPU, .optional = true);

struct search {
    struct ls_plan *plan;
    struct ls_regions *regions;
    const struct ls_shapes *in_group;
    struct ls_map from_memory;
    struct {
        LS_LIST(unsigned) predecessors;
        LLVMValueRef live; /* the latest value that was found to be live on entry */
    } *nodes;
    LS_LIST(struct ls_live_value *) in_frame;
    struct ls_map stored; /* from a value to its entry in that list */
};

LLVMValueRef ls_barrier_of(const struct ls_node *node)
{
    LLVMValueRef last =
        node->block ? LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(node->block)) : NULL;
    return last && ls_primitive_is_group_barrier(ls_primitive_of(last)) ? last : NULL;
}

static bool can_rematerialize(const struct search *s, LLVMValueRef value, int *budget)
{
    if (!LLVMIsAInstruction(value))
        return true;
    *budget -= ls_is_uniform(s->in_group, value)
                   ? 1
                   : (int)s->plan->costs->uniform_instructions_per_varying;
    if (*budget < 0 || !ls_is_pure(value) || LLVMIsAFreezeInst(value))
        return false;
    for (unsigned i = 0; i < ls_operand_count(value); i++)
        if (!can_rematerialize(s, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

/* Finds the values that depend on a load. They cannot be stored once for the group, because chunks
 * read memory at different times. LLVM may hoist a load that the kernel gave to one work-item,
 * which then writes to that address, so a later chunk's value must not replace the first's. */
static struct ls_map find_values_from_memory(LLVMValueRef function)
{
    ls_values work = {0};
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsALoadInst(all.items[i]) && !ls_is_pure(all.items[i]))
            LS_PUSH(work, all.items[i]);
    return ls_with_dependents(work);
}

static struct ls_live_value *choose_storage(struct search *s, LLVMValueRef value)
{
    struct ls_plan *plan = s->plan;
    struct ls_live_value *live = LS_NEW(struct ls_live_value, 1);
    live->value = value;
    int budget = (int)(plan->costs->uniform_instructions_per_varying *
                       plan->costs->max_recomputed_instructions);
    if (ls_is_enabled(plan->c, &ls_rematerialize_pass) && can_rematerialize(s, value, &budget))
        return live;

    LLVMTargetDataRef layout = plan->shapes->layout;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ls_is_uniform(s->in_group, value) && ls_is_uniform(plan->shapes, value) &&
        !ls_map_get(&s->from_memory, value)) {
        live->storage = LS_PER_GROUP;
        live->offset = s->regions->group_bytes;
        s->regions->group_bytes += LLVMABISizeOfType(layout, type);
        return live;
    }
    struct ls_simd simd = ls_simd_of(plan);
    if (!ls_is_exact(ls_shape_of(plan->shapes, value)))
        type = ls_wide_type(&simd, type);
    live->storage = LS_PER_CHUNK;
    live->size = LLVMStoreSizeOfType(layout, type);
    LS_PUSH(s->in_frame, live);
    ls_map_put(&s->stored, value, live);
    return live;
}

/* Searches back from each use to the definition. The value is live into every region whose entry
 * lies on the way. */
static void find_live_ranges(struct search *s, LLVMValueRef value, unsigned home)
{
    const struct ls_flow *flow = s->plan->shapes->flow;
    LS_LIST(unsigned) work = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        const struct ls_node *node = ls_node_of(flow, ls_block_of_use(use));
        if (node && node - flow->nodes != home)
            LS_PUSH(work, node - flow->nodes);
    }
    struct ls_live_value *live = NULL;
    while (work.count) {
        unsigned node = work.items[--work.count];
        if (node == home || s->nodes[node].live == value)
            continue;
        s->nodes[node].live = value;
        if (s->regions->by_entry[node]) {
            live = live ? live : choose_storage(s, value);
            LS_PUSH(s->regions->by_entry[node]->live_values, live);
            ls_map_put(&live->regions, s->regions->by_entry[node], live);
        }
        for (size_t i = 0; i < s->nodes[node].predecessors.count; i++)
            LS_PUSH(work, s->nodes[node].predecessors.items[i]);
    }
}

static bool are_live_together(const struct ls_regions *regions, const struct ls_live_value *a,
                              const struct ls_live_value *b)
{
    for (size_t i = 0; i < regions->list.count; i++)
        if (ls_map_get(&a->regions, regions->list.items[i]) &&
            ls_map_get(&b->regions, regions->list.items[i]))
            return true;
    return false;
}

/* Gives a phi's place in the frame to those of its operands that are never stored at the same time.
 * A region that only passes such a value on then need not copy it. */
static void share_place(struct search *s, struct ls_live_value *phi)
{
    LS_LIST(struct ls_live_value *) sharers = {0};
    LS_PUSH(sharers, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi->value); i++) {
        struct ls_live_value *operand = ls_map_get(&s->stored, LLVMGetIncomingValue(phi->value, i));
        bool fits = operand && !operand->is_placed && operand->size == phi->size;
        for (size_t k = 0; fits && k < sharers.count; k++)
            fits = !are_live_together(s->regions, operand, sharers.items[k]);
        if (!fits)
            continue;
        operand->offset = phi->offset;
        operand->is_placed = true;
        LS_PUSH(sharers, operand);
    }
}

static void place_in_frame(struct search *s)
{
    bool shares = s->regions->uniform_barriers && ls_is_enabled(s->plan->c, &ls_share_frame_pass);
    for (size_t i = 0; i < s->in_frame.count; i++) {
        struct ls_live_value *live = s->in_frame.items[i];
        if (live->is_placed)
            continue;
        live->offset = ls_reserve_in_frame(s->plan, live->size);
        live->is_placed = true;
        if (shares && LLVMIsAPHINode(live->value))
            share_place(s, live);
    }
}

static void add_region(struct ls_regions *regions, unsigned entry)
{
    struct ls_region *region = LS_NEW(struct ls_region, 1);
    *region = (struct ls_region){.number = regions->list.count, .entry = entry};
    regions->by_entry[entry] = region;
    LS_PUSH(regions->list, region);
}

struct ls_regions *ls_find_regions(struct ls_plan *plan)
{
    const struct ls_flow *flow = plan->shapes->flow;
    struct ls_regions *regions = LS_NEW(struct ls_regions, 1);
    regions->by_entry = LS_NEW(struct ls_region *, flow->count);
    regions->uniform_barriers = true;
    add_region(regions, 0);
    for (unsigned n = 0; n < flow->count; n++)
        if (ls_barrier_of(&flow->nodes[n]))
            add_region(regions, flow->nodes[n].successors[0]);
    regions->resume_bits = regions->list.count < INT8_MAX ? 8 : 32;
    if (regions->list.count == 1)
        return regions;

    struct search s = {plan, regions, ls_shapes_in(plan->shapes->flow, (struct ls_lanes){0}),
                       find_values_from_memory(plan->function),
                       .nodes = ls_new(flow->count, sizeof *s.nodes)};
    for (unsigned n = 0; n < flow->count; n++) {
        for (unsigned i = 0; i < flow->nodes[n].successor_count; i++)
            LS_PUSH(s.nodes[flow->nodes[n].successors[i]].predecessors, n);
        LLVMValueRef barrier = ls_barrier_of(&flow->nodes[n]);
        if (barrier && s.in_group->schedule.steps[n].waiting.count) {
            regions->uniform_barriers = false;
            if (!plan->inverted)
                ls_remark(
                    plan->c, barrier,
                    "not every work-item is sure to reach this barrier, so each one keeps track "
                    "of where it waits");
        }
    }
    for (unsigned n = 0; n < flow->count; n++)
        for (LLVMValueRef i = ls_first_instruction(&flow->nodes[n]); i;
             i = LLVMGetNextInstruction(i))
            find_live_ranges(&s, i, n);
    place_in_frame(&s);
    if (!regions->uniform_barriers)
        regions->resume_offset = ls_reserve_in_frame(plan, plan->lanes * regions->resume_bits / 8);
    return regions;
}
