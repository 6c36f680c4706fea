/* Turns the finished PTX into machine code, with the PTX compiler of NVIDIA's display driver. In
 * the host's process that compiler would hold up a launch, and could not be left running at exit.
 *
 * The functions are those of NVIDIA's "PTX Compiler APIs". NVIDIA promises them only in a static
 * library of its toolkit, so if one is missing or refuses, the device assembles the PTX. */
#include "compiler/ir/ir.h"
#include "compiler/ir/pass.h"

#include <dlfcn.h>
#include <string.h>

static void assemble(struct ls_compilation *c)
{
    const struct ls_assembler *assembler = &c->request.assembler;
    void *library = assembler->sm ? dlopen(assembler->library, RTLD_LAZY | RTLD_LOCAL) : NULL;
    if (!library)
        return;
    int (*create)(void **handle, size_t size, const char *ptx) = NULL;
    int (*compile)(void *handle, int count, const char *const *options) = NULL;
    int (*get_size)(void *handle, size_t *size) = NULL;
    int (*get_code)(void *handle, void *code) = NULL;
    *(void **)&create = dlsym(library, "nvPTXCompilerCreate");
    *(void **)&compile = dlsym(library, "nvPTXCompilerCompile");
    *(void **)&get_size = dlsym(library, "nvPTXCompilerGetCompiledProgramSize");
    *(void **)&get_code = dlsym(library, "nvPTXCompilerGetCompiledProgram");
    if (!create || !compile || !get_size || !get_code)
        return;

    struct ls_span code = c->reply.binary.code;
    const char *ptx = ls_format("%.*s", (int)code.size, code.data);
    const char *options[] = {ls_format("--gpu-name=sm_%u", assembler->sm), "--generate-line-info"};
    void *handle = NULL;
    size_t size = 0;
    if (create(&handle, strlen(ptx), ptx) != 0 ||
        compile(handle, c->request.target.lines ? 2 : 1, options) != 0 ||
        get_size(handle, &size) != 0)
        return;
    char *made = LS_NEW(char, size);
    if (get_code(handle, made) == 0)
        c->reply.machine_code = (struct ls_span){made, size};
}

LS_DEFINE_PASS(ls_nvptx_assemble_pass, .name = "assemble", .targets = LS_FOR_NVIDIA,
               .run = assemble);
