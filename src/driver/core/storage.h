/* The bytes of a memory object, which its sub-buffers and the images made from it share. Each
 * memory space that uses them has a copy, which stays at its address until the storage is freed. */
#pragma once

#include "driver/core/placement.h"

struct ls_storage {
    size_t size;
    bool uses_host_ptr; /* the host's copy is the program's own memory */
    bool pinned;  /* the host's copy is page-locked: fast for GPUs to reach, and slow to allocate */
    bool tracked; /* it can have several copies, and `placement` tells which are current */

    /* If it is tracked, the context's lock guards the rest. */
    struct ls_placement placement;
    uint64_t version; /* rises whenever a command may change the bytes */
    /* The queue whose launches have needed a texture source of it to be refreshed, or the storage
     * itself if they were not all on one in-order queue. It is only ever compared. */
    const void *_Atomic refreshed_for;
    cl_event migration;        /* the latest one, until it ends; see migration.h */
    struct ls_memory copies[]; /* one for each space, allocated on first need */
};

/* Makes the storage for a buffer with these flags. With CL_MEM_USE_HOST_PTR, `host_ptr` is the
 * host's copy. */
int ls_storage_create(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      bool tracked, struct ls_storage **result, struct ls_error *error);
void ls_storage_free(cl_context context, struct ls_storage *storage);

/* Allocates the copy in `space`, unless it exists. */
int ls_storage_allocate(cl_context context, struct ls_storage *storage, unsigned space,
                        struct ls_error *error);
