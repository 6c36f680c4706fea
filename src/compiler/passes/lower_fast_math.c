/* Applies the contractions and reciprocals that relaxed math allows, once, and then removes all
 * fast-math flags. Later passes would use the flags differently in a build and in each variant, and
 * a kernel's results would change from one launch to the next.
 *
 * The pass needs variables in registers. Each decision depends only on one block of one function,
 * so it is the same whichever kernels are being compiled. What remains is strict IEEE 754
 * operations, and llvm.fmuladd for resolve-nondeterminism. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/types.h"
#include "compiler/ir/llvm_shim.h"
#include "compiler/passes/passes.h"

#include <math.h>
#include <string.h>

static bool allows(LLVMValueRef instruction, LLVMFastMathFlags flag)
{
    return (LLVMGetFastMathFlags(instruction) & flag) != 0;
}

/* The reciprocal of `divisor`, or NULL unless that is a constant whose reciprocal keeps its
 * precision. */
static LLVMValueRef reciprocal_of(LLVMBuilderRef builder, LLVMValueRef divisor)
{
    LLVMTypeRef type = LLVMTypeOf(divisor);
    bool is_vector = ls_is_vector(type);
    unsigned count = ls_element_count(type);
    LLVMTypeRef element = ls_element_type(type);
    if (!LLVMIsConstant(divisor) || LLVMGetTypeKind(element) == LLVMHalfTypeKind)
        return NULL;
    LLVMValueRef ones[count];
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef part = is_vector ? LLVMGetAggregateElement(divisor, i) : divisor;
        LLVMBool rounded = false;
        double value = LLVMIsAConstantFP(part) ? LLVMConstRealGetDouble(part, &rounded) : 0;
        if (!isnormal((float)value) || !isnormal((float)(1 / value)))
            return NULL;
        ones[i] = LLVMConstReal(element, 1);
    }
    return LLVMBuildFDiv(builder, is_vector ? LLVMConstVector(ones, count) : ones[0], divisor, "");
}

LLVMValueRef ls_divide_by_multiplying(LLVMBuilderRef b, LLVMValueRef division)
{
    ls_build_before(b, division);
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef reciprocal = reciprocal_of(b, LLVMGetOperand(division, 1));
    if (!reciprocal || LLVMIsConstant(dividend))
        return NULL;
    LLVMValueRef product = LLVMBuildFMul(b, dividend, reciprocal, "");
    LLVMSetFastMathFlags(product, LLVMGetFastMathFlags(division));
    return product;
}

/* The product that an operand of `sum` is, or is the negative of, if the two may be fused. */
static LLVMValueRef product_in(LLVMValueRef sum, unsigned operand)
{
    LLVMValueRef product = LLVMGetOperand(sum, operand);
    if (ls_opcode(product) == LLVMFNeg)
        product = LLVMGetOperand(product, 0);
    bool fits = ls_opcode(product) == LLVMFMul && allows(product, LLVMFastMathAllowContract) &&
                LLVMGetInstructionParent(product) == LLVMGetInstructionParent(sum);
    return fits ? product : NULL;
}

static void contract(LLVMBuilderRef b, LLVMValueRef sum)
{
    LLVMValueRef left = product_in(sum, 0), right = product_in(sum, 1);
    if (!left && !right)
        return;
    unsigned side = !left || (right && !ls_is_used_once(left) && ls_is_used_once(right));
    LLVMValueRef product = side ? right : left;
    LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                               LLVMGetOperand(sum, !side)};
    bool subtracts = ls_opcode(sum) == LLVMFSub;
    ls_build_before(b, sum);
    if ((LLVMGetOperand(sum, side) != product) != (subtracts && side == 1))
        operands[0] = LLVMBuildFNeg(b, operands[0], "");
    if (subtracts && side == 0)
        operands[2] = LLVMBuildFNeg(b, operands[2], "");
    LLVMTypeRef type = LLVMTypeOf(sum);
    ls_replace(sum, ls_build_intrinsic(b, "llvm.fmuladd", &type, 1, operands));
}

static void forget_classes(LLVMValueRef holder, unsigned parameter_count)
{
    for (unsigned i = LLVMAttributeReturnIndex; i <= parameter_count; i++)
        ls_remove_attribute(holder, i, "nofpclass");
}

static void make_strict(LLVMValueRef function)
{
    static const char *const relaxations[] = {"no-infs-fp-math", "no-nans-fp-math",
                                              "no-signed-zeros-fp-math", "less-precise-fpmad"};
    for (size_t i = 0; i < LS_COUNT(relaxations); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, relaxations[i],
                                         strlen(relaxations[i]));
    forget_classes(function, LLVMCountParams(function));

    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (LLVMIsACallInst(all.items[i]))
            forget_classes(all.items[i], ls_operand_count(all.items[i]));
        if (LLVMCanValueUseFastMathFlags(all.items[i]))
            ls_clear_fast_math_flags(all.items[i]);
    }
}

static void run(struct ls_compilation *c)
{
    ls_values all = ls_module_instructions(c->module);
    for (size_t i = 0; i < all.count; i++) {
        LLVMOpcode opcode = ls_opcode(all.items[i]);
        bool may_multiply = opcode == LLVMFDiv && allows(all.items[i], LLVMFastMathAllowReciprocal);
        LLVMValueRef product =
            may_multiply ? ls_divide_by_multiplying(c->builder, all.items[i]) : NULL;
        if (product)
            ls_replace(all.items[i], product);
        else if ((opcode == LLVMFAdd || opcode == LLVMFSub) &&
                 allows(all.items[i], LLVMFastMathAllowContract))
            contract(c->builder, all.items[i]);
    }
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++)
        make_strict(functions.items[i]);
}

LS_DEFINE_PASS(ls_lower_fast_math_pass, .name = "lower-fast-math", .run = run);
