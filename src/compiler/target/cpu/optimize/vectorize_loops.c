/* For a kernel whose work-items run one at a time. It has no lanes to keep together, so it can be
 * optimized as a C function would be, and LLVM can vectorize its own loops and straight code. The
 * IR has no fast-math flags, so none of that changes a result. */
#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/plan/plan.h"

static const char quick[] = "correlated-propagation,loop(indvars)," LS_COMBINE
                            ",loop-unroll<O2;no-partial;no-peeling;no-runtime>,sroa,"
                            "early-cse<memssa>,simplifycfg";

/* A variant's pipeline has two parts, since unrolling changes which loops are the innermost. */
static const char unrolling[] = "correlated-propagation,loop-mssa(licm),loop(indvars)," LS_COMBINE
                                ",loop-unroll<O3;no-partial;no-peeling;no-runtime>,sroa";

static const char vectorizing[] = "dse,loop-mssa(licm),loop-vectorize,loop-load-elim," LS_COMBINE
                                  ",simplifycfg,slp-vectorizer," LS_COMBINE ",adce";

/* The header and the latch run in every iteration, and any other block is taken not to. */
static unsigned count_conditional_stores(const struct ls_flow *flow, const struct ls_node *header)
{
    unsigned count = 0;
    for (const struct ls_node *node = header + 1; node + 1 < &flow->nodes[header->repeat]; node++)
        for (LLVMValueRef i = ls_first_instruction(node); i; i = LLVMGetNextInstruction(i))
            count += LLVMIsAStoreInst(i) != NULL;
    return count;
}

/* LLVM misjudges conditional stores in two ways. It takes masked stores for cheap even where they
 * are slower than the whole scalar loop. And GVN carries every value that may have been stored
 * through each iteration, however few registers there are. */
static void optimize_variant(struct ls_plan *plan)
{
    ls_run_llvm_on(plan->c, plan->function, unrolling);
    ls_analyze(plan);
    const struct ls_flow *flow = plan->shapes->flow;
    unsigned most = 0;
    for (const struct ls_node *node = flow->nodes; node < flow->nodes + flow->count; node++) {
        if (!node->repeat || !ls_is_innermost(flow, node))
            continue;
        unsigned count = count_conditional_stores(flow, node);
        most = ls_max(most, count);
        if (count && !plan->abilities->fast_masked_stores)
            ls_forbid_loop_vectorizing(flow, node);
    }
    const char *redundancies = most > plan->abilities->register_count ? "early-cse<memssa>" : "gvn";
    ls_run_llvm_on(plan->c, plan->function, ls_format("%s,%s", redundancies, vectorizing));
}

static void vectorize_loops(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (!plan || !plan->alone ||
        ls_instructions(plan->function).count > plan->costs->max_alone_size)
        return;
    if (plan->is_variant)
        optimize_variant(plan);
    else
        ls_run_llvm_on(c, plan->function, quick);
}

LS_DEFINE_PASS(ls_vectorize_loops_pass, .name = "vectorize-loops", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = vectorize_loops);
