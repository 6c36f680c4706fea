/* Register blocking across work-items: each lane computes several work-items that are
 * neighbours in dimension 1, with their instructions interleaved. What does not depend on the row
 * is then done once for all of them, such as the load of B in a product of matrices.
 *
 * The rows must take the same path. So every test of the row that decides a branch is made for all
 * the rows beforehand. If they disagree, or if too few are left, the same code runs once for each
 * row with all its copies given that row. Interleaved copies of one work-item have the effect of
 * one.
 *
 * Only a variant is changed. In general code the pass notes whether one could be, so that the
 * device gives a kernel that ignores groups boxes of several rows. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/optimize/recompute.h"
#include "compiler/target/cpu/plan/entry.h"
#include "compiler/target/cpu/plan/group.h"

struct blocker {
    struct ls_plan *plan;
    ls_values all;           /* the instructions, each after those that it uses, apart from phis */
    struct ls_map dependent; /* the instructions that differ between the rows */
    ls_values guards;        /* the tests of the row that decide branches */
    struct ls_map is_guard;
    unsigned rows;
};

static void mark_dependent(struct blocker *b)
{
    ls_map_clear(&b->dependent);
    ls_values work = {0};
    for (size_t i = 0; i < b->all.count; i++)
        if (ls_is_row_id(b->all.items[i]))
            LS_PUSH(work, b->all.items[i]);
    for (size_t i = 0; i < work.count; i++) {
        LLVMValueRef value = work.items[i];
        if (ls_map_get(&b->dependent, value) || ls_map_get(&b->is_guard, value))
            continue;
        ls_map_put(&b->dependent, value, value);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
            LS_PUSH(work, LLVMGetUser(use));
    }
}

/* Looks through the `and` and `or` of a condition for the parts that depend on the row. Returns
 * whether they are all the same in every lane, and can be computed beforehand. */
static bool find_guards(struct blocker *b, LLVMValueRef condition, unsigned *budget)
{
    if (!ls_map_get(&b->dependent, condition) || ls_map_get(&b->is_guard, condition))
        return true;
    if (LLVMIsACmpInst(condition)) {
        LS_PUSH(b->guards, condition);
        ls_map_put(&b->is_guard, condition, condition);
        return ls_is_uniform(b->plan->shapes, condition) && ls_can_recompute(condition, budget);
    }
    if ((!LLVMIsABinaryOperator(condition) && !LLVMIsASelectInst(condition)) || !*budget)
        return false;
    --*budget;
    for (unsigned i = 0; i < ls_operand_count(condition); i++)
        if (!find_guards(b, LLVMGetOperand(condition, i), budget))
            return false;
    return true;
}

/* If operand `side` of the test is the greater or the lesser of two values, or their bitwise `or`
 * where that serves as well, this returns how the tests of those two combine. Otherwise it returns
 * 0. */
static LLVMOpcode find_junction(LLVMValueRef test, unsigned side)
{
    LLVMValueRef joined = LLVMGetOperand(test, side);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    bool is_signed = predicate == LLVMIntSLT || predicate == LLVMIntSLE ||
                     predicate == LLVMIntSGT || predicate == LLVMIntSGE;
    bool is_less = predicate == LLVMIntSLT || predicate == LLVMIntSLE || predicate == LLVMIntULT ||
                   predicate == LLVMIntULE;
    int64_t bound = 0;
    if (ls_opcode(joined) == LLVMOr && side == 0 &&
        ls_is_constant(LLVMGetOperand(test, 1), &bound)) {
        /* Each of these asks whether any of some high bits is set. */
        uint64_t first = (uint64_t)bound + !is_less; /* the least value on the upper side */
        if ((predicate == LLVMIntULT || predicate == LLVMIntUGT) && first && !(first & (first - 1)))
            return is_less ? LLVMAnd : LLVMOr;
        if ((predicate == LLVMIntSLT || predicate == LLVMIntSGT) && !first)
            return is_less ? LLVMOr : LLVMAnd;
    }
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE ||
        !ls_calls_one_of(joined, is_signed ? "smin smax" : "umin umax"))
        return 0;
    return ls_calls_one_of(joined, "smax umax") == (is_less == (side == 0)) ? LLVMAnd : LLVMOr;
}

/* LLVM joins `x < n && y < n` into `max(x, y) < n`, or into `(x | y) < n` for a power of two. That
 * hides the test of the row, so this undoes it. */
static void split_joined_test(const struct ls_plan *plan, LLVMValueRef test, unsigned side)
{
    LLVMValueRef joined = LLVMGetOperand(test, side);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    LLVMOpcode junction = find_junction(test, side);
    if (!junction || ls_is_uniform(plan->shapes, joined) || ls_is_vector(LLVMTypeOf(test)))
        return;
    LLVMBuilderRef builder = plan->c->builder;
    ls_build_before(builder, test);
    LLVMValueRef parts[2];
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operands[] = {LLVMGetOperand(test, 0), LLVMGetOperand(test, 1)};
        operands[side] = LLVMGetOperand(joined, i);
        parts[i] = LLVMBuildICmp(builder, predicate, operands[0], operands[1], "");
    }
    LLVMReplaceAllUsesWith(test, LLVMBuildBinOp(builder, junction, parts[0], parts[1], ""));
}

static bool leads_to_branch(LLVMValueRef condition)
{
    LLVMValueRef user = LLVMGetFirstUse(condition) ? LLVMGetUser(LLVMGetFirstUse(condition)) : NULL;
    if (user && (LLVMIsASelectInst(user) || LLVMIsABinaryOperator(user)))
        return LLVMTypeOf(user) == LLVMTypeOf(condition) && leads_to_branch(user);
    return user && LLVMIsABranchInst(user);
}

static void split_joined_tests(struct ls_plan *plan)
{
    bool any = false;
    ls_values all = ls_instructions(plan->function);
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef test = LLVMIsAICmpInst(all.items[i]);
        if (!test || !leads_to_branch(test))
            continue;
        for (unsigned side = 0; side < 2 && LLVMGetFirstUse(test); side++)
            split_joined_test(plan, test, side);
        if (!LLVMGetFirstUse(test)) {
            LLVMInstructionEraseFromParent(test);
            any = true;
        }
    }
    if (any)
        ls_analyze(plan);
}

static bool can_interleave(struct blocker *b)
{
    mark_dependent(b);
    if (!b->dependent.count)
        return false;
    unsigned budget = b->plan->costs->max_row_guard_size;
    for (size_t i = 0; i < b->all.count; i++) {
        LLVMValueRef instruction = b->all.items[i];
        if (LLVMIsABranchInst(instruction)) {
            if (LLVMIsConditional(instruction) &&
                !find_guards(b, LLVMGetCondition(instruction), &budget))
                return false;
        } else if (!ls_is_pure(instruction) && !ls_is_plain_access(instruction) &&
                   !LLVMIsABinaryOperator(instruction) && !LLVMIsAPHINode(instruction) &&
                   !LLVMIsAReturnInst(instruction) && !ls_calls_one_of(instruction, "assume") &&
                   !ls_primitive_is_group_barrier(ls_primitive_of(instruction))) {
            return false;
        }
    }
    mark_dependent(b);
    return true;
}

/* Returns a load in a loop that all the rows share, and that costs more than a broadcast. It gains
 * only if something else in the loop differs between the rows. */
static LLVMValueRef find_shared_load(const struct blocker *b)
{
    const struct ls_flow *flow = b->plan->shapes->flow;
    for (size_t i = 0; i < b->all.count; i++) {
        LLVMValueRef load = LLVMIsALoadInst(b->all.items[i]);
        if (!load || ls_map_get(&b->dependent, load) || ls_is_uniform(b->plan->shapes, load))
            continue;
        const struct ls_node *header =
            ls_header_around(ls_node_of(flow, LLVMGetInstructionParent(load)));
        if (!header)
            continue;
        if (!b->plan->is_variant) /* its sums may still be in memory */
            return load;
        for (LLVMValueRef phi = ls_first_instruction(header); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi))
            if (ls_map_get(&b->dependent, phi) && !ls_is_exact(ls_shape_of(b->plan->shapes, phi)))
                return load;
    }
    return NULL;
}

/* Returns the most rows whose loop-carried values fit in their share of the registers. */
static unsigned choose_rows(const struct blocker *b)
{
    const struct ls_plan *plan = b->plan;
    const struct ls_flow *flow = plan->shapes->flow;
    uint64_t carried = 0;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        uint64_t bytes = 0;
        for (LLVMValueRef phi = node->repeat ? ls_first_instruction(node) : NULL;
             phi && LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi))
            if (ls_map_get(&b->dependent, phi) && !ls_is_exact(ls_shape_of(plan->shapes, phi)))
                bytes += LLVMStoreSizeOfType(plan->shapes->layout, LLVMTypeOf(phi));
        carried = bytes > carried ? bytes : carried;
    }
    uint64_t room = (uint64_t)plan->abilities->register_size * plan->abilities->register_count *
                    plan->costs->carried_register_percent / 100;
    uint32_t height = plan->c->request.variant.size[1];
    unsigned rows = plan->costs->max_blocked_rows;
    while (rows > 1 && (height % rows != 0 || rows * plan->lanes * carried > room ||
                        rows * b->all.count > plan->costs->max_blocked_size))
        rows /= 2;
    return rows;
}

static LLVMValueRef insert_copy(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

/* Returns the number of rows from this one to the end of the box, or of the block if that is less.
 */
static LLVMValueRef build_rows_left(const struct blocker *b)
{
    const struct ls_plan *plan = b->plan;
    LLVMBuilderRef builder = plan->c->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(plan->c->context);
    if (plan->size[0])
        return ls_integer(i64, b->rows);
    LLVMValueRef one = ls_integer(LLVMInt32TypeInContext(plan->c->context), 1);
    LLVMValueRef height = ls_build_group_size(plan, LLVMGetParam(plan->function, LS_CPU_GROUP), 1);
    LLVMValueRef left =
        LLVMBuildSub(builder, height, ls_build_primitive(builder, LS_LOCAL_ID, &one), "");
    return ls_build_intrinsic(builder, "llvm.umin", &i64, 1,
                              (LLVMValueRef[]){left, ls_integer(i64, b->rows)});
}

/* Puts a loop around the function's body, and stores each copy's distance from the block's first
 * row. The loop runs once if the rows agree, and otherwise once for each of them. */
static void build_row_loop(const struct blocker *b, LLVMValueRef *offsets)
{
    const struct ls_compilation *c = b->plan->c;
    LLVMBuilderRef builder = c->builder;
    LLVMValueRef function = b->plan->function;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(c->context);
    LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef entry = LLVMInsertBasicBlockInContext(c->context, body, "rows");
    LLVMBasicBlockRef header = LLVMInsertBasicBlockInContext(c->context, body, "row");
    LLVMBasicBlockRef latch = LLVMAppendBasicBlockInContext(c->context, function, "row.done");
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(c->context, function, "rows.done");

    ls_build_in(builder, entry);
    LLVMValueRef left = build_rows_left(b);
    LLVMValueRef agree = LLVMBuildICmp(builder, LLVMIntEQ, left, ls_integer(i64, b->rows), "");
    for (size_t i = 0; i < b->guards.count; i++) {
        LLVMValueRef first = ls_recompute(builder, b->guards.items[i], 0);
        for (unsigned row = 1; row < b->rows; row++) {
            LLVMValueRef other = ls_recompute(builder, b->guards.items[i], row);
            LLVMValueRef same = LLVMBuildICmp(builder, LLVMIntEQ, first, other, "");
            agree = LLVMBuildAnd(builder, agree, LLVMBuildFreeze(builder, same, ""), "");
        }
    }
    LLVMValueRef spacing = LLVMBuildZExt(builder, agree, i64, "");
    LLVMValueRef count = LLVMBuildSelect(builder, agree, ls_integer(i64, 1), left, "");
    LLVMBuildBr(builder, header);

    ls_build_in(builder, header);
    LLVMValueRef first = LLVMBuildPhi(builder, i64, "row");
    for (unsigned row = 0; row < b->rows; row++)
        offsets[row] = LLVMBuildAdd(builder, first,
                                    LLVMBuildMul(builder, spacing, ls_integer(i64, row), ""), "");
    LLVMBuildBr(builder, body);

    for (size_t i = 0; i < b->all.count; i++)
        if (LLVMIsAReturnInst(b->all.items[i])) {
            ls_build_before(builder, b->all.items[i]);
            LLVMBuildBr(builder, latch);
        }
    ls_build_in(builder, latch);
    LLVMValueRef next = LLVMBuildNUWAdd(builder, first, ls_integer(i64, 1), "");
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, count, ""), header, done);
    LLVMAddIncoming(first, (LLVMValueRef[]){ls_integer(i64, 0), next},
                    (LLVMBasicBlockRef[]){entry, latch}, 2);
    ls_build_in(builder, done);
    LLVMBuildRetVoid(builder);
}

/* Gives each dependent instruction a copy for every row, in its place. */
static void interleave(const struct blocker *b, const LLVMValueRef *offsets)
{
    LLVMBuilderRef builder = b->plan->c->builder;
    struct ls_map copies_of = {0};
    for (size_t i = 0; i < b->all.count; i++) {
        LLVMValueRef original = b->all.items[i];
        if (!ls_map_get(&b->dependent, original))
            continue;
        LLVMValueRef *copies = LS_NEW(LLVMValueRef, b->rows);
        ls_build_before(builder, original);
        LLVMValueRef id = ls_is_row_id(original) ? insert_copy(builder, original) : NULL;
        for (unsigned row = 0; row < b->rows; row++)
            copies[row] =
                id ? LLVMBuildAdd(builder, id, offsets[row], "") : insert_copy(builder, original);
        ls_map_put(&copies_of, original, copies);
    }
    for (size_t i = 0; i < b->all.count; i++) {
        LLVMValueRef original = b->all.items[i], *copies = ls_map_get(&copies_of, original);
        for (unsigned k = 0; copies && k < ls_operand_count(original); k++) {
            LLVMValueRef *operands = ls_map_get(&copies_of, LLVMGetOperand(original, k));
            for (unsigned row = 1; operands && row < b->rows; row++)
                LLVMSetOperand(copies[row], k, operands[row]);
        }
    }
    /* The first copies, and the guards, still use the originals. */
    for (size_t i = 0; i < b->all.count; i++) {
        LLVMValueRef *copies = ls_map_get(&copies_of, b->all.items[i]);
        if (copies)
            ls_replace(b->all.items[i], copies[0]);
        else if (LLVMIsAReturnInst(b->all.items[i]))
            LLVMInstructionEraseFromParent(b->all.items[i]);
    }
}

static void block_rows(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_in_lanes(c, kernel);
    if (!plan || plan->linear || plan->sub_groups ||
        (plan->is_variant ? c->request.variant.size[1] == 1 : !kernel->cpu.ignores_groups))
        return;
    ls_analyze(plan);
    split_joined_tests(plan);
    struct blocker b = {plan, .all = ls_instructions(plan->function)};
    /* Rows that took turns could not meet at a barrier. */
    if (!can_interleave(&b) || (b.guards.count && ls_has_barrier(plan->function)))
        return;
    LLVMValueRef load = find_shared_load(&b);
    kernel->cpu.shares_rows = load != NULL;
    b.rows = load && plan->is_variant ? choose_rows(&b) : 1;
    if (b.rows == 1)
        return;
    ls_remark(c, load, "this load serves %u rows of work-items, which are computed together",
              b.rows);
    LLVMValueRef *offsets = LS_NEW(LLVMValueRef, b.rows);
    build_row_loop(&b, offsets);
    interleave(&b, offsets);
    plan->rows = b.rows;
    ls_run_llvm_on(c, plan->function, "early-cse," LS_COMBINE ",simplifycfg");
}

LS_DEFINE_PASS(ls_block_rows_pass, .name = "block-rows", .targets = LS_FOR_CPU, .optional = true,
               .run_on_kernel = block_rows);
