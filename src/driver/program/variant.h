/* The variants of a kernel, from their compilation to their unloading. A build's *general code*
 * suits any launch. A variant is faster, but suits only the launches that have its facts.
 *
 * A device describes what it wants in a policy, and keeps one set for each kernel. specialize.h
 * decides which variants to compile, and when. Every function here is thread-safe and takes no
 * lock, apart from those that create and destroy a set. */
#pragma once

#include "driver/device/device.h"
#include "driver/program/duel.h"
#include "driver/program/facts.h"
#include "driver/program/program.h"

#include <pthread.h>

/* How launches are counted toward the compilation of a variant. */
enum ls_hotness {
    /* Nanoseconds that the general code has run with these facts, in all launches so far. The
     * device measures them, and reports them with ls_charge_variant. */
    LS_HOT_BY_TIME,
    /* Work-items in the launches with these facts, for a device that does not time them. Such a
     * device's programs get their variants as they are loaded; see roster.h. */
    LS_HOT_BY_ITEMS,
};

struct ls_variant_policy {
    unsigned facts;              /* those that the device can use: a set of enum ls_fact */
    size_t max_compared_buffers; /* a launch with more is not tested for LS_FACT_DISJOINT */

    enum ls_hotness hotness;
    uint64_t threshold;            /* the count at which a variant is compiled */
    uint64_t threshold_per_byte;   /* for LS_HOT_BY_TIME: more for each of `code_bytes` */
    uint64_t min_items, max_items; /* that one launch counts for */
    uint64_t delay; /* for LS_HOT_BY_ITEMS: from a kernel's first launch to any compilation */

    /* Whether the device uses remember.h. A launch with new facts then looks in the kernel cache at
     * once, and compilers go on after the process has ended. */
    bool remembers;
    /* With `remembers` and LS_HOT_BY_TIME: the count at which a variant is *warm*. It is then
     * ordered for later processes, and compiled only on a core that is idle. */
    uint64_t warm_threshold;

    unsigned max_variants; /* that are compiled for one kernel because they are hot */
    unsigned value_quota;  /* of those, how many may have LS_FACT_VALUES */
    bool limits_compilers; /* at most LS_MAX_COMPILERS run in the background at once */

    /* Turns the compiler's reply, which has one kernel, into the device's own kind of code. It may
     * take over `*compiled` and leave that zeroed. On a background thread `device` is NULL, since
     * that thread may outlive it. */
    int (*load)(struct ls_device *device, struct ls_compiled *compiled, void **code,
                struct ls_error *error);
    void (*unload)(void *code);

    /* Optional. Without it, the thread that has compiled a variant loads it at once. With it, no
     * background thread calls `load` or `unload`: the reply waits for a launch on a thread for
     * which this returns true. `eager` is set under LOCKSTEP_SPECIALIZE=always, and for a roster.
     */
    bool (*may_load)(bool eager);
    /* For a roster: whether the building thread may wait for others that call `load`. */
    bool (*may_share_loading)(void);

    /* Optional. How many alternatives the compiler offers for this code. alternatives.h times them.
     */
    unsigned (*count_alternatives)(const void *code);
};

enum { LS_MAX_COMPILERS = 4 };

struct ls_variant_set {
    const struct ls_variant_policy *policy;
    const struct ls_module *module;
    unsigned kernel;

    _Atomic(struct ls_variant *) first; /* a list that only grows */
    atomic_uint count;                  /* of the list */
    atomic_uint background_requests, orders;
    struct ls_argument_history history;

    /* Only LS_HOT_BY_ITEMS uses these. */
    pthread_mutex_t lock;
    uint64_t first_launch; /* by ls_now(), or 0 */
    unsigned value_requests;
    atomic_bool has_unsaved_roster;
    struct ls_value_history {
        uint64_t value;
        uint64_t items; /* in the launches that have had it since it last changed */
    } values[3 + LS_NVPTX_MAX_SPECIALIZABLE]; /* the global size, and then the arguments */
};

/* The record of one combination of facts, whether or not it has been compiled. */
struct ls_variant {
    struct ls_variant *next;
    struct ls_variant_set *set; /* a background thread must not use it, as it may be gone */
    const struct ls_variant_policy *policy;
    atomic_uint references; /* one for the set, and one for a background thread */

    _Atomic uint64_t heat; /* as the policy's `hotness` counts it */
    /* For LS_HOT_BY_TIME: the heat at which it is hot, and at which it is next ordered. */
    _Atomic uint64_t threshold, next_order;
    bool is_listed; /* in the kernel's roster; the set's lock guards this */

    atomic_bool was_recalled;              /* the kernel cache has been searched for it */
    atomic_bool requested;                 /* a compilation has been started, or ruled out */
    atomic_bool is_given_up;               /* that compilation has failed, or was ruled out */
    atomic_uint compiling_in;              /* the fork generation while it runs, and otherwise 0 */
    atomic_uint handovers;                 /* counts them, for threads that wait for one */
    _Atomic uint64_t retry_at;             /* by ls_now(); 0 unless ls_variant_require has failed */
    _Atomic(struct ls_compiled *) pending; /* a reply that waits for `may_load` */
    _Atomic(void *) code;                  /* as `load` made it; NULL until then */

    /* The contest among its alternatives, which have records of their own. */
    struct ls_contest {
        atomic_bool is_over;
        _Atomic(struct ls_variant *) leader;     /* NULL while that is the variant itself */
        _Atomic(struct ls_variant *) challenger; /* NULL before the contest has begun */
        atomic_bool is_held;                     /* by the one thread that may use the rest */
        bool is_dueling;                         /* the challenger has code */
        struct ls_duel duel;
    } contest;

    struct ls_launch_facts facts;
};

/* `set` is zeroed. */
void ls_variant_set_init(struct ls_variant_set *set, const struct ls_variant_policy *policy,
                         const struct ls_module *module, unsigned kernel);

/* Unloads the variants on this thread. It does not wait for those that are being compiled: their
 * threads discard the result. */
void ls_variant_set_destroy(struct ls_variant_set *set);

/* Both return NULL if there is no such record. The second adds it first, unless the set is full or
 * memory has run out. */
struct ls_variant *ls_variant_find(const struct ls_variant_set *set,
                                   const struct ls_launch_facts *facts);
struct ls_variant *ls_variant_find_or_add(struct ls_variant_set *set,
                                          const struct ls_launch_facts *facts);

/* Loads the variant if the kernel cache has it. Only the first call for a variant looks. If another
 * process is compiling it, this raises its `threshold`. */
void ls_variant_recall(struct ls_variant *variant);

/* Starts compiling the variant in the background, unless it has been requested already. It stays
 * unrequested if too many compilers are running. After a failure the general code stays in use.
 *
 * With `hands_over`, this waits a few milliseconds at most until the work no longer depends on this
 * process. No way of ending the process can lose it then, not even one that runs no destructors. */
void ls_variant_request(struct ls_variant *variant, bool hands_over);

/* Loads the variant if the kernel cache has it by now, and otherwise orders it with that weight.
 * With `may_block` the order is handed over as above. Without, it all happens in the background. */
void ls_variant_order(struct ls_variant *variant, uint64_t weight, bool may_block);

/* Adds the variant to one of its set's counts, and returns whether that is within `max_variants`.
 * General code and alternatives are few anyway, so they are not counted. */
bool ls_variant_take_quota(const struct ls_variant *variant, atomic_uint *count);

/* A variant from a roster counts as hot too. */
static inline bool ls_is_hot_by_items(const struct ls_variant *variant)
{
    return variant->requested || variant->heat >= variant->policy->threshold;
}

bool ls_variant_is_compiling(const struct ls_variant *variant);

/* Sleeps while a request is being compiled, for at most `nanoseconds`. */
void ls_variant_await(struct ls_variant *variant, uint64_t nanoseconds);

/* Compiles the variant on this thread, unless it has code or gets it from a request that is under
 * way. CL_COMPILER_NOT_AVAILABLE means that no compiler could be run. */
int ls_variant_require(struct ls_variant *variant, struct ls_error *error);

/* These give the request under which remember.h keeps notes about a kernel or about one variant. */
struct ls_request ls_subject_of_set(const struct ls_variant_set *set);
struct ls_request ls_subject_of_variant(const struct ls_variant *variant);

/* Whether ls_variant_require has failed, and calling it again now would be a waste of time. */
bool ls_variant_has_failed(const struct ls_variant *variant);

/* Loads a reply that is pending, if the policy lets this thread do so. */
void ls_variant_load_pending(struct ls_variant *variant, bool eager);
