#include "compiler/target/cpu/simd/lanes.h"

#include "compiler/ir/ir.h"

LLVMTypeRef ls_wide_type(const struct ls_simd *s, LLVMTypeRef type)
{
    if (!ls_is_aggregate(type))
        return LLVMVectorType(ls_element_type(type), ls_element_count(type) * s->lanes);
    unsigned count = ls_member_count(type);
    LLVMTypeRef members[count + 1];
    for (unsigned i = 0; i < count; i++)
        members[i] = ls_wide_type(s, ls_member_type(type, i));
    return LLVMStructTypeInContext(s->context, members, count, false);
}

LLVMValueRef ls_int(const struct ls_simd *s, unsigned bits, uint64_t value)
{
    return LLVMConstInt(LLVMIntTypeInContext(s->context, bits), value, false);
}

LLVMValueRef ls_lane_constants(const struct ls_simd *s, LLVMTypeRef type, const int64_t *values)
{
    LLVMValueRef elements[s->lanes];
    for (unsigned lane = 0; lane < s->lanes; lane++)
        elements[lane] = LLVMConstTruncOrBitCast(ls_int(s, 64, values[lane]), type);
    return LLVMConstVector(elements, s->lanes);
}

LLVMValueRef ls_lane_steps(const struct ls_simd *s, LLVMTypeRef type, int64_t step)
{
    int64_t values[s->lanes];
    for (unsigned lane = 0; lane < s->lanes; lane++)
        values[lane] = (int64_t)((uint64_t)step * lane);
    return ls_lane_constants(s, type, values);
}

LLVMValueRef ls_reinterpret(const struct ls_simd *s, LLVMValueRef value, LLVMTypeRef type)
{
    if (ls_element_count(type) < ls_element_count(LLVMTypeOf(value)))
        value = LLVMBuildFreeze(s->builder, value, "");
    return LLVMBuildBitCast(s->builder, value, type, "");
}

LLVMValueRef ls_intrinsic(const struct ls_simd *s, const char *name, LLVMTypeRef *overloads,
                          LLVMValueRef *arguments)
{
    size_t count = 0;
    while (overloads[count])
        count++;
    return ls_build_intrinsic(s->builder, name, overloads, count, arguments);
}

LLVMValueRef ls_byte_offset(const struct ls_simd *s, LLVMValueRef pointer, int64_t bytes)
{
    LLVMValueRef index = ls_int(s, 64, bytes);
    return bytes ? LLVMBuildGEP2(s->builder, LLVMInt8TypeInContext(s->context), pointer, &index, 1,
                                 "")
                 : pointer;
}

void ls_set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef *operands,
                     unsigned count)
{
    LLVMContextRef context = LLVMGetValueContext(instruction);
    LLVMSetMetadata(instruction, ls_metadata_kind(instruction, kind),
                    LLVMMDNodeInContext(context, operands, count));
}

LLVMValueRef ls_new_variable(const struct ls_simd *s, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(s->function);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(s->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    if (LLVMGetAlignment(variable) > 64)
        LLVMSetAlignment(variable, 64);
    return variable;
}

LLVMValueRef ls_read_variable(const struct ls_simd *s, LLVMValueRef variable)
{
    return LLVMBuildLoad2(s->builder, LLVMGetAllocatedType(variable), variable, "");
}

LLVMTypeRef ls_passed_type(LLVMTypeRef type)
{
    LLVMContextRef context = LLVMGetTypeContext(type);
    return type == LLVMVectorType(LLVMInt1TypeInContext(context), 1)
               ? LLVMVectorType(LLVMInt8TypeInContext(context), 1)
               : type;
}

LLVMValueRef ls_pass_value(const struct ls_simd *s, LLVMValueRef value)
{
    return LLVMBuildZExt(s->builder, value, ls_passed_type(LLVMTypeOf(value)), "");
}

LLVMValueRef ls_receive_value(const struct ls_simd *s, LLVMValueRef passed, LLVMTypeRef type)
{
    return LLVMBuildTrunc(s->builder, passed, type, "");
}

LLVMBasicBlockRef ls_new_block(const struct ls_simd *s, const char *name)
{
    return LLVMAppendBasicBlockInContext(s->context, s->function, name);
}

void ls_favor_first_side(LLVMValueRef branch, unsigned weight)
{
    static const char kind[] = "branch_weights";
    LLVMContextRef context = LLVMGetValueContext(branch);
    LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
    LLVMValueRef odds[] = {LLVMMDStringInContext(context, kind, sizeof kind - 1),
                           LLVMConstInt(i32, weight, false), LLVMConstInt(i32, 1, false)};
    ls_set_metadata(branch, "prof", odds, 3);
}

struct ls_if_else ls_if_likely(const struct ls_simd *s, LLVMValueRef condition)
{
    LLVMBasicBlockRef first = ls_new_block(s, "usual");
    struct ls_if_else branches = {.second = ls_new_block(s, "unusual"),
                                  .joined = ls_new_block(s, "joined")};
    LLVMValueRef branch = LLVMBuildCondBr(s->builder, condition, first, branches.second);
    ls_favor_first_side(branch, s->costs->likely_branch_weight);
    LLVMPositionBuilderAtEnd(s->builder, first);
    return branches;
}

void ls_else(const struct ls_simd *s, struct ls_if_else *branches, LLVMValueRef result)
{
    branches->first_result = result;
    branches->first_end = LLVMGetInsertBlock(s->builder);
    LLVMBuildBr(s->builder, branches->joined);
    LLVMPositionBuilderAtEnd(s->builder, branches->second);
}

LLVMValueRef ls_end_if(const struct ls_simd *s, const struct ls_if_else *branches,
                       LLVMValueRef result)
{
    LLVMValueRef results[] = {branches->first_result, result};
    LLVMBasicBlockRef ends[] = {branches->first_end, LLVMGetInsertBlock(s->builder)};
    LLVMBuildBr(s->builder, branches->joined);
    LLVMPositionBuilderAtEnd(s->builder, branches->joined);
    if (!result)
        return NULL;
    LLVMValueRef phi = LLVMBuildPhi(s->builder, LLVMTypeOf(result), "");
    LLVMAddIncoming(phi, results, ends, 2);
    return phi;
}

LLVMValueRef ls_load_or_store(const struct ls_simd *s, LLVMTypeRef type, LLVMValueRef pointer,
                              LLVMValueRef stored)
{
    LLVMValueRef access = stored ? LLVMBuildStore(s->builder, stored, pointer)
                                 : LLVMBuildLoad2(s->builder, type, pointer, "");
    LLVMSetAlignment(access, 1);
    return access;
}
