#include "compiler/frontend/frontend.h"

#include "compiler/frontend/portable/prune.h"

void ls_run_frontend(struct ls_compilation *c)
{
    enum ls_action action = c->request.action;
    struct ls_options options = {0};
    if (action != LS_ACTION_VARIANT)
        options = ls_parse_options(c);
    if (ls_failed(c))
        return;

    if (action == LS_ACTION_BUILD || action == LS_ACTION_COMPILE)
        ls_compile_source(c, &options);
    else
        ls_link_inputs(c);
    if (ls_failed(c))
        return;

    struct ls_binary *binary = &c->reply.binary;
    binary->kind = action == LS_ACTION_COMPILE ? LS_BINARY_OBJECT
                   : options.create_library    ? LS_BINARY_LIBRARY
                                               : LS_BINARY_EXECUTABLE;
    if (action == LS_ACTION_VARIANT)
        return;
    if (binary->kind == LS_BINARY_EXECUTABLE)
        ls_run_pass(c, &ls_prune_pass);
    ls_save_module(c);
}
