/* Loads PTX. NVIDIA's driver compiles it, and the kernel cache keeps the machine code. */
#pragma once

#include "common/base/bytes.h"
#include "driver/device/nvidia/gpu.h"

/* One kernel's code. */
struct ls_gpu_code {
    cu_function function;
    uint32_t items_per_thread, coarsened_dimension; /* as in struct ls_nvptx_traits */
};

/* These need the GPU's context. The first returns false if there is no code, or it is refused. The
 * last finds the `index`th kernel of what another has loaded. */
bool ls_gpu_load_machine_code(struct ls_span code, cu_module *handle);
int ls_gpu_load_ptx(const struct ls_gpu *gpu, struct ls_span ptx, cu_module *handle,
                    struct ls_error *error);
int ls_gpu_find_entry(const struct ls_gpu *gpu, cu_module handle, unsigned index,
                      const char *kernel, cu_function *function, struct ls_error *error);
