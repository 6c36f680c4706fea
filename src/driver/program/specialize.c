#include "driver/program/specialize.h"

#include "common/base/settings.h"
#include "common/os/thread.h"
#include "driver/device/launch.h"
#include "driver/program/by_items.h"

#include <CL/cl.h>

/* The state of one call of ls_select_variant. */
struct selector {
    struct ls_variant_set *set;
    const struct ls_variant_query *query;
    unsigned wanted; /* facts */
    bool eager, waited;
    int status;
    struct ls_error *error;
};

static void compile_now(struct selector *s, struct ls_variant *variant)
{
    s->waited |= !variant->code;
    s->status = ls_variant_require(variant, s->error);
}

/* A warm variant is ordered again whenever its count has more than doubled. That raises its weight
 * in the backlog, and loads it if an idle core has compiled it meanwhile. The pause keeps the cost
 * of that small beside the kernel's. */
static void order_if_due(struct ls_variant *variant, uint64_t spent, struct ls_charge charge)
{
    enum { PAUSE = 16 };
    uint64_t due = variant->next_order, warm = variant->policy->warm_threshold;
    if (spent < ls_max(due, warm) || !ls_setting(LS_SETTING_CACHE_SIZE) ||
        !atomic_compare_exchange_strong(&variant->next_order, &due, (2 * spent) + (PAUSE * warm)))
        return;
    if (due == 0 && !ls_variant_take_quota(variant, &variant->set->orders))
        variant->next_order = LS_FOREVER;
    else
        ls_variant_order(variant, spent + charge.expected, charge.may_block);
}

/* The threshold is about what the compilation costs. A kernel that has run that long is likely to
 * run as long again, and so to repay it in this process. */
void ls_charge_variant(struct ls_variant *variant, struct ls_charge charge)
{
    uint64_t spent = variant->heat += charge.spent;
    if (spent + charge.expected >= variant->threshold)
        ls_variant_request(variant, charge.may_block);
    if (!variant->requested && variant->policy->remembers)
        order_if_due(variant, spent, charge);
}

/* A variant typically saves half the time, so no longer wait could pay. */
void ls_await_variant_if_it_pays(struct ls_variant *variant, uint64_t nanoseconds)
{
    if (nanoseconds >= variant->threshold)
        ls_variant_await(variant, nanoseconds / 2);
}

/* Every combination of facts gets a record, on which the device then counts its time. */
static struct ls_variant *select_by_time(struct selector *s)
{
    struct ls_launch_facts facts;
    ls_clear_facts(&facts);
    ls_gather_facts(&facts, s->wanted, s->query, &s->set->history);
    struct ls_variant *variant = ls_variant_find_or_add(s->set, &facts);
    if (!variant)
        return NULL;
    const struct ls_variant_policy *policy = variant->policy;
    enum { SMALL_GAIN = 4 }; /* it takes this many times as long to repay the compilation */
    if (variant->threshold == 0)
        variant->threshold =
            (policy->threshold + (s->query->code_bytes * policy->threshold_per_byte)) *
            (s->query->gains_little ? SMALL_GAIN : 1);
    if (s->eager)
        compile_now(s, variant);
    else if (policy->remembers && s->query->may_block)
        ls_variant_recall(variant);
    ls_variant_load_pending(variant, s->eager);
    return variant;
}

int ls_select_variant(struct ls_variant_set *set, const struct ls_variant_query *query,
                      struct ls_selection *selection, struct ls_error *error)
{
    *selection = (struct ls_selection){0};
    uint64_t when = ls_setting(LS_SETTING_SPECIALIZE);
    if (when == LS_SPECIALIZE_NEVER || (when == LS_SPECIALIZE_AUTO && query->is_trivial))
        return CL_SUCCESS;

    const struct ls_variant_policy *policy = set->policy;
    struct selector s = {set, query, policy->facts, when == LS_SPECIALIZE_ALWAYS, .error = error};
    if (query->launch->extent_count > policy->max_compared_buffers)
        s.wanted &= ~LS_FACT_DISJOINT;
    selection->variant = policy->hotness == LS_HOT_BY_TIME
                             ? select_by_time(&s)
                             : ls_select_by_items(set, query, s.wanted, s.eager);
    selection->waited = s.waited;
    return s.status;
}

static void describe_general(struct ls_launch_facts *facts, struct ls_general_kind kind)
{
    ls_clear_facts(facts);
    facts->wide = kind.wide;
    facts->few_items = kind.few_items;
    facts->is_flat = kind.is_flat;
}

static struct ls_variant *find_or_add_general(struct ls_variant_set *set,
                                              struct ls_general_kind kind)
{
    struct ls_launch_facts facts;
    describe_general(&facts, kind);
    return ls_variant_find_or_add(set, &facts);
}

struct ls_variant *ls_find_general_variant(const struct ls_variant_set *set,
                                           struct ls_general_kind kind)
{
    struct ls_launch_facts facts;
    describe_general(&facts, kind);
    return ls_variant_find(set, &facts);
}

struct ls_variant *ls_recall_general_variant(struct ls_variant_set *set,
                                             struct ls_general_kind kind)
{
    struct ls_variant *variant = find_or_add_general(set, kind);
    if (variant && set->policy->remembers)
        ls_variant_recall(variant);
    return variant;
}

const void *ls_prefer_general_variant(struct ls_variant_set *set, struct ls_general_kind kind)
{
    uint64_t when = ls_setting(LS_SETTING_SPECIALIZE);
    struct ls_variant *variant =
        when == LS_SPECIALIZE_NEVER ? NULL : ls_recall_general_variant(set, kind);
    if (!variant)
        return NULL;
    struct ls_error ignored; /* the build's code stays in use */
    if (!variant->requested && when == LS_SPECIALIZE_ALWAYS)
        ls_variant_require(variant, &ignored);
    else if (!variant->requested)
        ls_variant_request(variant, true);
    return variant->code;
}

bool ls_anticipate_general_variant(struct ls_variant_set *set, struct ls_general_kind kind)
{
    struct ls_variant *variant = find_or_add_general(set, kind);
    if (!variant || variant->requested)
        return false;
    ls_variant_request(variant, false);
    return true;
}

int ls_require_general_variant(struct ls_variant_set *set, const struct ls_launch *launch,
                               struct ls_general_kind kind, const struct ls_general_hooks *hooks,
                               struct ls_selection *selection, struct ls_error *error)
{
    *selection = (struct ls_selection){0};
    struct ls_variant *variant = find_or_add_general(set, kind);
    if (!variant)
        return CL_OUT_OF_HOST_MEMORY;
    if (ls_variant_has_failed(variant) && hooks->has_fallback(launch))
        return CL_SUCCESS;
    *selection = (struct ls_selection){variant, .waited = !variant->code};
    if (!variant->code && set->policy->remembers)
        ls_variant_recall(variant);
    if (!variant->code && !kind.wide)
        hooks->before_waiting(launch);
    return ls_variant_require(variant, error);
}
