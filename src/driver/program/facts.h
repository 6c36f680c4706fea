/* Finds the facts about a launch that a variant may assume. common/protocol/variant.h says what
 * each of them means. */
#pragma once

#include "common/protocol/variant.h"
#include "driver/device/work.h"

#include <string.h>

/* The facts that a device can ask for. The size of a work-group and the lanes' dimension are always
 * among them. */
enum ls_fact {
    LS_FACT_WIDE = 1 << 0,
    LS_FACT_SMALL_BUFFERS = 1 << 1,
    LS_FACT_NO_OFFSET = 1 << 2,
    LS_FACT_ANY_GROUPS = 1 << 3,
    LS_FACT_LARGE = 1 << 4,
    LS_FACT_STREAMING = 1 << 5,
    LS_FACT_DISJOINT = 1 << 6,
    LS_FACT_PADDED = 1 << 7,
    LS_FACT_ALIGNED = 1 << 8,
    LS_FACT_FEW_ITEMS = 1 << 9,
    LS_FACT_SPARE_ROWS = 1 << 10,

    /* A device asks for at most one of these two, since both fill in the known arguments. */
    LS_FACT_STABLE_VALUES = 1 << 11, /* arguments that are small and have never changed */
    LS_FACT_VALUES = 1 << 12,        /* arguments and the global size, whatever they are now */
};

/* A launch, with what the device has decided about it and what the compiler has said of its code.
 */
struct ls_variant_query {
    const struct ls_launch *launch;
    uint32_t size[3]; /* of the work-groups that the device will run */
    uint32_t lane_dimension;
    bool wide;
    bool ignores_groups;
    bool shares_rows;
    bool has_loops;
    bool is_trivial;   /* the launch is too short for a variant to gain anything */
    bool may_block;    /* this thread may use files, since no enqueue call is waiting for it */
    size_t code_bytes; /* of the general code, which tells how long a compilation will take */
    bool gains_little; /* neither the general code nor the variant can run this launch in lanes */

    /* The values that the compiler could make use of. */
    uint32_t stable_mask;      /* for LS_FACT_STABLE_VALUES: a bit for each argument */
    const uint32_t *arguments; /* for LS_FACT_VALUES: indices */
    uint32_t argument_count;
    bool uses_global_size;
};

/* Which of a kernel's arguments have kept one small value in all its launches. Starts as {0}. */
struct ls_argument_history {
    _Atomic uint8_t values[LS_MAX_KNOWN_ARGUMENTS];
};

bool ls_has_few_items(const struct ls_launch *launch);

/* Adds to `facts` those that are `wanted`, which is a set of enum ls_fact. */
void ls_gather_facts(struct ls_launch_facts *facts, unsigned wanted,
                     const struct ls_variant_query *query, struct ls_argument_history *history);

/* Whether the two are the same, except that `general` may know fewer values. */
bool ls_facts_cover(const struct ls_launch_facts *general, const struct ls_launch_facts *special);

/* The global size counts as one. */
static inline unsigned ls_count_values(const struct ls_launch_facts *facts)
{
    return facts->known_count + (facts->global_size[0] != 0);
}

static inline void ls_forget_values(struct ls_launch_facts *facts)
{
    memset(facts->global_size, 0, sizeof facts->global_size);
    facts->known_count = 0;
}

/* Facts are compared as bytes, padding included, so clear and copy them only with these. */

static inline void ls_clear_facts(struct ls_launch_facts *facts)
{
    memset(facts, 0, offsetof(struct ls_launch_facts, known));
}

static inline size_t ls_size_of_facts(const struct ls_launch_facts *facts)
{
    return offsetof(struct ls_launch_facts, known) + (facts->known_count * sizeof *facts->known);
}

static inline void ls_copy_facts(struct ls_launch_facts *to, const struct ls_launch_facts *from)
{
    memcpy(to, from, ls_size_of_facts(from));
}

static inline bool ls_facts_equal(const struct ls_launch_facts *a, const struct ls_launch_facts *b)
{
    return a->known_count == b->known_count &&
           memcmp((const char *)a, (const char *)b, ls_size_of_facts(a)) == 0;
}
