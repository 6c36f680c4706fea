/* Starts a child process that is invisible to the host program. The host's `wait` neither returns
 * the child nor blocks on it, and the host gets no SIGCHLD, even if it is a subreaper or process
 * 1. */
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <sys/types.h>

/* Starts the child and stores its id. Returns 0 or an errno value. It runs in another process that
 * shares this one's memory, so it must neither allocate nor take a lock. */
typedef int ls_spawn(const void *argument, pid_t *id);

/* This is the C library's own posix_spawnp, for an ls_spawn to call. A library that the host has
 * preloaded may wrap that function, and its wrapper cannot run in the supervisor. The one that
 * NVIDIA's tools preload makes those tools crash. */
extern __typeof__(posix_spawnp) *ls_posix_spawnp;

struct ls_supervisor;

/* Returns 0 or an errno value. The child may use all the process's cores. The calling thread must
 * outlive it. */
int ls_supervisor_start(ls_spawn *spawn, const void *argument, struct ls_supervisor **supervisor);

/* Returns the host's environment without LD_PRELOAD, whose libraries were meant for the host alone.
 * The caller frees the array, which is NULL if memory has run out. */
char **ls_child_environment(void);

bool ls_supervisor_has_ended(struct ls_supervisor *supervisor);

/* Waits for the child to end, frees the supervisor, and returns the status as waitpid gives it. */
int ls_supervisor_finish(struct ls_supervisor *supervisor);
