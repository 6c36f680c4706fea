/* For a variant whose boxes have many rows. Packs the operands that a loop loads alike in every
 * row, if they lie far apart or must be gathered, as B does in a product of matrices. The first
 * row copies them to a *panel* in the frame, in the order of their use, and all rows read that.
 * The entry point then takes the box one column of chunks at a time.
 *
 * A loop may be longer than its panel, so it is cut into *strips*. Each lane has a *tag*, which
 * holds the number of the strip that its part of the panel has, or 0 at the top of a column:
 *
 *     for (strip = 1; the loop goes on; strip++) {
 *         if (tag != strip)
 *             run the strip's loads alone, store their values in the panel, and set the tag;
 *         run the strip, with those loads from the panel;
 *     }
 *
 * So a work-item reads only what it would have read, whichever lanes and rows reach the loop. A
 * packed value cannot be stale, even if buffers overlap. The loop writes nothing and runs once in
 * each work-item, and a write to what two work-items read would race with one of them. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/copy.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/memory/classify.h"
#include "compiler/target/cpu/optimize/recompute.h"
#include "compiler/target/cpu/optimize/walks.h"
#include "compiler/target/cpu/plan/entry.h"

#include <stdlib.h>

enum { TAGS_SIZE = LS_CPU_MAX_LANES * sizeof(uint32_t) };

struct loop {
    LLVMBasicBlockRef block, preheader, exit;
    ls_values loads;
    uint64_t step;        /* the bytes that one lane packs in one iteration */
    uint64_t length;      /* of a strip, in iterations */
    uint64_t tags, panel; /* offsets in the frame */
};

/* Finds the values that two work-items of one column may not share in an iteration of the loop. */
static struct ls_map find_row_values(ls_values all, LLVMBasicBlockRef loop)
{
    ls_values work = {0};
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef value = all.items[i];
        if (LLVMIsAPHINode(value)
                ? LLVMGetInstructionParent(value) != loop
                : ls_is_row_id(value) || (!ls_is_pure(value) && !LLVMIsABranchInst(value)))
            LS_PUSH(work, value);
    }
    return ls_with_dependents(work);
}

static bool gains_by_packing(const struct ls_plan *plan, const struct ls_node *header,
                             LLVMValueRef load)
{
    LLVMValueRef pointer = ls_accessed_pointer(load);
    enum ls_access_kind kind = ls_classify_access(plan, load);
    if (kind == LS_ACCESS_UNIFORM || kind == LS_ACCESS_EACH_LANE ||
        ls_space_of(pointer) == LS_PRIVATE)
        return false;
    return kind == LS_ACCESS_SCATTERED ||
           llabs(ls_step_of(plan->shapes, header, pointer)) >= plan->costs->min_packed_step;
}

/* The result has no loads if the node does not head a loop that can and should be packed. */
static struct loop examine(const struct ls_plan *plan, ls_values all, const struct ls_node *header)
{
    const struct ls_flow *flow = plan->shapes->flow;
    if (header->repeat != header - flow->nodes + 1 || header->depth != 1 ||
        header->successor_count != 2 || ls_is_divergent_loop(plan->shapes, header))
        return (struct loop){0};
    struct ls_map differs = find_row_values(all, header->block);
    struct loop l = {.block = header->block};
    ls_values body = ls_loop_instructions(flow, header);
    for (size_t i = 0; i < body.count; i++) {
        LLVMValueRef instruction = body.items[i];
        if (LLVMIsALoadInst(instruction) && ls_is_plain_access(instruction)) {
            if (ls_map_get(&differs, ls_accessed_pointer(instruction)) ||
                !gains_by_packing(plan, header, instruction))
                continue;
            LS_PUSH(l.loads, instruction);
            l.step += LLVMStoreSizeOfType(plan->shapes->layout, LLVMTypeOf(instruction));
        } else if (LLVMIsABranchInst(instruction)
                       ? ls_map_get(&differs, instruction) != NULL
                       : !ls_is_pure(instruction) && !LLVMIsAPHINode(instruction)) {
            return (struct loop){0};
        }
    }
    for (const struct ls_node *node = flow->nodes; node < header; node++)
        if (node->successor_count == 1 && &flow->nodes[node->successors[0]] == header)
            l.preheader = node->block;
    l.exit = flow->nodes[header->successors[header->successors[0] == header->repeat]].block;
    return l;
}

/* Returns the lane's element in an array that starts `offset` bytes after `base`. */
static LLVMValueRef build_element(LLVMBuilderRef b, LLVMValueRef base, LLVMValueRef offset,
                                  uint64_t size)
{
    LLVMTypeRef i8 = LLVMInt8TypeInContext(LLVMGetValueContext(base));
    LLVMValueRef lane = ls_build_primitive(b, LS_LANE, NULL);
    return LLVMBuildInBoundsGEP2(b, LLVMArrayType2(i8, size),
                                 LLVMBuildInBoundsGEP2(b, i8, base, &offset, 1, ""), &lane, 1, "");
}

/* Ends the loop when its panel is full too, and stores each load's place in the panel. Returns
 * whether the loop would have gone on. */
static LLVMValueRef limit_to_strip(const struct ls_plan *plan, const struct loop *l,
                                   LLVMValueRef *places)
{
    LLVMBuilderRef b = plan->c->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(plan->c->context);
    ls_build_before(b, LLVMGetFirstInstruction(l->block));
    LLVMValueRef iteration = LLVMBuildPhi(b, i64, "packed");
    uint64_t before = 0; /* a lane's bytes for the earlier loads */
    for (size_t i = 0; i < l->loads.count; i++) {
        LLVMValueRef load = l->loads.items[i];
        uint64_t size = LLVMStoreSizeOfType(plan->shapes->layout, LLVMTypeOf(load));
        ls_build_before(b, load);
        LLVMValueRef bytes =
            LLVMBuildAdd(b, LLVMBuildMul(b, iteration, ls_integer(i64, l->step), ""),
                         ls_integer(i64, before), "");
        LLVMValueRef lanes = LLVMBuildZExt(b, ls_build_primitive(b, LS_LANES, NULL), i64, "");
        places[i] = build_element(
            b, ls_build_offset(b, LLVMGetParam(plan->function, LS_CPU_SCRATCH), l->panel),
            LLVMBuildMul(b, bytes, lanes, ""), size);
        before += size;
    }

    LLVMValueRef branch = LLVMGetBasicBlockTerminator(l->block);
    ls_build_before(b, branch);
    LLVMValueRef next = LLVMBuildNUWAdd(b, iteration, ls_integer(i64, 1), "");
    LLVMAddIncoming(iteration, (LLVMValueRef[]){ls_integer(i64, 0), next},
                    (LLVMBasicBlockRef[]){l->preheader, l->block}, 2);
    LLVMValueRef goes_on = LLVMGetCondition(branch);
    if (LLVMGetSuccessor(branch, 0) != l->block)
        goes_on = LLVMBuildNot(b, goes_on, "");
    LLVMValueRef fits = LLVMBuildICmp(b, LLVMIntULT, next, ls_integer(i64, l->length), "");
    LLVMSetCondition(branch, LLVMBuildAnd(b, goes_on, fits, ""));
    LLVMSetSuccessor(branch, 0, l->block);
    LLVMSetSuccessor(branch, 1, l->exit);
    return goes_on;
}

/* Puts the loop over the strips around the loop, and returns the strip's number. Its header is left
 * with a branch to the preheader. */
static LLVMValueRef build_strip_loop(const struct ls_plan *plan, const struct loop *l,
                                     ls_values phis, LLVMValueRef goes_on)
{
    LLVMBuilderRef b = plan->c->builder;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(plan->c->context);
    LLVMBasicBlockRef from[2];
    ls_split_block(b, LLVMGetBasicBlockTerminator(l->preheader));
    from[0] = LLVMGetInsertBlock(b);
    ls_split_block(b, LLVMGetBasicBlockTerminator(l->preheader));
    LLVMBasicBlockRef header = LLVMGetInsertBlock(b);
    ls_split_block(b, ls_skip_phis(LLVMGetFirstInstruction(l->exit)));
    from[1] = LLVMGetInsertBlock(b);

    ls_build_before(b, LLVMGetBasicBlockTerminator(header));
    for (size_t i = 0; i < phis.count; i++) {
        LLVMValueRef inner = phis.items[i], outer = LLVMBuildPhi(b, LLVMTypeOf(inner), "");
        unsigned entry = LLVMGetIncomingBlock(inner, 0) == l->block;
        LLVMAddIncoming(
            outer, (LLVMValueRef[]){LLVMGetOperand(inner, entry), LLVMGetOperand(inner, !entry)},
            from, 2);
        LLVMSetOperand(inner, entry, outer);
    }
    LLVMValueRef strip = LLVMBuildPhi(b, i32, "strip"), one = ls_integer(i32, 1);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(from[1]));
    ls_build_in(b, from[1]);
    LLVMAddIncoming(strip, (LLVMValueRef[]){one, LLVMBuildAdd(b, strip, one, "")}, from, 2);
    LLVMBuildCondBr(b, goes_on, header, l->exit);
    return strip;
}

static void pack(const struct ls_plan *plan, const struct loop *l)
{
    LLVMBuilderRef b = plan->c->builder;
    LLVMContextRef context = plan->c->context;
    ls_values phis = {0}, body = {0};
    for (LLVMValueRef i = LLVMGetFirstInstruction(l->block); LLVMIsAPHINode(i);
         i = LLVMGetNextInstruction(i))
        LS_PUSH(phis, i);
    LLVMValueRef *places = LS_NEW(LLVMValueRef, l->loads.count);
    LLVMValueRef strip = build_strip_loop(plan, l, phis, limit_to_strip(plan, l, places));

    /* The copy that fills the panel is of the whole loop, and the rest of it is dead. */
    LLVMBasicBlockRef header = LLVMGetInstructionParent(strip);
    LLVMBasicBlockRef missing = LLVMInsertBasicBlockInContext(context, l->preheader, "missing");
    struct ls_map copies = {0};
    ls_set_copy_of_block(&copies, l->preheader, missing);
    ls_set_copy_of_block(&copies, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(l->block), 1),
                         l->preheader);
    for (LLVMValueRef i = LLVMGetFirstInstruction(l->block); i; i = LLVMGetNextInstruction(i))
        LS_PUSH(body, i);
    ls_copy_blocks(b, body, "fill", &copies);

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(header));
    ls_build_before(b, l->loads.items[0]); /* for its source line */
    LLVMPositionBuilderAtEnd(b, header);
    LLVMValueRef tag =
        build_element(b, LLVMGetParam(plan->function, LS_CPU_SCRATCH),
                      ls_integer(LLVMInt64TypeInContext(context), l->tags), sizeof(uint32_t));
    LLVMValueRef held = LLVMBuildLoad2(b, LLVMTypeOf(strip), tag, "");
    LLVMValueRef branch =
        LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, held, strip, ""), l->preheader, missing);
    /* With these odds, the back end spills the sums around the fill and not in the loop. */
    ls_favor_first_side(branch, plan->costs->likely_branch_weight);
    LLVMPositionBuilderAtEnd(b, missing);
    LLVMBuildStore(b, strip, tag);
    LLVMBuildBr(b, ls_copy_of_block(&copies, l->block));

    for (size_t i = 0; i < l->loads.count; i++) {
        LLVMValueRef load = l->loads.items[i], copy = ls_copy_of(&copies, load);
        ls_remark(plan->c, load,
                  "what this load reads is packed into contiguous memory once for many rows");
        ls_build_before(b, LLVMGetNextInstruction(copy));
        LLVMSetAlignment(LLVMBuildStore(b, copy, ls_copy_of(&copies, places[i])), 1);
        ls_build_before(b, load);
        LLVMValueRef packed = LLVMBuildLoad2(b, LLVMTypeOf(load), places[i], "");
        LLVMSetAlignment(packed, 1);
        ls_replace(load, packed);
    }
}

/* Whether it accesses a panel or a tag, since nothing else is in the frame yet. `kind` is LLVMLoad
 * or LLVMStore. */
static bool accesses_frame(const struct ls_plan *plan, LLVMValueRef instruction, LLVMOpcode kind)
{
    return ls_opcode(instruction) == kind && ls_pointer_root(ls_accessed_pointer(instruction)) ==
                                                 LLVMGetParam(plan->function, LS_CPU_SCRATCH);
}

/* Unrolls each loop that fills a panel from a walk, and puts its stores after all its loads. The
 * pass merge-accesses then turns the gathers into a transposition. */
static void unroll_fills(struct ls_plan *plan)
{
    ls_analyze(plan);
    const struct ls_flow *flow = plan->shapes->flow;
    bool any = false;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        bool fills = false;
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i))
            fills |= accesses_frame(plan, i, LLVMStore);
        if (!fills || !node->repeat)
            continue;
        struct ls_loop_summary summary = ls_summarize_loop(plan, node);
        if (!summary.walk || summary.size > plan->costs->max_unrolled_walk_size)
            continue;
        ls_set_unroll_count(flow, node, plan->costs->unrolled_walk_bytes / ls_max(summary.step, 4));
        any = true;
    }
    if (!any)
        return;
    ls_unroll_by_counts(plan->c, plan->function);
    ls_values all = ls_instructions(plan->function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef store = all.items[i];
        if (!accesses_frame(plan, store, LLVMStore))
            continue;
        LLVMValueRef next = LLVMGetNextInstruction(store);
        while (!LLVMIsATerminatorInst(next) && !accesses_frame(plan, next, LLVMLoad))
            next = LLVMGetNextInstruction(next);
        ls_build_before(plan->c->builder, next);
        LLVMInstructionRemoveFromParent(store);
        LLVMInsertIntoBuilder(plan->c->builder, store);
    }
}

static void pack_operands(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_in_lanes(c, kernel);
    if (!plan || !kernel->cpu.ignores_groups || c->request.variant.size[1] < LS_CPU_PACKED_ROWS)
        return;
    ls_analyze(plan);
    ls_values all = ls_instructions(plan->function);
    if (all.count > plan->costs->max_blocked_size)
        return;
    for (size_t i = 0; i < all.count; i++)
        if (ls_reaches_other_groups(all.items[i]))
            return;
    const struct ls_flow *flow = plan->shapes->flow;
    LS_LIST(struct loop) loops = {0};
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        struct loop l = examine(plan, all, node);
        if (l.loads.count)
            LS_PUSH(loops, l);
    }
    if (!loops.count)
        return;
    plan->tags_size = loops.count * TAGS_SIZE;
    plan->tags = ls_reserve_in_frame(plan, plan->tags_size);
    for (size_t i = 0; i < loops.count; i++) {
        struct loop *l = &loops.items[i];
        l->tags = plan->tags + (i * TAGS_SIZE);
        uint64_t widest_step = l->step * LS_CPU_MAX_LANES;
        l->length = ls_divide_up(plan->costs->max_packed_bytes, loops.count * widest_step);
        l->panel = ls_reserve_in_frame(plan, l->length * widest_step);
        pack(plan, l);
    }
    plan->packed_size = plan->frame_size - plan->tags;
    ls_run_llvm_on(c, plan->function, "adce,early-cse,simplifycfg");
    unroll_fills(plan);
}

LS_DEFINE_PASS(ls_pack_operands_pass, .name = "pack-operands", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = pack_operands);
