/* Decides which variant a launch runs, and when a variant is worth compiling. It follows the
 * device's policy and LOCKSTEP_SPECIALIZE. */
#pragma once

#include "driver/program/variant.h"

struct ls_selection {
    /* NULL if the launch is to run the general code. Otherwise it runs the variant's `code`, as
     * soon as there is any. */
    struct ls_variant *variant;
    bool waited; /* this thread has waited for the compiler */
};

/* Finds the launch's variant, and starts compiling it if it is hot. `*selection` is always valid
 * afterwards. An error comes only with LS_HOT_BY_TIME under LOCKSTEP_SPECIALIZE=always, which waits
 * for the compiler.
 */
int ls_select_variant(struct ls_variant_set *set, const struct ls_variant_query *query,
                      struct ls_selection *selection, struct ls_error *error);

/* The facts that even general code may be compiled for. None keeps it from running any launch. */
struct ls_general_kind {
    bool wide, few_items, is_flat;
};

struct ls_general_hooks {
    bool (*has_fallback)(const struct ls_launch *launch);
    /* A launch that is not wide is about to wait for a compiler, which leaves cores idle. */
    void (*before_waiting)(const struct ls_launch *launch);
};

/* Waits for the variant that assumes nothing, for a launch that cannot run the build's code. If
 * compiling it has failed before, it is tried again at once only if `has_fallback` says that the
 * device has no other code.
 *
 * The selection has no variant if the device is to use that other code (the result is then
 * CL_SUCCESS), or if memory ran out. `error` is set only if the variant could not be compiled. */
int ls_require_general_variant(struct ls_variant_set *set, const struct ls_launch *launch,
                               struct ls_general_kind kind, const struct ls_general_hooks *hooks,
                               struct ls_selection *selection, struct ls_error *error);

/* Starts compiling the variant that assumes nothing, which a launch is likely to require soon.
 * Returns false if that has been done before. */
bool ls_anticipate_general_variant(struct ls_variant_set *set, struct ls_general_kind kind);

/* Returns the record of that variant, or NULL if there is none yet. */
struct ls_variant *ls_find_general_variant(const struct ls_variant_set *set,
                                           struct ls_general_kind kind);

/* Does the same, but adds the record and looks in the kernel cache. NULL means a lack of memory. */
struct ls_variant *ls_recall_general_variant(struct ls_variant_set *set,
                                             struct ls_general_kind kind);

/* Returns the code of that variant, for a launch that could run the build's code but would gain by
 * this. If there is none yet, it starts the compiler and returns NULL, unless LOCKSTEP_SPECIALIZE
 * says to wait or not to compile. */
const void *ls_prefer_general_variant(struct ls_variant_set *set, struct ls_general_kind kind);

/* Time that other code has run in a variant's place, added up over the threads. */
struct ls_charge {
    uint64_t spent;    /* since the last charge */
    uint64_t expected; /* in the rest of this launch */
    bool may_block;    /* as in struct ls_variant_query */
};

/* For LS_HOT_BY_TIME: counts the time, and orders or requests the variant when that is enough.
 * There is no need to once the variant has been requested. */
void ls_charge_variant(struct ls_variant *variant, struct ls_charge charge);

/* For LS_HOT_BY_TIME: a thread is about to run the general code for this long without a chance to
 * switch. If the variant is likely to come much sooner, this waits for it. */
void ls_await_variant_if_it_pays(struct ls_variant *variant, uint64_t nanoseconds);
