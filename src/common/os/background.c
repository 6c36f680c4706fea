/* The process learns of the host's end from its parent's, since the supervisor dies with the host.
 * The word that it is given is the parent's id, in case that has happened before it could ask. */
#include "common/os/background.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { PARENT_DIED = SIGUSR1 };

struct command {
    const char *program, *option;
    enum ls_priority priority;
    char **environment;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
};

static void make_idle(pid_t process)
{
    sched_setscheduler(process, SCHED_IDLE, &(struct sched_param){0});
}

static int spawn_command(const void *argument, pid_t *id)
{
    const struct command *command = argument;
    char parent[16];
    snprintf(parent, sizeof parent, "%d", (int)getpid());
    const char *arguments[] = {command->program, command->option, parent, NULL};
    int failure = ls_posix_spawnp(id, command->program, &command->actions, &command->attributes,
                                  (char *const *)arguments, command->environment);
    if (!failure && command->priority == LS_PRIORITY_IDLE)
        make_idle(*id);
    return failure;
}

/* The process stays in the host's process group, since a group's leader could not leave the session
 * later. So it blocks the signals that a terminal or a launcher sends to the whole group, and that
 * the host may survive. */
static void set_signals(posix_spawnattr_t *attributes)
{
    static const int blocked[] = {SIGHUP, SIGINT, SIGQUIT, SIGUSR2, PARENT_DIED};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof blocked / sizeof *blocked; i++)
        sigaddset(&signals, blocked[i]);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static bool set_files(posix_spawn_file_actions_t *actions, int input)
{
    return posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO) == 0 &&
           posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ==
               0 &&
           posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1) == 0 &&
           posix_spawn_file_actions_addchdir_np(actions, "/") == 0;
}

int ls_start_background(const char *program, const char *option, int input,
                        enum ls_priority priority, struct ls_supervisor **supervisor)
{
    struct command command = {program, option, priority, .environment = ls_child_environment()};
    posix_spawnattr_init(&command.attributes);
    posix_spawn_file_actions_init(&command.actions);
    set_signals(&command.attributes);
    int failure = command.environment && set_files(&command.actions, input)
                      ? ls_supervisor_start(spawn_command, &command, supervisor)
                      : ENOMEM;
    posix_spawn_file_actions_destroy(&command.actions);
    posix_spawnattr_destroy(&command.attributes);
    free(command.environment);
    return failure;
}

/* Linux may share the cores among sessions first, and then only a session's own priority counts
 * against other sessions. It lets an ordinary user change one such priority every 100 ms. */
static void make_session_idle(void)
{
    enum { ATTEMPTS = 10, PAUSE = 50 * 1000 * 1000 };
    int file = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    for (int i = 0; i < ATTEMPTS && write(file, "19", 2) < 0 && errno == EAGAIN; i++)
        nanosleep(&(struct timespec){.tv_nsec = PAUSE}, NULL);
    close(file);
}

static pid_t parent;
static void (*notify)(void);

static void check_parent(int number)
{
    (void)number;
    if (getppid() == parent)
        return;
    int saved = errno;
    if (notify)
        notify();
    /* Starting a session fails if this has all been done before. */
    if (setsid() > 0) {
        alarm(LS_ORPHAN_SECONDS);
        make_session_idle();
        make_idle(0);
    }
    errno = saved;
}

static void mask_parent_signal(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, PARENT_DIED);
    sigprocmask(how, &signals, NULL);
}

void ls_enter_background(const char *word, void (*on_orphaned)(void))
{
    parent = (pid_t)strtol(word, NULL, 10);
    notify = on_orphaned;
    struct sigaction action = {.sa_handler = check_parent, .sa_flags = SA_RESTART};
    sigaddset(&action.sa_mask, SIGVTALRM); /* a restart must not cut the handler short */
    sigaction(PARENT_DIED, &action, NULL);
    prctl(PR_SET_PDEATHSIG, PARENT_DIED);
    check_parent(0);
    mask_parent_signal(SIG_UNBLOCK);
}

static void (*periodic_check)(void);

static void run_check(int number)
{
    (void)number;
    int saved = errno;
    periodic_check();
    errno = saved;
}

void ls_check_periodically(void (*check)(void))
{
    enum { PERIOD_MICROSECONDS = 4000 };
    struct timeval period = {.tv_usec = check ? PERIOD_MICROSECONDS : 0};
    if (check) {
        periodic_check = check;
        /* A signal that is blocked in its handler would stay blocked after a restart. */
        sigaction(SIGVTALRM,
                  &(struct sigaction){.sa_handler = run_check, .sa_flags = SA_RESTART | SA_NODEFER},
                  NULL);
    }
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

void ls_restart_background(char **arguments)
{
    ls_check_periodically(NULL);
    mask_parent_signal(SIG_BLOCK); /* `exec` forgets the handler */
    execv(arguments[0], arguments);
    _Exit(EXIT_FAILURE);
}
