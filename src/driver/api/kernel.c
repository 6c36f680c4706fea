/* Making kernels. */
#include "driver/core/kernel.h"
#include "driver/api/validate.h"
#include "driver/core/build.h"

/* Programs written for FPGAs load a binary and never build it, so such a program is built here. */
static bool validate_program(struct ls_api_call *call, cl_program program)
{
    struct ls_error error;
    return ls_validate_handle(call, "program", program, LS_PROGRAM) &&
           ls_propagate(call, ls_program_build_if_loaded(program, &error), &error) == CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    struct ls_api_call call = LS_CALL;
    cl_kernel kernel = NULL;
    struct ls_error error;
    if (validate_program(&call, program) && ls_validate_not_null(&call, "kernel_name", kernel_name))
        ls_propagate(&call, ls_kernel_create(program, kernel_name, &kernel, &error), &error);
    if (kernel)
        ls_kernel_prepare(kernel);
    return ls_with_errcode(&call, kernel, errcode_ret);
}

/* Leaves out a kernel that differs between devices, as the specification says. */
static int create_all(cl_program program, const struct ls_binary *binary, cl_uint limit,
                      cl_kernel *kernels, cl_uint *count, struct ls_error *error)
{
    int code = CL_SUCCESS;
    for (uint32_t i = 0; i < binary->kernel_count && code == CL_SUCCESS; i++) {
        cl_kernel kernel;
        code = ls_kernel_create(program, binary->kernels[i].name, &kernel, error);
        if (code == CL_INVALID_KERNEL_DEFINITION) {
            code = CL_SUCCESS;
        } else if (code == CL_SUCCESS) {
            if (kernels && *count < limit)
                kernels[*count] = kernel;
            else
                ls_release(kernel);
            ++*count;
        }
    }
    if (code == CL_SUCCESS && kernels && *count > limit)
        code = ls_fail(error, CL_INVALID_VALUE, "num_kernels is %u, but program has %u kernels",
                       limit, *count);
    for (cl_uint i = 0; code != CL_SUCCESS && kernels && i < *count && i < limit; i++)
        ls_release(kernels[i]);
    return code;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    struct ls_api_call call = LS_CALL;
    if (!validate_program(&call, program))
        return call.code;
    struct ls_error error;
    struct ls_artifact *artifact = ls_program_executable(program, &error);
    cl_uint count = 0;
    int code = artifact ? create_all(program, ls_artifact_binary(artifact), num_kernels, kernels,
                                     &count, &error)
                        : error.code;
    ls_release(artifact);
    if (code == CL_SUCCESS && num_kernels_ret)
        *num_kernels_ret = count;
    return ls_propagate(&call, code, &error);
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    struct ls_api_call call = LS_CALL;
    cl_kernel kernel = NULL;
    struct ls_error error;
    if (ls_validate_handle(&call, "source_kernel", source_kernel, LS_KERNEL))
        ls_propagate(&call, ls_kernel_clone(source_kernel, &kernel, &error), &error);
    return ls_with_errcode(&call, kernel, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return ls_retain_handle(&LS_CALL, "kernel", kernel, LS_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return ls_release_handle(&LS_CALL, "kernel", kernel, LS_KERNEL);
}
