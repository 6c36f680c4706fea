/* For work-items that run one at a time, in code for buffers below 2 GiB. Rewrites an access such
 * as `a[row * n + i - 1]` in a loop over `i` as a pointer that advances.
 *
 * Signed integers wrap, so LLVM cannot do this, and without it cannot tell how such accesses lie to
 * each other. But an index that is valid in one iteration is far from wrapping in the next. So it
 * never wraps if the access is made in every iteration, and neither does one that differs from it
 * by a small constant. All of those are rewritten, or LLVM would lose sight of which are equal. */
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/plan/plan.h"

/* Even a valid index of bytes is below LS_CPU_NARROW_LIMIT. So neither a step nor the constants of
 * two indices can make it wrap. */
enum { MAX_CONSTANT = 1 << 19, MAX_TERMS = 8 };
_Static_assert(2 * MAX_TERMS * MAX_CONSTANT <= INT32_MAX - LS_CPU_NARROW_LIMIT,
               "an index may wrap");

/* A 32-bit index, as a loop's counter plus values that the loop does not change plus a constant. */
struct index {
    LLVMValueRef counter;
    int64_t step, constant;
    unsigned term_count;
    struct term {
        LLVMValueRef value;
        bool negated;
    } terms[MAX_TERMS];
};

static bool is_small(LLVMValueRef value, int64_t *constant)
{
    return ls_is_constant(value, constant) && *constant > -MAX_CONSTANT && *constant < MAX_CONSTANT;
}

static bool decompose(const struct ls_flow *flow, const struct ls_node *header, LLVMValueRef value,
                      bool negated, struct index *index, unsigned *budget)
{
    int64_t constant = 0;
    if (!*budget)
        return false;
    --*budget;
    if (is_small(value, &constant)) {
        index->constant += negated ? -constant : constant;
        return true;
    }
    bool inside = ls_loop_contains(flow, header, value);
    bool adds_constant = ls_is_sum(value) && is_small(LLVMGetOperand(value, 1), &constant);
    if (adds_constant || (inside && (ls_is_sum(value) || ls_opcode(value) == LLVMSub)))
        return decompose(flow, header, LLVMGetOperand(value, 0), negated, index, budget) &&
               decompose(flow, header, LLVMGetOperand(value, 1),
                         negated != (ls_opcode(value) == LLVMSub), index, budget);
    if (!inside) {
        index->terms[index->term_count++] = (struct term){value, negated};
        return true;
    }
    if (index->counter || negated || !LLVMIsAPHINode(value))
        return false;
    LLVMValueRef increment = ls_increment_of(flow, header, value);
    index->counter = value;
    return increment && is_small(increment, &index->step);
}

/* Returns the number of iterations that the loop has completed, in 64 bits. */
static LLVMValueRef build_iteration(LLVMBuilderRef b, LLVMValueRef counter, unsigned from_outside)
{
    LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetValueContext(counter));
    LLVMBasicBlockRef blocks[] = {LLVMGetIncomingBlock(counter, from_outside),
                                  LLVMGetIncomingBlock(counter, !from_outside)};
    ls_build_before(b, counter);
    LLVMValueRef iteration = LLVMBuildPhi(b, i64, "iteration");
    ls_build_before(b, LLVMGetBasicBlockTerminator(blocks[1]));
    LLVMValueRef values[] = {ls_integer(i64, 0),
                             LLVMBuildNSWAdd(b, iteration, ls_integer(i64, 1), "")};
    LLVMAddIncoming(iteration, values, blocks, 2);
    return iteration;
}

/* Whether `value` sign-extends an index of that form, which is then stored in `*index`. */
static bool is_extended_index(const struct ls_flow *flow, const struct ls_node *header,
                              LLVMValueRef value, struct index *index)
{
    *index = (struct index){0};
    unsigned budget = MAX_TERMS;
    return ls_opcode(value) == LLVMSExt && ls_integer_width(LLVMTypeOf(value)) == 64 &&
           ls_integer_width(LLVMTypeOf(LLVMGetOperand(value, 0))) == 32 &&
           decompose(flow, header, LLVMGetOperand(value, 0), false, index, &budget) &&
           index->counter;
}

/* Whether one extended index is all that the loop changes in the access's address. */
static bool find_index(const struct ls_flow *flow, const struct ls_node *header,
                       LLVMValueRef access, struct index *index)
{
    LLVMValueRef pointer = ls_accessed_pointer(access), changing = NULL;
    for (; ls_loop_contains(flow, header, pointer); pointer = LLVMGetOperand(pointer, 0)) {
        if (!LLVMIsAGetElementPtrInst(pointer) || !LLVMIsInBounds(pointer))
            return false;
        for (unsigned i = 1; i < ls_operand_count(pointer); i++) {
            LLVMValueRef operand = LLVMGetOperand(pointer, i);
            if (!ls_loop_contains(flow, header, operand))
                continue;
            if (changing)
                return false;
            changing = operand;
        }
    }
    return changing && is_extended_index(flow, header, changing, index);
}

static unsigned count_term(const struct index *index, struct term term)
{
    unsigned count = 0;
    for (unsigned i = 0; i < index->term_count; i++)
        count += index->terms[i].value == term.value && index->terms[i].negated == term.negated;
    return count;
}

static bool differ_by_constant(const struct index *a, const struct index *b)
{
    bool same = a->counter == b->counter && a->term_count == b->term_count;
    for (unsigned i = 0; i < a->term_count; i++)
        same &= count_term(a, a->terms[i]) == count_term(b, a->terms[i]);
    return same;
}

/* Builds the index without its constant, in 64 bits, at the start of the loop's header. */
static LLVMValueRef build_wide(const struct ls_plan *plan, const struct ls_node *header,
                               const struct index *index)
{
    LLVMBuilderRef b = plan->c->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(plan->c->context);
    LLVMValueRef counter = index->counter;
    unsigned outside = ls_node_of(plan->shapes->flow, LLVMGetIncomingBlock(counter, 0)) >= header;
    LLVMValueRef iteration = build_iteration(b, counter, outside);
    ls_build_before(b, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(counter, outside)));
    LLVMValueRef start = LLVMGetIncomingValue(counter, outside);
    for (unsigned i = 0; i < index->term_count; i++)
        start = LLVMBuildBinOp(b, index->terms[i].negated ? LLVMSub : LLVMAdd, start,
                               index->terms[i].value, "");
    start = LLVMBuildSExt(b, start, i64, "");
    ls_build_before(b, ls_skip_phis(counter));
    return LLVMBuildNSWAdd(b, start,
                           LLVMBuildNSWMul(b, iteration, ls_integer(i64, index->step), ""), "");
}

/* `valid` is the index of an access that is made in every iteration. */
static void advance(const struct ls_plan *plan, const struct ls_node *header,
                    const struct index *valid)
{
    LLVMBuilderRef b = plan->c->builder;
    ls_values all = ls_loop_instructions(plan->shapes->flow, header);
    LLVMValueRef wide = build_wide(plan, header, valid);
    for (size_t i = 0; i < all.count; i++) {
        struct index index;
        if (!is_extended_index(plan->shapes->flow, header, all.items[i], &index) ||
            !differ_by_constant(&index, valid))
            continue;
        ls_build_before(b, all.items[i]);
        ls_replace(all.items[i],
                   LLVMBuildNSWAdd(b, wide, ls_integer(LLVMTypeOf(wide), index.constant), ""));
    }
}

static void advance_in_loops(struct ls_plan *plan)
{
    if (!plan->narrow || ls_instructions(plan->function).count > plan->costs->max_alone_size)
        return;
    ls_analyze(plan);
    const struct ls_flow *flow = plan->shapes->flow;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        /* The header runs in every iteration. */
        for (LLVMValueRef i = node->repeat ? ls_first_instruction(node) : NULL; i;
             i = LLVMGetNextInstruction(i)) {
            struct index index;
            if (ls_is_plain_access(i) &&
                (plan->alone || ls_is_uniform(plan->shapes, ls_accessed_pointer(i))) &&
                find_index(flow, node, i, &index))
                advance(plan, node, &index);
        }
    }
}

static void advance_pointers(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (plan && plan->alone)
        advance_in_loops(plan);
}

LS_DEFINE_PASS(ls_advance_pointers_pass, .name = "advance-pointers", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = advance_pointers);

/* Once its operands are packed, a loop is so quick that the indices of its uniform loads matter. */
static void advance_broadcasts(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (plan && plan->tags_size)
        advance_in_loops(plan);
}

LS_DEFINE_PASS(ls_advance_broadcasts_pass, .name = "advance-broadcasts", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = advance_broadcasts);
