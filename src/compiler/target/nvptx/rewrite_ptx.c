#include "compiler/target/nvptx/rewrite_ptx.h"

#include "compiler/ir/ir.h"

#include <string.h>

void ls_rewrite_ptx(struct ls_compilation *c, const char *start, ls_ptx_rewriter *rewrite)
{
    struct ls_span code = c->reply.binary.code;
    const char *rest = code.data, *end = code.data + code.size;
    struct ls_bytes text = {0};
    for (const char *at; (at = memmem(rest, end - rest, start, strlen(start)));) {
        ls_bytes_append(&text, rest, at - rest);
        rest = rewrite(&text, at);
    }
    ls_bytes_append(&text, rest, end - rest);
    if (text.failed)
        ls_build_error(c, NULL, "there is no memory for the PTX");
    c->reply.binary.code = ls_bytes_span(&text);
}
