#include "driver/device/nvidia/texel_copy.h"

#include "common/base/checked.h"
#include "common/protocol/nvptx_abi.h"
#include "driver/device/nvidia/ptx.h"

#include <CL/cl.h>

enum { BLOCK = 256, WORD = 4, UNIT_SIZES = 3 };

/* An enqueue should not wait for our compiler, so the kernel is written in PTX. This is a format
 * for printf, which takes the size of a unit, the number of rows for each thread, and the store. */
#define KERNEL_FORMAT                                                             \
    ".version 6.0\n"                                                              \
    ".target sm_70\n"                                                             \
    ".address_size 64\n"                                                          \
    ".visible .entry " LS_TEXEL_COPIER "(.param .align 8 .b8 job[64])\n"          \
    "{\n"                                                                         \
    "    .reg .pred inside, again;\n"                                             \
    "    .reg .u16 half;\n"                                                       \
    "    .reg .u32 x, y, z, i, n, step, part, texel, selector, signs, word;\n"    \
    "    .reg .u64 from, to, at, wide;\n"                                         \
    "    mov.u32 x, %%ctaid.x;\n"                                                 \
    "    mov.u32 n, %%ntid.x;\n"                                                  \
    "    mov.u32 i, %%tid.x;\n"                                                   \
    "    mad.lo.u32 x, x, n, i;\n"                                                \
    "    ld.param.u32 n, [job + 32]; // row_units\n"                              \
    "    setp.lt.u32 inside, x, n;\n"                                             \
    "    @!inside ret;\n"                                                         \
                                                                                  \
    "    ld.param.u32 n, [job + 44]; // texel_units, a power of two\n"            \
    "    sub.u32 n, n, 1;\n"                                                      \
    "    and.b32 part, x, n;\n"                                                   \
    "    popc.b32 n, n;\n"                                                        \
    "    shr.u32 texel, x, n;\n"                                                  \
    "    mul.lo.u32 x, x, %u; // the unit's offset in its row\n"                  \
    "    ld.param.u64 wide, [job + 48]; // selectors\n"                           \
    "    mul.lo.u32 n, part, 16;\n"                                               \
    "    shr.u64 wide, wide, n;\n"                                                \
    "    cvt.u32.u64 selector, wide;\n"                                           \
    "    ld.param.u32 signs, [job + 60];\n"                                       \
    "    ld.param.u64 to, [job];\n"                                               \
                                                                                  \
    "    ld.param.u64 from, [job + 8];\n"                                         \
    "    mov.u32 z, %%ctaid.z;\n"                                                 \
    "    cvt.u64.u32 at, z;\n"                                                    \
    "    ld.param.u64 wide, [job + 16]; // from_slice_pitch\n"                    \
    "    mad.lo.u64 from, at, wide, from;\n"                                      \
    "    ld.param.u32 n, [job + 40]; // texel_size\n"                             \
    "    mad.wide.u32 from, texel, n, from;\n"                                    \
    "    ld.param.u32 n, [job + 56]; // offsets\n"                                \
    "    mul.lo.u32 part, part, 8;\n"                                             \
    "    bfe.u32 n, n, part, 8;\n"                                                \
    "    mad.wide.u32 from, n, 1, from;\n"                                        \
                                                                                  \
    "    mov.u32 i, %u;\n"                                                        \
    "    mov.u32 step, %%ntid.y;\n"                                               \
    "    mov.u32 y, %%ctaid.y;\n"                                                 \
    "    mul.lo.u32 y, y, i;\n"                                                   \
    "    mov.u32 n, %%tid.y;\n"                                                   \
    "    mad.lo.u32 y, y, step, n;\n"                                             \
    "row:\n"                                                                      \
    "    ld.param.u32 n, [job + 36]; // rows\n"                                   \
    "    sub.u32 n, n, 1;\n"                                                      \
    "    setp.le.u32 inside, y, n;\n"                                             \
    "    min.u32 y, y, n;\n"                                                      \
    "    ld.param.u32 n, [job + 24]; // from_row_pitch\n"                         \
    "    mad.wide.u32 at, y, n, from;\n"                                          \
    "    cvt.u32.u64 n, at; // A small texel is taken from the word around it.\n" \
    "    and.b64 at, at, -4;\n"                                                   \
    "    ld.global.nc.u32 word, [at];\n"                                          \
    "    shl.b32 n, n, 3;\n"                                                      \
    "    shf.r.wrap.b32 word, word, 0, n;\n"                                      \
    "    prmt.b32 word, word, 0, selector;\n"                                     \
                                                                                  \
    "    and.b32 n, word, 0x7f7f7f7f; // This sets bit 0 in each byte of 0x80.\n" \
    "    add.u32 n, n, 0x7f7f7f7f;\n"                                             \
    "    not.b32 n, n;\n"                                                         \
    "    and.b32 n, n, word;\n"                                                   \
    "    and.b32 n, n, signs;\n"                                                  \
    "    shr.u32 n, n, 7;\n"                                                      \
    "    or.b32 word, word, n;\n"                                                 \
                                                                                  \
    "    cvt.u16.u32 half, word;\n"                                               \
    "    ld.param.u32 n, [job + 28]; // to_row_pitch\n"                           \
    "    mad.wide.u32 at, y, n, to;\n"                                            \
    "    mad.wide.u32 at, x, 1, at;\n"                                            \
    "    @inside %s.b%u%s, %s;\n"                                                 \
    "    add.u32 y, y, step;\n"                                                   \
    "    sub.u32 i, i, 1;\n"                                                      \
    "    setp.ne.u32 again, i, 0;\n"                                              \
    "    @again bra row;\n"                                                       \
    "}\n"

_Static_assert(sizeof(struct ls_texel_job) == 64 && offsetof(struct ls_texel_job, selectors) == 48,
               "the kernel knows the offsets of the fields");

static const struct {
    const char *opcode, *place;
} stores[LS_GPU_TEXEL_COPIERS / UNIT_SIZES] = {
    [LS_IN_ROWS] = {"st.global", " [at]"},
    [LS_IN_TILES] = {"sust.b.2d", ".zero [to, {x, y}]"},
    [LS_IN_LAYERS] = {"sust.b.a2d", ".zero [to, {z, x, y, y}]"},
    [LS_IN_VOLUME] = {"sust.b.3d", ".zero [to, {x, y, z, z}]"},
};

/* For red, green, blue and alpha, the channel that holds it, or '-'. */
static const char *sources_of(const struct ls_image_descriptor *image)
{
    switch (image->channel_order) {
    case CL_RGBA:
        return "0123";
    case CL_BGRA:
        return "2103";
    case CL_ARGB:
        return "1230";
    case CL_ABGR:
        return "3210";
    case CL_RG:
        return "01--";
    case CL_RA:
        return "0--1";
    case CL_A:
        return "---0";
    case CL_INTENSITY:
        return "0000";
    case CL_LUMINANCE:
        return "000-";
    default:
        return "0---";
    }
}

static bool is_in_order(const struct ls_image_descriptor *image)
{
    uint32_t order = image->channel_order;
    return order == CL_RGBA || order == CL_RG || order == CL_R || order == CL_DEPTH;
}

/* The hardware filters -128 as -128 / 127, where OpenCL takes it as -1. */
static bool has_signed_bytes(const struct ls_image_descriptor *image)
{
    return image->channel_type == CL_SNORM_INT8;
}

bool ls_is_native_format(const struct ls_image_descriptor *image)
{
    return is_in_order(image) && !has_signed_bytes(image);
}

bool ls_is_opaque_format(const struct ls_image_descriptor *image)
{
    return sources_of(image)[3] == '-';
}

unsigned ls_texture_channels(const struct ls_image_descriptor *image)
{
    return is_in_order(image) ? image->texel_size / image->channel_size : 4;
}

static int load_copier(struct ls_gpu *gpu, enum ls_texel_layout layout, unsigned unit,
                       cu_function *function, struct ls_error *error)
{
    _Atomic(cu_function) *slot = &gpu->texel_copiers[(layout * UNIT_SIZES) + (unit / 2)];
    *function = *slot;
    if (*function)
        return CL_SUCCESS;
    struct ls_bytes ptx = {0};
    ls_bytes_printf(&ptx, KERNEL_FORMAT, unit, LS_ROWS_PER_THREAD, stores[layout].opcode, 8 * unit,
                    stores[layout].place, unit == WORD ? "word" : "half");
    cu_module module = NULL;
    int code = ptx.failed ? ls_fail(error, CL_OUT_OF_HOST_MEMORY, "there is no memory for a kernel")
                          : ls_gpu_load_ptx(gpu, ls_bytes_span(&ptx), &module, error);
    ls_bytes_free(&ptx);
    if (code != CL_SUCCESS)
        return code;
    int result = ls_cu.ModuleGetFunction(function, module, LS_TEXEL_COPIER);
    if (result != LS_CUDA_SUCCESS ||
        !atomic_compare_exchange_strong(slot, &(cu_function){NULL}, *function))
        ls_cu.ModuleUnload(module);
    *function = *slot;
    return ls_cuda_check(result, "load a kernel", error);
}

/* In every format, the bytes of one unit come from one word of the image. */
static void select_bytes(struct ls_texel_job *job, const struct ls_image_descriptor *image)
{
    const char *sources = sources_of(image);
    uint32_t size = image->channel_size;
    for (uint32_t byte = 0; byte < 4 * size; byte++) {
        char channel = sources[byte / size];
        uint32_t selector = LS_ZERO_BYTE;
        if (channel != '-') {
            uint32_t from = ((uint32_t)(channel - '0') * size) + (byte % size);
            job->offsets[byte / WORD] = from - (from % WORD);
            selector = from % WORD;
        }
        job->selectors[byte / WORD] |= selector << (4 * (byte % WORD));
    }
}

int ls_prepare_texel_copy(struct ls_gpu *gpu, const struct ls_image_descriptor *image,
                          enum ls_texel_layout layout, struct ls_texel_copy *copy,
                          struct ls_error *error)
{
    unsigned texel_size = ls_texture_channels(image) * image->channel_size;
    unsigned unit = ls_min(texel_size, WORD), units = ls_divide_up(texel_size, WORD);
    *copy = (struct ls_texel_copy){
        .job = {.from = (const char *)image->data,
                .from_slice_pitch = image->slice_pitch,
                .from_row_pitch = image->row_pitch,
                .row_units = image->width * units,
                .rows = image->height,
                .texel_size = image->texel_size,
                .texel_units = units,
                .signs = has_signed_bytes(image) ? 0x80808080 : 0},
        .slices = image->depth,
    };
    select_bytes(&copy->job, image);
    return load_copier(gpu, layout, unit, &copy->function, error);
}

int ls_launch_texel_copy(const struct ls_texel_copy *copy, cu_stream stream)
{
    struct ls_texel_job job = copy->job;
    size_t width = job.rows > LS_ROWS_PER_THREAD ? LS_NVPTX_WARP : BLOCK, height = BLOCK / width;
    return ls_cu.LaunchKernel(copy->function, ls_divide_up(job.row_units, width),
                              ls_divide_up(job.rows, height * LS_ROWS_PER_THREAD), copy->slices,
                              width, height, 1, 0, stream, (void *[]){&job}, NULL);
}
