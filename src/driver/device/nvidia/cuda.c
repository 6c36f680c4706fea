/* Finds NVIDIA's driver at run time. */
#include "driver/device/nvidia/cuda.h"

#include "common/base/checked.h"
#include "common/os/fork.h"
#include "driver/device/nvidia/exit.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_VERSION = 11040 };

static const char library_name[] = "libcuda.so.1";

struct ls_cuda ls_cu;
struct ls_cuda_file ls_cuda_file;
char ls_cuda_ptx_compiler[PATH_MAX];

static unsigned opener; /* the fork generation that started CUDA */

#define SYMBOL(name, suffix, parameters) {"cu" #name #suffix, &ls_cu.name},

static const struct {
    const char *name;
    void *pointer;
} symbols[] = {LS_CUDA_FUNCTIONS(SYMBOL)};

int ls_cuda_check_fork(struct ls_error *error)
{
    if (ls_fork_generation() == opener)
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

static void find_ptx_compiler(const char *libcuda)
{
    const char *name = basename(libcuda), *release = strchr(name, '.');
    snprintf(ls_cuda_ptx_compiler, PATH_MAX, "%.*slibnvidia-ptxjitcompiler%s",
             (int)(name - libcuda), libcuda, release ? release : "");
    if (access(ls_cuda_ptx_compiler, R_OK) != 0)
        ls_cuda_ptx_compiler[0] = 0;
}

static void identify_file(void *library)
{
    Dl_info loaded;
    char path[PATH_MAX];
    struct stat status;
    if (!dladdr(dlsym(library, "cuInit"), &loaded) || !realpath(loaded.dli_fname, path) ||
        stat(path, &status) != 0)
        return;
    ls_cuda_file =
        (struct ls_cuda_file){status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, ""};
    snprintf(ls_cuda_file.name, sizeof ls_cuda_file.name, "%s", basename(path));
    find_ptx_compiler(path);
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
    bool was_loaded = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD) != NULL;
    void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        ls_fail(absence, CL_DEVICE_NOT_FOUND, "NVIDIA's driver is not installed (%s)", dlerror());
        return 0;
    }
    if (!bind_symbols(library, absence))
        return 0;

    int version = 0;
    int result = ls_exit_start_cuda(ls_cu.Init, was_loaded ? NULL : library);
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
    opener = ls_fork_generation();
    identify_file(library);
    return version;
}
