/* Memory objects. A buffer, an image or a pipe is a view of a range of some storage. */
#pragma once

#include "driver/core/storage.h"

/* A range that the program has mapped. */
struct ls_mapping {
    struct ls_mapping *next; /* another one with the same pointer */
    void *pointer;
    size_t offset, size;
    bool writes;
};

/* What the texture units of one device read for an image. */
struct ls_image_textures {
    /* The second source is a copy in tiles, for an image that is filtered again and again. */
    struct ls_texture_source *_Atomic sources[2];
    atomic_uint filtered; /* how often, since a kernel was last given the image to write */
    atomic_bool cannot_be_tiled;
    /* For a source that is a copy, one more than the storage's version when it was last refreshed,
     * or else 0. The context's lock guards these. */
    uint64_t refreshed[2];
};

/* An image's layout. The layers of a 1D array are slices of one row each here, as they are for
 * kernels. */
struct ls_image {
    cl_image_format format;
    size_t texel_size;
    size_t size[3]; /* texels, rows and slices; each at least 1 */
    size_t row_pitch, slice_pitch;
    _Atomic(cl_mem) descriptors[LS_MAX_SPACES]; /* internal buffers, made on first need */
    struct ls_image_textures *_Atomic textures; /* one for each space, made on first need */
};

struct _cl_mem {
    struct ls_object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    struct ls_storage *storage; /* the parent's, if there is one */
    size_t offset, size;        /* within the storage */
    cl_mem parent;              /* retained */
    bool has_properties;        /* it was given a list, which can only be empty */
    bool in_svm;                /* its host_ptr points into SVM */
    ls_destructors destructors;
    void *mappings; /* a search tree by pointer, under the context's lock like its count */
    cl_uint mapping_count;
    union {
        struct ls_image image;
        struct {
            cl_uint packet_size, capacity;
        } pipe;
    };
};

/* Makes a buffer with undefined contents, or with those at `host_ptr` if the flags have
 * CL_MEM_USE_HOST_PTR. buffer.h has the functions that give a new object its contents. */
int ls_memory_create(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                     cl_mem *memory, struct ls_error *error);

/* Makes a buffer that is a part of `parent`. */
int ls_memory_create_view(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size,
                          cl_mem *memory, struct ls_error *error);

static inline bool ls_is_image(cl_mem memory)
{
    return memory->type != CL_MEM_OBJECT_BUFFER && memory->type != CL_MEM_OBJECT_PIPE;
}

/* Whether destroying it could run destructor callbacks, its own or those of a parent. */
static inline bool ls_memory_has_destructors(cl_mem memory)
{
    while (memory && !memory->destructors)
        memory = memory->parent;
    return memory != NULL;
}

/* Gives the address of the object's first byte in `space`, and allocates that copy on first
 * need. */
int ls_memory_address(cl_mem memory, unsigned space, char **address, struct ls_error *error);

/* Allocates the object's copy on the context's only device, which is about to use it. A program
 * that times its first launch then does not time that too. The use will report any failure. */
void ls_memory_anticipate_use(cl_mem memory);

/* The object's mappings. Adding returns false if memory ran out. Taking removes the latest mapping
 * at `pointer`, and returns NULL if there is none. */
bool ls_memory_add_mapping(cl_mem memory, struct ls_mapping *mapping);
struct ls_mapping *ls_memory_take_mapping(cl_mem memory, const void *pointer);
cl_uint ls_memory_count_mappings(cl_mem memory);
