#include "compiler/target/cpu/memory/dense.h"

#include "common/base/checked.h"
#include "compiler/ir/ir.h"
#include "compiler/target/cpu/memory/scattered.h"

#include <stdlib.h>

enum { SMALLEST_PAGE = 4096 };

struct span {
    int64_t start;   /* in bytes from the first lane */
    unsigned size;   /* in elements */
    int *positions;  /* for each element of the wide value, where it lies in the span */
    int *element_at; /* for each position, the element of the wide value, or -1 */
    bool overlaps;   /* some lanes overlap */
    bool in_order;   /* each element is at the position with its own number */
};

static bool measure_span(struct span *span, unsigned lanes, const int64_t *offsets,
                         int64_t element_size, unsigned count, unsigned max_gap_factor)
{
    int64_t limit = element_size * count * lanes * max_gap_factor;
    int64_t low = 0;
    int64_t high = 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (offsets[lane] % element_size || offsets[lane] > limit || offsets[lane] < -limit)
            return false;
        low = offsets[lane] < low ? offsets[lane] : low;
        high = offsets[lane] > high ? offsets[lane] : high;
    }
    if (high - low >= limit)
        return false;
    *span = (struct span){
        .start = low, .size = ((high - low) / element_size) + count, .in_order = true};
    span->positions = LS_NEW(int, (count * lanes) + span->size);
    span->element_at = span->positions + (count * lanes);
    for (unsigned position = 0; position < span->size; position++)
        span->element_at[position] = -1;
    for (unsigned i = 0; i < count * lanes; i++) {
        unsigned position = ((offsets[i / count] - low) / element_size) + (i % count);
        span->overlaps |= span->element_at[position] >= 0;
        span->in_order &= position == i;
        span->positions[i] = position;
        span->element_at[position] = i;
    }
    return true;
}

static unsigned max_sparseness(const struct ls_cpu_costs *costs, unsigned count, bool store)
{
    if (count > 1)
        return costs->max_vector_sparseness;
    return store ? costs->max_store_sparseness : costs->max_load_sparseness;
}

bool ls_is_dense(const struct ls_simd *s, const int64_t *offsets, unsigned element_size,
                 unsigned count, bool store)
{
    struct span span;
    if (!measure_span(&span, s->lanes, offsets, element_size, count,
                      max_sparseness(s->costs, count, store)))
        return false;
    free(span.positions);
    return !(store && span.overlaps);
}

static bool has_masked_moves(const struct ls_simd *s, LLVMTypeRef element)
{
    unsigned least = s->abilities->min_masked_element;
    return least && LLVMStoreSizeOfType(s->layout, element) >= least;
}

/* Rearranges the stored value from the order of the lanes to that of the span, padded to `size`. */
static LLVMValueRef to_span_order(const struct ls_simd *s, const struct span *span,
                                  LLVMValueRef value, unsigned size)
{
    if (span->in_order && size == span->size)
        return value;
    int indices[size];
    for (unsigned i = 0; i < size; i++)
        indices[i] = i < span->size ? span->element_at[i] : -1;
    return ls_shuffle(s, value, NULL, indices, size);
}

/* Does the same for the mask. */
static LLVMValueRef span_mask(const struct ls_simd *s, const struct ls_transfer *t,
                              const struct span *span, unsigned size)
{
    if (span->in_order && size == span->size)
        return ls_repeat_elements(s, t->mask, t->count);
    int indices[size];
    for (unsigned i = 0; i < size; i++)
        indices[i] =
            i < span->size && span->element_at[i] >= 0 ? span->element_at[i] / t->count : s->lanes;
    return ls_shuffle(s, t->mask, LLVMConstNull(LLVMTypeOf(t->mask)), indices, size);
}

static LLVMValueRef to_lane_order(const struct ls_simd *s, const struct ls_transfer *t,
                                  const struct span *span, LLVMValueRef loaded)
{
    if (span->in_order && LLVMTypeOf(loaded) == ls_transfer_type(s, t))
        return loaded;
    return ls_shuffle(s, loaded, NULL, span->positions, t->count * s->lanes);
}

static LLVMValueRef masked_access(const struct ls_simd *s, const struct ls_transfer *t,
                                  const struct span *span, LLVMValueRef start)
{
    unsigned size = ls_power_of_two_above(span->size);
    LLVMTypeRef type = LLVMVectorType(t->element, size);
    LLVMTypeRef overloads[] = {type, LLVMTypeOf(start), NULL};
    LLVMValueRef mask = span_mask(s, t, span, size);
    if (!t->stored)
        return to_lane_order(s, t, span,
                             ls_intrinsic(s, "llvm.masked.load", overloads,
                                          (LLVMValueRef[]){start, mask, LLVMGetPoison(type)}));
    ls_intrinsic(s, "llvm.masked.store", overloads,
                 (LLVMValueRef[]){to_span_order(s, span, t->stored, size), start, mask});
    return NULL;
}

/* Loads a span of any size as whole vectors. The last one overlaps the one before it rather than
 * run past the end. */
static LLVMValueRef load_span(const struct ls_simd *s, const struct ls_transfer *t,
                              const struct span *span, LLVMValueRef start)
{
    if (span->in_order || span->size == ls_power_of_two_above(span->size))
        return to_lane_order(
            s, t, span, ls_load_or_store(s, LLVMVectorType(t->element, span->size), start, NULL));
    unsigned half = ls_power_of_two_above(span->size) / 2;
    LLVMTypeRef type = LLVMVectorType(t->element, half);
    uint64_t rest = (span->size - half) * LLVMStoreSizeOfType(s->layout, t->element);
    LLVMValueRef low = ls_load_or_store(s, type, start, NULL);
    LLVMValueRef high = ls_load_or_store(s, type, ls_byte_offset(s, start, rest), NULL);
    int indices[t->count * s->lanes];
    for (unsigned i = 0; i < LS_COUNT(indices); i++) {
        unsigned position = span->positions[i];
        indices[i] = position < half ? position : position + (2 * half) - span->size;
    }
    return ls_shuffle(s, low, high, indices, LS_COUNT(indices));
}

static struct ls_addresses addresses_of(const struct ls_simd *s, LLVMValueRef first,
                                        const int64_t *offsets)
{
    return (struct ls_addresses){first,
                                 ls_lane_constants(s, LLVMInt32TypeInContext(s->context), offsets),
                                 LLVMInt8TypeInContext(s->context), false};
}

static void nontemporal_store(const struct ls_simd *s, const struct ls_transfer *t,
                              LLVMValueRef first, const int64_t *offsets)
{
    LLVMBuilderRef b = s->builder;
    LLVMValueRef address = LLVMBuildPtrToInt(b, first, LLVMInt64TypeInContext(s->context), "");
    LLVMValueRef aligned =
        LLVMBuildIsNull(b, LLVMBuildAnd(b, address, ls_int(s, 64, LS_CACHE_LINE - 1), ""), "");
    struct ls_if_else branches = ls_if_likely(s, LLVMBuildAnd(b, aligned, ls_all(s, t->mask), ""));
    LLVMValueRef store = LLVMBuildStore(b, t->stored, first);
    LLVMSetAlignment(store, LS_CACHE_LINE);
    ls_set_metadata(store, LS_MD_NONTEMPORAL, (LLVMValueRef[]){ls_int(s, 32, 1)}, 1);
    /* Without this, LLVM merges the two stores and forgets the hint. */
    LLVMBuildFence(b, LLVMAtomicOrderingRelease, true, "");
    ls_else(s, &branches, NULL);
    struct ls_transfer ordinary = *t;
    ordinary.nontemporal = false;
    ls_dense_access(s, &ordinary, first, offsets);
    ls_end_if(s, &branches, NULL);
}

static LLVMValueRef unmasked_access(const struct ls_simd *s, const struct ls_transfer *t,
                                    const struct span *span, LLVMValueRef start)
{
    if (!t->stored)
        return load_span(s, t, span, start);
    ls_load_or_store(s, NULL, start, to_span_order(s, span, t->stored, span->size));
    return NULL;
}

/* Replaces a masked store by a load, a blend and a store, in which inactive lanes write back what
 * was there. A load needs no mask at all. */
static LLVMValueRef blended_access(const struct ls_simd *s, const struct ls_transfer *t,
                                   const struct span *span, LLVMValueRef start)
{
    if (!t->stored)
        return load_span(s, t, span, start);
    unsigned size = ls_power_of_two_above(span->size);
    LLVMValueRef old = ls_load_or_store(s, LLVMVectorType(t->element, size), start, NULL);
    /* Otherwise LLVM would turn this back into a masked store. */
    LLVMSetVolatile(old, true);
    ls_load_or_store(s, NULL, start,
                     LLVMBuildSelect(s->builder, span_mask(s, t, span, size),
                                     to_span_order(s, span, t->stored, size), old, ""));
    return NULL;
}

/* A load runs only if some lane is active. If its whole span lies in that lane's page, it can be
 * read without a mask, even beyond the buffer. */
static LLVMValueRef lies_in_one_page(const struct ls_simd *s, LLVMValueRef start, unsigned bytes)
{
    LLVMBuilderRef b = s->builder;
    LLVMValueRef address = LLVMBuildPtrToInt(b, start, LLVMInt32TypeInContext(s->context), "");
    LLVMValueRef offset = LLVMBuildAnd(b, address, ls_int(s, 32, SMALLEST_PAGE - 1), "");
    return LLVMBuildICmp(b, LLVMIntSLE, offset, ls_int(s, 32, SMALLEST_PAGE - bytes), "");
}

LLVMValueRef ls_dense_access(const struct ls_simd *s, const struct ls_transfer *t,
                             LLVMValueRef first, const int64_t *offsets)
{
    unsigned element_size = LLVMStoreSizeOfType(s->layout, t->element);
    struct span span;
    measure_span(&span, s->lanes, offsets, element_size, t->count,
                 max_sparseness(s->costs, t->count, t->stored));
    if (t->nontemporal && span.in_order && (span.size * element_size) % LS_CACHE_LINE == 0) {
        nontemporal_store(s, t, first, offsets);
        return NULL;
    }
    LLVMValueRef start = ls_byte_offset(s, first, span.start);
    bool one_address = span.size == t->count;
    bool keeps_gaps = t->stored && span.size != t->count * s->lanes;
    if (one_address || (ls_is_full(t->mask) && !keeps_gaps))
        return unmasked_access(s, t, &span, start);
    if (t->may_blend && !s->abilities->fast_masked_stores &&
        span.size * element_size <= LS_CPU_ALIGNMENT)
        return blended_access(s, t, &span, start);
    bool maskable = has_masked_moves(s, t->element) && !span.overlaps;
    if (maskable && !t->avoids_masks)
        return masked_access(s, t, &span, start);

    struct ls_addresses addresses = addresses_of(s, first, offsets);
    if (keeps_gaps)
        return ls_scattered_access(s, t, &addresses);
    LLVMValueRef whole = ls_all(s, t->mask);
    if (!maskable && !t->stored && ls_space_of(start) == LS_GLOBAL)
        whole = LLVMBuildOr(s->builder, whole, lies_in_one_page(s, start, span.size * element_size),
                            "");
    struct ls_if_else branches = ls_if_likely(s, whole);
    ls_else(s, &branches, unmasked_access(s, t, &span, start));
    return ls_end_if(s, &branches,
                     maskable ? masked_access(s, t, &span, start)
                              : ls_each_lane_access(s, t, &addresses));
}
