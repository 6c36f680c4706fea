#include "driver/core/svm.h"

#include "common/base/checked.h"
#include "driver/check/check.h"

#include <search.h>
#include <stdlib.h>

struct allocation {
    struct ls_memory memory; /* first, so that the tree can be searched with a struct ls_memory */

    /* How many maps are open, and the bytes that cover all those since none was. */
    size_t map_count, mapped_start, mapped_end;
};

/* SVM comes from the context's first GPU, since that suits every device. The CPU allocates it only
 * where there is no GPU. */
static struct ls_device *allocator(cl_context context)
{
    return context->spaces[context->space_count > 1 ? LS_HOST_SPACE + 1 : LS_HOST_SPACE].device;
}

/* SVM stays in the host's memory unless all the GPUs can move it. */
static enum ls_memory_kind choose_kind(cl_context context, bool fine_grained)
{
    for (unsigned space = LS_HOST_SPACE + 1; space < context->space_count; space++)
        if (!context->spaces[space].device->facts.migrates_svm)
            return LS_MEMORY_HOST;
    return fine_grained ? LS_MEMORY_SHARED_FINE : LS_MEMORY_SHARED;
}

/* Two allocations never overlap, so one that contains a byte compares equal to that byte. */
static int compare(const void *a, const void *b)
{
    const struct ls_memory *x = a, *y = b;
    if ((uintptr_t)x->address < (uintptr_t)y->address)
        return (uintptr_t)y->address - (uintptr_t)x->address < x->size ? 0 : -1;
    return (uintptr_t)x->address - (uintptr_t)y->address < y->size ? 0 : 1;
}

/* The allocation that has the byte at `pointer`, or NULL. Needs the context's lock. */
static struct ls_memory *find(cl_context context, const void *pointer)
{
    struct ls_memory byte = {.address = (char *)pointer, .size = 1};
    struct ls_memory **found = tfind(&byte, &context->svm, compare);
    return found ? *found : NULL;
}

static bool insert(cl_context context, const struct ls_memory *memory)
{
    struct allocation *record = malloc(sizeof *record);
    if (!record)
        return false;
    *record = (struct allocation){.memory = *memory};
    ls_lock(context);
    bool inserted = tsearch(record, &context->svm, compare) != NULL;
    ls_unlock(context);
    if (!inserted)
        free(record);
    return inserted;
}

int ls_svm_allocate(cl_context context, size_t size, bool fine_grained, void **pointer,
                    struct ls_error *error)
{
    struct ls_device *device = allocator(context);
    struct ls_memory memory = {
        .size = size, .kind = choose_kind(context, fine_grained), .owner = context->serial};
    int code = device->ops->allocate(device, &memory, error);
    if (code != CL_SUCCESS)
        return code;
    if (!insert(context, &memory)) {
        device->ops->release(device, &memory);
        return ls_out_of_memory(error);
    }
    *pointer = memory.address;
    return CL_SUCCESS;
}

bool ls_svm_free(cl_context context, const void *pointer, cl_event event)
{
    ls_lock(context);
    struct ls_memory *memory = find(context, pointer);
    bool starts_here = memory && memory->address == pointer;
    if (starts_here)
        tdelete(memory, &context->svm, compare);
    ls_unlock(context);
    if (!starts_here)
        return false;
    if (!ls_checking || !ls_check_on_svm_free(allocator(context), memory, event))
        allocator(context)->ops->release(allocator(context), memory);
    free(memory);
    return true;
}

static void release_node(const void *node, VISIT visit, void *device)
{
    if (visit == postorder || visit == leaf)
        ((struct ls_device *)device)->ops->release(device, *(struct ls_memory *const *)node);
}

void ls_svm_free_all(cl_context context)
{
    twalk_r(context->svm, release_node, allocator(context));
    tdestroy(context->svm, free);
}

struct ls_extent ls_svm_find(cl_context context, const void *pointer)
{
    struct ls_extent extent = {0};
    ls_lock(context);
    const struct ls_memory *memory = find(context, pointer);
    if (!memory && pointer)
        memory = find(context, (const char *)pointer - 1);
    if (memory)
        extent = (struct ls_extent){memory->address, memory->size, memory->padded};
    ls_unlock(context);
    return extent;
}

bool ls_svm_is_movable(cl_context context, const void *pointer)
{
    ls_lock(context);
    const struct ls_memory *memory = find(context, pointer);
    bool movable = memory && memory->kind != LS_MEMORY_HOST;
    ls_unlock(context);
    return movable;
}

void ls_svm_note_map(cl_context context, const void *pointer, size_t size)
{
    ls_lock(context);
    struct allocation *svm = (struct allocation *)find(context, pointer);
    if (svm) {
        size_t start = (const char *)pointer - svm->memory.address;
        bool first = svm->map_count++ == 0;
        svm->mapped_start = first ? start : ls_min(svm->mapped_start, start);
        svm->mapped_end = first ? start + size : ls_max(svm->mapped_end, start + size);
    }
    ls_unlock(context);
}

struct ls_extent ls_svm_note_unmap(cl_context context, const void *pointer)
{
    struct ls_extent mapped = {0};
    ls_lock(context);
    struct allocation *svm = (struct allocation *)find(context, pointer);
    if (svm && svm->map_count > 0 && --svm->map_count == 0)
        mapped = (struct ls_extent){.address = svm->memory.address + svm->mapped_start,
                                    .size = svm->mapped_end - svm->mapped_start};
    ls_unlock(context);
    return mapped;
}
