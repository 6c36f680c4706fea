/* The double's programs. Their "machine code" is their PTX. */
#include "double.h"

#include "common/protocol/printf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FUNCTIONS = 8, INVALID_PTX = 218 };

struct cu_link {
    char *log;
    const char *ptx;
    size_t size;
    bool lines;
};

struct cu_module {
    struct cu_function common; /* what its PTX says of all its functions */
    size_t count;
    struct cu_function functions[MAX_FUNCTIONS];
};

/* The kernel `mix`, as the general code would run it in thread `t` of the grid. */
static void mix(const struct cu_node *node, size_t t)
{
    size_t index = 0, scale = 1;
    uint32_t sum = node->value;
    for (int d = 0; d < 3; d++) {
        size_t block = node->call.block[d], width = node->call.grid[d] * block, x = t % width;
        size_t id = node->grid.first[d] + x, group = node->grid.first_group[d] + (x / block);
        index += (id - node->grid.global_offset[d]) * scale;
        sum = (sum * 7) + id + (group * 1000) + (block * 100000);
        scale *= node->grid.global_size[d];
        t /= width;
    }
    uint32_t *element = (uint32_t *)storage_of((char *)(node->data + index), sizeof *element);
    *element = (*element * 3) + sum;
}

void run_kernel(const struct cu_node *node)
{
    if (run_texture_kernel(node))
        return;
    if (strstr(node->call.function->name, "stray")) {
        set_fault(LS_CUDA_ERROR_ILLEGAL_ADDRESS);
        return;
    }
    if (strstr(node->call.function->name, "mark")) { /* the profiler's, of one work-item */
        *(uint32_t *)storage_of((char *)node->data, sizeof(uint32_t)) = node->value;
        return;
    }
    if (strstr(node->call.function->name, "chatty")) { /* not even its first record fits */
        struct ls_printf_buffer *buffer =
            (void *)storage_of(node->grid.printf_buffer, sizeof *buffer);
        buffer->used = node->value;
        buffer->lost_at = buffer->capacity + 1;
        return;
    }
    if (strstr(node->call.function->name, "peek")) /* it only reads */
        return;
    require(strstr(node->call.function->name, "mix"), "a kernel that it knows");
    size_t threads = 1;
    for (int d = 0; d < 3; d++)
        threads *= (size_t)node->call.grid[d] * node->call.block[d];
    for (size_t t = 0; t < threads; t++)
        mix(node, t);
}

int cuLinkCreate_v2(unsigned count, int *options, void **values, cu_link *link)
{
    require(count > 0 && options[0] == LS_CU_JIT_ERROR_LOG_BUFFER, "a log");
    if (cuda_double_counters.compilations == 0) {
        usleep(5000); /* the real one opens a library here */
        cuda_double_counters.early_compilations_on_other_threads += gettid() != getpid();
    }
    *link = zeroed(sizeof **link);
    (*link)->log = values[0];
    for (unsigned i = 0; i < count; i++)
        (*link)->lines |= options[i] == LS_CU_JIT_GENERATE_LINE_INFO && values[i];
    return leave(enter());
}

int cuLinkAddData_v2(cu_link link, int type, const void *data, size_t size, const char *name,
                     unsigned count, int *options, void **values)
{
    require(type == LS_CU_JIT_INPUT_PTX && strlen(data) + 1 == size && strstr(data, ".entry") &&
                !count && !options && !values,
            "PTX with its final zero");
    link->ptx = data;
    link->size = size;
    if (!strstr(data, "nonsense"))
        return 0;
    sprintf(link->log, "%s: unknown instruction", name);
    return INVALID_PTX;
}

int cuLinkComplete(cu_link link, const char **cubin, size_t *size)
{
    int result = enter();
    *cubin = link->ptx;
    *size = link->size;
    cuda_double_counters.compilations++;
    cuda_double_counters.compilations_with_lines += link->lines && strstr(link->ptx, ".loc\t");
    return leave(result);
}

int cuLinkDestroy(cu_link link)
{
    free(link);
    return 0;
}

int cuModuleLoadData(cu_module *module, const void *image)
{
    if (strstr(image, "--gpu-name=") && !strstr(image, "--gpu-name=sm_90\n"))
        return INVALID_PTX;
    int result = enter();
    *module = zeroed(sizeof **module);
    struct cu_function *common = &(*module)->common;
    common->variant = strstr(image, ".reqntid") != NULL;
    const char *store = strstr(image, LS_TEXEL_COPIER) ? strstr(image, "@inside s") : NULL;
    if (store) {
        common->stores_to_surface = strstr(store, "sust.b.") != NULL;
        common->stored_bits =
            strtoul(strstr(store + strlen("@inside sust.b."), ".b") + 2, NULL, 10);
    }
    cuda_double_counters.modules++;
    return leave(result);
}

int cuModuleUnload(cu_module module)
{
    int result = enter();
    cuda_double_counters.modules--;
    free(module);
    return leave(result);
}

int cuModuleGetFunction(cu_function *function, cu_module module, const char *name)
{
    require(module->count < MAX_FUNCTIONS, "fewer kernels");
    *function = &module->functions[module->count++];
    **function = module->common;
    strncpy((*function)->name, name, sizeof(*function)->name - 1);
    return 0;
}

int cuFuncGetAttribute(int *value, int attribute, cu_function function)
{
    (void)function;
    *value = attribute == LS_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return 0;
}

int cuFuncSetAttribute(cu_function function, int attribute, int value)
{
    require(function && attribute == LS_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                value > 0,
            "a size of shared memory");
    return 0;
}
