/* A multiprocessor issues instructions twice as fast as its integer pipe takes them. Logic and
 * shifts can use only that pipe, but an addition can use the multiplier's. NVIDIA's compiler moves
 * a lone addition there. It joins two into one instruction of the integer pipe, though, even in a
 * block that waits for that pipe, as hashes, ciphers and random number generators do. This pass
 * turns as many additions into multiply-adds by an opaque one as it takes to level the two pipes.
 *
 * It needs the optimized entry points. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/opaque_zero.h"

#include <string.h>

static bool is_shift(LLVMValueRef value)
{
    LLVMOpcode opcode = ls_opcode(value);
    return opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr ||
           ls_calls_one_of(value, "fshl fshr");
}

/* One instruction shifts by a constant and adds. */
static bool adds_shift(LLVMValueRef sum)
{
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef term = LLVMGetOperand(sum, i);
        if (is_shift(term) && ls_is_used_once(term) &&
            LLVMIsAConstant(LLVMGetOperand(term, ls_operand_count(term) - 1)))
            return true;
    }
    return false;
}

static bool is_movable(LLVMValueRef value)
{
    return ls_opcode(value) == LLVMAdd && ls_integer_width(LLVMTypeOf(value)) == 32 &&
           !LLVMIsAConstant(LLVMGetOperand(value, 1)) && !adds_shift(value);
}

/* The loads on the two pipes are in halves of an instruction, since one instruction takes two
 * logical operations or two additions. All other work counts against the multiplier. */
struct load {
    unsigned integer, other;
    ls_values movable;
};

static void weigh(struct load *load, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ls_opcode(instruction);
    if (is_movable(instruction)) {
        LS_PUSH(load->movable, instruction);
        load->integer++;
    } else if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) {
        load->integer++;
    } else if (is_shift(instruction)) {
        load->integer += 2;
    } else if (opcode != LLVMPHI && !(opcode == LLVMAdd && adds_shift(instruction))) {
        load->other += 2;
    }
}

/* Assembly keeps LLVM from sharing a product between two sums. */
static void move_to_multiplier(LLVMBuilderRef b, LLVMValueRef sum, LLVMValueRef one)
{
    static const char text[] = "mad.lo.u32 $0, $1, $2, $3;", constraints[] = "=r,r,r,r";
    LLVMTypeRef i32 = LLVMTypeOf(sum);
    LLVMTypeRef signature = LLVMFunctionType(i32, (LLVMTypeRef[]){i32, i32, i32}, 3, false);
    LLVMValueRef mad =
        LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints), false,
                         false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef operands[] = {LLVMGetOperand(sum, 0), one, LLVMGetOperand(sum, 1)};
    ls_build_before(b, sum);
    LLVMValueRef call = LLVMBuildCall2(b, signature, mad, operands, 3, "");
    ls_mark_as_pure(call);
    ls_replace(sum, call);
}

static void balance_block(struct ls_compilation *c, LLVMBasicBlockRef block, LLVMValueRef *one)
{
    struct load load = {0};
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        weigh(&load, at);
    if (load.integer < load.other + (2 * c->costs->nvptx.min_pipe_imbalance) ||
        load.movable.count < 2)
        return;
    if (!*one) {
        LLVMValueRef zero = ls_load_opaque_zero(c, LLVMGetBasicBlockParent(block));
        *one = LLVMBuildXor(c->builder, zero, ls_integer(LLVMTypeOf(zero), 1), "one");
    }

    /* Each move takes half an instruction from one pipe, and gives the other a whole one. The moves
     * are spread over the block in pairs, since neighbours are what would be joined. */
    size_t count = load.movable.count, moves = (load.integer - load.other) / 3;
    for (size_t i = 0, due = 0; i + 1 < count; i += 2) {
        due += moves;
        if (due >= count) {
            due -= count;
            move_to_multiplier(c->builder, load.movable.items[i], *one);
            move_to_multiplier(c->builder, load.movable.items[i + 1], *one);
        }
    }
}

static void balance_pipes(struct ls_compilation *c)
{
    enum { FIRST_WITH_OTHER_PIPES = 100 };
    if (!c->optimize || c->request.target.sm >= FIRST_WITH_OTHER_PIPES)
        return;
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++) {
        LLVMValueRef one = NULL;
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(functions.items[i]); block;
             block = LLVMGetNextBasicBlock(block))
            balance_block(c, block, &one);
    }
}

LS_DEFINE_PASS(ls_nvptx_balance_pipes_pass, .name = "balance-pipes", .optional = true,
               .targets = LS_FOR_NVIDIA, .run = balance_pipes);
