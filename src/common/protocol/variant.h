/* A variant is one kernel, compiled again for launches of which certain facts are true. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LS_MAX_KNOWN_ARGUMENTS = 32 };

/* What the compiler may assume in a variant. All zero gives the code that a build makes. A device
 * leaves at zero the facts that it does not use. */
struct ls_launch_facts {
    /* If this is not zero, every work-group has this size. On the CPU, for a kernel that ignores
     * groups, it says only that each call's size[0] is a multiple of this size[0]. On NVIDIA it
     * also says that the range is one grid, whose ids are below LS_NVPTX_NARROW_LIMIT. */
    uint32_t size[3];
    uint32_t global_size[3]; /* zero if unknown */

    /* On the CPU, the general code's ls_cpu_traits.lane_dimension. `size` is already exchanged. */
    uint32_t lane_dimension;
    /* 0 for the cost model's own choice, or else one of that variant's `alternatives`, from 1. */
    uint32_t alternative;
    /* If not 0, a GPU is still full with this many rows of the range in each thread. */
    uint32_t spare_rows;

    bool wide;          /* an id or a buffer reaches LS_CPU_NARROW_LIMIT */
    bool small_buffers; /* every buffer within the kernel's reach is below LS_NVPTX_NARROW_LIMIT */
    bool no_offset;     /* the global offset is zero */
    bool any_groups;    /* the general code ignores groups, and the device makes use of that */
    bool large;         /* the range has long rows, and fills the device several times over */
    bool streaming;     /* the buffers far exceed the last-level cache, so stores may bypass it */
    bool disjoint;  /* no two buffer arguments overlap, and the kernel reaches no other buffer */
    bool padded;    /* LS_CPU_PADDING bytes past the end of each buffer argument are readable */
    bool few_items; /* they are too few to fill the lanes of all cores, or a GPU */
    bool is_flat;   /* the range is too short in the dimension that the build chose for its lanes */
    bool aligned;   /* each buffer starts at a multiple of LS_NVPTX_WIDEST_ACCESS */

    /* The integer arguments whose values are known. These stay last, so that the unused entries
     * need be neither copied nor compared. */
    uint32_t known_count;
    struct ls_known_argument {
        uint64_t argument; /* its index */
        uint64_t value;
    } known[LS_MAX_KNOWN_ARGUMENTS];
};

/* Returns NULL if the value of the argument at `index` is not known. */
static inline const struct ls_known_argument *
ls_find_known_argument(const struct ls_launch_facts *facts, uint32_t index)
{
    for (uint32_t i = 0; i < facts->known_count; i++)
        if (facts->known[i].argument == index)
            return &facts->known[i];
    return NULL;
}
