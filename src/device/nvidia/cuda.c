/* Finds NVIDIA's driver at run time. */
#include "device/nvidia/cuda.h"

#include "base/checked.h"
#include "os/clock.h"
#include "os/fork.h"
#include "os/thread.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_VERSION = 11040, EXIT_PATIENCE_SECONDS = 5 };

struct ls_cuda ls_cu;

static atomic_uint holders, exiting;
static _Thread_local bool held;
static unsigned opener; /* the incarnation that started CUDA */

#define SYMBOL(name, suffix, parameters) {"cu" #name #suffix, &ls_cu.name},

static const struct {
    const char *name;
    void *pointer;
} symbols[] = {LS_CUDA_FUNCTIONS(SYMBOL)};

void ls_cuda_hold(void)
{
    held = true;
    holders++;
    if (!exiting)
        return;
    ls_cuda_let_go();
    for (;;)
        ls_sleep_on(&exiting, 1, LS_FOREVER);
}

void ls_cuda_let_go(void)
{
    holders--;
    held = false;
}

bool ls_cuda_is_held(void)
{
    return held;
}

bool ls_cuda_is_exiting(void)
{
    return exiting;
}

static void wait_for_holders(void)
{
    exiting = 1;
    if (ls_incarnation() != opener)
        return; /* a forked child has the count but not the threads */
    uint64_t deadline = ls_now() + ((uint64_t)EXIT_PATIENCE_SECONDS * LS_SECOND);
    while (holders > 0 && ls_now() < deadline)
        ls_sleep_on(&exiting, 1, LS_MILLISECOND);
}

int ls_cuda_check_fork(struct ls_error *error)
{
    if (ls_incarnation() == opener)
        return CL_SUCCESS;
    return ls_fail(error, CL_OUT_OF_RESOURCES,
                   "this process was forked after its parent had looked for GPUs, and CUDA does "
                   "not work in such a child; fork first, or start a new program");
}

const char *ls_cuda_text(int result)
{
    const char *text = NULL;
    ls_cu.GetErrorString(result, &text);
    return text ? text : "an unknown error";
}

int ls_cuda_check(int result, const char *action, struct ls_error *error)
{
    if (result == LS_CUDA_SUCCESS)
        return CL_SUCCESS;
    return ls_fail(error, CL_OUT_OF_RESOURCES, "the GPU could not %s: %s (CUDA error %d)", action,
                   ls_cuda_text(result), result);
}

static bool bind_symbols(void *library, struct ls_error *absence)
{
    for (size_t i = 0; i < LS_COUNT(symbols); i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) {
            ls_fail(absence, CL_DEVICE_NOT_FOUND,
                    "NVIDIA's driver has no %s; Lockstep needs one for CUDA 11.4 or later",
                    symbols[i].name);
            return false;
        }
        memcpy(symbols[i].pointer, (const void *)&address, sizeof address);
    }
    return true;
}

static void explain_failed_start(int result, struct ls_error *absence)
{
    static const char *const files[] = {"/dev/nvidia0", "/dev/nvidia-uvm", "/dev/nvidiactl"};
    char hint[128] = "";
    if (result == LS_CUDA_ERROR_NO_DEVICE && getenv("CUDA_VISIBLE_DEVICES"))
        strcpy(hint, "; CUDA_VISIBLE_DEVICES is set");
    for (size_t i = 0; i < LS_COUNT(files); i++)
        if (access(files[i], R_OK | W_OK) != 0 && errno == EACCES)
            snprintf(hint, sizeof hint,
                     "; this user has no permission to open %s, so join the group that owns it",
                     files[i]);
    ls_fail(absence, CL_DEVICE_NOT_FOUND, "NVIDIA's driver did not start: %s (CUDA error %d)%s",
            ls_cuda_text(result), result, hint);
}

int ls_cuda_open(struct ls_error *absence)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        ls_fail(absence, CL_DEVICE_NOT_FOUND, "NVIDIA's driver is not installed (%s)", dlerror());
        return 0;
    }
    if (!bind_symbols(library, absence))
        return 0;

    int version = 0;
    int result = ls_cu.Init(0);
    if (result == LS_CUDA_SUCCESS)
        result = ls_cu.DriverGetVersion(&version);
    if (result != LS_CUDA_SUCCESS) {
        explain_failed_start(result, absence);
        return 0;
    }
    if (version < OLDEST_VERSION) {
        ls_fail(absence, CL_DEVICE_NOT_FOUND,
                "NVIDIA's driver is for CUDA %d.%d; Lockstep needs 11.4 or later", version / 1000,
                version % 1000 / 10);
        return 0;
    }
    opener = ls_incarnation();
    atexit(wait_for_holders); /* after cuInit, so that it runs before libcuda's own */
    return version;
}
