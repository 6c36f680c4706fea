/* Cuts a range into the units that threads share. */
#pragma once

#include "common/protocol/cpu_abi.h"
#include "driver/device/grid.h"
#include "driver/device/launch.h"

/* Sets range->local to sizes that divide the range, fill vectors and leave work for each thread. */
void ls_choose_group(struct ls_range *range, size_t max_items, unsigned threads);

/* Exchanges dimension 0 with `dimension` in the offset and in both sizes. */
void ls_exchange_dimensions(struct ls_range *range, unsigned dimension);

/* Returns the grid of the range's work-groups. */
struct ls_grid ls_grid_of_groups(const struct ls_range *range);

/* For a kernel that ignores groups, the units are short stretches of single rows, which a thread
 * joins up again. `*multiple` divides the length of each, except perhaps a short one at the end of
 * a row. `lanes` are those of the general code. */
struct ls_grid ls_grid_of_rows(const struct ls_range *range, unsigned threads, uint32_t lanes,
                               uint32_t *multiple);

/* Fills in the fields that all of a launch's groups share. */
void ls_describe_range(const struct ls_range *range, const struct ls_grid *grid,
                       struct ls_cpu_group *group);

/* Returns a grid of narrow tiles. They are made lower if the threads would have too few to
 * share. */
struct ls_grid ls_grid_of_tiles(const struct ls_range *range, unsigned threads);

/* Replaces a grid of rows by such tiles, with a height that is a multiple of LS_CPU_BLOCKED_ROWS,
 * unless the range has too few rows. `variant_size` starts with the multiple for those rows, and
 * becomes the size to compile a variant for. `lanes` are those of the general code. */
void ls_use_blocks(const struct ls_range *range, unsigned threads, uint32_t lanes,
                   struct ls_grid *grid, uint32_t variant_size[3]);
