/* Makes CUDA's texture objects for images, and keeps the copies that some of them read. */
#pragma once

#include "driver/device/nvidia/inflight.h"

int ls_gpu_open_textures(struct ls_device *device, const struct ls_texture_image *image,
                         struct ls_texture_source **opened, struct ls_error *error);
void ls_gpu_close_textures(struct ls_texture_source *base);
int ls_gpu_find_texture(struct ls_texture_source *base, uint32_t sampler,
                        struct ls_texture_object *texture, struct ls_error *error);

enum ls_progress ls_issue_refresh(struct ls_inflight *inflight,
                                  const struct ls_texture_source *base);
