/* Reconvergence: how the lanes move together through the linearized control flow. The earliest node
 * at which any lane waits runs next, so lanes that diverge meet again as soon as they can. The
 * schedule knows, for each node, where other lanes may be waiting while it runs. That tells which
 * branches stay branches, which blocks need a mask, and where lanes with different histories
 * meet. */
#pragma once

#include "compiler/analysis/flow.h"

/* The nodes are kept in rising order. */
struct ls_node_set {
    unsigned *nodes;
    unsigned count;
};

struct ls_step {
    /* The caller sets these three, and the schedule derives the rest. */
    bool divergent; /* lanes may disagree on the branch */
    bool stops;     /* lanes go from here to the end node, whatever the successor */

    bool reached;
    bool may_be_empty;          /* control can arrive while no lane is here */
    bool join;                  /* lanes can arrive while others already wait here */
    struct ls_node_set waiting; /* if empty, every lane is here */
};

struct ls_schedule {
    const struct ls_flow *flow;
    struct ls_step *steps; /* one for each node */
};

enum { LS_NO_NODE = -1 };

/* Starts a schedule in which all lanes are at `entry`, and nothing else is known yet. */
struct ls_schedule ls_schedule_start(const struct ls_flow *flow, unsigned entry);

/* Passes what is known of `node` on to the nodes that can run next. Returns whether anything
 * changed. */
bool ls_schedule_advance(struct ls_schedule *schedule, unsigned node);

/* Advances every node until nothing changes any more. */
void ls_schedule_complete(struct ls_schedule *schedule);

/* Where the lanes that leave `node` by its successor number `i` go. */
unsigned ls_destination(const struct ls_schedule *schedule, unsigned node, unsigned i);

/* The node that runs after `node` has sent its lanes to `a` and `b`. Either may be LS_NO_NODE. */
unsigned ls_next_node(const struct ls_schedule *schedule, unsigned node, unsigned a, unsigned b);

bool ls_set_has(const struct ls_node_set *set, unsigned node);
