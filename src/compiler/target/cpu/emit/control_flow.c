/* Builds the function of one region, in the order that analysis/schedule.h gives. Lanes take an
 * edge by joining those that wait at its end. Control then jumps to the earliest node at which any
 * lane may wait, and that node passes control on if it finds none. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/emit/frontier.h"
#include "compiler/target/cpu/simd/odds.h"

#include <llvm-c/DebugInfo.h>

struct region_builder {
    struct ls_emitter e;
    struct ls_region *region;
    struct ls_schedule schedule;
    LLVMValueRef entry_mask;
    LLVMValueRef next_region;    /* an alloca */
    LLVMValueRef resume_regions; /* an alloca: the region in which each lane is to go on */
    struct ls_frontier frontier;
};

static struct ls_schedule schedule_region(const struct ls_plan *plan, unsigned entry)
{
    const struct ls_shapes *shapes = plan->shapes;
    struct ls_schedule schedule = ls_schedule_start(shapes->flow, entry);
    for (unsigned n = 0; n < shapes->flow->count; n++) {
        struct ls_step *step = &schedule.steps[n];
        step->divergent = shapes->schedule.steps[n].divergent;
        step->stops = ls_barrier_of(&shapes->flow->nodes[n]);
    }
    ls_schedule_complete(&schedule);
    return schedule;
}

static void emit_uniform_edge(struct region_builder *r, unsigned node, unsigned successor)
{
    struct ls_lane_set lanes =
        ls_take_edge(&r->frontier, ls_destination(&r->schedule, node, successor), r->e.mask);
    LLVMBuildBr(r->e.s.builder, ls_continue_with(&r->frontier, &lanes, 1));
}

static void emit_branch(struct region_builder *r, unsigned node)
{
    struct ls_emitter *e = &r->e;
    const struct ls_simd *s = &e->s;
    const unsigned *to = r->schedule.flow->nodes[node].successors;
    LLVMValueRef condition =
        ls_mapped_value(e, LLVMGetCondition(LLVMGetLastInstruction(e->source_block)));
    if (r->schedule.steps[node].divergent) {
        LLVMValueRef opposite = LLVMBuildNot(s->builder, condition, "");
        struct ls_lane_set sets[2];
        sets[0] = ls_take_edge(&r->frontier, to[0], ls_and_mask(s, e->mask, condition));
        sets[1] = ls_take_edge(&r->frontier, to[1], ls_and_mask(s, e->mask, opposite));
        LLVMBuildBr(s->builder, ls_continue_with(&r->frontier, sets, 2));
        return;
    }
    LLVMBasicBlockRef sides[] = {ls_new_block(s, "then"), ls_new_block(s, "else")};
    ls_inherit_odds(LLVMBuildCondBr(s->builder, condition, sides[0], sides[1]),
                    r->schedule.flow->nodes[to[0]].block);
    for (unsigned i = 0; i < 2; i++) {
        LLVMPositionBuilderAtEnd(s->builder, sides[i]);
        emit_uniform_edge(r, node, i);
    }
}

static LLVMValueRef resume_address(const struct ls_emitter *e)
{
    return ls_byte_offset(&e->s, LLVMGetParam(e->s.function, LS_REGION_FRAME),
                          e->regions->resume_offset);
}

static void set_resume_region(const struct region_builder *r, LLVMValueRef mask, int64_t region)
{
    const struct ls_simd *s = &r->e.s;
    LLVMValueRef before = ls_read_variable(s, r->resume_regions);
    LLVMValueRef number = ls_integer(LLVMTypeOf(before), region);
    LLVMBuildStore(s->builder, ls_blend(s, mask, number, before), r->resume_regions);
}

static void stop_at_barrier(struct region_builder *r, unsigned node)
{
    struct ls_emitter *e = &r->e;
    const struct ls_region *next =
        e->regions->by_entry[r->schedule.flow->nodes[node].successors[0]];
    ls_spill_live_values(e, next, &r->schedule);
    LS_PUSH(r->region->successors, next->number);
    if (e->regions->uniform_barriers)
        LLVMBuildStore(e->s.builder, ls_int(&e->s, 32, next->number), r->next_region);
    else
        set_resume_region(r, e->mask, next->number);
}

static void begin_node(struct region_builder *r, unsigned index)
{
    struct ls_emitter *e = &r->e;
    const struct ls_node *node = &r->schedule.flow->nodes[index];
    const struct ls_step *step = &r->schedule.steps[index];
    struct ls_lane_set lanes = ls_begin_node(&r->frontier, index);
    e->source_block = node->block;
    e->mask = step->waiting.count ? lanes.values[0] : r->entry_mask;
    if (step->may_be_empty) {
        LLVMValueRef any = ls_any(&e->s, e->mask);
        LLVMBasicBlockRef body = ls_new_block(&e->s, "active");
        LLVMBasicBlockRef past = ls_continue_with(&r->frontier, NULL, 0);
        ls_inherit_odds(LLVMBuildCondBr(e->s.builder, any, body, past), node->block);
        LLVMPositionBuilderAtEnd(e->s.builder, body);
    }
    LLVMValueRef phi = ls_first_instruction(node);
    for (unsigned i = 1; phi && i < lanes.count; i++, phi = LLVMGetNextInstruction(phi))
        ls_set_mapped_value(e, phi, lanes.values[i]);
}

/* Gives this instruction's source line to the code that is built next. */
static void use_line_of(const struct ls_emitter *e, LLVMValueRef instruction)
{
    if (e->plan->c->request.target.lines)
        LLVMSetCurrentDebugLocation2(e->s.builder, LLVMInstructionGetDebugLoc(instruction));
}

static void keep_result(struct ls_emitter *e, LLVMValueRef value)
{
    LLVMValueRef before = ls_read_variable(&e->s, e->result);
    LLVMBuildStore(e->s.builder, ls_blend(&e->s, e->mask, ls_wide_value(e, value), before),
                   e->result);
}

static void emit_node(struct region_builder *r, unsigned index)
{
    struct ls_emitter *e = &r->e;
    const struct ls_node *node = &r->schedule.flow->nodes[index];
    begin_node(r, index);
    for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i)) {
        if (LLVMIsAPHINode(i) || LLVMIsATerminatorInst(i))
            continue;
        use_line_of(e, i);
        LLVMValueRef mapped = ls_emit_instruction(e, i);
        if (LLVMGetFirstUse(i))
            ls_set_mapped_value(e, i, mapped);
    }
    if (r->schedule.steps[index].stops)
        stop_at_barrier(r, index);
    if (node->block)
        use_line_of(e, LLVMGetLastInstruction(node->block));
    if (e->result && node->block && LLVMIsAReturnInst(LLVMGetLastInstruction(node->block)))
        keep_result(e, LLVMGetOperand(LLVMGetLastInstruction(node->block), 0));
    if (node->successor_count == 2)
        emit_branch(r, index);
    else
        emit_uniform_edge(r, index, 0);
}

static void emit_prologue(struct region_builder *r, LLVMValueRef mask)
{
    struct ls_emitter *e = &r->e;
    const struct ls_simd *s = &e->s;
    const struct ls_flow *flow = r->schedule.flow;
    LLVMPositionBuilderAtEnd(s->builder, ls_new_block(s, "prologue"));
    LLVMSetCurrentDebugLocation2(s->builder, NULL);
    e->mask = e->plan->full_chunks ? ls_full_mask(s) : mask;
    r->frontier = ls_frontier_create(e, &r->schedule);
    r->next_region = ls_new_variable(s, LLVMInt32TypeInContext(s->context));
    LLVMBuildStore(s->builder, ls_int(s, 32, (uint32_t)LS_NO_REGION), r->next_region);

    LLVMTypeRef numbers =
        ls_wide_type(s, LLVMIntTypeInContext(s->context, e->regions->resume_bits));
    r->resume_regions = ls_new_variable(s, numbers);
    if (!e->regions->uniform_barriers && r->region->number == 0) {
        LLVMBuildStore(s->builder, ls_integer(numbers, LS_NO_REGION), r->resume_regions);
    } else if (!e->regions->uniform_barriers) {
        LLVMValueRef resume_regions = ls_load_or_store(s, numbers, resume_address(e), NULL);
        LLVMBuildStore(s->builder, resume_regions, r->resume_regions);
        LLVMValueRef number = ls_integer(numbers, r->region->number);
        e->mask = LLVMBuildICmp(s->builder, LLVMIntEQ, resume_regions, number, "");
        LLVMBasicBlockRef resume = ls_new_block(s, "resume");
        LLVMBuildCondBr(s->builder, ls_any(s, e->mask), resume,
                        ls_block_of_node(&r->frontier, ls_end_node(flow)));
        LLVMPositionBuilderAtEnd(s->builder, resume);
        set_resume_region(r, e->mask, LS_NO_REGION);
    }
    r->entry_mask = e->mask;
    ls_reload_live_values(e, r->region);
    LLVMBuildBr(s->builder, ls_continue_at_entry(&r->frontier, r->region->entry, e->mask));
}

/* Leaves the builder where all lanes have finished. */
static void emit_nodes(struct region_builder *r)
{
    unsigned end = ls_end_node(r->schedule.flow);
    for (unsigned n = 0; n < end; n++)
        if (r->schedule.steps[n].reached)
            emit_node(r, n);
    ls_build_in(r->e.s.builder, ls_block_of_node(&r->frontier, end));
}

static void emit_epilogue(struct region_builder *r)
{
    const struct ls_emitter *e = &r->e;
    if (e->regions->uniform_barriers) {
        LLVMBuildRet(e->s.builder, ls_read_variable(&e->s, r->next_region));
        return;
    }
    LLVMValueRef resume_regions = ls_read_variable(&e->s, r->resume_regions);
    ls_load_or_store(&e->s, NULL, resume_address(e), resume_regions);
    LLVMValueRef least =
        ls_intrinsic(&e->s, "llvm.vector.reduce.umin",
                     (LLVMTypeRef[]){LLVMTypeOf(resume_regions), NULL}, &resume_regions);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(e->s.context);
    LLVMBuildRet(e->s.builder, LLVMBuildSExtOrBitCast(e->s.builder, least, i32, ""));
}

static LLVMValueRef declare_region(const struct ls_simd *s, LLVMModuleRef module)
{
    LLVMTypeRef parameters[LS_REGION_PARAMETERS];
    for (unsigned i = 0; i < LS_REGION_PARAMETERS; i++)
        parameters[i] = i >= LS_REGION_ID && i < LS_REGION_MASK
                            ? LLVMInt64TypeInContext(s->context)
                            : LLVMPointerTypeInContext(s->context, 0);
    parameters[LS_REGION_MASK] = LLVMTypeOf(ls_full_mask(s));
    LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(s->context), parameters,
                                        LS_REGION_PARAMETERS, false);
    LLVMValueRef function = LLVMAddFunction(module, "lockstep-region", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    return function;
}

LLVMValueRef ls_emit_region(const struct ls_plan *plan, const struct ls_regions *regions,
                            struct ls_region *region)
{
    struct region_builder r = {.e = {.s = ls_simd_of(plan), .plan = plan, .regions = regions},
                               .region = region,
                               .schedule = schedule_region(plan, region->entry)};
    r.e.s.function = declare_region(&r.e.s, plan->c->module);
    emit_prologue(&r, LLVMGetParam(r.e.s.function, LS_REGION_MASK));
    emit_nodes(&r);
    emit_epilogue(&r);
    ls_run_llvm_on(plan->c, r.e.s.function, "mem2reg");
    return r.e.s.function;
}

static LLVMValueRef declare_callee(const struct ls_emitter *e)
{
    LLVMValueRef scalar = e->plan->function;
    unsigned count = LLVMCountParams(scalar);
    LLVMTypeRef parameters[count + 1];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = ls_passed_type(ls_mapped_type(e, LLVMGetParam(scalar, i)));
    parameters[count] = ls_passed_type(LLVMTypeOf(ls_full_mask(&e->s)));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(scalar));
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        result = ls_passed_type(ls_wide_type(&e->s, result));
    LLVMValueRef function = LLVMAddFunction(e->plan->c->module, ls_name(scalar),
                                            LLVMFunctionType(result, parameters, count + 1, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ls_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    ls_mark_as_callee(function);
    return function;
}

void ls_emit_callee(struct ls_plan *plan)
{
    struct ls_regions *regions = ls_find_regions(plan);
    struct region_builder r = {.e = {.s = ls_simd_of(plan), .plan = plan, .regions = regions},
                               .region = regions->list.items[0],
                               .schedule = schedule_region(plan, 0)};
    struct ls_emitter *e = &r.e;
    plan->vector_function = e->s.function = declare_callee(e);
    emit_prologue(&r, LLVMGetLastParam(e->s.function)); /* with one lane, it ignores this mask */
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(plan->function));
    if (LLVMGetTypeKind(result) != LLVMVoidTypeKind)
        e->result = ls_new_variable(&e->s, ls_wide_type(&e->s, result));
    emit_nodes(&r);
    if (e->result)
        LLVMBuildRet(e->s.builder, ls_pass_value(&e->s, ls_read_variable(&e->s, e->result)));
    else
        LLVMBuildRetVoid(e->s.builder);
    ls_run_llvm_on(plan->c, e->s.function, "mem2reg");
    if (plan->c->request.target.lines)
        ls_move_lines(plan->function, e->s.function);
}
