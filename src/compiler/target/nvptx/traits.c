/* Finds what the device may do with a kernel: whether it may choose the groups itself, and which
 * values are worth a variant. The function must be in the form that analysis/flow.h needs, and is
 * not changed. */
#include "compiler/analysis/flow.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"

/* Inline PTX may read any register. */
static bool sees_group(LLVMValueRef instruction)
{
    return ls_primitive_reveals_group(ls_primitive_of(instruction)) ||
           (LLVMIsACallInst(instruction) && !ls_callee(instruction));
}

static bool ignores_groups(const struct ls_kernel_description *kernel, ls_values code)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == LS_ARGUMENT_LOCAL)
            return false;
    for (size_t i = 0; i < code.count; i++)
        if (sees_group(code.items[i]))
            return false;
    return kernel->required_size[0] == 0;
}

static bool is_brief(const struct ls_compilation *c, const struct ls_flow *flow, ls_values code)
{
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        if (node->depth)
            return false;
    for (size_t i = 0; i < code.count; i++)
        if (ls_kept_callee(code.items[i]))
            return false;
    return code.count <= c->costs->nvptx.max_brief_size;
}

static bool divides(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ls_opcode(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static bool ends_counted_loop(const struct ls_flow *flow, const struct ls_node *node)
{
    return node->block && node->successor_count == 2 &&
           (flow->nodes[node->successors[0]].depth < node->depth ||
            flow->nodes[node->successors[1]].depth < node->depth) &&
           LLVMIsAICmpInst(LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block)));
}

/* Returns the comparisons that end loops, and the divisors. */
static ls_values bounds_and_divisors(const struct ls_flow *flow, ls_values code)
{
    ls_values values = {0};
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++)
        if (ends_counted_loop(flow, node))
            LS_PUSH(values, LLVMGetCondition(LLVMGetBasicBlockTerminator(node->block)));
    for (size_t i = 0; i < code.count; i++)
        if (divides(code.items[i]))
            LS_PUSH(values, LLVMGetOperand(code.items[i], 1));
    return values;
}

/* Returns the values and all that they are computed from, as far back as loads. */
static struct ls_map with_sources(ls_values values)
{
    struct ls_map seen = {0};
    for (size_t i = 0; i < values.count; i++) {
        LLVMValueRef value = values.items[i];
        if (ls_map_get(&seen, value))
            continue;
        ls_map_put(&seen, value, value);
        if (LLVMIsAInstruction(value) && !ls_accessed_pointer(value))
            for (unsigned j = 0; j < ls_operand_count(value); j++)
                LS_PUSH(values, LLVMGetOperand(value, j));
    }
    return seen;
}

/* Returns the factors by which loops scale what they compute addresses from. Where those are
 * constants, the accesses of an unrolled loop share one address, and are known to differ. */
static ls_values pitches(const struct ls_flow *flow, ls_values code)
{
    ls_values addresses = {0}, factors = {0};
    for (size_t i = 0; i < code.count; i++) {
        const struct ls_node *node = ls_node_of(flow, LLVMGetInstructionParent(code.items[i]));
        if (node && node->depth && ls_accessed_pointer(code.items[i]))
            LS_PUSH(addresses, ls_accessed_pointer(code.items[i]));
    }
    struct ls_map sources = with_sources(addresses);
    for (size_t i = 0; i < code.count; i++)
        if (ls_opcode(code.items[i]) == LLVMMul && ls_map_get(&sources, code.items[i]))
            for (unsigned k = 0; k < 2; k++) {
                LLVMValueRef factor = LLVMGetOperand(code.items[i], k);
                factor = LLVMIsACastInst(factor) ? LLVMGetOperand(factor, 0) : factor;
                if (LLVMIsAArgument(factor))
                    LS_PUSH(factors, factor);
            }
    return factors;
}

static void add_arguments(struct ls_nvptx_traits *traits, LLVMValueRef function,
                          const struct ls_map *wanted, const struct ls_map *added)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMValueRef parameter = LLVMGetParam(function, i);
        if (LLVMGetTypeKind(LLVMTypeOf(parameter)) == LLVMIntegerTypeKind &&
            ls_map_get(wanted, parameter) && !ls_map_get(added, parameter) &&
            traits->specializable_count < LS_NVPTX_MAX_SPECIALIZABLE)
            traits->specializable[traits->specializable_count++] = i;
    }
}

static void find_specializable_values(struct ls_nvptx_traits *traits, const struct ls_flow *flow,
                                      LLVMValueRef function, ls_values code)
{
    struct ls_map sources = with_sources(bounds_and_divisors(flow, code));
    for (size_t i = 0; i < code.count; i++) {
        enum ls_primitive primitive = ls_primitive_of(code.items[i]);
        if (primitive == LS_GLOBAL_SIZE || primitive == LS_NUM_GROUPS)
            traits->global_size_specializable |= ls_map_get(&sources, code.items[i]) != NULL;
    }
    struct ls_map factors = with_sources(pitches(flow, code));
    add_arguments(traits, function, &sources, &(struct ls_map){0});
    add_arguments(traits, function, &factors, &sources);
}

static void find_traits(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef function = ls_kernel_function(c, kernel);
    ls_values code = ls_instructions(function);
    const struct ls_flow *flow = ls_flow_of(function);
    struct ls_nvptx_traits *traits = &kernel->nvptx;
    /* A variant may seem to ignore groups only because its queries about their size have become
     * constants. */
    bool may_ignore = c->request.variant.size[0] == 0 || c->request.variant.any_groups;
    *traits = (struct ls_nvptx_traits){
        .ignores_groups = may_ignore && ignores_groups(kernel, code) && !ls_find_wait(flow),
        .is_brief = is_brief(c, flow, code),
        .items_per_thread = 1};
    find_specializable_values(traits, flow, function, code);

    if (traits->ignores_groups)
        ls_remark(c, function, "nothing in it depends on work-groups, so the device chooses them");
    for (uint32_t i = 0; i < traits->specializable_count; i++)
        ls_remark(c, function,
                  "'%s' bounds a loop, scales an index or divides; if it keeps its value, the "
                  "kernel is compiled again for that value",
                  kernel->arguments[traits->specializable[i]].name);
}

LS_DEFINE_PASS(ls_nvptx_traits_pass, .name = "traits", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = find_traits);
