#include "driver/device/nvidia/variant.h"

#include "common/os/clock.h"
#include "driver/device/launch.h"
#include "driver/device/nvidia/exit.h"
#include "driver/program/specialize.h"

#include <CL/cl.h>
#include <stdlib.h>

enum { HOT_ITEMS = 1 << 19 };

/* A launch waits while it loads a variant, and for tens of milliseconds if the compiler's process
 * could not assemble it. A short program is spared that altogether, and a long one spends at most a
 * fifth of its time so. */
enum { DELAY = 100 * LS_MILLISECOND, PAUSE_PER_WAIT = 4 };
static _Atomic uint64_t next_load; /* by ls_now() */

struct loaded_variant {
    struct ls_gpu_code code;
    cu_module handle;
};

static void unload(void *code)
{
    struct loaded_variant *loaded = code;
    if (loaded->handle)
        ls_cu.ModuleUnload(loaded->handle);
    free(loaded);
}

static int load(struct ls_device *device, struct ls_compiled *compiled, void **code,
                struct ls_error *error)
{
    struct loaded_variant *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return ls_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory to load a kernel");
    const struct ls_binary *binary = &compiled->reply.binary;
    struct ls_gpu *gpu = ls_gpu_of(device);
    uint64_t start = ls_now();
    ls_gpu_enter(gpu);
    loaded->code.items_per_thread = binary->kernels[0].nvptx.items_per_thread;
    loaded->code.coarsened_dimension = binary->kernels[0].nvptx.coarsened_dimension;
    int status = ls_gpu_load_machine_code(compiled->reply.machine_code, &loaded->handle)
                     ? CL_SUCCESS
                     : ls_gpu_load_ptx(gpu, binary->code, &loaded->handle, error);
    if (status == CL_SUCCESS)
        status = ls_gpu_find_entry(gpu, loaded->handle, 0, binary->kernels[0].name,
                                   &loaded->code.function, error);
    if (status == CL_SUCCESS)
        *code = loaded;
    else
        unload(loaded);
    ls_gpu_leave();
    next_load = ls_now() + (PAUSE_PER_WAIT * (ls_now() - start));
    return status;
}

/* NVIDIA's PTX compiler shuts down at exit, and must not be running then. So loading is left to a
 * thread of the host program's, or one that it waits for, and is left undone once the program is
 * ending. */
static bool may_load(bool eager)
{
    return !ls_exit_has_begun() && (eager || (!ls_exit_is_registered() && ls_now() >= next_load));
}

const struct ls_variant_policy ls_gpu_variant_policy = {
    .facts = LS_FACT_SMALL_BUFFERS | LS_FACT_NO_OFFSET | LS_FACT_ANY_GROUPS | LS_FACT_LARGE |
             LS_FACT_DISJOINT | LS_FACT_ALIGNED | LS_FACT_FEW_ITEMS | LS_FACT_SPARE_ROWS |
             LS_FACT_VALUES,
    .max_compared_buffers = 64,
    /* A variant takes between 2 launches and 128. */
    .hotness = LS_HOT_BY_ITEMS,
    .threshold = HOT_ITEMS,
    .min_items = HOT_ITEMS / 128,
    .max_items = HOT_ITEMS / 2,
    .delay = DELAY,
    .max_variants = 8,
    .value_quota = 4, /* a kernel may be given endlessly many values */
    .load = load,
    .unload = unload,
    .may_load = may_load,
    /* libcuda opens its PTX compiler on first use. A build in a library's constructor holds the
     * dynamic loader's lock, for which another thread would then wait for ever. */
    .may_share_loading = ls_exit_has_noted_ptx_compiler,
};

const struct ls_gpu_code *ls_gpu_select_variant(struct ls_variant_set *set,
                                                const struct ls_launch *launch,
                                                const size_t block[3])
{
    const struct ls_kernel_description *kernel = ls_launched_kernel(launch);
    if (kernel->uses_printf || !ls_ids_are_below(&launch->range, LS_NVPTX_NARROW_LIMIT))
        return NULL;
    struct ls_variant_query query = {
        .launch = launch,
        .size = {block[0], block[1], block[2]},
        .ignores_groups = kernel->nvptx.ignores_groups,
        .shares_rows = kernel->nvptx.shares_rows,
        .is_trivial = kernel->nvptx.is_brief && ls_has_few_items(launch),
        .arguments = kernel->nvptx.specializable,
        .argument_count = kernel->nvptx.specializable_count,
        .uses_global_size = kernel->nvptx.global_size_specializable,
    };
    struct ls_selection selection;
    struct ls_error ignored; /* the general code stays in use */
    ls_select_variant(set, &query, &selection, &ignored);
    return selection.variant ? selection.variant->code : NULL;
}
