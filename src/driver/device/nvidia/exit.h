/* Keeps the GPU usable in the program's exit handlers, and keeps our threads out of libcuda while
 * it shuts down.
 *
 * libcuda shuts down in exit handlers that cuInit registers. A call that is under way then may
 * crash, while one that starts later just fails. The last handler to be registered runs first, so
 * libcuda's would run before the destructors of a program's global objects. We defer them until the
 * program's have all run.
 *
 * A handler of ours pauses our threads. If a later handler of the program's needs them, they resume
 * until that handler has returned. */
#pragma once

#include <stdbool.h>

/* Calls `init`, which is cuInit, and returns its result. `library` is libcuda if we were the first
 * to load it. It is NULL if the program was, and then libcuda's handlers are left alone. */
int ls_exit_start_cuda(int (*init)(unsigned flags), void *library);

/* NVIDIA's PTX compiler is a library with exit handlers of its own, and hangs if it is used after
 * those. Call the first function after each use of it. */
void ls_exit_note_ptx_compiler(void);
bool ls_exit_has_noted_ptx_compiler(void);
bool ls_exit_has_ended_ptx_compiler(void);

/* Marks the calling thread as one of ours, which are paused at exit. */
void ls_exit_register_thread(void);
bool ls_exit_is_registered(void);

/* Put all calls to libcuda between these. A registered thread waits in the first while it is
 * paused. */
void ls_exit_begin_calls(void);
void ls_exit_end_calls(void);

bool ls_exit_has_begun(void);

/* Says that the caller needs our threads. If it is running an exit handler, that ends their
 * pause. */
void ls_exit_need_threads(void);
