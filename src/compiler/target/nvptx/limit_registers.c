/* Passes the limit of -cl-nv-maxrregcount on to NVIDIA's compiler.
 *
 * That compiler takes the limit as leave to use so many registers, even if a block of the size that
 * the entry declares then no longer fits on the GPU. So a known size may lower the limit. */
#include "common/base/checked.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"

#include <stdlib.h>

/* These hold from sm_70 on. A multiprocessor's registers are divided among four schedulers, each of
 * which gets whole warps, and a thread gets its registers eight at a time. */
enum {
    REGISTER_GRANULE = 8,
    FEWEST_REGISTERS = 24,
    MOST_REGISTERS = 255,
};

static size_t registers_that_fit(const uint32_t block[3])
{
    double threads = (double)block[0] * block[1] * block[2];
    if (threads == 0 || threads > LS_NVPTX_MAX_GROUP)
        return MOST_REGISTERS;
    size_t each = LS_NVPTX_REGISTERS /
                  ls_round_up((size_t)threads, (size_t)LS_NVPTX_SCHEDULERS * LS_NVPTX_WARP);
    return ls_min(each - (each % REGISTER_GRANULE), MOST_REGISTERS);
}

static void limit_registers(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef entry = ls_kernel_function(c, kernel);
    const char *asked =
        ls_text_attribute(entry, LLVMAttributeFunctionIndex, LS_MAX_REGISTERS_ATTRIBUTE);
    if (!asked)
        return;
    const uint32_t *block =
        c->request.variant.size[0] > 0 ? c->request.variant.size : kernel->required_size;
    size_t limit =
        ls_min(ls_max(strtoul(asked, NULL, 10), FEWEST_REGISTERS), registers_that_fit(block));
    ls_add_text_attribute(entry, "nvvm.maxnreg", ls_format("%zu", limit));
}

LS_DEFINE_PASS(ls_nvptx_limit_registers_pass, .name = "limit-registers", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = limit_registers);
