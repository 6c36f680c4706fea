/* A command is recorded work, with everything that it needs in order to run: its arguments, the
 * memory that it uses, and references to both that memory and its code.
 *
 * It has no status and no place in a queue. Those belong to an event, which stands for one run of
 * it. Running does not change a command, so a reusable one can be enqueued any number of times,
 * even concurrently, on any queue with the context and the device that it was recorded for. The
 * addresses in it stay valid because a buffer's copy on a device never moves.
 *
 * transfer.h and launch.h record commands, and schedule.h enqueues them. */
#pragma once

#include "driver/core/memory.h"
#include "driver/core/queue.h"

/* How a command uses a range of a memory object. */
struct ls_use {
    cl_mem memory; /* retained */
    size_t offset, size;
    enum ls_access {
        LS_READS = 1,
        LS_REPLACES = 2, /* it writes every byte, so the old ones need not be fetched */
        LS_UPDATES = LS_READS | LS_REPLACES,
        LS_SAMPLES = 4,       /* it reads a copy of an image, which is its first texture source */
        LS_SAMPLES_TILES = 8, /* likewise for the second */
    } access;
    unsigned space; /* where the bytes must be */
};

struct ls_command {
    atomic_uint references;
    unsigned headroom;   /* as in its recorder */
    struct ls_use *uses; /* within this allocation */
    size_t use_count;
    void *retained; /* one more object that it keeps alive, such as a launch's code; or NULL */
    void *data;     /* within this allocation; what `work` points to, such as kernel arguments */
    struct ls_work work;
};

/* What a command is recorded for. */
struct ls_recorder {
    cl_command_queue queue; /* gives the context and the device; the command does not retain it */
    /* A command that will run only once is allocated with this many bytes in front of it for its
     * event, so that an ordinary enqueue costs one allocation. A reusable command has none. */
    unsigned headroom;
};

/* See ls_for_one_run in event.h for the other kind of recorder. */
static inline struct ls_recorder ls_for_reuse(cl_command_queue queue)
{
    return (struct ls_recorder){queue, 0};
}

/* Starts a command that does nothing, with room for `use_limit` uses and `data_size` bytes of data.
 * Like every function that records, it returns a command with one reference, or else NULL with the
 * reason in `error`. */
struct ls_command *ls_command_new(struct ls_recorder recorder, size_t use_limit, size_t data_size,
                                  struct ls_error *error);

/* Records a command that does nothing, and so serves only to order others. */
static inline struct ls_command *ls_record_marker(struct ls_recorder recorder,
                                                  struct ls_error *error)
{
    return ls_command_new(recorder, 0, 0, error);
}

/* Adds a use, and stores the address of its first byte in its space. `address` may be NULL, which
 * cannot fail, if that copy is known to exist. Before each run, the data of the uses is brought
 * into place in the order of these calls. */
int ls_command_add_use(struct ls_command *command, struct ls_use use, char **address,
                       struct ls_error *error);

/* Ends a recording. Returns the command if `code` is CL_SUCCESS, and otherwise releases it and
 * returns NULL. */
struct ls_command *ls_command_finish(struct ls_command *command, int code);

/* Only a reusable command can be retained. Returns its argument. */
struct ls_command *ls_command_retain(struct ls_command *command);
void ls_command_release(struct ls_command *command);

/* Releases the objects that the command refers to. An event calls this instead of
 * ls_command_release for a command that shares its allocation. */
void ls_command_release_objects(struct ls_command *command);
