/* Chooses the dimension across which the lanes run. That is dimension 0, unless the cost model
 * finds another one much cheaper, as it is when get_global_id(1) counts the columns of a matrix.
 *
 * The two dimensions are then exchanged, here in the kernel's queries and by the device in the
 * range. So all the codes of one kernel must agree: the general code decides, and its variants are
 * told. Only a kernel that ignores groups qualifies, since a group may be flat in the other
 * dimension. If a whole range is, the device asks for other general code, which keeps dimension 0.
 *
 * It needs the queries unresolved. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/plan/estimate.h"

static void exchange(LLVMValueRef function, unsigned dimension)
{
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (!ls_primitive_has_dimension(ls_primitive_of(all.items[i])))
            continue;
        unsigned asked = ls_primitive_dimension(all.items[i]);
        if (asked == 0 || asked == dimension)
            LLVMSetOperand(all.items[i], 0,
                           ls_integer(LLVMTypeOf(LLVMGetOperand(all.items[i], 0)),
                                      asked == 0 ? dimension : 0));
    }
}

static bool asks_for_id(LLVMValueRef function, unsigned dimension)
{
    ls_values all = ls_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        if (ls_primitive_is_work_item_id(ls_primitive_of(all.items[i])) &&
            ls_primitive_dimension(all.items[i]) == dimension && LLVMGetFirstUse(all.items[i]))
            return true;
    return false;
}

static double estimate_across(struct ls_plan *plan, unsigned dimension)
{
    exchange(plan->function, dimension);
    ls_analyze(plan);
    double cost = ls_estimate(plan).in_lanes;
    exchange(plan->function, dimension);
    return cost;
}

static unsigned cheapest_dimension(struct ls_plan *plan)
{
    /* A kernel's lines should be printed in the order that its author has seen elsewhere. */
    if (!ls_ignores_groups(plan) || plan->kernel->uses_printf || !asks_for_id(plan->function, 0))
        return 0;
    unsigned best = 0;
    double first = 0, least = 0;
    for (unsigned d = 1; d < 3; d++) {
        if (!asks_for_id(plan->function, d))
            continue;
        if (first == 0) {
            first = estimate_across(plan, 0);
            least = first * plan->costs->other_dimension_percent / 100;
        }
        double cost = estimate_across(plan, d);
        if (cost < least) {
            best = d;
            least = cost;
        }
    }
    if (best)
        ls_remark(plan->c, plan->function,
                  "the lanes run across dimension %u, at an estimated cost of %.1f for each "
                  "work-item, against %.1f across dimension 0",
                  best, least, first);
    return best;
}

static void choose_dimension(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (!plan || c->is_fallback || c->request.target.checked || c->request.variant.is_flat)
        return;
    kernel->cpu.lane_dimension =
        plan->is_variant ? c->request.variant.lane_dimension : cheapest_dimension(plan);
    exchange(plan->function, kernel->cpu.lane_dimension);
}

LS_DEFINE_PASS(ls_choose_dimension_pass, .name = "choose-dimension", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = choose_dimension);
