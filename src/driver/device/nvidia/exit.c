#include "driver/device/nvidia/exit.h"

#include "common/base/checked.h"
#include "common/os/clock.h"
#include "common/os/fork.h"
#include "common/os/imports.h"
#include "common/os/thread.h"

#include <pthread.h>
#include <stdlib.h>

/* A handler may wait for a command in ways that we cannot see, such as by polling its event. So a
 * pause also ends by itself. */
enum { PAUSE = LS_SECOND, DRAIN_SECONDS = 5 };

static atomic_uint callers, paused, fork_generation;
static _Atomic uint64_t paused_at;
static _Thread_local bool registered, runs_handlers, is_starting_cuda;
static atomic_bool ptx_compiler_has_run, ptx_compiler_has_ended;

/* This is the Itanium C++ ABI's function, which the C library's `atexit` calls too. */
#define REGISTER_HANDLER "__cxa_atexit"
int ls_register_handler(void (*function)(void *), void *argument,
                        void *library) __asm__(REGISTER_HANDLER);

static struct handler {
    void (*function)(void *);
    void *argument;
} deferred[64];
static size_t deferred_count;

static void pause_threads(void)
{
    runs_handlers = true;
    paused_at = ls_now();
    paused = 1;
    if (ls_fork_generation() != fork_generation)
        return; /* a forked child has the count but not the threads */
    while (callers > 0 && ls_now() - paused_at < (uint64_t)DRAIN_SECONDS * LS_SECOND)
        ls_futex_wait(&paused, 1, LS_MILLISECOND);
}

/* A handler that is registered during exit runs next. */
static void resume_threads(void)
{
    if (!atomic_exchange(&paused, 0))
        return;
    if (atexit(pause_threads) == 0)
        ls_futex_wake(&paused);
    else
        paused = 1;
}

static int defer_handler(void (*function)(void *), void *argument, void *library)
{
    if (!is_starting_cuda || deferred_count == LS_COUNT(deferred))
        return ls_register_handler(function, argument, library);
    deferred[deferred_count++] = (struct handler){function, argument};
    return 0;
}

/* The loader runs this after the program's handlers, and before it finalizes libcuda, which it
 * loaded after us. */
__attribute__((destructor)) static void end_cuda(void)
{
    if (deferred_count > 0)
        pause_threads();
    while (deferred_count > 0) {
        const struct handler *handler = &deferred[--deferred_count];
        handler->function(handler->argument);
    }
}

int ls_exit_start_cuda(int (*init)(unsigned flags), void *library)
{
    ls_function *former =
        library ? ls_redirect_import(library, REGISTER_HANDLER, (ls_function *)defer_handler)
                : NULL;
    is_starting_cuda = true;
    int result = init(0);
    is_starting_cuda = false;
    if (former)
        ls_redirect_import(library, REGISTER_HANDLER, former);
    fork_generation = ls_fork_generation();
    atexit(pause_threads);
    return result;
}

static void end_ptx_compiler(void)
{
    ptx_compiler_has_ended = true;
    pause_threads();
}

static void precede_ptx_compiler(void)
{
    atexit(end_ptx_compiler);
    ptx_compiler_has_run = true;
}

void ls_exit_note_ptx_compiler(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, precede_ptx_compiler);
}

bool ls_exit_has_noted_ptx_compiler(void)
{
    return ptx_compiler_has_run;
}

bool ls_exit_has_ended_ptx_compiler(void)
{
    return ptx_compiler_has_ended;
}

void ls_exit_register_thread(void)
{
    registered = true;
}

bool ls_exit_is_registered(void)
{
    return registered;
}

void ls_exit_begin_calls(void)
{
    if (!registered)
        return;
    for (callers++; paused; callers++) {
        callers--;
        ls_futex_wait(&paused, 1, PAUSE);
        if (ls_now() >= paused_at + PAUSE)
            resume_threads();
    }
}

void ls_exit_end_calls(void)
{
    if (registered)
        callers--;
}

bool ls_exit_has_begun(void)
{
    return paused_at != 0;
}

void ls_exit_need_threads(void)
{
    if (paused && runs_handlers)
        resume_threads();
}
