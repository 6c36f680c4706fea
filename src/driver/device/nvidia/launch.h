/* Issues launches to the GPU. */
#pragma once

#include "driver/device/nvidia/inflight.h"
#include "driver/device/nvidia/module.h"

void ls_gpu_choose_local_size(struct ls_module *base, unsigned kernel, struct ls_range *range);

enum ls_progress ls_issue_launch(struct ls_inflight *inflight,
                                 const struct ls_submission *submission);

/* If `first` begins a long enough series of small launches, issues them as one CUDA graph, which
 * takes a fraction of the time. Returns how many it has issued: LS_GPU_BATCH or 0. */
unsigned ls_issue_batch(struct ls_inflight *inflight, const struct ls_submission *first);

/* Does the bookkeeping for `count` submissions, which the GPU is already running. */
void ls_note_issued(const struct ls_submission *first, unsigned count);
