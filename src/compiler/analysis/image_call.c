#include "compiler/analysis/image_call.h"

#include "common/base/checked.h"
#include "compiler/analysis/types.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/signature.h"

#include <CL/cl.h>
#include <string.h>

static uint32_t image_type_of(const struct ls_parameter *image)
{
    static const struct {
        const char *mangled; /* as Clang spells it, without the access */
        uint32_t type;
    } types[] = {
        {"11ocl_image1d", CL_MEM_OBJECT_IMAGE1D},
        {"17ocl_image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"18ocl_image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"11ocl_image2d", CL_MEM_OBJECT_IMAGE2D},
        {"17ocl_image2d_depth", CL_MEM_OBJECT_IMAGE2D},
        {"17ocl_image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"23ocl_image2d_array_depth", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"11ocl_image3d", CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < LS_COUNT(types); i++)
        if (strcmp(image->element, types[i].mangled) == 0)
            return types[i].type;
    return 0;
}

bool ls_is_image_call(LLVMValueRef value, struct ls_image_call *call)
{
    LLVMValueRef callee = ls_callee(value);
    struct ls_signature signature;
    if (!callee || !LLVMIsDeclaration(callee) || !ls_parse_signature(ls_name(callee), &signature))
        return false;
    bool writes = ls_starts_with(signature.name, "write_image");
    unsigned count = LLVMGetNumArgOperands(value);
    if ((!writes && !ls_starts_with(signature.name, "read_image")) || count < 2 || count > 3)
        return false;
    bool sampled = !writes && count == 3;
    *call = (struct ls_image_call){.image_type = image_type_of(&signature.parameters[0]),
                                   .image = LLVMGetOperand(value, 0),
                                   .coordinates = LLVMGetOperand(value, 1 + sampled),
                                   .sampler = sampled ? LLVMGetOperand(value, 1) : NULL,
                                   .written = writes ? LLVMGetOperand(value, count - 1) : NULL};
    call->dimensions = ls_min(ls_element_count(LLVMTypeOf(call->coordinates)), 3);
    return true;
}

LLVMValueRef ls_build_coordinate(LLVMBuilderRef builder, const struct ls_image_call *call,
                                 unsigned dimension)
{
    if (call->dimensions == 1)
        return call->coordinates;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetValueContext(call->coordinates));
    return LLVMBuildExtractElement(builder, call->coordinates, ls_integer(i32, dimension), "");
}
