/* One GPU: its CUDA context, and the fault that may have made it unusable. */
#pragma once

#include "driver/device/device.h"
#include "driver/device/nvidia/clock.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LS_GPU_CACHED_BLOCKS = 32, LS_GPU_PRINTF_BYTES = 4 << 20, LS_GPU_TEXEL_COPIERS = 12 };

struct ls_gpu {
    struct ls_device device;
    int handle, cuda_version;
    size_t max_grid[3], max_pitch;

    cu_context context;       /* NULL until something needs it */
    atomic_bool started;      /* the context and the next two exist */
    cu_stream utility_stream; /* for work that belongs to no queue */
    cu_event cleared;         /* recorded there after the latest clear of new memory */
    atomic_uint clear_count;
    struct ls_gpu_clock clock;
    atomic_size_t held_bytes; /* of device memory and managed memory, wherever its pages are */

    _Atomic(cu_function) texel_copiers[LS_GPU_TEXEL_COPIERS]; /* loaded on first need */

    atomic_bool lost; /* once this is set, `fault` never changes */
    struct ls_error fault;
    atomic_uint stream_count; /* open and closed */

    pthread_mutex_t lock; /* guards writes to the above, and all that follows */
    struct ls_gpu_stream *closed_streams;
    struct ls_memory cached[LS_GPU_CACHED_BLOCKS]; /* released blocks, oldest first */
    size_t cached_count, cached_bytes;
};

static inline struct ls_gpu *ls_gpu_of(struct ls_device *device)
{
    return (struct ls_gpu *)device;
}

/* Creates the GPU's context if need be. Fails if it cannot, or if the GPU is lost to this process.
 */
int ls_gpu_start(struct ls_gpu *gpu, struct ls_error *error);

/* Put all CUDA calls for a started GPU between these. The host program may use CUDA too, so its own
 * current context is restored, and our calls stay out of a graph that it is capturing. */
void ls_gpu_enter(struct ls_gpu *gpu);
void ls_gpu_leave(void);

/* Records that CUDA has given up on the GPU with `result`. `culprit` is a noun phrase. */
void ls_gpu_set_lost(struct ls_gpu *gpu, int result, const char *culprit);

/* Returns one of the LS_CU_DEVICE_ATTRIBUTE values. It needs no context. */
uint32_t ls_gpu_attribute(const struct ls_gpu *gpu, int which);
