/* OpenCL C forbids recursion, but other drivers take what their optimizers turn into a loop. So
 * does this, whatever the build options: a call that ends its function, alone or under an
 * associative operation as in `n * f(n - 1)`. Functions that call each other are first merged.
 *
 * Needs every function but the kernels to be internal, and divisions guarded. Leaves any other
 * recursion in place, and changes nothing in a module that has none. */
#include "common/base/checked.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/recursion.h"

/* Extends a bit to a 0 or 1 of `type`. `function` returns nothing else, so a test of its result is
 * replaced by the result itself. */
static LLVMValueRef widen_bit(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef bit,
                              LLVMTypeRef type, unsigned depth_left)
{
    if (LLVMIsAICmpInst(bit) && LLVMGetICmpPredicate(bit) == LLVMIntNE &&
        ls_callee(LLVMGetOperand(bit, 0)) == function && LLVMIsNull(LLVMGetOperand(bit, 1)))
        return LLVMGetOperand(bit, 0);
    if (!LLVMIsAPHINode(bit) || depth_left == 0)
        return LLVMBuildZExt(builder, bit, type, "");
    ls_build_before(builder, bit);
    LLVMValueRef phi = LLVMBuildPhi(builder, type, "");
    struct ls_map by_block = {0}; /* a switch may have several edges from one block */
    for (unsigned i = 0; i < LLVMCountIncoming(bit); i++) {
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(bit, i);
        LLVMValueRef value = ls_map_get(&by_block, block);
        ls_build_before(builder, LLVMGetBasicBlockTerminator(block));
        if (!value)
            value =
                widen_bit(builder, function, LLVMGetIncomingValue(bit, i), type, depth_left - 1);
        ls_map_put(&by_block, block, value);
        LLVMAddIncoming(phi, &value, &block, 1);
    }
    return phi;
}

/* `return a || f(n)` tests the call's result and extends the bit again, which hides a tail call. */
static void return_truth_directly(struct ls_compilation *c, LLVMValueRef function)
{
    ls_values all = ls_instructions(function), exits = {0};
    for (size_t i = 0; i < all.count; i++)
        if (LLVMIsAReturnInst(all.items[i]) && LLVMGetNumOperands(all.items[i]))
            LS_PUSH(exits, all.items[i]);
    LLVMValueRef result = exits.count == 1 ? LLVMGetOperand(exits.items[0], 0) : NULL;
    if (!result || !LLVMIsAZExtInst(result) ||
        LLVMTypeOf(LLVMGetOperand(result, 0)) != LLVMInt1TypeInContext(LLVMGetValueContext(result)))
        return;
    ls_build_before(c->builder, result);
    ls_replace(result, widen_bit(c->builder, function, LLVMGetOperand(result, 0),
                                 LLVMTypeOf(result), c->costs->shared.max_result_phi_depth));
}

static void make_loop(struct ls_compilation *c, LLVMValueRef head)
{
    ls_run_llvm_on(c, head,
                   "sroa,early-cse,simplifycfg," LS_COMBINE ",memcpyopt,"
                   "simplifycfg");
    return_truth_directly(c, head);
    ls_run_llvm_on(c, head, "dce,simplifycfg,tailcallelim");
}

/* A helper may hide the operation on a call's result, or take the address of a variable. Appends
 * those that `function` calls, and gives the size that it has with them inlined. */
static uint64_t add_helpers(ls_values *inlined, struct ls_map *sizes, LLVMValueRef function)
{
    ls_values all = ls_instructions(function);
    uint64_t size = all.count;
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef callee = ls_callee(all.items[i]);
        if (!callee || LLVMIsDeclaration(callee))
            continue;
        uint64_t *known = ls_map_get(sizes, callee);
        if (!known) {
            known = LS_NEW(uint64_t, 1);
            ls_map_put(sizes, callee, known);
            *known = add_helpers(inlined, sizes, callee);
            LS_PUSH(*inlined, callee);
        }
        size = ls_min(size + *known, UINT32_MAX);
    }
    return size;
}

/* Inlines into the heads everything that they call, except each other. */
static void inline_helpers(struct ls_compilation *c, ls_values heads)
{
    ls_values inlined = {0};
    struct ls_map sizes = {0};
    for (size_t i = 0; i < heads.count; i++)
        ls_map_put(&sizes, heads.items[i], LS_NEW(uint64_t, 1));
    for (size_t i = 0; i < heads.count; i++)
        if (add_helpers(&inlined, &sizes, heads.items[i]) >
            c->costs->shared.max_recursive_function_size)
            return;
    ls_inline_only_these(c, inlined);
}

/* Once an inner cycle has become a loop, its head is a mere member of the cycle around it. */
static void run(struct ls_compilation *c)
{
    struct ls_recursion recursion = ls_find_recursion(c->module);
    for (size_t before = SIZE_MAX; recursion.heads.count && recursion.heads.count < before;) {
        before = recursion.heads.count;
        if (recursion.members.count &&
            recursion.size <= c->costs->shared.max_recursive_function_size)
            ls_inline_only_these(c, recursion.members);
        inline_helpers(c, recursion.heads);
        for (size_t i = 0; i < recursion.heads.count; i++)
            make_loop(c, recursion.heads.items[i]);
        recursion = ls_find_recursion(c->module);
    }
}

LS_DEFINE_PASS(ls_tail_recursion_pass, .name = "tail-recursion", .run = run);
