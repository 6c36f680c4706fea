#include "compiler/target/cpu/prepare/fuse_exchanges.h"

#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/types.h"
#include "compiler/ir/map.h"
#include "compiler/ir/pass.h"

/* Two exchanges that take a value out of memory and put a new one back are one update. */
LS_DEFINE_PASS(ls_fuse_exchanges_pass, .name = "fuse-exchanges", .targets = LS_FOR_CPU,
               .optional = true);

struct pair {
    LLVMValueRef take, put;
};

static bool is_exchange(LLVMValueRef instruction)
{
    return LLVMIsAAtomicRMWInst(instruction) &&
           LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg;
}

/* The exchange that ends the pair which `take` begins, or NULL. */
static LLVMValueRef find_put(LLVMValueRef take)
{
    if (!is_exchange(take) || !LLVMIsConstant(LLVMGetOperand(take, 1)))
        return NULL;
    LLVMValueRef next = LLVMGetNextInstruction(take);
    while (ls_is_pure(next))
        next = LLVMGetNextInstruction(next);
    bool matches = is_exchange(next) && LLVMTypeOf(next) == LLVMTypeOf(take) &&
                   LLVMGetTypeKind(LLVMTypeOf(take)) != LLVMPointerTypeKind &&
                   ls_accessed_pointer(next) == ls_accessed_pointer(take);
    return matches ? next : NULL;
}

static LLVMAtomicOrdering ordering_of(struct pair pair)
{
    bool relaxed = LLVMGetOrdering(pair.take) == LLVMAtomicOrderingMonotonic &&
                   LLVMGetOrdering(pair.put) == LLVMAtomicOrderingMonotonic;
    return relaxed ? LLVMAtomicOrderingMonotonic : LLVMAtomicOrderingSequentiallyConsistent;
}

/* Moves what does not depend on the taken value before the pair. */
static void hoist_independent(LLVMBuilderRef b, struct pair pair)
{
    struct ls_map dependent = {0};
    ls_map_put(&dependent, pair.take, pair.take);
    for (LLVMValueRef i = LLVMGetNextInstruction(pair.take), next = NULL; i != pair.put; i = next) {
        next = LLVMGetNextInstruction(i);
        for (unsigned k = 0; k < ls_operand_count(i); k++)
            if (ls_map_get(&dependent, LLVMGetOperand(i, k)))
                ls_map_put(&dependent, i, i);
        if (ls_map_get(&dependent, i))
            continue;
        ls_build_before(b, i);
        LLVMPositionBuilderBefore(b, pair.take);
        LLVMInstructionRemoveFromParent(i);
        LLVMInsertIntoBuilder(b, i);
    }
}

static bool lies_within(struct pair pair, LLVMValueRef value)
{
    LLVMValueRef i = pair.take;
    while (i != pair.put && i != value)
        i = LLVMGetNextInstruction(i);
    return i != pair.put;
}

/* A program can build a lock from any update whose old value it sees. After fusing, find-locks
 * would not recognize that lock. So in a loop the old value may serve only to compute the new one.
 * Code after the loop may use it, unless that code could be in an outer loop. */
static bool may_be_lock(const struct ls_flow *flow, struct pair pair)
{
    const struct ls_node *node = ls_node_of(flow, LLVMGetInstructionParent(pair.take));
    const struct ls_node *header = node ? ls_header_around(node) : NULL;
    ls_values learnt = {0};
    struct ls_map seen = {0};
    if (header)
        LS_PUSH(learnt, pair.take);
    for (size_t i = 0; i < learnt.count; i++) {
        ls_values users = ls_users(learnt.items[i]);
        for (size_t k = 0; k < users.count; k++) {
            LLVMValueRef user = users.items[k];
            if (user == pair.put || ls_map_get(&seen, user) ||
                (node->depth == 1 && !ls_loop_contains(flow, header, user)))
                continue;
            if (!ls_is_pure(user) && !LLVMIsAPHINode(user))
                return true;
            ls_map_put(&seen, user, user);
            LS_PUSH(learnt, user);
        }
    }
    return false;
}

/* If the pair adds or subtracts a float, builds that update and returns the value that it found. */
static LLVMValueRef build_sum(LLVMBuilderRef b, struct pair pair)
{
    LLVMValueRef sum = ls_without_bit_casts(LLVMGetOperand(pair.put, 1));
    bool adds = ls_opcode(sum) == LLVMFAdd;
    if ((!adds && ls_opcode(sum) != LLVMFSub) || ls_is_vector(LLVMTypeOf(sum)))
        return NULL;
    unsigned side = adds && ls_without_bit_casts(LLVMGetOperand(sum, 1)) == pair.take;
    LLVMValueRef operand = LLVMGetOperand(sum, !side);
    if (ls_without_bit_casts(LLVMGetOperand(sum, side)) != pair.take || lies_within(pair, operand))
        return NULL;
    ls_build_before(b, pair.take);
    LLVMValueRef found =
        LLVMBuildAtomicRMW(b, adds ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpFSub,
                           ls_accessed_pointer(pair.take), operand, ordering_of(pair), false);
    return LLVMBuildBitCast(b, found, LLVMTypeOf(pair.take), "");
}

/* Makes any other update a loop that compares and exchanges, and returns the value that it found.
 * That loop is safe in lanes: a lane fails only because another has succeeded, and one that has
 * succeeded holds nothing that the others wait for. */
static LLVMValueRef build_retries(LLVMBuilderRef b, struct pair pair)
{
    LLVMValueRef pointer = ls_accessed_pointer(pair.take);
    LLVMTypeRef type = LLVMTypeOf(pair.take);
    LLVMTypeRef bits =
        LLVMIntTypeInContext(LLVMGetTypeContext(type),
                             8 * ls_size_of(LLVMGetGlobalParent(ls_function_of(pair.take)), type));
    ls_split_block(b, pair.take);
    LLVMBasicBlockRef after = ls_split_block(b, pair.put);
    LLVMBasicBlockRef body = LLVMGetInstructionParent(pair.take);

    ls_build_before(b, pair.take);
    LLVMValueRef seen = LLVMBuildLoad2(b, bits, pointer, "");
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    LLVMSetAlignment(seen, LLVMGetAlignment(pair.take));
    LLVMValueRef found = LLVMBuildBitCast(b, seen, type, "");

    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(body));
    LLVMPositionBuilderAtEnd(b, body);
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(
        b, pointer, seen, LLVMBuildBitCast(b, LLVMGetOperand(pair.put, 1), bits, ""),
        ordering_of(pair), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(b, LLVMBuildExtractValue(b, outcome, 1, ""), after, body);
    return found;
}

static void fuse(LLVMBuilderRef b, struct pair pair)
{
    LLVMValueRef left_meanwhile = LLVMGetOperand(pair.take, 1);
    hoist_independent(b, pair);
    LLVMValueRef found = build_sum(b, pair);
    ls_replace(pair.take, found ? found : build_retries(b, pair));
    ls_replace(pair.put, left_meanwhile);
}

void ls_fuse_exchanges(struct ls_compilation *c, LLVMValueRef function)
{
    bool has_pair = false;
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        has_pair |= find_put(all.items[i]) != NULL;
    if (!has_pair || !ls_is_enabled(c, &ls_fuse_exchanges_pass))
        return;

    const struct ls_flow *flow = ls_prepare_flow(c, function);
    LS_LIST(struct pair) pairs = {0};
    all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        bool is_paired = pairs.count && pairs.items[pairs.count - 1].put == all.items[i];
        LLVMValueRef put = is_paired ? NULL : find_put(all.items[i]);
        if (put && !may_be_lock(flow, (struct pair){all.items[i], put}))
            LS_PUSH(pairs, (struct pair){all.items[i], put});
    }
    for (size_t i = 0; i < pairs.count; i++)
        fuse(c->builder, pairs.items[i]);
    ls_run_llvm_on(c, function, "sccp,simplifycfg,adce");
}
