#include "common/os/process.h"

#include "common/os/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The child's standard streams are sockets, since writing to one need not raise SIGPIPE. */
enum { STREAMS = 3, BLOCK = 64 << 10, CHECK_MILLISECONDS = 100 };

struct child {
    struct ls_supervisor *supervisor;
    struct pollfd ours[STREAMS];
    int theirs[STREAMS];
};

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

/* Moves a descriptor that has taken the number of a standard stream which the host had closed. */
static int clear_of_standard_streams(int end)
{
    if (end >= STREAMS)
        return end;
    int moved = fcntl(end, F_DUPFD_CLOEXEC, STREAMS);
    close(end);
    return moved;
}

static int open_streams(struct child *child)
{
    for (int i = 0; i < STREAMS; i++) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            return errno;
        child->ours[i].fd = clear_of_standard_streams(ends[0]);
        child->ours[i].events = i == STDIN_FILENO ? POLLOUT : POLLIN;
        child->theirs[i] = clear_of_standard_streams(ends[1]);
        if (child->ours[i].fd < 0 || child->theirs[i] < 0)
            return EMFILE;
    }
    return 0;
}

struct command {
    const char *const *arguments;
    char **environment;
    const posix_spawnattr_t *attributes;
    const posix_spawn_file_actions_t *actions;
};

static int spawn_command(const void *argument, pid_t *id)
{
    const struct command *command = argument;
    return ls_posix_spawnp(id, command->arguments[0], command->actions, command->attributes,
                           (char *const *)command->arguments, command->environment);
}

static int spawn(struct child *child, const char *const *arguments)
{
    /* The child gets its own process group, so it survives a Ctrl-C that the host survives. */
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    char **environment = ls_child_environment();
    int failure = environment ? 0 : ENOMEM;
    for (int i = 0; !failure && i < STREAMS; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, child->theirs[i], i);
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(&actions, STREAMS);
    struct command command = {arguments, environment, &attributes, &actions};
    if (!failure)
        failure = ls_supervisor_start(spawn_command, &command, &child->supervisor);

    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static void send_some(int *end, struct ls_span *input)
{
    ssize_t size = send(*end, input->data, input->size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size > 0)
        *input = (struct ls_span){input->data + size, input->size - (size_t)size};
    if (input->size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) {
        shutdown(*end, SHUT_WR); /* closing is not enough if a fork of the host has a copy */
        close_end(end);
    }
}

static void receive_some(int *end, struct ls_bytes *bytes)
{
    ssize_t size = 0;
    if (ls_bytes_reserve(bytes, BLOCK))
        size = recv(*end, bytes->data + bytes->size, BLOCK, MSG_DONTWAIT);
    if (size > 0) {
        bytes->size += (size_t)size;
        bytes->data[bytes->size] = '\0';
    } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
        close_end(end);
    }
}

static void exchange_data(struct child *child, struct ls_span input,
                          struct ls_process_result *result)
{
    struct pollfd *ours = child->ours;
    bool ended = false;
    while (ours[STDOUT_FILENO].fd >= 0 || ours[STDERR_FILENO].fd >= 0) {
        int ready = poll(ours, STREAMS, ended ? 0 : CHECK_MILLISECONDS);
        if (ready == 0 && ended)
            return;
        /* A fork of the host may hold the child's ends open after the child has gone. */
        if (ready == 0)
            ended = ls_supervisor_has_ended(child->supervisor);
        if (ready <= 0)
            continue;
        if (ours[STDIN_FILENO].revents)
            send_some(&ours[STDIN_FILENO].fd, &input);
        if (ours[STDOUT_FILENO].revents)
            receive_some(&ours[STDOUT_FILENO].fd, &result->output);
        if (ours[STDERR_FILENO].revents)
            receive_some(&ours[STDERR_FILENO].fd, &result->errors);
    }
}

int ls_run_command_line(const char *const *arguments, struct ls_span input,
                        struct ls_process_result *result)
{
    struct child child = {.ours = {{.fd = -1}, {.fd = -1}, {.fd = -1}}, .theirs = {-1, -1, -1}};
    int failure = open_streams(&child);
    if (!failure)
        failure = spawn(&child, arguments);
    for (int i = 0; i < STREAMS; i++)
        close_end(&child.theirs[i]);
    if (!failure)
        exchange_data(&child, input, result);
    for (int i = 0; i < STREAMS; i++)
        close_end(&child.ours[i].fd);
    if (failure)
        return failure;
    result->status = ls_supervisor_finish(child.supervisor);
    return result->output.failed || result->errors.failed ? ENOMEM : 0;
}

void ls_process_result_free(struct ls_process_result *result)
{
    ls_bytes_free(&result->output);
    ls_bytes_free(&result->errors);
}
