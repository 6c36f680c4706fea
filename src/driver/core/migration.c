#include "driver/core/migration.h"

static void end_migration(cl_event event)
{
    struct ls_storage *storage = ((cl_mem)event->command->retained)->storage;
    ls_lock(event->object.context);
    if (storage->migration == event)
        storage->migration = NULL;
    ls_unlock(event->object.context);
}

static struct ls_place place_in(const struct ls_storage *storage, unsigned space, size_t offset)
{
    return (struct ls_place){storage->copies[space].address + offset,
                             .on_host = space == LS_HOST_SPACE};
}

/* Makes the event that does `work` on `memory` in a device's space, for a command of `queue`. */
static int make_event(cl_mem memory, struct ls_work work, unsigned space, cl_command_queue queue,
                      cl_event *migration)
{
    /* On the queue of the command that needs it, the device keeps the two in order without a round
     * trip through the host's threads. */
    if (!queue->in_order || queue->space != space)
        queue = memory->object.context->spaces[space].transfer_queue;
    struct ls_error error;
    struct ls_command *command = ls_command_new(ls_for_one_run(queue), 0, 0, &error);
    if (!command)
        return error.code;
    command->retained = ls_retain(memory);
    command->work = work;
    cl_event event = ls_event_new(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, command);
    event->on_end = end_migration;
    event->is_migration = true;
    *migration = memory->storage->migration = event;
    return CL_SUCCESS;
}

static int make_migration(cl_mem memory, const struct ls_move *move, cl_command_queue queue,
                          cl_event *migration)
{
    cl_context context = memory->object.context;
    struct ls_storage *storage = memory->storage;
    struct ls_error error;
    if (ls_storage_allocate(context, storage, move->to, &error) != CL_SUCCESS)
        return error.code;
    /* Splitting first leaves nothing that can fail once the command exists. */
    if (!ls_placement_split(&storage->placement, move->start, move->end))
        return CL_OUT_OF_HOST_MEMORY;

    struct ls_work work = {LS_WORK_COPY, .copy = {place_in(storage, move->to, move->start),
                                                  place_in(storage, move->from, move->start),
                                                  {move->end - move->start, 1, 1}}};
    unsigned device_space = move->from == LS_HOST_SPACE ? move->to : move->from;
    int code = make_event(memory, work, device_space, queue, migration);
    if (code == CL_SUCCESS)
        ls_placement_record(&storage->placement, move->start, move->end, move->to, false);
    return code;
}

static int refresh_if_stale(const struct ls_use *use, cl_command_queue queue, cl_event *migration)
{
    struct ls_storage *storage = use->memory->storage;
    struct ls_image_textures *textures = &use->memory->image.textures[use->space];
    bool tiled = use->access & LS_SAMPLES_TILES;
    if (textures->refreshed[tiled] == storage->version + 1) {
        /* No command announces a change of SVM, so each refresh serves one launch. */
        storage->version += use->memory->in_svm;
        return CL_SUCCESS;
    }
    struct ls_work work = {LS_WORK_REFRESH, .refreshed = textures->sources[tiled]};
    int code = make_event(use->memory, work, use->space, queue, migration);
    if (code != CL_SUCCESS)
        return code;
    textures->refreshed[tiled] = storage->version + 1;
    bool is_alone = queue->in_order && (!storage->refreshed_for || storage->refreshed_for == queue);
    storage->refreshed_for = is_alone ? (const void *)queue : storage;
    return CL_SUCCESS;
}

int ls_prepare_use(const struct ls_use *use, cl_command_queue queue, cl_event *migration)
{
    *migration = NULL;
    struct ls_storage *storage = use->memory->storage;
    struct ls_placement *placement = &storage->placement;
    size_t start = use->memory->offset + use->offset, end = start + use->size;
    struct ls_move move;
    if (storage->tracked && (use->access & LS_READS) &&
        ls_placement_find_move(placement, start, end, use->space, &move))
        return make_migration(use->memory, &move, queue, migration);
    if (use->access & (LS_SAMPLES | LS_SAMPLES_TILES))
        return refresh_if_stale(use, queue, migration);
    if (!storage->tracked || !(use->access & LS_REPLACES))
        return CL_SUCCESS;
    storage->version++;
    return ls_placement_record(placement, start, end, use->space, true) ? CL_SUCCESS
                                                                        : CL_OUT_OF_HOST_MEMORY;
}

void ls_end_uses(cl_event event)
{
    const struct ls_command *command = event->command;
    for (const struct ls_use *use = command->uses; use < command->uses + command->use_count;
         use++) {
        struct ls_storage *storage = use->memory->storage;
        const void *reader = storage->refreshed_for;
        if (reader && reader != event->queue && (use->access & LS_REPLACES)) {
            ls_lock(event->object.context);
            storage->version++;
            ls_unlock(event->object.context);
        }
    }
}
