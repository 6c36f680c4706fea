/* Allocates the GPU's memory, page-locked host memory, and SVM.
 *
 * SVM is CUDA's managed memory, whose pages move to whichever processor touches them. So pointers
 * that are stored in it need no tracking, and prefetches are only ever hints.
 *
 * cuMemFree waits for the whole GPU, and cuMemAlloc may take hundreds of microseconds, while array
 * libraries create and release temporaries all the time. So a few released blocks are cached. CUDA
 * also reuses what this process has freed, so a block is cleared unless it comes from the cache and
 * has the same owner as before. */
#include "driver/device/nvidia/memory.h"

#include "common/base/checked.h"
#include "driver/device/nvidia/tools.h"

#include <CL/cl.h>
#include <string.h>

enum { CACHE_LIMIT = 256 << 20, GRANULE = 512 };

/* compute-sanitizer reports only the accesses that lie outside the whole block. */
static size_t block_size(const struct ls_memory *memory)
{
    return ls_round_up(ls_max(memory->size, 1), ls_gpu_is_sanitized() ? 1 : GRANULE);
}

static bool is_managed(const struct ls_memory *memory)
{
    return memory->kind == LS_MEMORY_SHARED || memory->kind == LS_MEMORY_SHARED_FINE;
}

/* The caller holds the lock. */
static struct ls_memory remove_cached(struct ls_gpu *gpu, size_t index)
{
    struct ls_memory block = gpu->cached[index];
    gpu->cached_count--;
    gpu->cached_bytes -= block_size(&block);
    memmove(&gpu->cached[index], &gpu->cached[index + 1],
            (gpu->cached_count - index) * sizeof block);
    return block;
}

static bool reuse_cached(struct ls_gpu *gpu, struct ls_memory *memory, uint64_t *last_owner)
{
    bool found = false;
    pthread_mutex_lock(&gpu->lock);
    for (size_t i = gpu->cached_count; i-- > 0 && !found;) {
        const struct ls_memory *cached = &gpu->cached[i];
        found = cached->kind == memory->kind && block_size(cached) == block_size(memory);
        if (found) {
            *last_owner = cached->owner;
            memory->address = remove_cached(gpu, i).address;
        }
    }
    pthread_mutex_unlock(&gpu->lock);
    return found;
}

static void free_block(struct ls_gpu *gpu, const struct ls_memory *block)
{
    if (block->kind == LS_MEMORY_HOST) {
        ls_cu.MemFreeHost(block->address);
    } else {
        ls_cu.MemFree(block->address);
        gpu->held_bytes -= block_size(block);
    }
}

/* Frees the oldest cached blocks until there is room for one more and at most `bytes` are left.
 * Returns with the lock held. */
static void trim_cache_and_lock(struct ls_gpu *gpu, size_t bytes)
{
    pthread_mutex_lock(&gpu->lock);
    while (gpu->cached_count == LS_GPU_CACHED_BLOCKS || gpu->cached_bytes > bytes) {
        struct ls_memory oldest = remove_cached(gpu, 0);
        pthread_mutex_unlock(&gpu->lock);
        free_block(gpu, &oldest);
        pthread_mutex_lock(&gpu->lock);
    }
}

/* CUDA grants more managed memory than the GPU has free, and then pages it in and out. That is
 * slower than host memory, and can hang a GPU in a virtual machine. */
static int new_managed_block(char **address, size_t size)
{
    size_t available = 0, total = 0;
    int result = ls_cu.MemGetInfo(&available, &total);
    if (result != LS_CUDA_SUCCESS)
        return result;
    return size > available ? LS_CUDA_ERROR_OUT_OF_MEMORY
                            : ls_cu.MemAllocManaged(address, size, LS_CU_MEM_ATTACH_GLOBAL);
}

static int new_block(struct ls_gpu *gpu, struct ls_memory *memory)
{
    size_t size = block_size(memory);
    if (memory->kind == LS_MEMORY_HOST)
        return ls_cu.MemHostAlloc(&memory->address, size,
                                  LS_CU_MEMHOSTALLOC_PORTABLE | LS_CU_MEMHOSTALLOC_DEVICEMAP);
    /* Managed pages that are on the host for now must have room to come back. */
    if (gpu->held_bytes + size > gpu->device.facts.memory_bytes)
        return LS_CUDA_ERROR_OUT_OF_MEMORY;
    int result = is_managed(memory) ? new_managed_block(&memory->address, size)
                                    : ls_cu.MemAlloc(&memory->address, size);
    if (result == LS_CUDA_SUCCESS)
        gpu->held_bytes += size;
    return result;
}

static int explain_exhaustion(const struct ls_gpu *gpu, const struct ls_memory *memory,
                              struct ls_error *error)
{
    if (memory->kind != LS_MEMORY_DEVICE)
        return ls_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                       "%zu bytes of host memory could not be locked for %s", memory->size,
                       gpu->device.facts.name);
    size_t available = 0, total = 0;
    ls_cu.MemGetInfo(&available, &total);
    return ls_fail(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                   "%s has no room for %zu bytes: %zu of its %zu bytes are free",
                   gpu->device.facts.name, memory->size, available, total);
}

void ls_gpu_empty_cache(struct ls_gpu *gpu)
{
    trim_cache_and_lock(gpu, 0);
    pthread_mutex_unlock(&gpu->lock);
}

/* Empties the cache if there is no room otherwise. */
static int allocate_anew(struct ls_gpu *gpu, struct ls_memory *memory)
{
    int result = new_block(gpu, memory);
    if (result != LS_CUDA_ERROR_OUT_OF_MEMORY)
        return result;
    ls_gpu_empty_cache(gpu);
    return new_block(gpu, memory);
}

/* The host does not wait for the GPU to clear a block. Each stream does, before its next work.
 * SVM is the exception, since the host can read it at once. */
static int clear_block(struct ls_gpu *gpu, const struct ls_memory *memory)
{
    if (memory->kind == LS_MEMORY_HOST || memory->kind == LS_MEMORY_SHARED_FINE) {
        memset(memory->address, 0, block_size(memory));
        return LS_CUDA_SUCCESS;
    }
    int result = ls_cu.MemsetD8Async(memory->address, 0, block_size(memory), gpu->utility_stream);
    if (result == LS_CUDA_SUCCESS)
        result = is_managed(memory) ? ls_cu.StreamSynchronize(gpu->utility_stream)
                                    : ls_cu.EventRecord(gpu->cleared, gpu->utility_stream);
    gpu->clear_count++;
    if (result != LS_CUDA_SUCCESS)
        free_block(gpu, memory);
    return result;
}

/* Memory without an owner is for the driver's own use. It needs no clearing, since programs see
 * only what the driver has written there. */
static int take_block(struct ls_gpu *gpu, struct ls_memory *memory)
{
    uint64_t last_owner = 0;
    int result =
        reuse_cached(gpu, memory, &last_owner) ? LS_CUDA_SUCCESS : allocate_anew(gpu, memory);
    if (result == LS_CUDA_SUCCESS && memory->kind == LS_MEMORY_SHARED)
        ls_cu.MemPrefetchAsync(memory->address, block_size(memory), gpu->handle,
                               gpu->utility_stream);
    if (result == LS_CUDA_SUCCESS && memory->owner && memory->owner != last_owner)
        result = clear_block(gpu, memory);
    return result;
}

int ls_gpu_allocate(struct ls_device *device, struct ls_memory *memory, struct ls_error *error)
{
    struct ls_gpu *gpu = ls_gpu_of(device);
    int code = ls_gpu_start(gpu, error);
    if (code != CL_SUCCESS)
        return code;

    ls_gpu_enter(gpu);
    int result = take_block(gpu, memory);
    if (result != LS_CUDA_SUCCESS && is_managed(memory)) {
        memory->kind = LS_MEMORY_HOST;
        result = take_block(gpu, memory);
    }
    code = result == LS_CUDA_ERROR_OUT_OF_MEMORY ? explain_exhaustion(gpu, memory, error)
                                                 : ls_cuda_check(result, "allocate memory", error);
    ls_gpu_leave();
    return code;
}

void ls_gpu_release(struct ls_device *device, struct ls_memory *memory)
{
    struct ls_gpu *gpu = ls_gpu_of(device);
    size_t size = block_size(memory);
    ls_gpu_enter(gpu);
    if (size > CACHE_LIMIT) {
        free_block(gpu, memory);
    } else {
        trim_cache_and_lock(gpu, CACHE_LIMIT - size);
        gpu->cached[gpu->cached_count++] = *memory;
        gpu->cached_bytes += size;
        pthread_mutex_unlock(&gpu->lock);
    }
    ls_gpu_leave();
}
