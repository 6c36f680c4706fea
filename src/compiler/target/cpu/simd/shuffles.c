/* Implements the functions of lanes.h that rearrange elements. */
#include "compiler/target/cpu/simd/lanes.h"

#include "common/base/checked.h"
#include "compiler/ir/ir.h"

#include <stdlib.h>
#include <string.h>

LLVMValueRef ls_shuffle(const struct ls_simd *s, LLVMValueRef a, LLVMValueRef b, const int *indices,
                        unsigned count)
{
    /* The x86 back end fails on some shuffles of two long masks, but not on those of bytes. */
    if (b && ls_element_type(LLVMTypeOf(a)) == LLVMInt1TypeInContext(s->context)) {
        LLVMTypeRef bytes = ls_like(LLVMTypeOf(a), LLVMInt8TypeInContext(s->context));
        LLVMValueRef mixed = ls_shuffle(s, LLVMBuildSExt(s->builder, a, bytes, ""),
                                        LLVMBuildSExt(s->builder, b, bytes, ""), indices, count);
        return LLVMBuildICmp(s->builder, LLVMIntSLT, mixed, LLVMConstNull(LLVMTypeOf(mixed)), "");
    }
    LLVMValueRef *elements = LS_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        elements[i] = indices[i] < 0 ? LLVMGetPoison(LLVMInt32TypeInContext(s->context))
                                     : ls_int(s, 32, indices[i]);
    LLVMValueRef order = LLVMConstVector(elements, count);
    free((void *)elements);
    return LLVMBuildShuffleVector(s->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)), order, "");
}

LLVMValueRef ls_broadcast(const struct ls_simd *s, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ls_is_aggregate(type)) {
        LLVMValueRef wide = LLVMGetPoison(ls_wide_type(s, type));
        for (unsigned i = 0; i < ls_member_count(type); i++) {
            LLVMValueRef member = ls_broadcast(s, LLVMBuildExtractValue(s->builder, value, i, ""));
            wide = LLVMBuildInsertValue(s->builder, wide, member, i, "");
        }
        return wide;
    }
    if (!ls_is_vector(type))
        value = LLVMBuildInsertElement(s->builder, LLVMGetPoison(ls_wide_type(s, type)), value,
                                       ls_int(s, 64, 0), "");
    unsigned count = ls_element_count(type);
    int indices[count * s->lanes];
    for (unsigned i = 0; i < count * s->lanes; i++)
        indices[i] = i % count;
    return ls_shuffle(s, value, NULL, indices, count * s->lanes);
}

LLVMValueRef ls_slice(const struct ls_simd *s, LLVMValueRef vector, unsigned first, unsigned step,
                      unsigned count)
{
    int indices[count];
    for (unsigned i = 0; i < count; i++)
        indices[i] = first + (i * step);
    return ls_shuffle(s, vector, NULL, indices, count);
}

LLVMValueRef ls_concatenate(const struct ls_simd *s, LLVMValueRef *parts, unsigned count)
{
    for (; count > 1; count /= 2) {
        unsigned size = 2 * ls_element_count(LLVMTypeOf(parts[0]));
        int indices[size];
        for (unsigned i = 0; i < size; i++)
            indices[i] = i;
        for (unsigned i = 0; i < count / 2; i++)
            parts[i] = ls_shuffle(s, parts[2 * i], parts[(2 * i) + 1], indices, size);
    }
    return parts[0];
}

/* Halving the vector step by step lets the components share their work, and each step is a shuffle
 * of only two registers. */
LLVMValueRef ls_component(const struct ls_simd *s, LLVMValueRef wide, unsigned count, unsigned i)
{
    for (; count % 2 == 0; count /= 2, i /= 2)
        wide = ls_slice(s, wide, i % 2, 2, s->lanes * count / 2);
    return count == 1 ? wide : ls_slice(s, wide, i, count, s->lanes);
}

/* Returns the same register through empty assembly, so that LLVM no longer knows how it was
 * made. */
static LLVMValueRef opaque(const struct ls_simd *s, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeRef signature = LLVMFunctionType(type, &type, 1, false);
    static const char tied[] = "=v,0";
    LLVMValueRef nothing = LLVMGetInlineAsm(signature, "", 0, tied, strlen(tied), false, false,
                                            LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(s->builder, signature, nothing, &value, 1, "");
    ls_mark_as_pure(call);
    return call;
}

/* Shuffles within 128 bits are the cheap ones. So each register holds lanes k and k + `unit` in its
 * two halves, where loads can put them for free, and each unpacking step then transposes both
 * halves at once. */
static LLVMValueRef transpose_in_halves(const struct ls_simd *s, LLVMValueRef wide, unsigned count,
                                        unsigned i, unsigned unit)
{
    unsigned width = 2 * unit;
    LLVMValueRef results[s->lanes / width];
    for (unsigned first = 0; first < s->lanes; first += width) {
        LLVMValueRef parts[unit];
        int indices[width];
        for (unsigned r = 0; r < unit; r++) {
            for (unsigned k = 0; k < width; k++)
                indices[k] =
                    ((first + r + (k / unit * unit)) * count) + (i / unit * unit) + (k % unit);
            parts[r] = opaque(s, ls_shuffle(s, wide, NULL, indices, width));
        }
        unsigned half = unit / 2;
        for (unsigned run = 1; run < unit; run *= 2) {
            unsigned side = i & (half / run) ? half : 0;
            for (unsigned k = 0; k < width; k++)
                indices[k] = (k / unit * unit) + (k / run % 2 * width) + side +
                             (k % unit / (2 * run) * run) + (k % run);
            for (unsigned r = 0; r < half / run; r++)
                parts[r] =
                    opaque(s, ls_shuffle(s, parts[2 * r], parts[(2 * r) + 1], indices, width));
        }
        results[first / width] = parts[0];
    }
    return ls_concatenate(s, results, s->lanes / width);
}

/* The steps are hidden from LLVM, which would look through them to the single loads and take three
 * times as many shuffles. The conditions are not costs, but the shapes that the steps are written
 * for: elements of at least a word, whole registers, and a count that can be halved at least twice.
 */
LLVMValueRef ls_gathered_component(const struct ls_simd *s, LLVMValueRef wide, unsigned count,
                                   unsigned i)
{
    uint64_t size = LLVMStoreSizeOfType(s->layout, ls_element_type(LLVMTypeOf(wide)));
    unsigned width = s->abilities->register_size / size;
    if (!ls_has_wide_registers(s->abilities) || size < 4 || s->lanes < width || count < 4 ||
        (count & (count - 1)) ||
        LLVMGetTypeKind(ls_element_type(LLVMTypeOf(wide))) == LLVMPointerTypeKind)
        return ls_component(s, wide, count, i);
    if (!s->abilities->two_source_permutes)
        return transpose_in_halves(s, wide, count, i, width / 2);
    unsigned registers = count * s->lanes / width;
    LLVMValueRef parts[registers];
    for (unsigned r = 0; r < registers; r++)
        parts[r] = opaque(s, ls_slice(s, wide, r * width, 1, width));
    /* The upper half goes first, since members that are not used tend to be the last. */
    for (; count > 1; count /= 2, registers /= 2) {
        unsigned half = count / 2;
        int indices[width];
        for (unsigned k = 0; k < width; k++)
            indices[k] = (k / half * count) + (i & half) + (k % half);
        for (unsigned r = 0; r < registers / 2; r++)
            parts[r] = opaque(s, ls_shuffle(s, parts[2 * r], parts[(2 * r) + 1], indices, width));
    }
    return ls_concatenate(s, parts, registers);
}

LLVMValueRef ls_interleave(const struct ls_simd *s, LLVMValueRef *components, unsigned count)
{
    unsigned padded = ls_power_of_two_above(count);
    for (unsigned i = count; i < padded; i++)
        components[i] = components[0];
    int indices[padded * s->lanes];
    for (unsigned half = padded / 2, size = s->lanes; half; half /= 2, size *= 2) {
        for (unsigned i = 0; i < 2 * size; i++)
            indices[i] = (i / 2) + (i % 2 * size);
        for (unsigned i = 0; i < half; i++)
            components[i] = ls_shuffle(s, components[i], components[i + half], indices, 2 * size);
    }
    for (unsigned i = 0; i < count * s->lanes; i++)
        indices[i] = (i / count * padded) + (i % count);
    return count == padded ? components[0]
                           : ls_shuffle(s, components[0], NULL, indices, count * s->lanes);
}

LLVMValueRef ls_repeat_elements(const struct ls_simd *s, LLVMValueRef vector, unsigned times)
{
    if (times == 1)
        return vector;
    unsigned count = ls_element_count(LLVMTypeOf(vector)) * times;
    int indices[count];
    for (unsigned i = 0; i < count; i++)
        indices[i] = i / times;
    return ls_shuffle(s, vector, NULL, indices, count);
}
