/* The options of clBuildProgram, clCompileProgram and clLinkProgram. */
#pragma once

#include "compiler/ir/compilation.h"
#include "compiler/ir/text.h"

struct ls_options {
    ls_words clang;             /* those that Clang takes as they are */
    unsigned standard;          /* 120 for OpenCL C 1.2 */
    const char *skipped_passes; /* the lists of all -lockstep-skip options, or NULL */
    unsigned max_registers;     /* of -cl-nv-maxrregcount; 0 for no limit */
    bool unoptimized, flush_denormals, create_library, enable_link_options, keeps_calls;
};

/* Reads c->request.options. A wrong one fails the request with LS_OUTCOME_BAD_OPTIONS. */
struct ls_options ls_parse_options(struct ls_compilation *c);
