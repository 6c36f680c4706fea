#include "common/protocol/nvptx_abi.h"

#include "common/base/checked.h"

#include <stdio.h>
#include <string.h>

/* These are PTX's own words, the functions that NVIDIA's compiler and driver provide to any module,
 * and the names that LLVM gives to parameters. */
static bool is_reserved(const char *name)
{
    static const char *const words[] = {"_",      "A7",   "WARP_SZ", "function_name", "inlined_at",
                                        "malloc", "free", "vprintf", "vfprintf"};
    for (size_t i = 0; i < LS_COUNT(words); i++)
        if (strcmp(name, words[i]) == 0)
            return true;
    return strncmp(name, "__", 2) == 0 || strstr(name, "_param_");
}

void ls_nvptx_entry_name(unsigned index, const char *kernel, char entry[LS_NVPTX_NAME_SIZE])
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = ls_min(strspn(kernel, allowed), LS_NVPTX_NAME_SIZE - sizeof "k4294967295$");
    bool starts_with_digit = kernel[0] >= '0' && kernel[0] <= '9'; /* which SPIR-V allows */
    if (length > 0 && !kernel[length] && !starts_with_digit && !is_reserved(kernel))
        snprintf(entry, LS_NVPTX_NAME_SIZE, "%s", kernel);
    else
        snprintf(entry, LS_NVPTX_NAME_SIZE, "k%u$%.*s", index, (int)length, kernel);
}
