/* The processor's own prefetcher is not enough: it stops at the border of a page, loses track of a
 * loop that strides by the size of the range, and is confused by the order in which a chunk's
 * vectors are read. */
#include "compiler/target/cpu/memory/caches.h"

#include "common/base/checked.h"
#include "compiler/analysis/instruction.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/waits.h"
#include "compiler/ir/pass.h"
#include "compiler/target/cpu/memory/classify.h"

/* A load fetches what later work-items or iterations will read. */
LS_DEFINE_PASS(ls_prefetch_pass, .name = "prefetch", .targets = LS_FOR_CPU, .optional = true);

/* An output that is far larger than the caches bypasses them. */
LS_DEFINE_PASS(ls_nontemporal_stores_pass, .name = "nontemporal-stores", .targets = LS_FOR_CPU,
               .optional = true);

static enum ls_cache_hint choose(const struct ls_plan *plan, const struct ls_node *node,
                                 LLVMValueRef access, const struct ls_map *read, bool synchronizes)
{
    LLVMValueRef pointer = ls_accessed_pointer(access);
    enum ls_access_kind kind = ls_classify_access(plan, access);
    bool large = plan->c->request.variant.streaming;
    if (LLVMIsAStoreInst(access)) {
        LLVMValueRef root = ls_pointer_root(pointer);
        bool only_written = LLVMIsALoadInst(root) && !ls_map_get(read, root);
        bool suits = large && only_written && !synchronizes && kind == LS_ACCESS_CONTIGUOUS;
        return suits && ls_is_enabled(plan->c, &ls_nontemporal_stores_pass) ? LS_NONTEMPORAL
                                                                            : LS_NO_HINT;
    }
    if (!ls_is_enabled(plan->c, &ls_prefetch_pass) ||
        (kind != LS_ACCESS_CONTIGUOUS && kind != LS_ACCESS_SHUFFLED))
        return LS_NO_HINT;
    const struct ls_node *header = ls_header_around(node);
    bool strides = header && ls_strides_by_items(plan->shapes, header);
    /* An inverted loop down columns reads several rows at once, and hints only slow that down. */
    if (header && ls_loop_synchronizes(plan->shapes->flow, header))
        return plan->inverted && strides ? LS_PREFETCH_LATER_CHUNK : LS_NO_HINT;
    if (strides)
        return ls_loop_contains(plan->shapes->flow, header, pointer) ? LS_PREFETCH_LATER_ITERATION
                                                                     : LS_NO_HINT;
    return large && !header ? LS_PREFETCH_LATER_CHUNK : LS_NO_HINT;
}

void ls_choose_cache_hints(struct ls_plan *plan)
{
    struct ls_map read = {0};
    ls_values all = ls_instructions(plan->function);
    /* A non-temporal store may become visible after a later store, even after a release. So a
     * kernel that can tell other groups of its progress gets none. */
    bool synchronizes = false;
    for (size_t i = 0; i < all.count; i++) {
        if (ls_accessed_pointer(all.items[i]) && !LLVMIsAStoreInst(all.items[i]))
            ls_map_put(&read, ls_pointer_root(ls_accessed_pointer(all.items[i])), plan);
        synchronizes |= ls_reaches_other_groups(all.items[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        LLVMValueRef access = all.items[i];
        const struct ls_node *node =
            ls_node_of(plan->shapes->flow, LLVMGetInstructionParent(access));
        if (node && ls_is_plain_access(access) &&
            ls_space_of(ls_accessed_pointer(access)) == LS_GLOBAL)
            ls_map_put(&plan->cache_hints, access,
                       (void *)(uintptr_t)choose(plan, node, access, &read, synchronizes));
    }
}

enum ls_cache_hint ls_cache_hint(const struct ls_plan *plan, LLVMValueRef access)
{
    return (uintptr_t)ls_map_get(&plan->cache_hints, access);
}

/* Extrapolates from the address of the last iteration. The first guess is wrong, but harmless. */
static LLVMValueRef iterations_ahead(const struct ls_simd *s, LLVMValueRef first)
{
    LLVMBuilderRef b = s->builder;
    LLVMTypeRef i64 = LLVMInt64TypeInContext(s->context);
    LLVMValueRef before = ls_new_variable(s, i64);
    LLVMBasicBlockRef here = LLVMGetInsertBlock(b);
    LLVMPositionBuilderBefore(b, LLVMGetNextInstruction(before));
    LLVMBuildStore(b, LLVMConstNull(i64), before);
    LLVMPositionBuilderAtEnd(b, here);

    LLVMValueRef now = LLVMBuildPtrToInt(b, first, i64, "");
    LLVMValueRef distance = LLVMBuildMul(b, LLVMBuildSub(b, now, ls_read_variable(s, before), ""),
                                         ls_int(s, 64, s->costs->prefetch_iterations), "");
    LLVMBuildStore(b, now, before);
    return LLVMBuildGEP2(b, LLVMInt8TypeInContext(s->context), first, &distance, 1, "");
}

void ls_prefetch(const struct ls_simd *s, const struct ls_plan *plan, LLVMValueRef access,
                 LLVMValueRef first)
{
    enum ls_cache_hint hint = ls_cache_hint(plan, access);
    int64_t stride = 0;
    if ((hint != LS_PREFETCH_LATER_CHUNK && hint != LS_PREFETCH_LATER_ITERATION) ||
        !ls_stride_of(plan->shapes, ls_shape_of(plan->shapes, ls_accessed_pointer(access)),
                      &stride) ||
        stride <= 0)
        return;
    bool tiled = plan->size[1] * plan->size[2] > 1;
    LLVMValueRef ahead =
        hint == LS_PREFETCH_LATER_ITERATION
            ? iterations_ahead(s, first)
            : ls_byte_offset(s, first,
                             tiled ? s->costs->prefetch_groups * stride * plan->size[0]
                                   : s->costs->prefetch_bytes);
    unsigned lines =
        ls_min(ls_divide_up(stride * s->lanes, LS_CACHE_LINE), s->costs->max_prefetch_lines);
    for (unsigned line = 0; line < lines; line++)
        ls_intrinsic(s, "llvm.prefetch", (LLVMTypeRef[]){LLVMTypeOf(first), NULL},
                     (LLVMValueRef[]){ls_byte_offset(s, ahead, line * LS_CACHE_LINE),
                                      ls_int(s, 32, 0), ls_int(s, 32, 3), ls_int(s, 32, 1)});
}
