#include "compiler/analysis/loops.h"

#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"

#include <string.h>

/* Neither is a cost that a target would tune. The first ends a search that may meet a cycle of
 * phis, and the second keeps the arithmetic on steps exact. */
enum { SEARCH_LIMIT = 64, LARGEST_STEP = 1 << 24 };

struct walk {
    const struct ls_shapes *shapes;
    const struct ls_node *header;
    int budget;
};

const struct ls_node *ls_header_around(const struct ls_node *node)
{
    const struct ls_node *header = node->depth ? node : NULL;
    while (header && (!header->repeat || header->depth != node->depth))
        header--;
    return header;
}

bool ls_loop_contains(const struct ls_flow *flow, const struct ls_node *header, LLVMValueRef value)
{
    const struct ls_node *node =
        LLVMIsAInstruction(value) ? ls_node_of(flow, LLVMGetInstructionParent(value)) : NULL;
    return node && node >= header && node < &flow->nodes[header->repeat];
}

bool ls_is_innermost(const struct ls_flow *flow, const struct ls_node *header)
{
    for (const struct ls_node *node = header + 1; node < &flow->nodes[header->repeat]; node++)
        if (node->repeat)
            return false;
    return true;
}

bool ls_is_divergent_loop(const struct ls_shapes *shapes, const struct ls_node *header)
{
    const struct ls_node_set *waiting = &shapes->schedule.steps[header->repeat].waiting;
    for (const struct ls_node *node = header; node < &shapes->flow->nodes[header->repeat]; node++)
        for (unsigned i = 0; i < node->successor_count; i++)
            if (node->successors[i] > header->repeat && ls_set_has(waiting, node->successors[i]))
                return true;
    return false;
}

ls_values ls_loop_instructions(const struct ls_flow *flow, const struct ls_node *header)
{
    ls_values all = {0};
    for (const struct ls_node *node = header; node < &flow->nodes[header->repeat]; node++)
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i))
            LS_PUSH(all, i);
    return all;
}

bool ls_loop_synchronizes(const struct ls_flow *flow, const struct ls_node *header)
{
    for (const struct ls_node *node = header; node < &flow->nodes[header->repeat]; node++)
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i))
            if (LLVMIsACallInst(i) && !LLVMIsAIntrinsicInst(i) && !ls_is_pure(i))
                return true;
    return false;
}

static bool applies(LLVMValueRef value, LLVMOpcode opcode, int64_t operand)
{
    int64_t constant = 0;
    return ls_opcode(value) == opcode && ls_is_constant(LLVMGetOperand(value, 1), &constant) &&
           constant == operand;
}

/* An int or a uint that steps by a size_t is kept in 64 bits, and cut to 32 before each step. */
static LLVMValueRef without_truncation(LLVMValueRef value)
{
    if (applies(value, LLVMAShr, 32) && applies(LLVMGetOperand(value, 0), LLVMShl, 32))
        return LLVMGetOperand(LLVMGetOperand(value, 0), 0);
    return applies(value, LLVMAnd, UINT32_MAX) ? LLVMGetOperand(value, 0) : value;
}

LLVMValueRef ls_increment_of(const struct ls_flow *flow, const struct ls_node *header,
                             LLVMValueRef phi)
{
    if (LLVMGetInstructionParent(phi) != header->block || LLVMCountIncoming(phi) != 2)
        return NULL;
    bool second = ls_loop_contains(flow, header, LLVMGetIncomingValue(phi, 1));
    LLVMValueRef next = LLVMGetIncomingValue(phi, second);
    if (LLVMIsAGetElementPtrInst(next))
        return LLVMGetOperand(next, 0) == phi ? next : NULL;
    if (ls_opcode(next) != LLVMAdd)
        return NULL;
    bool first = without_truncation(LLVMGetOperand(next, 0)) == phi;
    LLVMValueRef increment = LLVMGetOperand(next, first);
    bool counts = without_truncation(LLVMGetOperand(next, !first)) == phi &&
                  !ls_loop_contains(flow, header, increment);
    return counts ? increment : NULL;
}

bool ls_strides_by_items(const struct ls_shapes *shapes, const struct ls_node *header)
{
    for (LLVMValueRef phi = ls_first_instruction(header); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        struct ls_shape shape = ls_shape_of(shapes, phi);
        bool may_wrap = shape.kind == LS_LIKELY && shape.stride == 1;
        if ((shape.kind == LS_AFFINE || may_wrap) && ls_increment_of(shapes->flow, header, phi))
            return true;
    }
    return false;
}

static int64_t plus(int64_t a, int64_t b, int64_t factor)
{
    if (a == LS_UNKNOWN_STEP || b == LS_UNKNOWN_STEP)
        return LS_UNKNOWN_STEP;
    double sum = (double)a + ((double)b * (double)factor);
    return sum > -LARGEST_STEP && sum < LARGEST_STEP ? (int64_t)sum : LS_UNKNOWN_STEP;
}

static int64_t step_of(struct walk *walk, LLVMValueRef value);

/* With `constants`, this gives what the address adds to its base. Otherwise it gives how that
 * changes in each iteration. */
static int64_t offset_step(struct walk *walk, LLVMValueRef gep, bool constants)
{
    unsigned count = ls_operand_count(gep) - 1;
    struct ls_address_term terms[count + 1];
    ls_address_terms(walk->shapes->layout, gep, terms);
    int64_t step = 0;
    for (unsigned i = 0; i < count; i++) {
        if (constants)
            step = terms[i].index ? LS_UNKNOWN_STEP : plus(step, 1, terms[i].bytes);
        else if (terms[i].index)
            step = plus(step, step_of(walk, terms[i].index), terms[i].scale);
    }
    return step;
}

static int64_t counter_step(struct walk *walk, LLVMValueRef phi)
{
    LLVMValueRef increment = ls_increment_of(walk->shapes->flow, walk->header, phi);
    int64_t constant = 0;
    if (increment && LLVMIsAGetElementPtrInst(increment))
        return offset_step(walk, increment, true);
    return increment && ls_is_constant(increment, &constant) ? plus(0, 1, constant)
                                                             : LS_UNKNOWN_STEP;
}

static int64_t step_of(struct walk *walk, LLVMValueRef value)
{
    if (!ls_loop_contains(walk->shapes->flow, walk->header, value))
        return 0;
    if (--walk->budget < 0)
        return LS_UNKNOWN_STEP;
    LLVMOpcode opcode = ls_opcode(value);
    if (opcode == LLVMPHI)
        return counter_step(walk, value);
    if (opcode == LLVMGetElementPtr)
        return plus(step_of(walk, LLVMGetOperand(value, 0)), offset_step(walk, value, false), 1);
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc)
        return step_of(walk, LLVMGetOperand(value, 0));
    if (!LLVMIsABinaryOperator(value))
        return LS_UNKNOWN_STEP;

    int64_t left = step_of(walk, LLVMGetOperand(value, 0));
    LLVMValueRef right = LLVMGetOperand(value, 1);
    if (ls_is_sum(value) || opcode == LLVMSub)
        return plus(left, step_of(walk, right), opcode == LLVMSub ? -1 : 1);
    int64_t constant = 0;
    if (!ls_is_constant(right, &constant))
        return LS_UNKNOWN_STEP;
    if (opcode == LLVMMul || (opcode == LLVMShl && (uint64_t)constant < 32))
        return plus(0, left, opcode == LLVMMul ? constant : INT64_C(1) << constant);
    return opcode == LLVMAnd && constant == UINT32_MAX ? left : LS_UNKNOWN_STEP;
}

int64_t ls_step_of(const struct ls_shapes *shapes, const struct ls_node *header, LLVMValueRef value)
{
    return step_of(&(struct walk){shapes, header, SEARCH_LIMIT}, value);
}

static LLVMValueRef back_edge(const struct ls_flow *flow, const struct ls_node *header)
{
    const struct ls_node *latch = &flow->nodes[header->repeat - 1];
    while (!latch->block || (latch->successors[0] != header->repeat &&
                             latch->successors[latch->successor_count - 1] != header->repeat))
        latch--;
    return LLVMGetBasicBlockTerminator(latch->block);
}

bool ls_has_unroll_pragma(const struct ls_flow *flow, const struct ls_node *header)
{
    LLVMValueRef loop = ls_metadata(back_edge(flow, header), LS_MD_LOOP);
    return loop && ls_find_loop_hint(loop, LS_UNROLL_PREFIX);
}

/* Makes this the loop's only hint. One whose value is 0 gets no operand. */
static void set_hint(LLVMValueRef branch, const char *name, unsigned value)
{
    LLVMContextRef context = LLVMGetValueContext(branch);
    LLVMMetadataRef hint[] = {
        LLVMMDStringInContext2(context, name, strlen(name)),
        LLVMValueAsMetadata(ls_integer(LLVMInt32TypeInContext(context), value))};
    LLVMMetadataRef operands[] = {NULL, LLVMMDNodeInContext2(context, hint, value ? 2 : 1)};
    LLVMSetMetadata(branch, ls_metadata_kind(branch, LS_MD_LOOP),
                    ls_make_loop_node(context, operands, 2));
}

void ls_set_unroll_count(const struct ls_flow *flow, const struct ls_node *header, unsigned count)
{
    if (count > 1)
        set_hint(back_edge(flow, header), LS_UNROLL_COUNT, count);
    else
        set_hint(back_edge(flow, header), LS_UNROLL_DISABLE, 0);
}

void ls_forbid_loop_vectorizing(const struct ls_flow *flow, const struct ls_node *header)
{
    set_hint(back_edge(flow, header), "llvm.loop.isvectorized", 1);
}

void ls_unroll_by_counts(struct ls_compilation *c, LLVMValueRef function)
{
    ls_run_llvm_on(c, function,
                   "loop-unroll<no-peeling;no-partial;no-runtime>,early-cse," LS_COMBINE
                   ",simplifycfg");
}
