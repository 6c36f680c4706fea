/* Moves the private variables that did not become registers into the chunk's frame.
 *
 * Where all uses of a variable are in sight, the lanes' copies are interleaved: element i of every
 * lane, then element i + 1. Lanes that use the same index then make one contiguous access. In terms
 * of one work-item, its copy starts at its lane's element and every offset grows by the number of
 * lanes. Any other variable gets one whole copy after another.
 *
 * A callee's variables have a place of their own in the frame too, since there is no recursion. All
 * variables that can reach one parameter of a callee are laid out alike. */
#include "compiler/target/cpu/prepare/place_private.h"

#include "common/base/checked.h"
#include "common/protocol/remarks.h"
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/plan/entry.h"
#include "compiler/target/cpu/plan/plan.h"

#include <inttypes.h>

/* The lanes' copies of a variable are interleaved, and do not follow each other whole. */
LS_DEFINE_PASS(ls_interleave_private_pass, .name = "interleave-private", .targets = LS_FOR_CPU,
               .optional = true);

struct uses {
    struct ls_map seen;
    ls_values variables, pointers, accesses, markers;
    LLVMValueRef escape; /* a use that needs the variable's own layout */
};

static void add_pointer(struct uses *uses, LLVMValueRef pointer)
{
    if (ls_map_get(&uses->seen, pointer))
        return;
    ls_map_put(&uses->seen, pointer, pointer);
    LS_PUSH(uses->pointers, pointer);
    if (LLVMIsAAllocaInst(pointer))
        LS_PUSH(uses->variables, pointer);
}

static bool is_derived(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value) ||
           LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static bool is_callee_parameter(LLVMValueRef value)
{
    return LLVMIsAArgument(value) && ls_is_callee(LLVMGetParamParent(value));
}

/* Adds the variables and parameters that an argument of `call` may come from. */
static void add_sources(struct uses *uses, LLVMValueRef call, LLVMValueRef argument)
{
    ls_values work = {0};
    LS_PUSH(work, argument);
    while (work.count) {
        LLVMValueRef pointer = work.items[--work.count];
        if (ls_map_get(&uses->seen, pointer) || LLVMIsUndef(pointer))
            continue;
        if (!is_derived(pointer) && !LLVMIsAAllocaInst(pointer) && !is_callee_parameter(pointer)) {
            uses->escape = call;
            continue;
        }
        add_pointer(uses, pointer);
        for (unsigned i = 0; is_derived(pointer) && i < ls_operand_count(pointer); i++)
            if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(pointer, i))) == LLVMPointerTypeKind)
                LS_PUSH(work, LLVMGetOperand(pointer, i));
    }
}

static void add_arguments(struct uses *uses, LLVMValueRef parameter)
{
    LLVMValueRef callee = LLVMGetParamParent(parameter);
    unsigned index = ls_parameter_index(parameter);
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use))
        add_sources(uses, LLVMGetUser(use), LLVMGetOperand(LLVMGetUser(use), index));
}

static LLVMValueRef parameter_for(LLVMUseRef argument)
{
    LLVMValueRef call = LLVMGetUser(argument);
    unsigned index = 0;
    while (LLVMGetOperandUse(call, index) != argument)
        index++;
    return LLVMGetParam(ls_callee(call), index);
}

static bool can_split(LLVMTargetDataRef layout, LLVMValueRef access)
{
    LLVMTypeRef element = ls_element_type(ls_accessed_type(access));
    return !ls_is_aggregate(element) &&
           LLVMSizeOfTypeInBits(layout, element) == 8 * LLVMABISizeOfType(layout, element);
}

static void note_use(LLVMTargetDataRef layout, struct uses *uses, LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    if (is_derived(user))
        add_pointer(uses, user);
    else if (ls_kept_callee(user))
        add_pointer(uses, parameter_for(use));
    else if (ls_calls_one_of(user, "lifetime"))
        LS_PUSH(uses->markers, user);
    else if (ls_is_plain_access(user) && can_split(layout, user) &&
             use == LLVMGetOperandUse(user, ls_pointer_operand_index(user)))
        LS_PUSH(uses->accesses, user);
    else if (!LLVMIsAICmpInst(user))
        uses->escape = user;
}

static bool mixes_with_others(const struct uses *uses, LLVMValueRef pointer)
{
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer))
        return false;
    for (unsigned i = LLVMIsASelectInst(pointer) != NULL; i < ls_operand_count(pointer); i++) {
        LLVMValueRef operand = LLVMGetOperand(pointer, i);
        if (!LLVMIsUndef(operand) && !ls_map_get(&uses->seen, operand))
            return true;
    }
    return false;
}

static struct uses find_uses(LLVMTargetDataRef layout, LLVMValueRef variable)
{
    struct uses uses = {0};
    add_pointer(&uses, variable);
    for (size_t i = 0; i < uses.pointers.count; i++) {
        LLVMValueRef pointer = uses.pointers.items[i];
        for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
            note_use(layout, &uses, use);
        if (LLVMIsAArgument(pointer))
            add_arguments(&uses, pointer);
    }
    for (size_t i = 0; i < uses.pointers.count; i++)
        if (mixes_with_others(&uses, uses.pointers.items[i]))
            uses.escape = uses.pointers.items[i];
    return uses;
}

/* Returns the size of the pieces that are interleaved, within which no access may start or end.
 * Returns 0 if the variable cannot be interleaved, or if the pieces would be too small. */
static uint64_t unit_for(const struct ls_cpu_costs *costs, LLVMTargetDataRef layout,
                         const struct uses *uses)
{
    if (uses->escape)
        return 0;
    uint64_t unit = 8;
    for (size_t i = 0; i < uses->variables.count; i++)
        unit = ls_min(unit, LLVMGetAlignment(uses->variables.items[i]));
    uint64_t bytes = 0;
    uint64_t elements = 0;
    for (size_t i = 0; i < uses->accesses.count; i++) {
        LLVMTypeRef type = ls_accessed_type(uses->accesses.items[i]);
        uint64_t size = LLVMStoreSizeOfType(layout, type);
        uint64_t element = LLVMABISizeOfType(layout, ls_element_type(type));
        /* Vectors of bytes or shorts stay together in words. */
        unit = ls_min(unit, ls_max(element, ls_min(size & -size, 4)));
        unit = ls_min(unit, LLVMGetAlignment(uses->accesses.items[i]));
        bytes += size;
        elements += ls_element_count(type);
    }
    return bytes / unit <= costs->max_interleaved_pieces * elements ? unit : 0;
}

uint64_t ls_interleaved_unit(LLVMTargetDataRef layout, LLVMValueRef variable)
{
    struct uses uses = find_uses(layout, variable);
    return unit_for(&ls_default_costs.cpu, layout, &uses);
}

static void scale_offset(const struct ls_simd *s, LLVMValueRef gep)
{
    LLVMBuilderRef b = s->builder;
    unsigned count = ls_operand_count(gep) - 1;
    struct ls_address_term terms[count + 1];
    ls_address_terms(s->layout, gep, terms);
    ls_build_before(b, gep);
    LLVMValueRef pointer = LLVMGetOperand(gep, 0);
    for (unsigned i = 0; i < count; i++) {
        uint64_t scale = terms[i].index ? terms[i].scale : 1;
        LLVMValueRef index = terms[i].index ? terms[i].index : ls_int(s, 64, terms[i].bytes);
        LLVMTypeRef step = LLVMArrayType2(LLVMInt8TypeInContext(s->context), scale * s->lanes);
        pointer = LLVMBuildGEPWithNoWrapFlags(b, step, pointer, &index, 1, "",
                                              LLVMGEPGetNoWrapFlags(gep));
    }
    ls_replace(gep, pointer);
}

/* Converts between a type and a vector of units, by way of integers if it holds pointers. */
static LLVMValueRef reinterpret(const struct ls_simd *s, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMTypeRef from = LLVMTypeOf(value);
    LLVMTypeRef i64 = LLVMInt64TypeInContext(s->context);
    if (LLVMGetTypeKind(ls_element_type(from)) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(s->builder, value, ls_like(from, i64), "");
    if (LLVMGetTypeKind(ls_element_type(type)) != LLVMPointerTypeKind)
        return ls_reinterpret(s, value, type);
    value = LLVMBuildBitCast(s->builder, value, ls_like(type, i64), "");
    return LLVMBuildIntToPtr(s->builder, value, type, "");
}

static void split_into_units(const struct ls_simd *s, LLVMValueRef access, uint64_t unit)
{
    LLVMBuilderRef b = s->builder;
    LLVMTypeRef type = ls_accessed_type(access);
    unsigned count = LLVMStoreSizeOfType(s->layout, type) / unit;
    if (count == 1)
        return;
    LLVMTypeRef piece = ls_element_count(type) == count
                            ? ls_element_type(type)
                            : LLVMIntTypeInContext(s->context, 8 * unit);
    bool load = LLVMIsALoadInst(access);
    ls_build_before(b, access);
    LLVMValueRef pieces =
        load ? LLVMGetPoison(LLVMVectorType(piece, count))
             : reinterpret(s, LLVMGetOperand(access, 0), LLVMVectorType(piece, count));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef index = ls_int(s, 64, i);
        LLVMValueRef pointer = ls_build_offset(b, ls_accessed_pointer(access), i * unit * s->lanes);
        if (load)
            pieces =
                LLVMBuildInsertElement(b, pieces, LLVMBuildLoad2(b, piece, pointer, ""), index, "");
        else
            LLVMBuildStore(b, LLVMBuildExtractElement(b, pieces, index, ""), pointer);
    }
    if (load)
        LLVMReplaceAllUsesWith(access, reinterpret(s, pieces, type));
    LLVMInstructionEraseFromParent(access);
}

static void remark_on_variable(struct ls_plan *plan, const struct uses *uses, uint64_t size,
                               uint64_t unit)
{
    LLVMValueRef where = uses->escape;
    for (size_t i = 0; !where && i < uses->pointers.count; i++) {
        LLVMValueRef pointer = uses->pointers.items[i];
        if (LLVMIsAGetElementPtrInst(pointer) &&
            !LLVMIsConstant(LLVMGetOperand(pointer, ls_operand_count(pointer) - 1)))
            where = pointer;
    }
    const char *how = "as one copy for each lane";
    if (unit)
        how = "interleaved so that lanes with one index are contiguous";
    else if (uses->escape)
        how = "as one copy for each lane, because its address is used here";
    else if (ls_is_enabled(plan->c, &ls_interleave_private_pass))
        how = "as one copy for each lane, because it mixes small and large members";
    ls_remark(plan->c, where ? where : plan->function,
              LS_REMARK_PRIVATE_VARIABLE " of %" PRIu64 " bytes lives in memory, %s", size, how);
}

static uint64_t size_of(LLVMValueRef variable)
{
    return ls_round_up(ls_alloca_size(variable), LLVMGetAlignment(variable));
}

static void move_to_frame(struct ls_plan *plan, LLVMValueRef variable, uint64_t unit)
{
    struct ls_simd s = ls_simd_of(plan);
    uint64_t size = size_of(variable);
    LLVMBuilderRef b = s.builder;
    ls_build_before(b, variable);
    uint64_t alignment = LLVMGetAlignment(variable);
    uint64_t slack = alignment > LS_CPU_ALIGNMENT ? alignment : 0;
    LLVMValueRef start = ls_build_offset(b, LLVMGetParam(ls_function_of(variable), LS_CPU_SCRATCH),
                                         ls_reserve_in_frame(plan, (size * s.lanes) + slack));
    if (slack) {
        LLVMValueRef address = LLVMBuildPtrToInt(b, start, LLVMInt64TypeInContext(s.context), "");
        LLVMValueRef gap =
            LLVMBuildAnd(b, LLVMBuildNeg(b, address, ""), ls_int(&s, 64, alignment - 1), "");
        start = LLVMBuildGEP2(b, LLVMInt8TypeInContext(s.context), start, &gap, 1, "");
    }
    LLVMValueRef lane = ls_build_primitive(b, LS_LANE, NULL);
    LLVMTypeRef step = LLVMArrayType2(LLVMInt8TypeInContext(s.context), unit ? unit : size);
    ls_replace(variable, LLVMBuildInBoundsGEP2(b, step, start, &lane, 1, ""));
}

/* Places the variable, and those that must be laid out like it, and adds them all to `placed`. */
static void place_variables(struct ls_plan *plan, LLVMValueRef variable, struct ls_map *placed)
{
    struct ls_simd s = ls_simd_of(plan);
    struct uses uses = find_uses(s.layout, variable);
    uint64_t unit = ls_is_enabled(plan->c, &ls_interleave_private_pass)
                        ? unit_for(plan->costs, s.layout, &uses)
                        : 0;
    for (size_t i = 0; i < uses.variables.count; i++)
        remark_on_variable(plan, &uses, size_of(uses.variables.items[i]), unit);
    for (size_t i = 0; i < uses.markers.count; i++)
        LLVMInstructionEraseFromParent(uses.markers.items[i]);
    for (size_t i = 0; unit && i < uses.pointers.count; i++)
        if (LLVMIsAGetElementPtrInst(uses.pointers.items[i]))
            scale_offset(&s, uses.pointers.items[i]);
    for (size_t i = 0; unit && i < uses.accesses.count; i++)
        split_into_units(&s, uses.accesses.items[i], unit);
    for (size_t i = 0; i < uses.variables.count; i++) {
        ls_map_put(placed, uses.variables.items[i], plan);
        move_to_frame(plan, uses.variables.items[i], unit);
    }
}

static void place_private(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (!plan)
        return;
    ls_values all = ls_tree_instructions(plan->function), variables = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAAllocaInst(all.items[i]))
            LS_PUSH(variables, all.items[i]);
    struct ls_map placed = {0};
    for (size_t i = 0; i < variables.count; i++)
        if (!ls_map_get(&placed, variables.items[i]))
            place_variables(plan, variables.items[i], &placed);
    ls_values tree = variables.count ? ls_call_tree(plan->function) : (ls_values){0};
    for (size_t i = 0; i < tree.count; i++)
        ls_run_llvm_on(c, tree.items[i], "instsimplify");
}

LS_DEFINE_PASS(ls_place_private_pass, .name = "place-private", .targets = LS_FOR_CPU,
               .run_on_kernel = place_private);
