/* Building blocks for IR that works on all lanes at once.
 *
 * A *wide* value holds one value for each lane, lane after lane: a `float4` in 16 lanes is 64
 * floats, in the order that they would have in an array. An aggregate becomes a struct of wide
 * members. A *mask* is a wide `i1` that says which lanes are active. */
#pragma once

#include "compiler/analysis/types.h"
#include "compiler/ir/costs.h"
#include "compiler/target/cpu/simd/abilities.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdint.h>

enum { LS_CACHE_LINE = 64, LS_AVX512_REGISTER = 64 }; /* bytes */

struct ls_simd {
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMValueRef function; /* the one that is being built */
    const struct ls_abilities *abilities;
    const struct ls_cpu_costs *costs;
    unsigned lanes;
    bool is_variant; /* speed is worth more code */
};

LLVMTypeRef ls_wide_type(const struct ls_simd *s, LLVMTypeRef type);

/* With AVX-512, LLVM's back end can fail on a mask of one lane that is an argument or a result. So
 * such a mask is passed as a byte, and any other value as it is. `type` is the value's own. */
LLVMTypeRef ls_passed_type(LLVMTypeRef type);
LLVMValueRef ls_pass_value(const struct ls_simd *s, LLVMValueRef value);
LLVMValueRef ls_receive_value(const struct ls_simd *s, LLVMValueRef passed, LLVMTypeRef type);

LLVMValueRef ls_int(const struct ls_simd *s, unsigned bits, uint64_t value);
/* A wide integer constant, with one of `values` in each lane. */
LLVMValueRef ls_lane_constants(const struct ls_simd *s, LLVMTypeRef type, const int64_t *values);
/* The wide constant whose lanes are 0, `step`, 2 * `step` and so on. */
LLVMValueRef ls_lane_steps(const struct ls_simd *s, LLVMTypeRef type, int64_t step);

/* Gives the same bits as another type. An element that is poison does not spoil its neighbours. */
LLVMValueRef ls_reinterpret(const struct ls_simd *s, LLVMValueRef value, LLVMTypeRef type);

/* Puts the same value in every lane. */
LLVMValueRef ls_broadcast(const struct ls_simd *s, LLVMValueRef value);
/* Picks elements of `a` followed by `b`, which may be NULL. A negative index gives poison. */
LLVMValueRef ls_shuffle(const struct ls_simd *s, LLVMValueRef a, LLVMValueRef b, const int *indices,
                        unsigned count);
/* Picks `count` elements: number `first`, and every `step`th after it. */
LLVMValueRef ls_slice(const struct ls_simd *s, LLVMValueRef vector, unsigned first, unsigned step,
                      unsigned count);
/* Joins vectors of one type, whose number is a power of two. It overwrites `parts`. */
LLVMValueRef ls_concatenate(const struct ls_simd *s, LLVMValueRef *parts, unsigned count);
/* Each lane of `wide` is a vector of `count` components. This picks component `i` of each. */
LLVMValueRef ls_component(const struct ls_simd *s, LLVMValueRef wide, unsigned count, unsigned i);
/* Does the same in fewer shuffles, for a value that was loaded lane by lane. */
LLVMValueRef ls_gathered_component(const struct ls_simd *s, LLVMValueRef wide, unsigned count,
                                   unsigned i);
/* Does the reverse, given all the components. It overwrites the array, which must have room for a
 * power of two of them. */
LLVMValueRef ls_interleave(const struct ls_simd *s, LLVMValueRef *components, unsigned count);
/* Repeats each element `times` times in a row. */
LLVMValueRef ls_repeat_elements(const struct ls_simd *s, LLVMValueRef vector, unsigned times);

LLVMValueRef ls_full_mask(const struct ls_simd *s);
bool ls_is_full(LLVMValueRef mask);
/* Gives the mask as an integer, with a bit for each lane. */
LLVMValueRef ls_mask_bits(const struct ls_simd *s, LLVMValueRef mask);
/* Gives the number of the last active lane as an i64. At least one lane must be active. */
LLVMValueRef ls_last_lane(const struct ls_simd *s, LLVMValueRef mask);
LLVMValueRef ls_any(const struct ls_simd *s, LLVMValueRef mask);
LLVMValueRef ls_all(const struct ls_simd *s, LLVMValueRef mask);
/* Gives the lanes of `mask` for which `condition` holds. In other lanes it may be poison. */
LLVMValueRef ls_and_mask(const struct ls_simd *s, LLVMValueRef mask, LLVMValueRef condition);
/* Gives `active` in the mask's lanes and `inactive` in the others. */
LLVMValueRef ls_blend(const struct ls_simd *s, LLVMValueRef mask, LLVMValueRef active,
                      LLVMValueRef inactive);

/* Calls an intrinsic. The list `overloads` ends with NULL. */
LLVMValueRef ls_intrinsic(const struct ls_simd *s, const char *name, LLVMTypeRef *overloads,
                          LLVMValueRef *arguments);
LLVMValueRef ls_byte_offset(const struct ls_simd *s, LLVMValueRef pointer, int64_t bytes);

/* Builds a store of `stored`, or if that is NULL a load of `type`. The address needs no
 * alignment. */
LLVMValueRef ls_load_or_store(const struct ls_simd *s, LLVMTypeRef type, LLVMValueRef pointer,
                              LLVMValueRef stored);

void ls_set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef *operands,
                     unsigned count);

/* Adds an alloca to the function that is being built. LLVM later turns most into registers. */
LLVMValueRef ls_new_variable(const struct ls_simd *s, LLVMTypeRef type);
LLVMValueRef ls_read_variable(const struct ls_simd *s, LLVMValueRef variable);
LLVMBasicBlockRef ls_new_block(const struct ls_simd *s, const char *name);

/* Says that the branch takes its first side `weight` times as often as its second. */
void ls_favor_first_side(LLVMValueRef branch, unsigned weight);

/* An `if` with an `else`. After ls_if_likely, build the first side and call ls_else with its
 * result. Then build the second side, and call ls_end_if with that one's result, which returns
 * their phi. The results may be NULL. */
struct ls_if_else {
    LLVMBasicBlockRef second, joined, first_end;
    LLVMValueRef first_result;
};

struct ls_if_else ls_if_likely(const struct ls_simd *s, LLVMValueRef condition);
void ls_else(const struct ls_simd *s, struct ls_if_else *branches, LLVMValueRef result);
LLVMValueRef ls_end_if(const struct ls_simd *s, const struct ls_if_else *branches,
                       LLVMValueRef result);
