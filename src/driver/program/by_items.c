/* A variant that knows a launch's values is the best, but it serves no launch with others. So a
 * launch counts for the variant that knows only its *steady* values: those that have never changed,
 * or not for as long as it takes a variant to get hot. */
#include "driver/program/by_items.h"

#include "common/base/checked.h"
#include "common/os/clock.h"
#include "driver/device/launch.h"
#include "driver/program/roster.h"

/* Beyond this many records, new ones go without values, which may be endlessly many. */
enum { MANY_RECORDS = 32 };

static bool is_steady(struct ls_variant_set *set, unsigned index, uint64_t value, uint64_t items)
{
    struct ls_value_history *history = &set->values[index];
    uint64_t enough = set->policy->threshold;
    if (!set->first_launch || history->value != value)
        *history = (struct ls_value_history){value, set->first_launch ? 0 : enough};
    history->items = ls_min(history->items + items, enough);
    return history->items == enough;
}

static void keep_steady_values(struct ls_variant_set *set, struct ls_launch_facts *facts,
                               uint64_t items)
{
    bool has_steady_size = true;
    for (unsigned d = 0; d < 3; d++)
        has_steady_size &= is_steady(set, d, facts->global_size[d], items);
    if (!has_steady_size)
        memset(facts->global_size, 0, sizeof facts->global_size);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < facts->known_count; i++)
        if (is_steady(set, 3 + i, facts->known[i].value, items))
            facts->known[kept++] = facts->known[i];
    facts->known_count = kept;
}

/* Returns the record that the launch counts for, or NULL if there is no room for it. */
static struct ls_variant *find_record(struct ls_variant_set *set, struct ls_launch_facts *facts)
{
    struct ls_variant *variant = ls_variant_find(set, facts);
    if (variant && variant->requested)
        return variant;
    if (set->value_requests >= set->policy->value_quota || (!variant && set->count >= MANY_RECORDS))
        ls_forget_values(facts);
    return ls_variant_find_or_add(set, facts);
}

static void compile(struct ls_variant *variant, bool eager)
{
    struct ls_variant_set *set = variant->set;
    struct ls_error ignored; /* other code stays in use */
    set->value_requests += ls_count_values(&variant->facts) != 0;
    if (!eager)
        ls_variant_request(variant, false);
    else if (ls_variant_take_quota(variant, &set->background_requests))
        ls_variant_require(variant, &ignored);
    variant->requested = true;
}

static void count_launch(struct ls_variant *record, uint64_t items, bool eager)
{
    const struct ls_variant_policy *policy = record->policy;
    bool is_new = record->heat == 0, was_hot = ls_is_hot_by_items(record);
    record->heat += items;
    if (eager ||
        (ls_is_hot_by_items(record) && ls_now() - record->set->first_launch >= policy->delay))
        compile(record, eager);
    if (is_new || was_hot != ls_is_hot_by_items(record))
        ls_roster_offer(record);
}

static struct ls_variant *find_best(struct ls_variant_set *set, const struct ls_launch_facts *facts,
                                    bool eager)
{
    struct ls_variant *best = NULL;
    for (struct ls_variant *variant = set->first; variant; variant = variant->next) {
        if ((!variant->code && !variant->pending) || !ls_facts_cover(&variant->facts, facts) ||
            (best && ls_count_values(&variant->facts) <= ls_count_values(&best->facts)))
            continue;
        ls_variant_load_pending(variant, eager);
        best = variant->code ? variant : best;
    }
    return best;
}

struct ls_variant *ls_select_by_items(struct ls_variant_set *set,
                                      const struct ls_variant_query *query, unsigned wanted,
                                      bool eager)
{
    const struct ls_variant_policy *policy = set->policy;
    uint64_t items = ls_count_items(&query->launch->range);
    items = ls_min(ls_max(items, policy->min_items), policy->max_items);
    struct ls_launch_facts all, steady;
    ls_clear_facts(&all);
    ls_gather_facts(&all, wanted, query, &set->history);
    ls_copy_facts(&steady, &all);

    pthread_mutex_lock(&set->lock);
    if (!eager)
        keep_steady_values(set, &steady, items);
    if (!set->first_launch)
        set->first_launch = ls_now();
    struct ls_variant *record = find_record(set, &steady);
    if (record && !record->requested)
        count_launch(record, items, eager);
    struct ls_variant *best = find_best(set, &all, eager);
    pthread_mutex_unlock(&set->lock);
    return best;
}
