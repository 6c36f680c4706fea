#include "driver/device/nvidia/prefetch.h"

/* A failure is ignored, since a page that has not moved still comes when it is touched. */
enum ls_progress ls_issue_prefetch(struct ls_inflight *inflight,
                                   const struct ls_submission *submission)
{
    const struct ls_prefetch *prefetch = &submission->work->prefetch;
    int device = prefetch->to_host ? LS_CU_DEVICE_CPU : inflight->gpu->handle;
    for (size_t i = 0; i < prefetch->count; i++)
        ls_cu.MemPrefetchAsync(prefetch->ranges[i].address, prefetch->ranges[i].size, device,
                               inflight->stream);
    return LS_PROGRESS_ISSUED;
}
