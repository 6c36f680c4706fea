/* Maps each value of the work-item function to what stands for it in the region that is being
 * built. */
#include "compiler/target/cpu/emit/emitter.h"

#include "compiler/analysis/instruction.h"

struct mapping {
    LLVMValueRef value;
    LLVMBasicBlockRef source_block; /* within which `value` can be used directly */
    LLVMValueRef variable;          /* through which other blocks get it */
};

static struct mapping *mapping_of(struct ls_emitter *e, LLVMValueRef value)
{
    struct mapping *mapping = ls_map_get(&e->mappings, value);
    if (!mapping) {
        mapping = LS_NEW(struct mapping, 1);
        ls_map_put(&e->mappings, value, mapping);
    }
    return mapping;
}

static LLVMValueRef variable_of(struct ls_emitter *e, LLVMValueRef value)
{
    struct mapping *mapping = mapping_of(e, value);
    if (!mapping->variable)
        mapping->variable = ls_new_variable(&e->s, ls_mapped_type(e, value));
    return mapping->variable;
}

static bool used_outside(LLVMValueRef value, LLVMBasicBlockRef block)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (ls_block_of_use(use) != block)
            return true;
    return false;
}

LLVMTypeRef ls_mapped_type(const struct ls_emitter *e, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ls_is_exact(ls_shape(e, value)) ? type : ls_wide_type(&e->s, type);
}

void ls_set_mapped_value(struct ls_emitter *e, LLVMValueRef value, LLVMValueRef mapped)
{
    struct mapping *mapping = mapping_of(e, value);
    mapping->value = mapped;
    mapping->source_block = e->source_block;
    if (used_outside(value, e->source_block))
        LLVMBuildStore(e->s.builder, mapped, variable_of(e, value));
}

bool ls_is_mapped_in_block(const struct ls_emitter *e, LLVMValueRef value)
{
    const struct mapping *mapping = ls_map_get(&e->mappings, value);
    return mapping && mapping->value && mapping->source_block == e->source_block;
}

LLVMValueRef ls_mapped_value(struct ls_emitter *e, LLVMValueRef value)
{
    if (LLVMIsAArgument(value)) {
        LLVMValueRef passed = LLVMGetParam(e->s.function, ls_parameter_index(value));
        return ls_receive_value(&e->s, passed, ls_mapped_type(e, value));
    }
    if (!LLVMIsAInstruction(value))
        return value;
    return ls_is_mapped_in_block(e, value) ? mapping_of(e, value)->value
                                           : ls_read_variable(&e->s, variable_of(e, value));
}

LLVMValueRef ls_wide_value(struct ls_emitter *e, LLVMValueRef value)
{
    const struct ls_simd *s = &e->s;
    struct ls_shape shape = ls_shape(e, value);
    LLVMValueRef mapped = ls_mapped_value(e, value);
    if (shape.kind != LS_AFFINE)
        return shape.kind == LS_UNIFORM ? ls_broadcast(s, mapped) : mapped;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return LLVMBuildAdd(s->builder, ls_broadcast(s, mapped),
                            ls_lane_constants(s, type, shape.offsets), "");
    LLVMValueRef offsets = ls_lane_constants(s, LLVMInt64TypeInContext(s->context), shape.offsets);
    return LLVMBuildGEP2(s->builder, LLVMInt8TypeInContext(s->context), mapped, &offsets, 1, "");
}
