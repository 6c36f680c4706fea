/* Lowers the primitives for vector code. Those that are a field of the group, or that have become a
 * constant, are gone already: see prepare/resolve_queries.c.
 *
 * A lowering returns one scalar, the first lane's, if the shape of the call is exact, and otherwise
 * a wide value. It runs under e->mask. */
#include "compiler/target/cpu/emit/emitter.h"

#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/plan/entry.h"
#include "compiler/target/cpu/plan/group.h"

static LLVMValueRef ballot(struct ls_emitter *e, LLVMValueRef call)
{
    const struct ls_simd *s = &e->s;
    LLVMValueRef votes =
        LLVMBuildIsNotNull(s->builder, ls_wide_value(e, LLVMGetOperand(call, 0)), "");
    LLVMValueRef bits = ls_mask_bits(s, ls_and_mask(s, e->mask, votes));
    return LLVMBuildZExtOrBitCast(s->builder, bits, LLVMTypeOf(call), "");
}

static LLVMValueRef shuffle(struct ls_emitter *e, LLVMValueRef call)
{
    const struct ls_simd *s = &e->s;
    LLVMBuilderRef b = s->builder;
    LLVMValueRef values = LLVMBuildFreeze(b, ls_wide_value(e, LLVMGetOperand(call, 0)), "");
    LLVMValueRef last = ls_int(s, 32, s->lanes - 1);
    LLVMValueRef source = LLVMGetOperand(call, 1);
    if (ls_is_uniform(e->plan->shapes, source))
        return LLVMBuildExtractElement(b, values,
                                       LLVMBuildAnd(b, ls_mapped_value(e, source), last, ""), "");
    /* The back end recognizes this as one permutation. */
    source = LLVMBuildAnd(b, LLVMBuildFreeze(b, ls_wide_value(e, source), ""),
                          ls_broadcast(s, last), "");
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(values));
    for (unsigned i = 0; i < s->lanes; i++) {
        LLVMValueRef lane = ls_int(s, 64, i);
        LLVMValueRef from = LLVMBuildExtractElement(b, source, lane, "");
        result = LLVMBuildInsertElement(b, result, LLVMBuildExtractElement(b, values, from, ""),
                                        lane, "");
    }
    return result;
}

static LLVMValueRef local_id(const struct ls_emitter *e, LLVMValueRef call)
{
    return LLVMGetParam(e->s.function, LS_REGION_ID + ls_primitive_dimension(call));
}

static LLVMValueRef global_id(const struct ls_emitter *e, LLVMValueRef call)
{
    LLVMValueRef group = LLVMGetParam(e->s.function, LS_CPU_GROUP);
    LLVMValueRef first = ls_build_first_id(e->plan, group, ls_primitive_dimension(call));
    return LLVMBuildAdd(e->s.builder, first, local_id(e, call), "");
}

LLVMValueRef ls_emit_primitive(struct ls_emitter *e, LLVMValueRef call)
{
    switch (ls_primitive_of(call)) {
    case LS_LOCAL_ID:
        return local_id(e, call);
    case LS_GLOBAL_ID:
        return global_id(e, call);
    case LS_LANE:
        return ls_int(&e->s, 32, 0);
    case LS_LANES: /* from a pass that ran before they were chosen */
        return ls_int(&e->s, 32, e->s.lanes);
    case LS_BALLOT:
        return ballot(e, call);
    case LS_SHUFFLE:
        return shuffle(e, call);
    case LS_BARRIER:      /* it ends the region */
    case LS_LANE_BARRIER: /* lanes are never out of step */
        return NULL;
    default:
        return ls_missing_lowering(e->plan->c, call) ? LLVMGetPoison(ls_mapped_type(e, call))
                                                     : NULL;
    }
}
