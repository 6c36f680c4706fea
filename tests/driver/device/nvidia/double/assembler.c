/* The double of NVIDIA's PTX compiler library. Its machine code is the options and then the PTX.
 * ASSEMBLER_DOUBLE may be "fails", or "is-refused" for code that libcuda's double will not load. */
#include "double.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

EXPORTED int nvPTXCompilerCreate(char ***handle, size_t size, const char *ptx);
EXPORTED int nvPTXCompilerCompile(char **code, int count, const char *const *options);
EXPORTED int nvPTXCompilerGetCompiledProgramSize(char **code, size_t *size);
EXPORTED int nvPTXCompilerGetCompiledProgram(char **code, void *copy);

int nvPTXCompilerCreate(char ***handle, size_t size, const char *ptx)
{
    static char *text;
    text = strndup(ptx, size);
    *handle = &text;
    return !text;
}

int nvPTXCompilerCompile(char **code, int count, const char *const *options)
{
    const char *fault = getenv("ASSEMBLER_DOUBLE");
    if (count < 1 || (fault && strcmp(fault, "fails") == 0))
        return 1;
    return asprintf(code, "%s\n%s", fault ? "--gpu-name=sm_10" : options[0], *code) < 0;
}

int nvPTXCompilerGetCompiledProgramSize(char **code, size_t *size)
{
    *size = strlen(*code) + 1;
    return 0;
}

int nvPTXCompilerGetCompiledProgram(char **code, void *copy)
{
    memcpy(copy, *code, strlen(*code) + 1);
    return 0;
}
