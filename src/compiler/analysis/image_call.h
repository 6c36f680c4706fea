/* Recognizes the built-in functions that read and write images, before the library is linked. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stdint.h>

struct ls_image_call {
    uint32_t image_type; /* CL_MEM_OBJECT_IMAGE2D and so on, or 0 for a type of some extension */
    LLVMValueRef image, coordinates;
    LLVMValueRef sampler; /* may be NULL */
    LLVMValueRef written; /* NULL for a read */
    unsigned dimensions;  /* an array's layer counts as one */
};

bool ls_is_image_call(LLVMValueRef value, struct ls_image_call *call);

LLVMValueRef ls_build_coordinate(LLVMBuilderRef builder, const struct ls_image_call *call,
                                 unsigned dimension);
