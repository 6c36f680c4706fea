/* Shared virtual memory: a context's allocations, found by any address within them. */
#pragma once

#include "driver/core/context.h"

int ls_svm_allocate(cl_context context, size_t size, bool fine_grained, void **pointer,
                    struct ls_error *error);

/* Returns false if no allocation starts at `pointer`. `event` is that of the command which frees
 * it, or NULL for clSVMFree. */
bool ls_svm_free(cl_context context, const void *pointer, cl_event event);
void ls_svm_free_all(cl_context context);

/* The allocation that `pointer` lies in, or just past. Its address is NULL if there is none. */
struct ls_extent ls_svm_find(cl_context context, const void *pointer);

/* Whether `pointer` lies in an allocation whose pages move between the host and the GPUs. */
bool ls_svm_is_movable(cl_context context, const void *pointer);

/* These count an allocation's open maps. When the last one ends, the second returns a range that
 * covers all that were open together. Otherwise it returns one of no bytes. */
void ls_svm_note_map(cl_context context, const void *pointer, size_t size);
struct ls_extent ls_svm_note_unmap(cl_context context, const void *pointer);
