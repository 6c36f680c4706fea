#include "compiler/target/nvptx/primitives.h"

#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/nvptx/nvvm.h"

#include <stddef.h>

enum { LOCAL_ALIGNMENT = 128 };

struct query {
    LLVMBuilderRef builder;
    const struct ls_launch_facts *variant; /* NULL for the general code */
    LLVMValueRef grid;
    LLVMTypeRef
        type; /* of the arithmetic: in a variant, the range is one grid and ids fit 31 bits */
    unsigned dimension;
};

static LLVMValueRef special_register(const struct query *q, const char *name)
{
    const char *full = ls_format("read.ptx.sreg.%s.%c", name, "xyz"[q->dimension]);
    return LLVMBuildZExtOrBitCast(q->builder, ls_build_nvvm(q->builder, full, NULL), q->type, "");
}

static LLVMValueRef load(const struct query *q, LLVMTypeRef type, size_t offset)
{
    return LLVMBuildLoad2(q->builder, type, ls_build_offset(q->builder, q->grid, offset), "");
}

/* The machine is little-endian, so a narrow load reads the low half. */
static LLVMValueRef field(const struct query *q, size_t offset)
{
    return load(q, q->type, offset + (q->dimension * sizeof(uint64_t)));
}

static LLVMValueRef without_overflow(const struct query *q, LLVMValueRef operation)
{
    if (LLVMIsABinaryOperator(operation)) {
        LLVMSetNUW(operation, true);
        LLVMSetNSW(operation, q->variant != NULL);
    }
    return operation;
}

static LLVMValueRef add(const struct query *q, LLVMValueRef a, LLVMValueRef b)
{
    return without_overflow(q, LLVMBuildAdd(q->builder, a, b, ""));
}

static LLVMValueRef block_size(const struct query *q)
{
    return q->variant ? ls_integer(q->type, q->variant->size[q->dimension])
                      : special_register(q, "ntid");
}

static LLVMValueRef local_id(const struct query *q)
{
    bool flat = q->variant && q->variant->size[q->dimension] == 1;
    return flat ? ls_integer(q->type, 0) : special_register(q, "tid");
}

static LLVMValueRef global_id(const struct query *q)
{
    LLVMValueRef start = LLVMBuildMul(q->builder, special_register(q, "ctaid"), block_size(q), "");
    LLVMValueRef id = add(q, without_overflow(q, start), local_id(q));
    if (q->variant && q->variant->no_offset)
        return id;
    return add(q, id, field(q, offsetof(struct ls_nvptx_grid, first)));
}

static LLVMValueRef group_id(const struct query *q)
{
    LLVMValueRef id = special_register(q, "ctaid");
    return q->variant ? id : add(q, id, field(q, offsetof(struct ls_nvptx_grid, first_group)));
}

/* An external array of no size is the block's dynamic shared memory. */
static LLVMValueRef local_memory(const struct ls_compilation *c)
{
    static const char name[] = "__ls_shared";
    LLVMValueRef memory = LLVMGetNamedGlobal(c->module, name);
    if (!memory) {
        LLVMTypeRef bytes = LLVMArrayType2(LLVMInt8TypeInContext(c->context), 0);
        memory = LLVMAddGlobalInAddressSpace(c->module, bytes, name, LS_LOCAL);
        LLVMSetAlignment(memory, LOCAL_ALIGNMENT);
    }
    return memory;
}

static LLVMValueRef texture_field(const struct query *q, LLVMValueRef call, size_t offset)
{
    size_t index = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    return load(q, LLVMTypeOf(call),
                sizeof(struct ls_nvptx_grid) + (index * sizeof(struct ls_texture_object)) + offset);
}

static LLVMValueRef lower_pure(struct ls_compilation *c, struct query q, LLVMValueRef call)
{
    enum ls_primitive primitive = ls_primitive_of(call);
    LLVMTypeRef type = LLVMTypeOf(call);
    q.dimension = ls_primitive_dimension(call);
    struct ls_lowering lowering = ls_primitive_lowering(primitive, LS_TARGET_NVIDIA);
    if (lowering.kind == LS_LOWERING_FIELD)
        return ls_primitive_has_dimension(primitive)
                   ? LLVMBuildZExtOrBitCast(q.builder, field(&q, lowering.offset), type, "")
                   : load(&q, type, lowering.offset);
    switch (primitive) {
    case LS_GLOBAL_ID:
        return LLVMBuildZExtOrBitCast(q.builder, global_id(&q), type, "");
    case LS_LOCAL_ID:
        return LLVMBuildZExtOrBitCast(q.builder, local_id(&q), type, "");
    case LS_GROUP_ID:
        return LLVMBuildZExtOrBitCast(q.builder, group_id(&q), type, "");
    case LS_LOCAL_SIZE:
        return LLVMBuildZExtOrBitCast(q.builder, block_size(&q), type, "");
    case LS_LOCAL_MEMORY:
        return local_memory(c);
    case LS_TEXTURE_HANDLE:
        return texture_field(&q, call, offsetof(struct ls_texture_object, handle));
    case LS_TEXTURE_IS_OPAQUE:
        return texture_field(&q, call, offsetof(struct ls_texture_object, is_opaque));
    case LS_TEXTURE_SLICE_SCALE:
        return texture_field(&q, call, offsetof(struct ls_texture_object, slice_scale));
    case LS_LANE:
        return ls_build_nvvm(q.builder, "read.ptx.sreg.laneid", NULL);
    default:
        return ls_missing_lowering(c, call);
    }
}

static LLVMValueRef lower_convergent(struct ls_compilation *c, LLVMValueRef call, LLVMValueRef mask)
{
    LLVMBuilderRef b = c->builder;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(c->context);
    switch (ls_primitive_of(call)) {
    case LS_BARRIER:
        return ls_build_nvvm(b, "barrier.cta.sync.aligned.all",
                             (LLVMValueRef[]){ls_integer(i32, 0)});
    case LS_LANE_BARRIER:
        return ls_build_nvvm(b, "bar.warp.sync", &mask);
    case LS_BALLOT:
        return ls_build_ballot(b, mask, LLVMBuildIsNotNull(b, LLVMGetOperand(call, 0), ""));
    case LS_SHUFFLE:
        return ls_build_nvvm(b, "shfl.sync.idx.i32",
                             (LLVMValueRef[]){mask, LLVMGetOperand(call, 0),
                                              LLVMGetOperand(call, 1),
                                              ls_integer(i32, LS_NVPTX_WARP - 1)});
    default:
        return ls_missing_lowering(c, call);
    }
}

void ls_lower_convergent_primitive(struct ls_compilation *c, LLVMValueRef call, LLVMValueRef mask)
{
    ls_build_before(c->builder, call);
    LLVMValueRef value = lower_convergent(c, call, mask);
    if (value)
        ls_replace(call, value);
}

static void lower_primitives(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    LLVMValueRef entry = ls_kernel_function(c, kernel);
    bool narrow = c->request.variant.size[0] > 0;
    struct query query = {
        .builder = c->builder,
        .variant = narrow ? &c->request.variant : NULL,
        .grid = LLVMGetLastParam(entry),
        .type = LLVMIntTypeInContext(c->context, narrow ? 32 : 64),
    };
    ls_values code = ls_instructions(entry);
    for (size_t i = 0; i < code.count; i++) {
        if (ls_primitive_of(code.items[i]) == LS_NOT_PRIMITIVE)
            continue;
        ls_build_before(c->builder, code.items[i]);
        LLVMValueRef value = lower_pure(c, query, code.items[i]);
        if (value)
            ls_replace(code.items[i], value);
    }
}

LS_DEFINE_PASS(ls_nvptx_primitives_pass, .name = "primitives", .targets = LS_FOR_NVIDIA,
               .run_on_kernel = lower_primitives);
