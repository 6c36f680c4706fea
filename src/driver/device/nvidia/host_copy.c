/* The helper threads start at the first large copy. They take its bytes a chunk at a time, spin for
 * a moment in case another copy follows, and then sleep. */
#include "driver/device/nvidia/host_copy.h"

#include "common/base/checked.h"
#include "common/os/clock.h"
#include "common/os/limits.h"
#include "common/os/machine.h"
#include "common/os/thread.h"

#include <pthread.h>
#include <string.h>

enum {
    CHUNK = 64 << 10,
    WORTH_SHARING = 4 * CHUNK,
    MAX_HELPERS = 11,
    SPIN_TIME = 200 * LS_MICROSECOND,
};

static struct {
    pthread_mutex_t lock; /* held by the thread whose copy this is */
    bool started;
    struct ls_rows rows;
    bool non_temporal;
    /* A helper reads the above only while it holds a chunk, so one that comes late does no harm. */
    _Alignas(64) atomic_long unclaimed;
    _Alignas(64) atomic_long unfinished;
    _Alignas(64) atomic_uint round, sleepers;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

unsigned ls_host_parallelism(void)
{
    static atomic_uint known;
    if (known == 0) {
        struct ls_limits limits;
        ls_find_limits(&limits);
        known = limits.parallelism;
    }
    return known;
}

/* Copies the bytes from `begin` to `end`, counted as if the rows had no gaps. */
static void copy_part(const struct ls_rows *rows, size_t begin, size_t end, bool non_temporal)
{
    for (size_t row = begin / rows->width, x = begin % rows->width; begin < end; row++, x = 0) {
        size_t size = ls_min(rows->width - x, end - begin);
        char *to = rows->to + (row * rows->to_pitch) + x;
        const char *from = rows->from + (row * rows->from_pitch) + x;
        if (non_temporal && size >= 4096)
            ls_copy_nontemporal(to, from, size);
        else
            memcpy(to, from, size);
        begin += size;
    }
    if (non_temporal)
        ls_store_fence();
}

static void copy_chunks(void)
{
    while (shared.unclaimed > 0) {
        long left = shared.unclaimed--;
        if (left <= 0)
            return;
        size_t total = shared.rows.width * shared.rows.count;
        size_t begin = (ls_divide_up(total, CHUNK) - (size_t)left) * CHUNK;
        copy_part(&shared.rows, begin, ls_min(begin + CHUNK, total), shared.non_temporal);
        shared.unfinished--;
    }
}

static void await_round_after(unsigned round)
{
    for (uint64_t start = ls_now(); shared.round == round && ls_now() - start < SPIN_TIME;)
        ls_cpu_relax();
    shared.sleepers++;
    while (shared.round == round)
        ls_futex_wait(&shared.round, round, LS_FOREVER);
    shared.sleepers--;
}

/* Each helper starts the next, so that the first copy need not wait for all that. */
static void *help(void *remaining)
{
    if ((uintptr_t)remaining > 1)
        ls_thread_start("lockstep-copy", help, (void *)((uintptr_t)remaining - 1));
    for (;;) {
        unsigned round = shared.round;
        copy_chunks();
        await_round_after(round);
    }
    return NULL;
}

/* A quarter of the cores stays with the host program. If no helper starts, the caller does all. */
static void start_helpers(void)
{
    unsigned cores = ls_host_parallelism();
    uintptr_t count = ls_min(cores - (cores / 4) - 1, MAX_HELPERS);
    if (count > 0)
        ls_thread_start("lockstep-copy", help, (void *)count);
    shared.started = true;
}

void ls_host_copy(const struct ls_rows *rows, bool non_temporal)
{
    size_t total = rows->width * rows->count;
    if (total < WORTH_SHARING) {
        copy_part(rows, 0, total, non_temporal);
        return;
    }
    pthread_mutex_lock(&shared.lock);
    if (!shared.started)
        start_helpers();
    shared.rows = *rows;
    shared.non_temporal = non_temporal;
    shared.unfinished = (long)ls_divide_up(total, CHUNK);
    shared.unclaimed = shared.unfinished;
    shared.round++;
    if (shared.sleepers > 0)
        ls_futex_wake(&shared.round);

    copy_chunks();
    for (unsigned spins = 1; shared.unfinished > 0; spins++)
        if (spins % 4096 == 0)
            sched_yield(); /* a helper may be waiting for this core */
        else
            ls_cpu_relax();
    pthread_mutex_unlock(&shared.lock);
}
