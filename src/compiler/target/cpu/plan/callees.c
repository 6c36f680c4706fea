#include "compiler/target/cpu/plan/callees.h"

#include "compiler/ir/calls.h"
#include "compiler/ir/ir.h"

/* A shape that can be compared between functions. */
struct argument_shape {
    enum ls_shape_kind kind;
    int64_t stride;
};

static void follow(struct ls_plan *callee, const struct ls_plan *kernel)
{
    struct ls_plan own = *callee;
    *callee = *kernel;
    callee->kernel = own.kernel;
    callee->function = own.function;
    callee->full_chunks = kernel->lanes == 1; /* a call runs only if some lane is active */
    callee->shapes = NULL;
    callee->cache_hints = (struct ls_map){0};
}

void ls_add_callee_plan(const struct ls_plan *kernel, LLVMValueRef callee)
{
    struct ls_compilation *c = kernel->c;
    struct ls_kernel_description *description = LS_NEW(struct ls_kernel_description, 1);
    *description = (struct ls_kernel_description){.name = ls_format("%s", ls_name(callee)),
                                                  .local_size = kernel->kernel->local_size,
                                                  .cpu = kernel->kernel->cpu};
    struct ls_plan *plan = ls_plan_of(c, description);
    follow(plan, kernel);
    ls_map_put(&c->plans, callee, plan);
    LS_PUSH(c->callees, description);
}

struct ls_plan *ls_callee_plan(const struct ls_compilation *c, LLVMValueRef callee)
{
    return ls_map_get(&c->plans, callee);
}

void ls_renew_callee_plans(const struct ls_plan *kernel)
{
    ls_values tree = ls_call_tree(kernel->function);
    for (size_t i = 1; i < tree.count; i++)
        follow(ls_callee_plan(kernel->c, tree.items[i]), kernel);
}

static void join(struct argument_shape *joined, const struct ls_shapes *shapes, LLVMValueRef value)
{
    struct ls_shape shape = ls_shape_of(shapes, value);
    struct argument_shape own = {.kind = shape.kind};
    if (!ls_stride_of(shapes, shape, &own.stride))
        own.kind = LS_VARYING;
    if (joined->kind == LS_UNDECIDED)
        *joined = own;
    else if (joined->kind == LS_VARYING || own.kind == LS_VARYING || joined->stride != own.stride)
        joined->kind = LS_VARYING;
    else if (joined->kind != own.kind)
        joined->kind = LS_LIKELY;
}

/* `arguments` leads from each callee to the shapes of its arguments so far. */
static void note_calls(struct ls_map *arguments, const struct ls_plan *caller)
{
    ls_values calls = ls_kept_calls(caller->function);
    for (size_t i = 0; i < calls.count; i++) {
        LLVMValueRef call = calls.items[i], callee = ls_callee(call);
        if (!ls_node_of(caller->shapes->flow, LLVMGetInstructionParent(call)) ||
            ls_is_uniform(caller->shapes, call))
            continue;
        unsigned count = LLVMCountParams(callee);
        if (!ls_map_get(arguments, callee))
            ls_map_put(arguments, callee, LS_NEW(struct argument_shape, count));
        struct argument_shape *shapes = ls_map_get(arguments, callee);
        for (unsigned k = 0; k < count; k++)
            join(&shapes[k], caller->shapes, LLVMGetOperand(call, k));
    }
}

ls_values ls_analyze_callees(const struct ls_plan *kernel)
{
    struct ls_map arguments = {0};
    ls_values tree = ls_call_tree(kernel->function), vectorized = {0};
    note_calls(&arguments, kernel);
    for (size_t i = 1; i < tree.count; i++) {
        LLVMValueRef callee = tree.items[i];
        const struct argument_shape *shapes = ls_map_get(&arguments, callee);
        if (!shapes)
            continue;
        for (unsigned k = 0; k < LLVMCountParams(callee); k++)
            ls_set_parameter_shape(callee, k, shapes[k].kind, shapes[k].stride);
        struct ls_plan *plan = ls_callee_plan(kernel->c, callee);
        ls_analyze(plan);
        note_calls(&arguments, plan);
        LS_PUSH(vectorized, callee);
    }
    return vectorized;
}
