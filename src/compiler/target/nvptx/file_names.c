/* NVIDIA's PTX compiler ends a source file's name at the first double quote, even an escaped one,
 * and then refuses the rest. This replaces such quotes in the finished PTX, so that asking for
 * lines never fails a build. */
#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"

#include <string.h>

static void replace_quotes(struct ls_compilation *c)
{
    if (!c->request.target.lines || c->watcher) /* `analyze` only reads the PTX */
        return;
    struct ls_span *code = &c->reply.binary.code;
    char *text = ls_format("%.*s", (int)code->size, code->data);
    for (char *at = text; (at = strstr(at, "\t.file\t"));)
        for (; *at && *at != '\n'; at++)
            if (*at == '\\' && *++at == '"')
                *at = '\'';
    code->data = text;
}

LS_DEFINE_PASS(ls_nvptx_file_names_pass, .name = "file-names", .targets = LS_FOR_NVIDIA,
               .run = replace_quotes);
