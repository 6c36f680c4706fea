/* LLVM's VLIW back end keeps all private memory in registers, a word in each, and indexes those. If
 * the private memory would not fit, this pass moves it to scratch memory, as AMD's compiler does,
 * and sets the kernel's private_size to what has moved. It needs optimized code. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/target/amd/passes.h"

enum { SCRATCH_ARGUMENT = 88 };

uint64_t ls_vliw_most_indexed_bytes(const struct ls_compilation *c)
{
    const struct ls_amd_costs *costs = &c->costs->amd;
    const uint32_t *size = c->request.variant.size;
    bool small = size[0] && size[0] * size[1] * size[2] <= costs->small_group_items;
    return (small ? costs->small_group_array_registers : costs->large_group_array_registers) *
           sizeof(uint32_t);
}

static LLVMValueRef in_scratch(struct ls_compilation *c, LLVMValueRef start, LLVMValueRef pointer)
{
    if (ls_space_of(pointer) != LS_AMD_PRIVATE)
        return pointer;
    LLVMValueRef offset =
        LLVMBuildPtrToInt(c->builder, pointer, LLVMInt32TypeInContext(c->context), "");
    return LLVMBuildGEP2(c->builder, LLVMInt8TypeInContext(c->context), start, &offset, 1, "");
}

static void move_memory_call(struct ls_compilation *c, LLVMValueRef start, LLVMValueRef call)
{
    LLVMValueRef to = in_scratch(c, start, LLVMGetOperand(call, 0));
    LLVMValueRef from = LLVMGetOperand(call, 1), size = LLVMGetOperand(call, 2);
    if (LLVMIsAMemSetInst(call))
        LLVMBuildMemSet(c->builder, to, from, size, 4);
    else
        LLVMBuildMemCpy(c->builder, to, 4, in_scratch(c, start, from), 4, size);
    LLVMInstructionEraseFromParent(call);
}

static void place_scratch(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef function = ls_kernel_function(c, kernel);
    ls_values code = ls_instructions(function), variables = {0};
    uint64_t total = 0;
    for (size_t i = 0; i < code.count; i++)
        if (LLVMIsAAllocaInst(code.items[i])) {
            LS_PUSH(variables, code.items[i]);
            total += ls_round_up(ls_alloca_size(code.items[i]), 4);
        }
    kernel->private_size = total > ls_vliw_most_indexed_bytes(c) ? total : 0;
    if (kernel->private_size == 0)
        return;

    ls_build_at_entry(c->builder, function);
    LLVMValueRef start = ls_build_hidden_argument(
        c, LLVMPointerTypeInContext(c->context, LS_GLOBAL), SCRATCH_ARGUMENT);
    for (size_t i = 0; i < code.count; i++) {
        LLVMValueRef user = code.items[i];
        ls_build_before(c->builder, user);
        if (ls_accessed_pointer(user))
            LLVMSetOperand(user, ls_pointer_operand_index(user),
                           in_scratch(c, start, ls_accessed_pointer(user)));
        else if (LLVMIsAMemIntrinsic(user))
            move_memory_call(c, start, user);
        else if (ls_calls_one_of(user, "lifetime"))
            LLVMInstructionEraseFromParent(user);
    }
    for (size_t i = 0; i < variables.count; i++) {
        total -= ls_round_up(ls_alloca_size(variables.items[i]), 4);
        LLVMValueRef offset = ls_integer(LLVMInt32TypeInContext(c->context), (int64_t)total);
        ls_replace(variables.items[i], LLVMConstIntToPtr(offset, LLVMTypeOf(variables.items[i])));
    }
    ls_run_llvm_on(c, function, LS_COMBINE ",early-cse");
}

LS_DEFINE_PASS(ls_vliw_scratch_pass, .name = "place-scratch", .targets = LS_FOR_AMD,
               .run_on_kernel = place_scratch);
