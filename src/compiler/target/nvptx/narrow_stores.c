/* A store in PTX may name a register that is wider than its type, and then stores the low bits. But
 * if a floating-point instruction has set that register, NVIDIA's PTX compiler (13.0) converts the
 * number to an integer instead. LLVM's back end folds truncations into stores on its own, so this
 * rewrites the finished PTX to truncate first, which costs no machine instruction. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"
#include "compiler/target/nvptx/rewrite_ptx.h"

/* Returns 0 for an operand that is not one of LLVM's registers. */
static unsigned width_of(const char *operand)
{
    if (!ls_starts_with(operand, "%r"))
        return 0;
    unsigned width = operand[2] == 'd' ? 64 : operand[2] == 's' ? 16 : 32;
    const char *number = operand + (width == 32 ? 2 : 3);
    size_t digits = strspn(number, "0123456789");
    return digits > 0 && digits == strcspn(number, ",}; \t") ? width : 0;
}

/* `line` is as in "st.global.v2.b8 \t[%rd1], {%rs2, %rs1};". In inline PTX, other operands may
 * follow the value, such as a cache policy. */
static void append_store(struct ls_bytes *text, const char *line)
{
    const char *type = memrchr(line, '.', strcspn(line, " \t")), *rest = strstr(line, "],");
    unsigned bits = rest && type[1] == 'b' ? strtoul(type + 2, NULL, 10) : 0, count = 0;
    const char *truncations = "", *store = "", *copied = line;
    const char *end = bits ? rest + 2 + strcspn(rest + 2, strchr(rest, '{') ? "}" : ",") : NULL;
    while (bits && (rest = memchr(rest + 1, '%', end - (rest + 1)))) {
        if (width_of(rest) <= bits)
            continue;
        int length = (int)strcspn(rest, ",};");
        truncations = ls_format("%scvt.u%u.u%u %%low%u, %.*s; ", truncations, bits, width_of(rest),
                                count, length, rest);
        store = ls_format("%s%.*s%%low%u", store, (int)(rest - copied), copied, count++);
        copied = rest + length;
    }
    if (count > 0)
        ls_bytes_printf(text, "{ .reg .b%u %%low<%u>; %s%s%s }", bits, count, truncations, store,
                        copied);
    else
        ls_bytes_append(text, line, strlen(line));
}

static const char *rewrite_store(struct ls_bytes *text, const char *at)
{
    const char *store = at + strlen("\n\t"), *end = store + strcspn(store, ";\n");
    ls_bytes_append(text, at, store - at);
    if (*end != ';') /* only inline PTX can go on in the next line, and it stays as it is */
        return store;
    append_store(text, ls_format("%.*s", (int)(end + 1 - store), store));
    return end + 1;
}

static void truncate_before_stores(struct ls_compilation *c)
{
    ls_rewrite_ptx(c, "\n\tst.", rewrite_store);
}

LS_DEFINE_PASS(ls_nvptx_narrow_stores_pass, .name = "narrow-stores", .targets = LS_FOR_NVIDIA,
               .run = truncate_before_stores);
