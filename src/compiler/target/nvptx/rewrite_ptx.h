/* Edits the finished PTX, for the passes that work around faults of NVIDIA's compiler. */
#pragma once

#include "compiler/ir/compilation.h"

/* Appends to `text` what replaces the PTX from `at` on, and returns where the unchanged PTX
 * resumes. That must be after `at`. */
typedef const char *ls_ptx_rewriter(struct ls_bytes *text, const char *at);

/* Calls `rewrite` at each place where the PTX has `start`. */
void ls_rewrite_ptx(struct ls_compilation *c, const char *start, ls_ptx_rewriter *rewrite);
