/* How the NVIDIA device launches the code that the compiler made.
 *
 * An entry's parameters are the kernel's arguments, each as the argument block holds it, and then
 * an ls_nvptx_grid. That parameter goes on with an ls_texture_object for each of the kernel's
 * textures. A work-group is a block of threads, and its local memory is the block's dynamic shared
 * memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LS_NVPTX_NAME_SIZE = 256 };

/* The entry for the `index`th of a binary's kernels. It has the kernel's own name, which NVIDIA's
 * tools show. If PTX reserves that name or cannot spell it, the entry has `k`, the index, `$`, and
 * as much of the name as can be spelled. */
void ls_nvptx_entry_name(unsigned index, const char *kernel, char entry[LS_NVPTX_NAME_SIZE]);

/* Where a grid lies in its range. A range takes several grids if its groups differ in size or are
 * more than one grid can hold. */
struct ls_nvptx_grid {
    uint64_t first[3]; /* the global id of its first work-item, offset included */
    uint64_t first_group[3];
    uint64_t group_count[3]; /* this and what follows are the whole range's */
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t enqueued_size[3];
    uint64_t dimensions;
    uint64_t largest_buffer; /* in bytes, of those that the launch can reach */
    uint64_t zero;           /* always 0, which no compiler can know */
    void *printf_buffer;
    void *variables;
};

enum {
    LS_NVPTX_WARP = 32,
    LS_NVPTX_SCHEDULERS = 4,       /* in a multiprocessor, from sm_70 on */
    LS_NVPTX_REGISTERS = 64 << 10, /* likewise */
    LS_NVPTX_MAX_GROUP = 1024,
    LS_NVPTX_MAX_SPECIALIZABLE = 4,
    LS_NVPTX_NARROW_LIMIT = 0x7f000000,
    LS_NVPTX_WIDEST_ACCESS = 16, /* bytes */
};

/* What one kernel's code needs from the device, and what it leaves to the device's choice. */
struct ls_nvptx_traits {
    /* Nothing in the kernel can tell how items are grouped. Blocks may then have any size, and
     * threads past the range's end in dimension 0 do nothing. */
    bool ignores_groups;
    uint32_t items_per_thread;    /* above 1 only if it ignores groups */
    uint32_t coarsened_dimension; /* in which those lie; threads past its end do nothing either */
    bool shares_rows;             /* a variant could give a thread several rows, and gain by it */
    bool is_brief;                /* a thread ends sooner than a launch can start */

    /* The values that bound its loops or that it divides by, and so are worth knowing in a
     * variant. */
    bool global_size_specializable;
    uint32_t specializable_count;
    uint32_t specializable[LS_NVPTX_MAX_SPECIALIZABLE]; /* the indices of integer arguments */
};
