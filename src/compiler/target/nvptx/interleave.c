#include "compiler/target/nvptx/interleave.h"

#include "compiler/analysis/instruction.h"
#include "compiler/target/nvptx/nvvm.h"

struct ls_coarsening ls_begin_coarsening(struct ls_compilation *c, LLVMValueRef function,
                                         unsigned dimension)
{
    struct ls_coarsening k = {c, function, ls_instructions(function),
                              ls_shapes_of(function, (struct ls_lanes){.count = LS_NVPTX_WARP}),
                              .dimension = dimension};
    ls_values ids = {0};
    for (size_t i = 0; i < k.code.count; i++)
        if (ls_is_global_id(k.code.items[i], dimension))
            LS_PUSH(ids, k.code.items[i]);
    k.dependent = ls_with_dependents(ids);
    return k;
}

/* A thread's items would share its private memory. That includes a struct argument, which a kernel
 * changes in place, without an alloca. */
static bool may_write_private_memory(LLVMValueRef instruction)
{
    if (!LLVMIsAStoreInst(instruction))
        return LLVMIsAAllocaInst(instruction);
    return ls_space_of(ls_accessed_pointer(instruction)) != LS_GLOBAL;
}

bool ls_can_interleave(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return ls_is_pure(instruction) || ls_calls_intrinsic(instruction, "llvm.assume") ||
               (ls_calls_intrinsic(instruction, "llvm.nvvm") && !ls_synchronizes(instruction));
    return !ls_synchronizes(instruction) && !may_write_private_memory(instruction);
}

/* Ids are narrow, so they are computed in 32 bits. */
static LLVMValueRef build_narrow(const struct ls_coarsening *k, enum ls_primitive primitive)
{
    LLVMValueRef x = ls_integer(LLVMInt32TypeInContext(k->c->context), k->dimension);
    return LLVMBuildTrunc(k->c->builder, ls_build_primitive(k->c->builder, primitive, &x),
                          LLVMTypeOf(x), "");
}

static void build_first_id(struct ls_coarsening *k)
{
    LLVMBuilderRef b = k->c->builder;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(k->c->context);
    uint32_t block = k->c->request.variant.size[k->dimension];
    LLVMValueRef start =
        LLVMBuildNUWMul(b, build_narrow(k, LS_GROUP_ID), ls_integer(i32, block * k->items), "");
    LLVMValueRef within = LLVMBuildNUWMul(b, build_narrow(k, LS_LOCAL_ID),
                                          ls_integer(i32, k->adjacent ? k->items : 1), "");
    k->first_id = LLVMBuildZExt(b, LLVMBuildNUWAdd(b, start, within, ""),
                                LLVMInt64TypeInContext(k->c->context), "first");
    k->step = ls_integer(LLVMTypeOf(k->first_id), k->adjacent ? 1 : block);
}

static LLVMValueRef build_id(const struct ls_coarsening *k, LLVMValueRef item)
{
    LLVMBuilderRef b = k->c->builder;
    return LLVMBuildNUWAdd(b, k->first_id, LLVMBuildNUWMul(b, item, k->step, ""), "id");
}

static LLVMValueRef copy_of(const struct ls_coarsening *k, unsigned item, LLVMValueRef value)
{
    LLVMValueRef copy = ls_map_get(&k->copies[item], value);
    return copy ? copy : value;
}

static LLVMValueRef build_copy(const struct ls_coarsening *k, unsigned item, LLVMValueRef original)
{
    LLVMBuilderRef b = k->c->builder;
    if (ls_is_global_id(original, k->dimension))
        return build_id(k, ls_integer(LLVMTypeOf(original), item));
    if (item > 0 && !ls_differs_between_items(k, original))
        return copy_of(k, 0, original);
    if (LLVMIsAPHINode(original))
        return LLVMBuildPhi(b, LLVMTypeOf(original), "");
    LLVMValueRef copy = LLVMInstructionClone(original);
    for (unsigned i = 0; i < ls_operand_count(copy); i++)
        LLVMSetOperand(copy, i, copy_of(k, item, LLVMGetOperand(copy, i)));
    LLVMInsertIntoBuilder(b, copy);
    return copy;
}

static void complete_phi(const struct ls_coarsening *k, LLVMValueRef original)
{
    unsigned items = ls_differs_between_items(k, original) ? k->items : 1;
    for (unsigned item = 0; item < items; item++)
        for (unsigned i = 0; i < LLVMCountIncoming(original); i++) {
            LLVMValueRef value = copy_of(k, item, LLVMGetIncomingValue(original, i));
            LLVMBasicBlockRef from = ls_map_get(&k->ends, LLVMGetIncomingBlock(original, i));
            LLVMAddIncoming(copy_of(k, item, original), &value, &from, 1);
        }
}

static LLVMBasicBlockRef new_block(const struct ls_coarsening *k, const char *name)
{
    return LLVMAppendBasicBlockInContext(k->c->context, k->function, name);
}

static void leave_unless_agreed(const struct ls_coarsening *k, LLVMValueRef condition)
{
    LLVMBuilderRef b = k->c->builder;
    LLVMValueRef agreed = LLVMConstAllOnes(LLVMTypeOf(condition));
    for (unsigned item = 1; item < k->items; item++) {
        LLVMValueRef same =
            LLVMBuildICmp(b, LLVMIntEQ, copy_of(k, 0, condition), copy_of(k, item, condition), "");
        agreed = LLVMBuildAnd(b, agreed, same, "");
    }
    LLVMBasicBlockRef together = new_block(k, "agreed");
    LLVMBuildCondBr(b, agreed, together, k->one_by_one);
    ls_build_in(b, together);
}

static void interleave_block(struct ls_coarsening *k, const struct ls_node *node)
{
    LLVMBuilderRef b = k->c->builder;
    LLVMValueRef last = LLVMGetBasicBlockTerminator(node->block);
    ls_build_in(b, ls_map_get(&k->starts, node->block));
    for (LLVMValueRef i = ls_first_instruction(node); i != last; i = LLVMGetNextInstruction(i))
        for (unsigned item = 0; item < k->items; item++)
            ls_map_put(&k->copies[item], i, build_copy(k, item, i));

    if (node->successor_count == 2 && ls_differs_between_items(k, LLVMGetCondition(last)))
        leave_unless_agreed(k, LLVMGetCondition(last));
    LLVMValueRef copy = build_copy(k, 0, last);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(last); i++)
        LLVMSetSuccessor(copy, i, ls_map_get(&k->starts, LLVMGetSuccessor(last, i)));
    ls_map_put(&k->ends, node->block, LLVMGetInsertBlock(b));
}

/* Makes the original code the body of a loop over the thread's items. */
static void loop_over_items(const struct ls_coarsening *k, LLVMBasicBlockRef body)
{
    LLVMBuilderRef b = k->c->builder;
    LLVMTypeRef i64 = LLVMTypeOf(k->first_id);
    LLVMBasicBlockRef header = new_block(k, "item"), latch = new_block(k, "next");
    LLVMBasicBlockRef end = new_block(k, "end");
    ls_build_in(b, k->one_by_one);
    LLVMBuildBr(b, header);
    ls_build_in(b, header);
    LLVMValueRef item = LLVMBuildPhi(b, i64, "");
    LLVMValueRef id = build_id(k, item);
    LLVMBuildBr(b, body);
    ls_build_in(b, latch);
    LLVMValueRef next = LLVMBuildNUWAdd(b, item, ls_integer(i64, 1), "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, next, ls_integer(i64, k->items), ""), end,
                    header);
    ls_build_in(b, end);
    LLVMBuildRetVoid(b);
    LLVMAddIncoming(item, (LLVMValueRef[]){ls_integer(i64, 0), next},
                    (LLVMBasicBlockRef[]){k->one_by_one, latch}, 2);

    for (size_t i = 0; i < k->code.count; i++) {
        LLVMValueRef original = k->code.items[i];
        if (ls_is_global_id(original, k->dimension)) {
            ls_replace(original, id);
        } else if (LLVMIsAReturnInst(original)) {
            ls_build_before(b, original);
            LLVMBuildBr(b, latch);
            LLVMInstructionEraseFromParent(original);
        }
    }
}

void ls_interleave_items(struct ls_coarsening *k)
{
    const struct ls_flow *flow = k->shapes->flow;
    const struct ls_node *end = &flow->nodes[ls_end_node(flow)];
    for (const struct ls_node *node = flow->nodes; node < end; node++)
        if (node->block)
            ls_map_put(&k->starts, node->block, new_block(k, "all"));
    k->copies = LS_NEW(struct ls_map, k->items);
    k->one_by_one = new_block(k, "one_by_one");

    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(k->function);
    ls_build_in(k->c->builder, LLVMInsertBasicBlockInContext(k->c->context, body, "entry"));
    build_first_id(k);
    LLVMBuildBr(k->c->builder, ls_map_get(&k->starts, body));
    for (const struct ls_node *node = flow->nodes; node < end; node++)
        if (node->block)
            interleave_block(k, node);
    for (size_t i = 0; i < k->code.count; i++)
        if (LLVMIsAPHINode(k->code.items[i]))
            complete_phi(k, k->code.items[i]);
    loop_over_items(k, body);
}
