/* Notices that one of NVIDIA's tools has started the program. */
#pragma once

#include <stdbool.h>

bool ls_gpu_is_sanitized(void);

/* Whether kernels' code comes with its source lines, for those tools to show. */
bool ls_gpu_lines_wanted(void);
