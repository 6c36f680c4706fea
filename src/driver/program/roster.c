/* The note is an array of struct ls_launch_facts. Its key includes the compiler's build, so no
 * other layout of that struct can meet it. */
#include "driver/program/roster.h"

#include "common/base/checked.h"
#include "common/base/settings.h"
#include "common/os/clock.h"
#include "common/os/thread.h"
#include "driver/program/remember.h"

#include <CL/cl.h>
#include <stdlib.h>

static const struct ls_span topic = {"roster", sizeof "roster"};

static void store(const struct ls_variant_set *set)
{
    struct ls_bytes note = {0};
    for (const struct ls_variant *variant = set->first; variant; variant = variant->next)
        if (variant->is_listed)
            ls_bytes_append(&note, &variant->facts, sizeof variant->facts);
    struct ls_request subject = ls_subject_of_set(set);
    if (!note.failed)
        ls_remember_note(&subject, topic, ls_bytes_span(&note));
    ls_bytes_free(&note);
}

static bool stays_beside(const struct ls_variant *listed, const struct ls_variant *newcomer)
{
    return ls_is_hot_by_items(listed) || !ls_facts_cover(&newcomer->facts, &listed->facts);
}

/* A variant that is not hot is listed only if nothing in the roster serves its launches. It then
 * replaces those that know values which have changed since, unless they got hot first. */
void ls_roster_offer(struct ls_variant *variant)
{
    const struct ls_variant_set *set = variant->set;
    if (variant->is_listed)
        return;
    unsigned kept = 0, with_values = 0;
    for (const struct ls_variant *other = set->first; other; other = other->next) {
        if (!other->is_listed)
            continue;
        if (!ls_is_hot_by_items(variant) && ls_facts_cover(&other->facts, &variant->facts))
            return;
        bool stays = stays_beside(other, variant);
        kept += stays;
        with_values += stays && ls_count_values(&other->facts);
    }
    if (kept >= set->policy->max_variants)
        return;
    /* A program that gets other values in each run must not fill its roster with them. */
    if (with_values >= set->policy->value_quota && ls_count_values(&variant->facts)) {
        struct ls_launch_facts facts;
        ls_copy_facts(&facts, &variant->facts);
        ls_forget_values(&facts);
        struct ls_variant *plain = ls_variant_find_or_add(variant->set, &facts);
        if (plain)
            ls_roster_offer(plain);
        return;
    }
    for (struct ls_variant *other = set->first; other; other = other->next)
        other->is_listed &= stays_beside(other, variant);
    variant->is_listed = true;
    variant->set->has_unsaved_roster = true;
}

void ls_roster_save(struct ls_variant_set *set)
{
    if (!set->has_unsaved_roster)
        return;
    pthread_mutex_lock(&set->lock);
    if (atomic_exchange(&set->has_unsaved_roster, false))
        store(set);
    pthread_mutex_unlock(&set->lock);
}

/* Adds a record for each entry, and appends it to `list`. */
static void recall(struct ls_variant_set *set, struct ls_bytes *list)
{
    struct ls_request subject = ls_subject_of_set(set);
    struct ls_bytes note = {0};
    struct ls_launch_facts facts;
    size_t count = ls_recall_note(&subject, topic, &note) ? note.size / sizeof facts : 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&facts, note.data + (i * sizeof facts), sizeof facts);
        struct ls_variant *variant = ls_variant_find_or_add(set, &facts);
        if (!variant)
            break;
        variant->is_listed = true;
        ls_bytes_append(list, (const void *)&variant, sizeof(struct ls_variant *));
    }
    ls_bytes_free(&note);
}

/* Whichever thread leaves last frees this, so the waiting one need not outlast a helper's wake-up
 * call. */
struct team {
    void (*work)(struct ls_variant *variant);
    struct ls_variant **variants;
    unsigned count;
    uint64_t deadline; /* by ls_now(); the variants that are left by then are skipped */
    atomic_uint next, done, threads;
};

static void leave(struct team *team)
{
    if (--team->threads == 0)
        free(team);
}

static void take_part(struct team *team)
{
    for (unsigned i = 0; (i = team->next++) < team->count;) {
        if (ls_now() < team->deadline)
            team->work(team->variants[i]);
        if (++team->done == team->count)
            ls_futex_wake(&team->done);
    }
}

static void *help(void *team)
{
    take_part(team);
    leave(team);
    return NULL;
}

static void share_out(void (*work)(struct ls_variant *), struct ls_variant **variants,
                      unsigned count, unsigned threads, uint64_t deadline)
{
    enum { MAX_THREADS = 8 }; /* each may run a compiler, which takes memory */
    struct team *team = malloc(sizeof *team);
    if (!team)
        return;
    *team = (struct team){work, variants, count, deadline, .threads = 1};
    for (unsigned i = 1; i < ls_min(count, ls_min(threads, MAX_THREADS)); i++) {
        team->threads++;
        if (ls_thread_start("lockstep-build", help, team) != 0)
            team->threads--;
    }
    take_part(team);
    for (unsigned done = 0; (done = team->done) < count;)
        ls_futex_wait(&team->done, done, LS_FOREVER);
    leave(team);
}

/* A compiler that has failed may have taken long to do so, and must not delay later builds. */
static void compile(struct ls_variant *variant)
{
    static const struct ls_span failure = {"failure", sizeof "failure"};
    struct ls_request subject = ls_subject_of_variant(variant);
    struct ls_bytes note = {0};
    struct ls_error ignored; /* the general code serves */
    if (ls_recall_note(&subject, failure, &note))
        variant->requested = true;
    else if (ls_variant_require(variant, &ignored) == CL_BUILD_PROGRAM_FAILURE)
        ls_remember_note(&subject, failure, failure);
    ls_bytes_free(&note);
}

static void load(struct ls_variant *variant)
{
    ls_variant_load_pending(variant, true);
}

/* Moves those that the cache lacks to the front, and returns their number. */
static unsigned recall_all(struct ls_variant **variants, unsigned count)
{
    unsigned missing = 0;
    for (unsigned i = 0; i < count; i++) {
        struct ls_variant *variant = variants[i];
        ls_variant_recall(variant);
        if (!variant->requested) {
            variants[i] = variants[missing];
            variants[missing++] = variant;
        }
    }
    return missing;
}

static void load_all(struct ls_variant **variants, unsigned count, unsigned threads,
                     _Atomic int64_t *patience)
{
    unsigned missing = recall_all(variants, count);
    int64_t left = *patience;
    if (missing > 0 && left > 0) {
        uint64_t start = ls_now();
        share_out(compile, variants, missing, threads, start + (uint64_t)left);
        *patience -= (int64_t)(ls_now() - start);
    }
    unsigned alone = 0;
    while (alone < count && !variants[alone]->policy->may_share_loading())
        load(variants[alone++]);
    share_out(load, variants + alone, count - alone, threads, LS_FOREVER);

    /* Those that have failed give up their places. A reply that is still pending has not failed:
     * the process may just be too near its end. */
    for (unsigned i = 0; i < count; i++)
        if (variants[i]->requested && !variants[i]->code && !variants[i]->pending) {
            variants[i]->is_listed = false;
            store(variants[i]->set);
        }
}

void ls_roster_load(struct ls_variant_set *sets, size_t count, size_t stride, unsigned threads,
                    _Atomic int64_t *patience)
{
    if (ls_setting(LS_SETTING_SPECIALIZE) == LS_SPECIALIZE_NEVER)
        return;
    struct ls_bytes list = {0};
    for (size_t i = 0; i < count; i++)
        recall((struct ls_variant_set *)((char *)sets + (i * stride)), &list);
    if (list.size && !list.failed)
        load_all((struct ls_variant **)list.data, list.size / sizeof(struct ls_variant *), threads,
                 patience);
    ls_bytes_free(&list);
}

void ls_roster_order(struct ls_variant_set *set)
{
    for (struct ls_variant *variant = set->first; variant; variant = variant->next)
        if (variant->is_listed && !variant->code && !variant->pending && !variant->is_given_up)
            ls_variant_order(variant, variant->heat + 1, true);
}
