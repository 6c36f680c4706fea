#include "driver/program/facts.h"

#include "driver/device/launch.h"

static bool is_large(const struct ls_launch *launch)
{
    /* In a shorter row, too many of the threads are at an edge. */
    enum { WAVES = 4, LONG_ROW = 2048 };
    uint64_t wave = launch->module->device->facts.resident_items;
    return ls_count_items(&launch->range) >= WAVES * wave && launch->range.global[0] >= LONG_ROW;
}

bool ls_has_few_items(const struct ls_launch *launch)
{
    /* On a GPU, this share of the threads can each have the most registers. */
    enum { ITEMS_A_UNIT = 2, SHARE = 8 };
    const struct ls_device_facts *facts = &launch->module->device->facts;
    return ls_count_items(&launch->range) <=
           ls_max((uint64_t)ITEMS_A_UNIT * facts->compute_units, facts->resident_items / SHARE);
}

static uint32_t count_spare_rows(const struct ls_variant_query *query)
{
    enum { MOST = 8, FEWEST = 4, SHARE = 8 }; /* of the GPU's threads must remain */
    const struct ls_range *range = &query->launch->range;
    uint64_t needed = query->launch->module->device->facts.resident_items / SHARE;
    for (uint64_t rows = MOST; query->shares_rows && rows >= FEWEST; rows /= 2)
        if (ls_count_items(range) >= rows * needed && range->global[1] >= rows * query->size[1])
            return (uint32_t)rows;
    return 0;
}

static bool is_streaming(const struct ls_launch *launch, bool has_loops)
{
    /* A few work-items in a large buffer probably touch little of it. */
    enum { ITEM_BYTES = 128, LOOPING_ITEM_BYTES = 64 << 10 };
    uint64_t each = has_loops ? LOOPING_ITEM_BYTES : ITEM_BYTES;
    uint64_t items = ls_min(ls_count_items(&launch->range), UINT32_MAX);
    uint64_t bytes = 0;
    for (size_t i = 0; i < launch->extent_count; i++)
        bytes += ls_min(launch->extents[i].size, items * each);
    return bytes > launch->module->device->facts.cache_bytes / 2 * 3;
}

/* A program may pass the distance between two buffers, to reach one through the other. Such a
 * distance is at least the size of the buffer that it is measured from. */
static bool may_pass_a_distance(const struct ls_launch *launch)
{
    enum { LARGEST_ELEMENT = 256 };
    const struct ls_kernel_description *kernel = ls_launched_kernel(launch);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        uint64_t offset = kernel->arguments[i].may_be_distance ? ls_launch_argument(launch, i) : 0;
        for (size_t k = 0; offset && k < launch->extent_count; k++)
            if (offset >= launch->extents[k].size / LARGEST_ELEMENT)
                return true;
    }
    return false;
}

static bool is_disjoint(const struct ls_launch *launch)
{
    const struct ls_extent *extents = launch->extents;
    for (size_t i = 0; i < launch->extent_count; i++)
        for (size_t j = 0; j < i; j++)
            if ((uintptr_t)extents[i].address - (uintptr_t)extents[j].address < extents[j].size ||
                (uintptr_t)extents[j].address - (uintptr_t)extents[i].address < extents[i].size)
                return false;
    return !launch->indirect && !may_pass_a_distance(launch);
}

static bool is_padded(const struct ls_launch *launch)
{
    for (size_t i = 0; i < launch->extent_count; i++)
        if (!launch->extents[i].padded)
            return false;
    return !launch->indirect;
}

static bool is_aligned(const struct ls_launch *launch)
{
    const struct ls_kernel_description *kernel = ls_launched_kernel(launch);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        enum ls_argument_kind kind = kernel->arguments[i].kind;
        if (kind == LS_ARGUMENT_GLOBAL || kind == LS_ARGUMENT_CONSTANT)
            bits |= ls_launch_argument(launch, i);
    }
    return bits % LS_NVPTX_WIDEST_ACCESS == 0;
}

/* Records an argument's value, and returns whether it is small and has never been another. */
static bool is_stable(_Atomic uint8_t *history, uint64_t value)
{
    enum { LARGEST = 64, UNSEEN = 0, VARIES = UINT8_MAX };
    uint8_t seen = *history;
    bool stable = value >= 1 && value <= LARGEST && (seen == UNSEEN || seen == value);
    uint8_t now = stable ? (uint8_t)value : VARIES;
    if (now != seen)
        *history = now;
    return stable;
}

static void add_stable_values(struct ls_launch_facts *facts, const struct ls_variant_query *query,
                              struct ls_argument_history *history)
{
    uint32_t count = ls_launched_kernel(query->launch)->argument_count;
    for (unsigned i = 0; i < ls_min(count, LS_MAX_KNOWN_ARGUMENTS); i++) {
        if (!(query->stable_mask & (1U << i)))
            continue;
        uint64_t value = ls_launch_argument(query->launch, i);
        if (is_stable(&history->values[i], value))
            facts->known[facts->known_count++] = (struct ls_known_argument){i, value};
    }
}

static void add_values(struct ls_launch_facts *facts, const struct ls_variant_query *query)
{
    for (int d = 0; d < 3 && query->uses_global_size; d++)
        facts->global_size[d] = query->launch->range.global[d];
    for (uint32_t i = 0; i < query->argument_count; i++)
        facts->known[facts->known_count++] = (struct ls_known_argument){
            query->arguments[i], ls_launch_argument(query->launch, query->arguments[i])};
}

void ls_gather_facts(struct ls_launch_facts *facts, unsigned wanted,
                     const struct ls_variant_query *query, struct ls_argument_history *history)
{
    const struct ls_launch *launch = query->launch;
    const size_t *offset = launch->range.offset;
    memcpy(facts->size, query->size, sizeof facts->size);
    facts->lane_dimension = query->lane_dimension;
    if (wanted & LS_FACT_WIDE)
        facts->wide = query->wide;
    if (wanted & LS_FACT_SMALL_BUFFERS)
        facts->small_buffers = ls_launch_largest_buffer(launch) < LS_NVPTX_NARROW_LIMIT;
    if (wanted & LS_FACT_NO_OFFSET)
        facts->no_offset = (offset[0] | offset[1] | offset[2]) == 0;
    if (wanted & LS_FACT_ANY_GROUPS)
        facts->any_groups = query->ignores_groups;
    if (wanted & LS_FACT_LARGE)
        facts->large = query->ignores_groups && is_large(launch);
    if (wanted & LS_FACT_STREAMING)
        facts->streaming = is_streaming(launch, query->has_loops);
    if (wanted & LS_FACT_DISJOINT)
        facts->disjoint = is_disjoint(launch);
    if (wanted & LS_FACT_PADDED)
        facts->padded = is_padded(launch);
    if (wanted & LS_FACT_FEW_ITEMS)
        facts->few_items = ls_has_few_items(launch);
    if (wanted & LS_FACT_SPARE_ROWS)
        facts->spare_rows = count_spare_rows(query);
    if (wanted & LS_FACT_ALIGNED)
        facts->aligned = is_aligned(launch);
    if (wanted & LS_FACT_STABLE_VALUES)
        add_stable_values(facts, query, history);
    if (wanted & LS_FACT_VALUES)
        add_values(facts, query);
}

bool ls_facts_cover(const struct ls_launch_facts *general, const struct ls_launch_facts *special)
{
    enum { SIZE = offsetof(struct ls_launch_facts, known_count) };
    struct ls_launch_facts reduced;
    memcpy(&reduced, special, SIZE);
    if (general->global_size[0] == 0)
        memset(reduced.global_size, 0, sizeof reduced.global_size);
    bool covers = memcmp((const char *)general, (const char *)&reduced, SIZE) == 0;
    for (uint32_t i = 0; covers && i < general->known_count; i++) {
        const struct ls_known_argument *known =
            ls_find_known_argument(special, general->known[i].argument);
        covers = known && known->value == general->known[i].value;
    }
    return covers;
}
