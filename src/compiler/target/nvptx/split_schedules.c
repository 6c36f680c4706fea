/* The time that NVIDIA's compiler takes to schedule a block grows with the square of its length.
 * This pass divides a long block with an instruction that nothing moves across, and that triggers
 * none of the performance monitor's events. It does so after a store, which later loads could not
 * pass anyway. A variant is left whole, since it may know better and is seldom waited for. */
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/nvvm.h"

static void split_in(struct ls_compilation *c, LLVMValueRef function)
{
    ls_values code = ls_instructions(function);
    LLVMValueRef no_events = LLVMConstNull(LLVMInt16TypeInContext(c->context));
    for (size_t i = 0, start = 0; i < code.count; i++) {
        if (LLVMIsATerminatorInst(code.items[i])) {
            start = i;
        } else if (i - start >= c->costs->nvptx.schedule_size && LLVMIsAStoreInst(code.items[i])) {
            ls_build_before(c->builder, code.items[i + 1]);
            ls_build_nvvm(c->builder, "pm.event.mask", &no_events);
            start = i;
        }
    }
}

static void split_schedules(struct ls_compilation *c)
{
    if (c->request.variant.size[0])
        return;
    ls_values functions = ls_functions(c->module);
    for (size_t i = 0; i < functions.count; i++)
        split_in(c, functions.items[i]);
}

LS_DEFINE_PASS(ls_nvptx_split_schedules_pass, .name = "split-schedules", .optional = true,
               .targets = LS_FOR_NVIDIA, .run = split_schedules);
