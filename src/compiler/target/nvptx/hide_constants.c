/* NVIDIA's PTX compiler folds an approximate instruction if it knows the operand, and its result is
 * not the hardware's. It knows more operands in a variant than in a build, so the two would give
 * different bits. This pass combines each operand that could be a constant with a zero from the
 * launch's parameters.
 *
 * It needs the optimized entry points. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/opaque_zero.h"

#include <string.h>

struct search {
    unsigned max_depth;
    bool
        in_entry; /* a callee's arguments may be constants, once NVIDIA's compiler has inlined it */
    struct ls_map results; /* from a value to a bool: whether it is unknown */
};

static bool is_approximate(LLVMValueRef value)
{
    return ls_calls_one_of(value, "nvvm.div.full") ||
           (ls_calls_one_of(value, "nvvm") && strstr(ls_name(ls_callee(value)), ".approx."));
}

static bool is_unknown(struct search *search, LLVMValueRef value, unsigned depth);

static unsigned count_unknown(struct search *search, LLVMValueRef value, unsigned first,
                              unsigned depth)
{
    unsigned count = 0;
    for (unsigned i = first; i < ls_operand_count(value); i++)
        count += is_unknown(search, LLVMGetOperand(value, i), depth + 1);
    return count;
}

/* Strict arithmetic on an unknown number gives an unknown one. A loop may be unrolled or skipped,
 * so what it carries is not sure to be unknown. */
static bool computes_unknown(struct search *search, LLVMValueRef value, unsigned depth)
{
    switch (ls_opcode(value)) {
    case LLVMLoad: {
        LLVMValueRef pointer = LLVMGetOperand(value, 0);
        return ls_space_of(pointer) == LS_LOCAL ||
               (search->in_entry && ls_space_of(pointer) == LS_GLOBAL &&
                LLVMIsAArgument(ls_pointer_root(pointer)));
    }
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFNeg:
    case LLVMFPExt:
    case LLVMFPTrunc:
        return count_unknown(search, value, 0, depth) > 0;
    case LLVMExtractElement:
        return is_unknown(search, LLVMGetOperand(value, 0), depth + 1);
    case LLVMPHI:
        return count_unknown(search, value, 0, depth) == ls_operand_count(value);
    case LLVMSelect:
        return count_unknown(search, value, 1, depth) == 2;
    default:
        return is_approximate(value) ||
               (ls_calls_one_of(value, "fma fabs") && count_unknown(search, value, 0, depth) > 0);
    }
}

/* Whether no compiler can know the number. */
static bool is_unknown(struct search *search, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || depth > search->max_depth)
        return search->in_entry && LLVMIsAArgument(value);
    bool *result = ls_map_get(&search->results, value);
    if (!result) {
        result = LS_NEW(bool, 1);
        ls_map_put(&search->results, value, result);
        *result = computes_unknown(search, value, depth);
    }
    return *result;
}

/* A division multiplies by an approximate reciprocal, so its dividend may be known. */
static void hide_in(struct ls_compilation *c, LLVMValueRef function)
{
    LLVMBuilderRef b = c->builder;
    LLVMValueRef zero = NULL;
    struct search search = {.max_depth = c->costs->nvptx.constant_search_depth,
                            .in_entry = !ls_is_callee(function)};
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef call = all.items[i];
        if (!is_approximate(call))
            continue;
        unsigned last = ls_operand_count(call) - 1;
        LLVMValueRef operand = LLVMGetOperand(call, last);
        if (is_unknown(&search, operand, 0))
            continue;
        if (!zero)
            zero = ls_load_opaque_zero(c, function);
        ls_build_before(b, call);
        LLVMValueRef bits = LLVMBuildBitCast(b, operand, LLVMTypeOf(zero), "");
        LLVMSetOperand(
            call, last,
            LLVMBuildBitCast(b, LLVMBuildXor(b, bits, zero, ""), LLVMTypeOf(operand), ""));
    }
}

static void run(struct ls_compilation *c)
{
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++)
        hide_in(c, functions.items[i]);
}

LS_DEFINE_PASS(ls_nvptx_hide_constants_pass, .name = "hide-constants", .targets = LS_FOR_NVIDIA,
               .run = run);
