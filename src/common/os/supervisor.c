/* Linux hides a child from `wait`, and sends no signal for it, if it was cloned without an exit
 * signal. But `exec` undoes that. So the hidden child is a supervisor that never calls `exec`: it
 * shares our memory, starts the real child as its own, and sleeps until that ends. `ps` shows it as
 * lockstep-keeper.
 *
 * The supervisor shares the calling thread's thread-local data, which includes errno. That thread
 * therefore sleeps until the child has started, and afterwards the supervisor makes only calls that
 * cannot fail. */
#include "common/os/supervisor.h"

#include "common/os/cores.h"
#include "common/os/mapping.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct ls_supervisor {
    alignas(16) char stack[128 << 10];
    ls_spawn *spawn;
    const void *argument;
    const cpu_set_t *cores;
    pid_t host, id;
    bool host_ignores_children, ended;
    atomic_int starting; /* Linux clears it too, if the supervisor dies */
    int failure, status, own_status;
};

__typeof__(posix_spawnp) *ls_posix_spawnp = posix_spawnp;

/* This takes the dynamic linker's lock, which a thread of ours could later wait for without end. */
__attribute__((constructor)) static void find_posix_spawnp(void)
{
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library ? dlsym(library, "posix_spawnp") : NULL;
    if (function)
        memcpy((void *)&ls_posix_spawnp, (const void *)&function, sizeof function);
}

/* This is the C library's `clone`, under a name that sanitizers do not mistake for a fork. */
extern __typeof__(clone) ls_clone __asm__("__clone");

__attribute__((no_sanitize("address", "thread"))) static int supervise(void *argument)
{
    struct ls_supervisor *supervisor = argument;
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    pid_t parent = getppid();
    if (parent != supervisor->host && parent != 0) /* 0 in a new namespace of process ids */
        return 0;
    syscall(SYS_prctl, PR_SET_NAME, "lockstep-keeper", 0, 0, 0);
    syscall(SYS_sched_setaffinity, 0, sizeof *supervisor->cores, supervisor->cores);
    static const uint64_t default_action[4];
    if (supervisor->host_ignores_children)
        syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));

    pid_t child = 0;
    int failure = supervisor->failure = supervisor->spawn(supervisor->argument, &child);
    /* The host's files must close when the host ends, and not when we do. */
    syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
    supervisor->starting = 0;
    syscall(SYS_futex, &supervisor->starting, FUTEX_WAKE, 1);
    if (!failure)
        syscall(SYS_wait4, child, &supervisor->status, 0, NULL);
    return 0;
}

/* Valgrind follows a clone only if it shares memory, file system and files. A debugger would take
 * such a clone for a thread, unless it is untraced. */
static int start(struct ls_supervisor *supervisor)
{
    const int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED | CLONE_CHILD_CLEARTID;
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved); /* the host's handlers must not run there */
    supervisor->id = ls_clone(supervise, supervisor->stack + sizeof supervisor->stack, flags,
                              supervisor, NULL, NULL, &supervisor->starting);
    int refusal = supervisor->id < 0 ? errno : 0;
    while (!refusal && supervisor->starting)
        syscall(SYS_futex, &supervisor->starting, FUTEX_WAIT, 1, NULL);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);

    /* Emulators and some sandboxes allow only ordinary children. */
    if (refusal == EINVAL || refusal == EPERM || refusal == ENOSYS)
        return supervisor->spawn(supervisor->argument, &supervisor->id);
    return refusal ? refusal : supervisor->failure;
}

static void reap(struct ls_supervisor *supervisor, int options)
{
    while (!supervisor->ended && supervisor->id > 0) {
        pid_t found = waitpid(supervisor->id, &supervisor->own_status, options | __WALL);
        if (found == 0)
            return;
        supervisor->ended = found > 0 || errno != EINTR;
    }
}

int ls_supervisor_start(ls_spawn *spawn, const void *argument, struct ls_supervisor **supervisor)
{
    struct ls_supervisor *made = ls_map(sizeof *made);
    if (!made)
        return ENOMEM;
    struct sigaction action;
    sigaction(SIGCHLD, NULL, &action);
    made->host_ignores_children = action.sa_handler == SIG_IGN || (action.sa_flags & SA_NOCLDWAIT);
    made->spawn = spawn;
    made->argument = argument;
    made->cores = ls_usable_cores();
    made->host = getpid();
    made->starting = 1;
    made->failure = EINTR; /* stays if the supervisor is killed */
    int failure = start(made);
    if (failure)
        ls_supervisor_finish(made);
    else
        *supervisor = made;
    return failure;
}

char **ls_child_environment(void)
{
    static const char preload[] = "LD_PRELOAD=";
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 1, sizeof *variables);
    for (size_t i = 0, kept = 0; variables && i < count; i++)
        if (strncmp(environ[i], preload, sizeof preload - 1) != 0)
            variables[kept++] = environ[i];
    return variables;
}

bool ls_supervisor_has_ended(struct ls_supervisor *supervisor)
{
    reap(supervisor, WNOHANG);
    return supervisor->ended;
}

int ls_supervisor_finish(struct ls_supervisor *supervisor)
{
    reap(supervisor, 0);
    int status = supervisor->own_status ? supervisor->own_status : supervisor->status;
    ls_unmap(supervisor, sizeof *supervisor);
    return status;
}
