/* NVIDIA's PTX compiler (13.0) drops a constant operand of `add.s16x2` if only the low half of the
 * sum is used, as it is for the last element of a short3. LLVM's back end forms that instruction
 * on its own and has no switch for it, so this rewrites the finished PTX to add each half alone. */

#include <stdio.h>
#include <string.h>

#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/rewrite_ptx.h"

static const char *split_add(struct ls_bytes *text, const char *at)
{
    const char *line = ls_format("%.*s", (int)strcspn(at, "\n"), at);
    char sum[32], a[32], b[32];
    int length = 0;
    sscanf(line, " add.s16x2 %31[^,], %31[^,], %31[^;];%n", sum, a, b, &length);
    ls_bytes_append(text, at, 1);
    if (length == 0) /* only inline PTX can fail to match, and it stays as it is */
        return at + 1;
    ls_bytes_printf(text,
                    "{ .reg .b16 %%a<2>, %%b<2>; "
                    "mov.b32 {%%a0, %%a1}, %s; mov.b32 {%%b0, %%b1}, %s; "
                    "add.s16 %%a0, %%a0, %%b0; add.s16 %%a1, %%a1, %%b1; "
                    "mov.b32 %s, {%%a0, %%a1}; }",
                    a, b, sum);
    return at + length;
}

static void split_packed_adds(struct ls_compilation *c)
{
    ls_rewrite_ptx(c, "\tadd.s16x2 \t", split_add);
}

LS_DEFINE_PASS(ls_nvptx_packed_add_pass, .name = "packed-add", .targets = LS_FOR_NVIDIA,
               .run = split_packed_adds);
