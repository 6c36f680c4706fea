#include "driver/device/nvidia/ptx.h"

#include "common/base/checked.h"
#include "common/protocol/nvptx_abi.h"
#include "common/store/cache.h"
#include "driver/device/nvidia/exit.h"

#include <CL/cl.h>

/* Loading the PTX itself would be shorter, but stalls every launch while the driver compiles it. */
static int assemble(const struct ls_gpu *gpu, struct ls_span ptx, struct ls_bytes *cubin,
                    struct ls_error *error)
{
    if (ls_exit_has_ended_ptx_compiler())
        return ls_fail(error, CL_OUT_OF_RESOURCES,
                       "the process is exiting, and NVIDIA's PTX compiler has shut down");
    char log[LS_ERROR_TEXT] = "";
    int options[] = {LS_CU_JIT_ERROR_LOG_BUFFER, LS_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     LS_CU_JIT_GENERATE_LINE_INFO};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)(uintptr_t)gpu->device.target.lines};
    cu_link link = NULL;
    struct ls_span made = {0};
    int result = ls_cu.LinkCreate(LS_COUNT(options), options, values, &link);
    if (result == LS_CUDA_SUCCESS)
        result = ls_cu.LinkAddData(link, LS_CU_JIT_INPUT_PTX, ptx.data, ptx.size + 1, "program", 0,
                                   NULL, NULL);
    if (result == LS_CUDA_SUCCESS)
        result = ls_cu.LinkComplete(link, &made.data, &made.size);
    if (result == LS_CUDA_SUCCESS)
        ls_bytes_append(cubin, made.data, made.size);
    if (link)
        ls_cu.LinkDestroy(link);
    ls_exit_note_ptx_compiler();

    if (cubin->failed)
        return ls_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory for the program's code");
    if (result != LS_CUDA_SUCCESS && log[0])
        return ls_fail(error, CL_BUILD_PROGRAM_FAILURE, "NVIDIA's driver refused the PTX: %s", log);
    return ls_cuda_check(result, "compile the program", error);
}

bool ls_gpu_load_machine_code(struct ls_span code, cu_module *handle)
{
    struct ls_bytes aligned = {0};
    ls_bytes_append(&aligned, code.data, code.size);
    bool loaded = aligned.size && !aligned.failed &&
                  ls_cu.ModuleLoadData(handle, aligned.data) == LS_CUDA_SUCCESS;
    ls_bytes_free(&aligned);
    return loaded;
}

int ls_gpu_load_ptx(const struct ls_gpu *gpu, struct ls_span ptx, cu_module *handle,
                    struct ls_error *error)
{
    const struct ls_nvidia_facts *facts = &gpu->device.facts.nvidia;
    uint32_t machine[] = {facts->major, facts->minor, gpu->cuda_version};
    struct ls_span parts[] = {ptx,
                              {(const char *)machine, sizeof machine},
                              {(const char *)&ls_cuda_file, sizeof ls_cuda_file}};
    struct ls_cache_key key = ls_cache_key(parts, LS_COUNT(parts));

    struct ls_bytes cubin = {0};
    bool cached = ls_cache_get(&key, &cubin);
    int code = cached ? CL_SUCCESS : assemble(gpu, ptx, &cubin, error);
    if (code == CL_SUCCESS)
        code = ls_cuda_check(ls_cu.ModuleLoadData(handle, cubin.data), "load the program", error);
    if (code == CL_SUCCESS && !cached)
        ls_cache_put(&key, ls_bytes_span(&cubin));
    ls_bytes_free(&cubin);
    return code;
}

int ls_gpu_find_entry(const struct ls_gpu *gpu, cu_module handle, unsigned index,
                      const char *kernel, cu_function *function, struct ls_error *error)
{
    char name[LS_NVPTX_NAME_SIZE];
    ls_nvptx_entry_name(index, kernel, name);
    int result = ls_cu.ModuleGetFunction(function, handle, name);
    /* A kernel gets more than 48 KiB of shared memory only by asking. */
    if (result == LS_CUDA_SUCCESS)
        result =
            ls_cu.FuncSetAttribute(*function, LS_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   (int)gpu->device.facts.local_bytes);
    return ls_cuda_check(result, "load a kernel", error);
}
