#include "compiler/analysis/schedule.h"

#include "common/base/checked.h"
#include "compiler/ir/memory.h"

#include <string.h>

static const unsigned NONE = LS_NO_NODE;

static unsigned place_in(const struct ls_node_set *set, unsigned node)
{
    unsigned low = 0;
    unsigned high = set->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (set->nodes[middle] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ls_set_has(const struct ls_node_set *set, unsigned node)
{
    unsigned place = place_in(set, node);
    return place < set->count && set->nodes[place] == node;
}

static bool add(struct ls_node_set *set, unsigned node)
{
    if (ls_set_has(set, node))
        return false;
    unsigned place = place_in(set, node);
    set->nodes = ls_grow(set->nodes, set->count, sizeof(unsigned));
    memmove(set->nodes + place + 1, set->nodes + place, (set->count++ - place) * sizeof(unsigned));
    set->nodes[place] = node;
    return true;
}

static bool raise_flag(bool *flag, bool condition)
{
    bool changed = condition && !*flag;
    *flag |= condition;
    return changed;
}

struct ls_schedule ls_schedule_start(const struct ls_flow *flow, unsigned entry)
{
    struct ls_schedule schedule = {flow, LS_NEW(struct ls_step, flow->count)};
    schedule.steps[entry].reached = true;
    return schedule;
}

unsigned ls_destination(const struct ls_schedule *schedule, unsigned node, unsigned i)
{
    const struct ls_flow *flow = schedule->flow;
    return schedule->steps[node].stops ? ls_end_node(flow) : flow->nodes[node].successors[i];
}

unsigned ls_next_node(const struct ls_schedule *schedule, unsigned node, unsigned a, unsigned b)
{
    const struct ls_node_set *waiting = &schedule->steps[node].waiting;
    return ls_min(ls_min(a, b), waiting->count ? waiting->nodes[0] : NONE);
}

/* Notes that `node` may send its lanes to `a` and `b`. */
static bool send(struct ls_schedule *schedule, unsigned node, unsigned a, unsigned b)
{
    const struct ls_step *from = &schedule->steps[node];
    unsigned next = ls_next_node(schedule, node, a, b);
    struct ls_step *to = &schedule->steps[next];
    bool changed = raise_flag(&to->reached, true);

    bool elsewhere = false;
    for (unsigned i = 0; i < from->waiting.count + 2; i++) {
        unsigned other = i == 0 ? a : i == 1 ? b : from->waiting.nodes[i - 2];
        if (other == NONE || other == next)
            continue;
        elsewhere = true;
        changed |= add(&to->waiting, other);
    }
    bool brings_lanes = a == next && b == NONE;
    changed |= raise_flag(&to->may_be_empty, elsewhere && !brings_lanes);

    if (a != NONE)
        changed |= raise_flag(&schedule->steps[a].join, ls_set_has(&from->waiting, a));
    if (b != NONE)
        changed |= raise_flag(&schedule->steps[b].join, ls_set_has(&from->waiting, b));
    return changed;
}

bool ls_schedule_advance(struct ls_schedule *schedule, unsigned node)
{
    const struct ls_step *step = &schedule->steps[node];
    unsigned successors = schedule->flow->nodes[node].successor_count;
    if (!step->reached || successors == 0)
        return false;

    bool changed = false;
    if (step->may_be_empty)
        changed |= send(schedule, node, NONE, NONE);
    if (step->divergent)
        return changed | send(schedule, node, ls_destination(schedule, node, 0),
                              ls_destination(schedule, node, 1));
    for (unsigned i = 0; i < successors; i++)
        changed |= send(schedule, node, ls_destination(schedule, node, i), NONE);
    return changed;
}

void ls_schedule_complete(struct ls_schedule *schedule)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (unsigned node = 0; node < schedule->flow->count; node++)
            changed |= ls_schedule_advance(schedule, node);
    }
}
