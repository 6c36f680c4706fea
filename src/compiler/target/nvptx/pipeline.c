/* The NVIDIA target, which turns the portable module into PTX. */
#include "compiler/ir/calls.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/llvm_shim.h"
#include "compiler/passes/passes.h"
#include "compiler/target/nvptx/passes.h"
#include "compiler/target/target.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

static void choose_machine(struct ls_compilation *c)
{
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    ls_set_machine(c, "nvptx64-nvidia-cuda", ls_format("sm_%u", c->request.target.sm),
                   ls_format("+ptx%u", c->request.target.ptx));
}

/* These are all of LLVM's options for this target. The machine reads some of them when it is
 * created. */
static void set_llvm_options(const struct ls_nvptx_costs *costs)
{
    ls_set_llvm_option(LS_LLVM_KEEP_SUMS_IN_ORDER);
    ls_set_llvm_option(ls_format("-unroll-threshold=%u", costs->unroll_threshold));
    ls_set_llvm_option(ls_format("-unroll-partial-threshold=%u", costs->partial_unroll_threshold));
    ls_set_llvm_option(ls_format("-scev-cheap-expansion-budget=%u", costs->trip_count_budget));
    /* NVIDIA's compiler may fuse a paired multiply and add that the program asked to keep apart. */
    ls_set_llvm_option("-nvptx-no-f32x2");
}

/* Puts the kernels in the form that the analysis needs. Critical edges are split first, because
 * fix-irreducible can lose a phi's incoming value on one. */
LS_DEFINE_PASS(ls_nvptx_prepare_pass, .name = "prepare", .targets = LS_FOR_NVIDIA,
               .llvm_pipeline = "function(early-cse," LS_COMBINE ",simplifycfg,"
                                "lower-switch,unreachableblockelim,break-crit-edges,"
                                "fix-irreducible,loop-simplify,lcssa)");

/* For this target LLVM inlines so readily that it would multiply a large kernel's code after all.
 */
static void protect_shared_callees(LLVMModuleRef module)
{
    ls_values callees = ls_callees_bottom_up(module);
    for (size_t i = 0; i < callees.count; i++)
        if (ls_users(callees.items[i]).count > 1)
            ls_add_attribute(callees.items[i], LLVMAttributeFunctionIndex, "noinline", 0);
}

static void optimize(struct ls_compilation *c)
{
    protect_shared_callees(c->module);
    ls_run_llvm_within(c, c->optimize ? "function(adce,infer-address-spaces),default<O3>"
                                      : "default<O1>");
}

LS_DEFINE_PASS(ls_nvptx_optimize_pass, .name = "optimize", .targets = LS_FOR_NVIDIA,
               .run = optimize);

void ls_compile_for_nvptx(struct ls_compilation *c)
{
    ls_skip_requested_passes(c);

    /* These passes still see OpenCL's primitives and address spaces. */
    ls_run_pass(c, &ls_nvptx_approximate_pass);
    ls_run_pass(c, &ls_nvptx_textures_pass);
    ls_lower_kernels(c);
    ls_run_pass(c, &ls_resolve_nondeterminism_pass);
    ls_run_pass(c, &ls_specialize_pass);
    ls_run_pass(c, &ls_nvptx_relax_volatiles_pass);
    ls_run_pass(c, &ls_nvptx_warp_size_pass);
    ls_run_pass(c, &ls_nvptx_prepare_pass);
    ls_run_pass(c, &ls_nvptx_traits_pass);
    ls_run_pass(c, &ls_nvptx_constants_pass);
    ls_run_pass(c, &ls_nvptx_keep_lockstep_pass);
    ls_run_pass(c, &ls_nvptx_deepen_loops_pass);
    ls_run_pass(c, &ls_nvptx_warps_pass);
    ls_run_pass(c, &ls_nvptx_guard_range_pass);
    ls_run_pass(c, &ls_nvptx_coarsen_pass);

    /* These replace them by PTX's. */
    ls_run_pass(c, &ls_nvptx_atomics_pass);
    ls_run_pass(c, &ls_nvptx_entry_pass);
    ls_run_pass(c, &ls_nvptx_limit_registers_pass);
    ls_run_pass(c, &ls_nvptx_coarsen_rows_pass);
    ls_run_pass(c, &ls_nvptx_primitives_pass);
    ls_run_pass(c, &ls_nvptx_spaces_pass);
    ls_run_pass(c, &ls_nvptx_rename_pass);
    if (ls_failed(c))
        return;

    /* With DWARF's sections, the PTX would ask NVIDIA's compiler for code that is not optimized. */
    if (c->request.target.lines)
        ls_keep_only_line_directives(c->module);
    else
        LLVMStripModuleDebugInfo(c->module);
    set_llvm_options(&c->costs->nvptx);
    choose_machine(c);
    ls_adopt_machine(c);
    ls_run_pass(c, &ls_nvptx_optimize_pass);
    ls_run_pass(c, &ls_nvptx_offsets_pass);
    ls_run_pass(c, &ls_nvptx_hide_constants_pass);
    ls_run_pass(c, &ls_nvptx_balance_pipes_pass);
    ls_run_pass(c, &ls_nvptx_split_schedules_pass);
    ls_run_pass(c, &ls_nvptx_table_bytes_pass);
    ls_run_pass(c, &ls_emit_pass);
    ls_run_pass(c, &ls_nvptx_packed_add_pass);
    ls_run_pass(c, &ls_nvptx_file_names_pass);
    ls_run_pass(c, &ls_nvptx_narrow_stores_pass);
    ls_run_pass(c, &ls_nvptx_assemble_pass);
}
