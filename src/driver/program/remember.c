#include "driver/program/remember.h"

#include "common/base/checked.h"
#include "common/base/settings.h"
#include "common/os/background.h"
#include "common/os/clock.h"
#include "common/store/orders.h"

#include <CL/cl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool find_key(const struct ls_request *request, struct ls_span topic,
                     struct ls_cache_key *key)
{
    return ls_setting(LS_SETTING_CACHE_SIZE) != 0 && ls_request_key(request, topic, key) == 0;
}

static bool find_note(const struct ls_request *request, struct ls_span topic,
                      struct ls_cache_key *key)
{
    bool found = find_key(request, topic, key);
    key->is_note = true;
    return found;
}

bool ls_recall(const struct ls_request *request, struct ls_compiled *compiled)
{
    *compiled = (struct ls_compiled){0};
    struct ls_cache_key key;
    return find_key(request, LS_REPLY_TOPIC, &key) && ls_recall_by_key(&key, compiled);
}

static int open_order(const struct ls_cache_key *key)
{
    int order = ls_cache_open(key, O_RDWR);
    if (order < 0 || ls_cache_is_order(order))
        return order;
    close(order);
    return -1;
}

bool ls_is_under_way(const struct ls_request *request)
{
    struct ls_cache_key key;
    int order = find_key(request, LS_REPLY_TOPIC, &key) ? open_order(&key) : -1;
    if (order < 0)
        return false;
    bool is_busy = ls_order_is_busy(order);
    close(order);
    return is_busy;
}

/* Returns the order's descriptor, or -1. An order that is already there stays, since a compiler may
 * have it open. */
static int place_order(const struct ls_request *request, const struct ls_cache_key *key)
{
    int order = open_order(key);
    if (order >= 0)
        return order;
    struct ls_bytes encoded = {0};
    ls_request_encode(request, &encoded);
    if (!encoded.failed)
        ls_cache_put_order(key, ls_bytes_span(&encoded));
    ls_bytes_free(&encoded);
    return open_order(key);
}

/* Returns false if the order has been filled meanwhile, or if its claimant seems to be stopped. */
static bool claim_order(int order, struct ls_handover handover)
{
    enum { PATIENCE_SECONDS = 10, FIRST_PAUSE = LS_MILLISECOND, LONGEST_PAUSE = 20 * FIRST_PAUSE };
    uint64_t deadline = ls_now() + ((uint64_t)PATIENCE_SECONDS * LS_SECOND);
    for (uint64_t pause = FIRST_PAUSE; !ls_order_claim(order); pause += pause / 8) {
        handover.done(handover.argument);
        if (!ls_cache_is_order(order) || ls_now() > deadline)
            return false;
        pause = ls_min(pause, LONGEST_PAUSE);
        nanosleep(&(struct timespec){.tv_nsec = (long)pause}, NULL);
    }
    return ls_cache_is_order(order);
}

/* Returns true only if a compiler has tried the request and has refused it. Any other status
 * may be the dynamic loader's, which cannot follow a relative path from the root folder. The
 * descriptor is closed early, since the host may close it and reuse its number meanwhile. */
static bool is_refused(int order, struct ls_handover handover)
{
    if (ls_order_is_refused(order)) {
        close(order);
        return true;
    }
    struct ls_supervisor *supervisor = NULL;
    if (!claim_order(order, handover) ||
        ls_start_background(ls_compiler_path(), LS_ORDER_ARGUMENT, order, LS_PRIORITY_NORMAL,
                            &supervisor) != 0) {
        ls_order_close(order);
        return false;
    }
    close(order);
    handover.done(handover.argument);
    int status = ls_supervisor_finish(supervisor);
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE;
}

int ls_compile_lastingly(const struct ls_request *request, struct ls_handover handover,
                         struct ls_compiled *compiled, struct ls_error *error)
{
    *compiled = (struct ls_compiled){0};
    struct ls_cache_key key;
    bool has_key = find_key(request, LS_REPLY_TOPIC, &key);
    if (has_key && ls_recall_by_key(&key, compiled))
        return CL_SUCCESS;
    int order = has_key ? place_order(request, &key) : -1;
    if (order >= 0 && is_refused(order, handover))
        return ls_fail(error, CL_BUILD_PROGRAM_FAILURE, "the background compiler failed");
    handover.done(handover.argument);
    return ls_compile(request, compiled, error); /* which normally finds the reply in the cache */
}

/* A compiler makes code for the processor that it runs on, so each target has its own backlog. */
static bool find_backlog(const struct ls_request *request, struct ls_cache_key *key)
{
    static const char topic[] = "backlog";
    struct ls_request common = {.action = request->action, .target = request->target};
    return find_note(&common, (struct ls_span){topic, sizeof topic}, key);
}

/* Returns what ls_backlog_add does. */
static int add_to_backlog(const struct ls_request *request, uint64_t weight)
{
    struct ls_cache_key key, backlog;
    if (!find_key(request, LS_REPLY_TOPIC, &key) || !find_backlog(request, &backlog))
        return -1;
    int order = place_order(request, &key);
    if (order < 0)
        return -1;
    bool is_hopeless = ls_order_is_hopeless(order);
    close(order);
    return is_hopeless ? -1 : ls_backlog_add(&backlog, &key, weight);
}

bool ls_try_order(const struct ls_request *request, uint64_t weight)
{
    int backlog = add_to_backlog(request, weight);
    if (backlog >= 0)
        ls_backlog_close(backlog);
    return backlog < 0;
}

void ls_order(const struct ls_request *request, uint64_t weight, struct ls_handover handover)
{
    int backlog = add_to_backlog(request, weight);
    struct ls_supervisor *supervisor = NULL;
    if (backlog >= 0 && ls_start_background(ls_compiler_path(), LS_BACKLOG_ARGUMENT, backlog,
                                            LS_PRIORITY_IDLE, &supervisor) == 0)
        close(backlog);
    else if (backlog >= 0)
        ls_backlog_close(backlog);
    handover.done(handover.argument);
    if (supervisor)
        ls_supervisor_finish(supervisor);
}

void ls_remember_note(const struct ls_request *request, struct ls_span topic, struct ls_span note)
{
    struct ls_cache_key key;
    if (find_note(request, topic, &key))
        ls_cache_put(&key, note);
}

bool ls_recall_note(const struct ls_request *request, struct ls_span topic, struct ls_bytes *note)
{
    struct ls_cache_key key;
    return find_note(request, topic, &key) && ls_cache_get(&key, note);
}
