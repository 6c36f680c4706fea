/* Builds the entry point. For each region it has a loop over the group's chunks, and after that a
 * jump to the region that comes next. */
#include "compiler/target/cpu/emit/emitter.h"

#include "compiler/ir/ir.h"
#include "compiler/target/cpu/emit/sink_reloads.h"
#include "compiler/target/cpu/plan/entry.h"
#include "compiler/target/cpu/plan/group.h"

struct entry_builder {
    struct ls_simd s;
    const struct ls_plan *plan;
    const struct ls_regions *regions;
    LLVMValueRef extent[3];     /* of the loops over chunks */
    LLVMValueRef before, after; /* the live values that the whole group shares */
    LLVMValueRef frame, next;   /* allocas: the chunk's frame, and the next region's number */
    LLVMBasicBlockRef *starts;  /* of each region */
    LLVMBasicBlockRef done;
};

static void find_extents(struct entry_builder *g)
{
    LLVMBuilderRef b = g->s.builder;
    for (unsigned d = 0; d < 3; d++)
        g->extent[d] = ls_build_group_size(g->plan, LLVMGetParam(g->s.function, LS_CPU_GROUP), d);
    for (unsigned d = 1; g->plan->linear && d < 3; d++) {
        g->extent[0] = LLVMBuildNUWMul(b, g->extent[0], g->extent[d], "");
        g->extent[d] = ls_int(&g->s, 64, 1);
    }
}

static LLVMValueRef begin_loop(const struct entry_builder *g)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(g->s.builder);
    LLVMBasicBlockRef body = ls_new_block(&g->s, "chunks");
    LLVMBuildBr(g->s.builder, body);
    LLVMPositionBuilderAtEnd(g->s.builder, body);
    LLVMValueRef zero = ls_int(&g->s, 64, 0);
    LLVMValueRef id = LLVMBuildPhi(g->s.builder, LLVMTypeOf(zero), "id");
    LLVMAddIncoming(id, &zero, &before, 1);
    return id;
}

static void end_loop(const struct entry_builder *g, LLVMValueRef id, unsigned step,
                     LLVMValueRef extent)
{
    LLVMBuilderRef b = g->s.builder;
    LLVMValueRef next = LLVMBuildNUWAdd(b, id, ls_int(&g->s, 64, step), "");
    LLVMBasicBlockRef last = LLVMGetInsertBlock(b);
    LLVMAddIncoming(id, &next, &last, 1);
    LLVMBasicBlockRef after = ls_new_block(&g->s, "chunks.done");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntULT, next, extent, ""), LLVMGetInstructionParent(id),
                    after);
    LLVMPositionBuilderAtEnd(b, after);
}

static LLVMValueRef lanes_in_group(const struct entry_builder *g, LLVMValueRef x)
{
    const struct ls_simd *s = &g->s;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(s->context);
    LLVMValueRef left = ls_intrinsic(
        s, "llvm.umin", (LLVMTypeRef[]){LLVMTypeOf(x), NULL},
        (LLVMValueRef[]){LLVMBuildSub(s->builder, g->extent[0], x, ""), ls_int(s, 64, s->lanes)});
    return LLVMBuildICmp(s->builder, LLVMIntSLT, ls_lane_steps(s, i32, 1),
                         ls_broadcast(s, LLVMBuildTrunc(s->builder, left, i32, "")), "");
}

static void run_chunk(const struct entry_builder *g, LLVMValueRef region, const LLVMValueRef *id)
{
    const struct ls_simd *s = &g->s;
    LLVMValueRef frame = ls_read_variable(s, g->frame);
    LLVMValueRef arguments[LS_REGION_PARAMETERS] = {
        [LS_REGION_FRAME] = frame,
        [LS_REGION_MASK] = g->plan->full_chunks ? ls_full_mask(s) : lanes_in_group(g, id[0]),
        [LS_REGION_GROUP_BEFORE] = g->before,
        [LS_REGION_GROUP_AFTER] = g->after};
    for (unsigned i = 0; i < 3; i++) {
        arguments[i] = LLVMGetParam(s->function, i);
        arguments[LS_REGION_ID + i] = id[i];
    }
    LLVMValueRef next = LLVMBuildCall2(s->builder, LLVMGlobalGetValueType(region), region,
                                       arguments, LS_REGION_PARAMETERS, "");
    ls_add_attribute(next, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    if (!g->regions->uniform_barriers)
        next = ls_intrinsic(s, "llvm.umin", (LLVMTypeRef[]){LLVMTypeOf(next), NULL},
                            (LLVMValueRef[]){next, ls_read_variable(s, g->next)});
    LLVMBuildStore(s->builder, next, g->next);
    /* Without barriers a chunk runs to its end, and the next can use the same frame. */
    if (g->regions->list.count > 1)
        LLVMBuildStore(s->builder, ls_byte_offset(s, frame, g->plan->frame_size), g->frame);
}

static void go_to_next_region(const struct entry_builder *g, const struct ls_region *region)
{
    const struct ls_simd *s = &g->s;
    if (g->regions->group_bytes)
        LLVMBuildMemCpy(s->builder, g->before, 1, g->after, 1,
                        ls_int(s, 64, g->regions->group_bytes));
    bool known = g->regions->uniform_barriers;
    size_t count = known ? region->successors.count : g->regions->list.count - 1;
    LLVMValueRef jump = LLVMBuildSwitch(s->builder, ls_read_variable(s, g->next), g->done, count);
    for (size_t i = 0; i < count; i++) {
        unsigned number = known ? region->successors.items[i] : i + 1;
        LLVMAddCase(jump, ls_int(s, 32, number), g->starts[number]);
    }
}

static void clear_tags(const struct entry_builder *g)
{
    const struct ls_simd *s = &g->s;
    LLVMValueRef tags = ls_byte_offset(s, LLVMGetParam(s->function, LS_CPU_SCRATCH), g->plan->tags);
    LLVMBuildMemSet(s->builder, tags, ls_int(s, 8, 0), ls_int(s, 64, g->plan->tags_size), 1);
}

static void run_region(const struct entry_builder *g, struct ls_region *region)
{
    const struct ls_simd *s = &g->s;
    LLVMValueRef function = ls_emit_region(g->plan, g->regions, region);
    ls_sink_reloads(g->plan, g->regions, function);
    LLVMPositionBuilderAtEnd(s->builder, g->starts[region->number]);
    LLVMBuildStore(s->builder, LLVMGetParam(s->function, LS_CPU_SCRATCH), g->frame);
    LLVMBuildStore(s->builder, ls_int(s, 32, (uint32_t)LS_NO_REGION), g->next);
    /* The rows of a column share its panels, so they run one after another. */
    bool by_columns = g->plan->tags_size != 0;
    const unsigned inner_first[] = {by_columns, !by_columns, 2};
    const unsigned steps[] = {s->lanes, g->plan->rows, 1};
    LLVMValueRef id[3];
    for (unsigned i = 3; i-- > 0;) {
        unsigned d = inner_first[i];
        if (by_columns && d == 1)
            clear_tags(g);
        id[d] = g->extent[d] == ls_int(s, 64, 1) ? ls_int(s, 64, 0) : begin_loop(g);
    }
    run_chunk(g, function, id);
    for (unsigned i = 0; i < 3; i++) {
        unsigned d = inner_first[i];
        if (LLVMIsAPHINode(id[d]))
            end_loop(g, id[d], steps[d], g->extent[d]);
    }
    go_to_next_region(g, region);
}

LLVMValueRef ls_emit_entry_point(const struct ls_plan *plan, const struct ls_regions *regions)
{
    struct entry_builder g = {.s = ls_simd_of(plan), .plan = plan, .regions = regions};
    struct ls_simd *s = &g.s;
    s->function = LLVMAddFunction(plan->c->module, "", LLVMGlobalGetValueType(plan->function));
    LLVMPositionBuilderAtEnd(s->builder, ls_new_block(s, "entry"));
    LLVMSetCurrentDebugLocation2(s->builder, NULL);
    find_extents(&g);
    LLVMTypeRef group_values =
        LLVMArrayType2(LLVMInt8TypeInContext(s->context), regions->group_bytes);
    g.before = ls_new_variable(s, group_values);
    g.after = ls_new_variable(s, group_values);
    g.frame = ls_new_variable(s, LLVMPointerTypeInContext(s->context, 0));
    g.next = ls_new_variable(s, LLVMInt32TypeInContext(s->context));
    g.starts = LS_NEW(LLVMBasicBlockRef, regions->list.count);
    for (size_t i = 0; i < regions->list.count; i++)
        g.starts[i] = ls_new_block(s, "region");
    LLVMBuildBr(s->builder, g.starts[0]);

    g.done = ls_new_block(s, "done");
    for (size_t i = 0; i < regions->list.count; i++)
        run_region(&g, regions->list.items[i]);
    LLVMPositionBuilderAtEnd(s->builder, g.done);
    LLVMBuildRetVoid(s->builder);
    return s->function;
}
