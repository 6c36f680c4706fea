/* Migrations are the copies that the driver adds to bring a command's data into the memory space
 * where the command uses it. Refreshing a texture source that is a copy counts as one too.
 *
 * A storage's placement is updated when a command goes to its device, not when it ends. That is
 * soon enough, because whatever must see the command's result either follows it on the same
 * in-order queue or waits for it.
 *
 * The first two functions need the context's lock. */
#pragma once

#include "driver/core/event.h"

/* The unfinished migration, if any, that the placement of this use's storage already counts on. */
static inline cl_event ls_pending_migration(const struct ls_use *use)
{
    return use->memory->storage->migration;
}

/* Takes one step towards `use` by a command of `queue`. If data has yet to move, it sets
 * `*migration` to a new event, which the caller enqueues before it asks again. Otherwise it sets it
 * to NULL and records the use in the placement. Returns CL_SUCCESS or the reason why the command
 * cannot run. */
int ls_prepare_use(const struct ls_use *use, cl_command_queue queue, cl_event *migration);

/* Call this when a command has run. Another queue may have refreshed a texture source while the
 * command was writing a part of the image, and this makes that source stale again. */
void ls_end_uses(cl_event event);
