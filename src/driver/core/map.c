#include "driver/core/map.h"

#include "driver/check/check.h"
#include "driver/core/svm_move.h"

#include <stdlib.h>

static int add_mapping(cl_mem memory, const struct ls_mapping *mapping, struct ls_error *error)
{
    struct ls_mapping *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *mapping;
    if (copy && ls_memory_add_mapping(memory, copy))
        return CL_SUCCESS;
    free(copy);
    return ls_out_of_memory(error);
}

static int enqueue_for_mapping(struct ls_enqueue_params params, const struct ls_mapping *mapping,
                               struct ls_command *command, struct ls_error *error)
{
    params.mapping = mapping;
    return ls_enqueue(&params, command, error);
}

int ls_enqueue_map(const struct ls_enqueue_params *params, const struct ls_box *box,
                   const size_t size[3], cl_map_flags flags, void **pointer, struct ls_error *error)
{
    enum ls_access access = LS_UPDATES;
    if (flags == CL_MAP_READ)
        access = LS_READS;
    else if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        access = LS_REPLACES;
    struct ls_use use = ls_box_use(box, size, access, LS_HOST_SPACE);

    struct ls_command *command =
        ls_command_new(ls_for_one_run(params->queue), 1, sizeof(struct ls_extent), error);
    if (!command)
        return error->code;
    char *address = NULL;
    int code = ls_command_add_use(command, use, &address, error);
    struct ls_mapping mapping = {NULL, address, use.offset, use.size, access != LS_READS};
    if (code == CL_SUCCESS)
        code = add_mapping(box->memory, &mapping, error);
    if (!ls_command_finish(command, code))
        return code;
    if (box->memory->in_svm)
        ls_svm_record_map(command, params->queue, address, use.size);
    code = enqueue_for_mapping(*params, &mapping, command, error);
    if (code != CL_SUCCESS) {
        free(ls_memory_take_mapping(box->memory, address));
        return code;
    }
    if (ls_checking && mapping.writes)
        ls_check_on_host_write(address, use.size);
    *pointer = address;
    return CL_SUCCESS;
}

static struct ls_command *record_unmap(cl_command_queue queue, cl_mem memory,
                                       const struct ls_mapping *mapping, struct ls_error *error)
{
    struct ls_command *command =
        ls_command_new(ls_for_one_run(queue), 2, sizeof(struct ls_extent), error);
    if (command && memory->in_svm)
        ls_svm_record_unmap(command, queue, mapping->pointer);
    if (!command || !mapping->writes)
        return command;
    if (ls_checking)
        ls_check_on_host_write(mapping->pointer, mapping->size);

    /* The host has written the bytes, and this queue's device is the likeliest to want them. */
    struct ls_use written = {memory, mapping->offset, mapping->size, LS_REPLACES, LS_HOST_SPACE};
    struct ls_use wanted = {memory, mapping->offset, mapping->size, LS_READS, queue->space};
    char *address;
    ls_command_add_use(command, written, NULL, error);
    return ls_command_finish(command, ls_command_add_use(command, wanted, &address, error));
}

int ls_enqueue_unmap(const struct ls_enqueue_params *params, cl_mem memory,
                     struct ls_mapping *mapping, struct ls_error *error)
{
    struct ls_command *command = record_unmap(params->queue, memory, mapping, error);
    int code = enqueue_for_mapping(*params, mapping, command, error);
    if (code == CL_SUCCESS || !ls_memory_add_mapping(memory, mapping))
        free(mapping);
    return code;
}
