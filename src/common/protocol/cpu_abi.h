/* How the CPU device calls the code that the compiler made. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All that a work-group can ask about itself. Unused dimensions have size 1 and offset 0. */
struct ls_cpu_group {
    uint64_t id[3];
    uint64_t first[3]; /* the global id of its first work-item, offset included */
    uint64_t size[3];  /* below enqueued_size in a non-uniform range's last group */
    uint64_t enqueued_size[3];
    uint64_t count[3]; /* of groups */
    uint64_t global_size[3];
    uint64_t global_offset[3];
    uint64_t dimensions;
    uint64_t largest_buffer; /* in bytes, of those that the launch can reach */
    void *printf_buffer;
    void *variables; /* the program-scope variables */
    void *checker;   /* an ls_check_thread, if the code has checks */
};

/* Runs one work-group. The symbol is LS_CPU_ENTRY_PREFIX and the kernel's name.
 *
 * `arguments` holds each argument at the offset in its description. A `local` pointer is a 64-bit
 * offset into `local`, which starts with the kernel's own local variables. `local` and `scratch`
 * belong to the calling thread. All three are aligned to LS_CPU_ALIGNMENT, and that many bytes
 * on each side of `local` and of `scratch` may be read, and written back unchanged. */
typedef void ls_cpu_entry(const struct ls_cpu_group *group, const void *arguments, void *local,
                          void *scratch);

#define LS_CPU_ENTRY_PREFIX "lockstep."

enum {
    LS_CPU_ALIGNMENT = 128,
    LS_CPU_PADDING = 4096,
    LS_CPU_MAX_LANES = 64,
    LS_CPU_BLOCKED_ROWS = 4,
    LS_CPU_PACKED_ROWS = 32,
    LS_CPU_MAX_ALTERNATIVES = 3,
    LS_CPU_LOCAL_BYTES = 256 << 10, /* of a group */
    LS_CPU_STACK = 8 << 20,
    LS_CPU_FIBER_STACK = 256 << 10, /* for each work-item of an FPGA design that is under way */
    LS_CPU_MAX_GROUP = 4096,        /* work-items, unless the kernel ignores groups */
    /* Ordinary code assumes that every global id, global size and buffer size is below this. */
    LS_CPU_NARROW_LIMIT = 0x7f000000,
};

/* What one kernel's code needs from the device, and what it leaves to the device's choice. */
struct ls_cpu_traits {
    uint32_t lanes; /* work-items that run at once; 1 on the scalar path */
    uint32_t sub_group_size;
    uint32_t steps; /* the most instructions that a work-item can run; 0 if that is unknown */
    /* A bit for each integer argument that bounds a loop or scales an index. */
    uint32_t specializable;
    /* If this is not 0, the code was compiled with this dimension and dimension 0 exchanged, and
     * the device exchanges them in every array of ls_cpu_group. Only general code chooses it, and
     * never checked, fallback or channel code. Variants are told through ls_launch_facts. */
    uint32_t lane_dimension;
    /* How many other ways to compile this variant have estimates so close that the device should
     * time them. They all give the same bits, and have the same `ignores_groups`. */
    uint32_t alternatives;
    uint64_t scratch_fixed;    /* bytes for each group */
    uint64_t scratch_per_item; /* and for each item, with size[0] rounded up to whole `lanes` */
    /* Nothing in the kernel can tell how items are grouped. The device may then cut the range into
     * any boxes, and need only fill in first, size, global_size, global_offset and dimensions. */
    bool ignores_groups;
    /* Neighbours in dimension 1 share loads in a loop. A variant for boxes of LS_CPU_BLOCKED_ROWS
     * rows can then compute several at once, and one for LS_CPU_PACKED_ROWS or more also copies
     * what they share to `scratch`. Both take boxes of any height, but lower ones slowly. */
    bool shares_rows;
    bool waits; /* a group may wait for an earlier one, so they must start in rising order */
};
