/* Uses the GPU's approximate instructions where OpenCL allows them. In single precision it allows
 * rsqrt 2 ulp of error. Unless a build option says otherwise, it allows a division 2.5 ulp and sqrt
 * 3, which the IR notes. The GPU's instructions stay within 2 ulp, and take a fraction of the time
 * of correctly rounded sequences.
 *
 * The pass runs before the built-ins are linked, so that their own arithmetic stays exact. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"
#include "compiler/passes/passes.h"
#include "compiler/target/nvptx/nvvm.h"

#include <string.h>

static bool is_float(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind;
}

static bool is_relaxed(LLVMValueRef instruction)
{
    return (LLVMGetFastMathFlags(instruction) & LLVMFastMathApproxFunc) != 0;
}

static bool has_error_bound(LLVMValueRef instruction)
{
    return ls_metadata(instruction, "fpmath") != NULL;
}

static LLVMValueRef build_for_each_element(LLVMBuilderRef b, LLVMValueRef original,
                                           const char *name)
{
    LLVMTypeRef type = LLVMTypeOf(original);
    LLVMValueRef operands[2];
    unsigned count = ls_operand_count(original);
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) {
        for (unsigned i = 0; i < count; i++)
            operands[i] = LLVMGetOperand(original, i);
        return ls_build_nvvm(b, name, operands);
    }
    LLVMValueRef result = LLVMGetPoison(type);
    for (unsigned element = 0; element < LLVMGetVectorSize(type); element++) {
        LLVMValueRef index = ls_integer(LLVMInt32TypeInContext(LLVMGetTypeContext(type)), element);
        for (unsigned i = 0; i < count; i++)
            operands[i] = LLVMBuildExtractElement(b, LLVMGetOperand(original, i), index, "");
        result = LLVMBuildInsertElement(b, result, ls_build_nvvm(b, name, operands), index, "");
    }
    return result;
}

static bool calls_builtin(LLVMValueRef instruction, const char *mangled_prefix)
{
    LLVMValueRef callee = ls_callee(instruction);
    return callee && LLVMIsDeclaration(callee) && ls_starts_with(ls_name(callee), mangled_prefix);
}

/* Returns the intrinsic to use in the instruction's place, or NULL. */
static const char *approximation(const struct ls_compilation *c, LLVMValueRef instruction)
{
    if (calls_builtin(instruction, "_Z5rsqrt"))
        return c->denormals ? "rsqrt.approx.f" : "rsqrt.approx.ftz.f";
    if (!has_error_bound(instruction))
        return NULL;
    if (calls_builtin(instruction, "_Z4sqrt"))
        return c->denormals ? "sqrt.approx.f" : "sqrt.approx.ftz.f";
    if (ls_opcode(instruction) != LLVMFDiv)
        return NULL;
    if (is_relaxed(instruction))
        return c->denormals ? "div.approx.f" : "div.approx.ftz.f";
    return c->denormals ? "div.full" : "div.full.ftz";
}

/* The GPU's division multiplies by a reciprocal, and that of a constant is known. */
static LLVMValueRef build_approximation(LLVMBuilderRef b, LLVMValueRef original, const char *name)
{
    ls_build_before(b, original);
    LLVMValueRef product =
        ls_opcode(original) == LLVMFDiv ? ls_divide_by_multiplying(b, original) : NULL;
    return product ? product : build_for_each_element(b, original, name);
}

/* If the call is to the built-in `name`, this makes it call the one with that prefix instead. */
static void redirect(LLVMModuleRef module, LLVMValueRef call, const char *name, const char *prefix)
{
    const char *start = ls_format("_Z%zu%s", strlen(name), name);
    if (!calls_builtin(call, start))
        return;
    LLVMValueRef exact = ls_callee(call);
    const char *mangled = ls_format("_Z%zu%s%s%s", strlen(prefix) + strlen(name), prefix, name,
                                    ls_name(exact) + strlen(start));
    LLVMValueRef other = LLVMGetNamedFunction(module, mangled);
    if (!other) {
        other = LLVMAddFunction(module, mangled, LLVMGlobalGetValueType(exact));
        LLVMSetFunctionCallConv(other, LLVMGetFunctionCallConv(exact));
    }
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, other);
}

/* Under -cl-fast-relaxed-math, these may be as rough as the special function units are. Otherwise
 * those are good enough only for the exponentials; see library/nvptx/exponential.cl. */
static void use_special_units(LLVMModuleRef module, LLVMValueRef call)
{
    static const char *const names[] = {"cos", "exp", "exp2", "log", "log2", "sin"};
    for (size_t i = 0; is_relaxed(call) && i < LS_COUNT(names); i++)
        redirect(module, call, names[i], "native_");
    redirect(module, call, "exp", "__unit_");
    redirect(module, call, "exp2", "__unit_");
}

static void approximate_in(struct ls_compilation *c, LLVMValueRef function)
{
    ls_values code = ls_instructions(function);
    for (size_t i = 0; i < code.count; i++) {
        LLVMValueRef original = code.items[i];
        if (!is_float(LLVMTypeOf(original)))
            continue;
        const char *name = approximation(c, original);
        if (name) {
            ls_replace(original, build_approximation(c->builder, original, name));
        } else if (LLVMIsACallInst(original)) {
            use_special_units(c->module, original);
        }
    }
}

static void approximate(struct ls_compilation *c)
{
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++)
        approximate_in(c, functions.items[i]);
}

LS_DEFINE_PASS(ls_nvptx_approximate_pass, .name = "approximate", .targets = LS_FOR_NVIDIA,
               .run = approximate);
