/* However a range is cut, each work-item runs once, and a variant gets only the sizes that it
 * assumes. */
#include "unit.h"

#include "driver/device/cpu/kernel/dispatch.h"
#include "driver/device/cpu/kernel/tiling.h"

#include <stdlib.h>

enum { ROUNDS = 1500 };

static struct ls_dispatcher dispatcher;
static unsigned char *visits;
static unsigned broken_promises;
static uint64_t specialized_items;

static void general_entry(const struct ls_cpu_group *group)
{
    const uint64_t *size = group->global_size;
    for (int d = 0; d < 3; d++)
        broken_promises +=
            !dispatcher.general->traits.ignores_groups &&
            group->first[d] != group->global_offset[d] + (group->id[d] * dispatcher.grid.size[d]);
    for (uint64_t i = 0; i < group->size[0] * group->size[1] * group->size[2]; i++) {
        uint64_t x = group->first[0] - group->global_offset[0] + (i % group->size[0]);
        uint64_t y =
            group->first[1] - group->global_offset[1] + (i / group->size[0] % group->size[1]);
        uint64_t z =
            group->first[2] - group->global_offset[2] + (i / group->size[0] / group->size[1]);
        visits[(((z * size[1]) + y) * size[0]) + x]++;
    }
}

static void specialized_entry(const struct ls_cpu_group *group)
{
    if (dispatcher.general->traits.ignores_groups)
        broken_promises += group->size[0] % dispatcher.specialized_size[0] != 0;
    else
        for (int d = 0; d < 3; d++)
            broken_promises += group->size[d] != dispatcher.specialized_size[d];
    specialized_items += group->size[0] * group->size[1] * group->size[2];
    general_entry(group);
}

static struct ls_range random_range(uint64_t *seed)
{
    struct ls_range range = {.dimensions = 3};
    for (int d = 0; d < 3; d++) {
        range.offset[d] = random_below(seed, 100);
        range.global[d] = 1 + random_below(seed, d == 0 ? 700 : d == 1 ? 14 : 4);
        range.local[d] = 1 + random_below(seed, d == 0 ? 70 : 4);
    }
    return range;
}

static void dispatch_in_random_batches(const struct ls_range *range, struct ls_cpu_traits traits,
                                       uint64_t *seed)
{
    struct ls_code general = {.entry = (ls_function *)general_entry, .traits = traits};
    struct ls_code specialized = {.entry = (ls_function *)specialized_entry, .traits = traits};
    dispatcher = (struct ls_dispatcher){.workspace = ls_thread_workspace(1), .general = &general};
    dispatcher.specialized = &specialized;
    for (int d = 0; d < 3; d++) {
        dispatcher.group.global_size[d] = range->global[d];
        dispatcher.group.global_offset[d] = range->offset[d];
        dispatcher.specialized_size[d] = (uint32_t)range->local[d];
    }
    dispatcher.grid = traits.ignores_groups ? ls_grid_of_rows(range, 1 + random_below(seed, 16),
                                                              1U << random_below(seed, 5),
                                                              &dispatcher.specialized_size[0])
                                            : ls_grid_of_groups(range);

    if (traits.ignores_groups && dispatcher.grid.size[0] == LS_CPU_MAX_LANES &&
        random_below(seed, 2))
        dispatcher.grid = ls_grid_of_tiles(range, 1);
    if (traits.ignores_groups && random_below(seed, 2))
        ls_use_blocks(range, 1, traits.lanes, &dispatcher.grid, dispatcher.specialized_size);

    size_t items = ls_count_items(range);
    visits = calloc(items, 1);
    specialized_items = 0;
    for (uint64_t first = 0, end = 0; first < dispatcher.grid.units; first = end) {
        end = first + 1 + random_below(seed, dispatcher.grid.units - first);
        assert_true(ls_dispatch_units(&dispatcher, first, end));
    }
    size_t once = 0;
    for (size_t i = 0; i < items; i++)
        once += visits[i] == 1;
    free(visits);
    assert_int_equal(once, items);
    assert_int_equal(broken_promises, 0);
    if (traits.ignores_groups)
        assert_in_range(specialized_items, items - (items / 8), items);
}

static void each_item_runs_once(void **state)
{
    (void)state;
    for (uint64_t seed = 1, round = 0; round < ROUNDS; round++) {
        struct ls_range range = random_range(&seed);
        struct ls_cpu_traits traits = {
            .lanes = 16,
            .scratch_per_item = round % 3 == 0 ? 8 : 0,
            .ignores_groups = round % 2,
        };
        dispatch_in_random_batches(&range, traits, &seed);
    }
}

static void chosen_groups_divide_the_range(void **state)
{
    (void)state;
    for (uint64_t seed = 2, round = 0; round < ROUNDS; round++) {
        struct ls_range range = random_range(&seed);
        size_t limit = 1 + random_below(&seed, 300);
        ls_choose_group(&range, limit, 1 + random_below(&seed, 16));
        assert_in_range(range.local[0] * range.local[1] * range.local[2], 1, limit);
        for (int d = 0; d < 3; d++)
            assert_int_equal(range.global[d] % range.local[d], 0);
    }
}

static size_t unit_of(size_t items, unsigned threads, uint32_t lanes)
{
    struct ls_range range = {.dimensions = 1, .global = {items, 1, 1}};
    uint32_t multiple = 0;
    return ls_grid_of_rows(&range, threads, lanes, &multiple).size[0];
}

static void few_items_are_shared_evenly_unless_that_empties_lanes(void **state)
{
    (void)state;
    assert_int_equal(unit_of(22, 2, 1), 4);
    assert_int_equal(unit_of(22, 2, 8), 8);
    assert_int_equal(unit_of(130, 2, 1), LS_CPU_MAX_LANES);
    assert_int_equal(unit_of(65 * 64, 64, 8), 8);
    assert_int_equal(unit_of(1 << 20, 64, 8), LS_CPU_MAX_LANES);
}

static void blocks_are_packed_only_if_they_are_high(void **state)
{
    (void)state;
    struct ls_range range = {.dimensions = 2, .global = {1000, 1000, 1}};
    for (unsigned threads = 1; threads <= 256; threads *= 2) {
        uint32_t size[3] = {0, 1, 1};
        struct ls_grid grid = ls_grid_of_rows(&range, threads, 8, &size[0]);
        ls_use_blocks(&range, threads, 8, &grid, size);
        assert_int_equal(size[0], 32); /* only 8 items of each row are left to the general code */
        assert_int_equal(size[1], threads <= 32 ? LS_CPU_PACKED_ROWS : LS_CPU_BLOCKED_ROWS);
        assert_int_equal(grid.size[1] % size[1], 0);
    }
    range = (struct ls_range){.dimensions = 2, .global = {1 << 20, 8, 1}};
    uint32_t size[3] = {0, 1, 1};
    struct ls_grid grid = ls_grid_of_rows(&range, 1, 8, &size[0]);
    ls_use_blocks(&range, 1, 8, &grid, size);
    assert_int_equal(size[1], LS_CPU_BLOCKED_ROWS);
}

static void an_exchange_moves_the_offset_and_both_sizes(void **state)
{
    (void)state;
    struct ls_range range = {3, {1, 2, 3}, {40, 50, 60}, {4, 5, 6}};
    const struct ls_range want = {3, {3, 2, 1}, {60, 50, 40}, {6, 5, 4}};
    ls_exchange_dimensions(&range, 0);
    ls_exchange_dimensions(&range, 2);
    assert_int_equal(range.dimensions, want.dimensions);
    assert_memory_equal(range.offset, want.offset, sizeof want.offset);
    assert_memory_equal(range.global, want.global, sizeof want.global);
    assert_memory_equal(range.local, want.local, sizeof want.local);
}

static size_t chosen_width(size_t items, unsigned threads)
{
    struct ls_range range = {.dimensions = 1, .global = {items, 1, 1}};
    ls_choose_group(&range, LS_CPU_MAX_GROUP, threads);
    return range.local[0];
}

static void chosen_groups_fill_vectors_and_threads(void **state)
{
    (void)state;
    assert_int_equal(chosen_width(1 << 20, 4), 256);
    assert_int_equal(chosen_width(1000000, 4), 64);
    assert_int_equal(chosen_width(64, 4), 16);
    assert_int_equal(chosen_width(3, 4), 1);
}

static void the_faster_traversal_wins_whatever_the_guess(void **state)
{
    (void)state;
    struct ls_range range = {.dimensions = 2, .global = {1024, 1024, 1}};
    for (enum ls_traversal faster = 0; faster < LS_TRAVERSAL_COUNT; faster++) {
        for (uint64_t slow = 110; slow < 2000; slow *= 3) {
            struct ls_traversal_timings slots[LS_TIMING_SLOTS] = {0};
            unsigned slow_launches = 0;
            for (int launch = 0; launch < 50; launch++) {
                struct ls_traversal_timings *timings = ls_find_timings(slots, NULL, &range);
                enum ls_traversal traversal = ls_choose_traversal(timings, LS_TRAVERSE_ROWS);
                ls_record_timing(timings, traversal,
                                 launch == 0           ? 5000
                                 : traversal == faster ? 100
                                                       : slow);
                slow_launches += traversal != faster;
            }
            assert_in_range(slow_launches, 1, 3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_runs_once),
        cmocka_unit_test(the_faster_traversal_wins_whatever_the_guess),
        cmocka_unit_test(few_items_are_shared_evenly_unless_that_empties_lanes),
        cmocka_unit_test(blocks_are_packed_only_if_they_are_high),
        cmocka_unit_test(an_exchange_moves_the_offset_and_both_sizes),
        cmocka_unit_test(chosen_groups_divide_the_range),
        cmocka_unit_test(chosen_groups_fill_vectors_and_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
