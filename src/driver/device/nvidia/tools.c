#include "driver/device/nvidia/tools.h"

#include "common/base/settings.h"

#include <pthread.h>
#include <stdlib.h>

static struct {
    bool sanitizer, profiler;
} tools;

/* compute-sanitizer and Nsight Compute set these for the program that they start. */
static void read_environment(void)
{
    tools.sanitizer = secure_getenv("NV_SANITIZER_INJECTION_PORT_BASE");
    tools.profiler = secure_getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR");
}

static void detect_tools(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

bool ls_gpu_is_sanitized(void)
{
    detect_tools();
    return tools.sanitizer;
}

bool ls_gpu_lines_wanted(void)
{
    detect_tools();
    uint64_t when = ls_setting(LS_SETTING_SYMBOLS);
    return when == LS_SYMBOLS_ALWAYS ||
           (when == LS_SYMBOLS_AUTO && (tools.sanitizer || tools.profiler));
}
