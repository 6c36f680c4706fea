/* The work that is in flight on one CUDA stream: it has been issued, but not yet seen to end.
 *
 * A *fence*, which is a CUDA event, follows each piece of work. When the GPU has passed it, the
 * work is *retired*: the host does its part, such as moving a download out of the staging memory,
 * and the submissions that end there are finished. Nothing here waits. One thread at a time may use
 * these functions, between ls_gpu_enter and ls_gpu_leave. */
#pragma once

#include "common/base/bytes.h"
#include "driver/device/nvidia/gpu.h"
#include "driver/device/nvidia/host_copy.h"

enum { LS_MAX_FENCES = 256, LS_MAX_STAGED = 4 << 20 };

/* How far an attempt to issue a submission has got. */
enum ls_progress {
    LS_PROGRESS_BLOCKED, /* nowhere; try again when a fence has been passed */
    LS_PROGRESS_PARTLY,  /* one piece further */
    LS_PROGRESS_ISSUED,
    LS_PROGRESS_FAILED, /* `failure` in struct ls_inflight says why */
};

struct ls_submission_list {
    struct ls_submission *first, *last;
};

struct ls_fence {
    cu_event passed, before, after; /* made when first needed */
    bool has_timer; /* `before` and `after` enclose the work, and `passed` is not used */
    bool has_start;
    uint64_t start;       /* the time of `before`, by ls_now() */
    unsigned submissions; /* how many end here */
    uint64_t staged;      /* the ring is free up to here afterwards */

    struct ls_rows download; /* from the ring, if `count` is not 0 */
    bool non_temporal;
    struct ls_span records, strings; /* of a launch that prints */
};

struct ls_inflight {
    struct ls_gpu *gpu;
    cu_stream stream;
    struct ls_submission_list submissions;
    struct ls_error failure;
    uint64_t launches;    /* that were issued one at a time */
    uint64_t last_end;    /* of the latest timed submission */
    unsigned clear_count; /* how many of the GPU's clears the stream waits for */

    struct ls_fence fences[LS_MAX_FENCES];
    unsigned oldest, count;
    unsigned downloads; /* how many of the fences have one */

    /* Page-locked staging memory. `taken` and `freed` only grow; positions are modulo `size`. */
    struct {
        char *memory;
        size_t size;
        uint64_t taken, freed;
    } ring;
};

void ls_submission_list_append(struct ls_submission_list *list, struct ls_submission *submission);
struct ls_submission *ls_submission_list_take(struct ls_submission_list *list);

/* Leaves a staging ring for copies of a few megabytes among the GPU's cached blocks. Nearly every
 * program needs one, and a launch that is first to move a buffer should not wait for it. */
void ls_prepare_staging(struct ls_gpu *gpu);

/* Makes later work wait until all the memory that has been allocated so far is cleared. */
void ls_inflight_await_clears(struct ls_inflight *inflight);

/* Returns the fence that will follow the work being issued now. There must be room for one. */
struct ls_fence *ls_inflight_next_fence(struct ls_inflight *inflight);

/* Reserves up to LS_MAX_STAGED bytes of the staging ring, until the next fence is passed. Returns
 * LS_PROGRESS_ISSUED on success. */
enum ls_progress ls_inflight_stage(struct ls_inflight *inflight, size_t size, char **memory);

/* If the submission is timed, has the GPU time the work from here to the next fence. */
void ls_inflight_start_timer(struct ls_inflight *inflight, const struct ls_submission *submission);

/* Returns LS_PROGRESS_ISSUED if `result` is success. Otherwise it fails as ls_cuda_check does. */
enum ls_progress ls_inflight_check(struct ls_inflight *inflight, int result, const char *action);

/* Records the next fence. The first `count` submissions of `issued` end there, and are moved out of
 * that list. */
void ls_inflight_add_fence(struct ls_inflight *inflight, struct ls_submission_list *issued,
                           unsigned count);

/* Retires the fences that the GPU has passed, and moves their submissions to `finished`. If the GPU
 * is lost, it moves all submissions to `failed` instead. Returns whether it retired any. */
bool ls_inflight_retire(struct ls_inflight *inflight, struct ls_submission_list *finished,
                        struct ls_submission_list *failed);
