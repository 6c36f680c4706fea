/* Carries what one process has learned about variants to later ones, through the kernel cache: the
 * code, the wish for code that is not compiled yet, and notes, such as choices that were made by
 * timing. With the cache off, nothing is remembered and no process outlives this one. */
#pragma once

#include "driver/program/program.h"

/* Looks in the cache, and starts no compiler. `compiled` is zeroed after a miss. */
bool ls_recall(const struct ls_request *request, struct ls_compiled *compiled);

/* Whether another process's compiler is working on the request, urgently or as an orphan. */
bool ls_is_under_way(const struct ls_request *request);

/* The next two functions call this once the request no longer depends on this process, or once they
 * know that it always will. They may call it more than once. */
struct ls_handover {
    void (*done)(void *argument);
    void *argument;
};

/* Does what ls_compile does, but the compiler goes on if this process ends, and stores its reply in
 * the cache. If another process is compiling the same request, this waits for that one. */
int ls_compile_lastingly(const struct ls_request *request, struct ls_handover handover,
                         struct ls_compiled *compiled, struct ls_error *error);

/* Asks for the reply to be put in the cache whenever a core is idle, before those of less `weight`.
 * If this has to start a compiler, it returns only when that has ended. The request is not used
 * after the handover. */
void ls_order(const struct ls_request *request, uint64_t weight, struct ls_handover handover);

/* Does the same if that takes no new compiler, and otherwise returns false. It never waits. */
bool ls_try_order(const struct ls_request *request, uint64_t weight);

/* A note is a few bytes that concern the code for a request. `topic` tells notes apart. The caller
 * frees the note that it gets. */
void ls_remember_note(const struct ls_request *request, struct ls_span topic, struct ls_span note);
bool ls_recall_note(const struct ls_request *request, struct ls_span topic, struct ls_bytes *note);
