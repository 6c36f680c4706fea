/* Chooses variants under LS_HOT_BY_ITEMS. */
#pragma once

#include "driver/program/variant.h"

/* Counts the launch, and starts compiling its variant if that is hot. Returns the loaded variant
 * that knows the most of the launch, or NULL. `wanted` is a set of enum ls_fact. With `eager`,
 * every variant is hot, and this waits for the compiler. */
struct ls_variant *ls_select_by_items(struct ls_variant_set *set,
                                      const struct ls_variant_query *query, unsigned wanted,
                                      bool eager);
