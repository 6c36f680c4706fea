/* Moves managed memory between the GPU and the host, ahead of its use. */
#pragma once

#include "driver/device/nvidia/inflight.h"

enum ls_progress ls_issue_prefetch(struct ls_inflight *inflight,
                                   const struct ls_submission *submission);
