/* The device's operations on memory. */
#pragma once

#include "driver/device/nvidia/gpu.h"

int ls_gpu_allocate(struct ls_device *device, struct ls_memory *memory, struct ls_error *error);
void ls_gpu_release(struct ls_device *device, struct ls_memory *memory);

/* Frees the released blocks that are kept for reuse. It needs the GPU's context. */
void ls_gpu_empty_cache(struct ls_gpu *gpu);
