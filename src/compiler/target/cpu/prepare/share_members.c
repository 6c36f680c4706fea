/* A kernel often fills a struct with its arguments and its id, and hands that to its callees. Read
 * back from each work-item's own copy, those values would all seem to vary. So where a member is
 * written only once, with a uniform or affine value, this keeps one copy of it for the whole chunk.
 * That copy has a uniform address, and what is read from it has the shape that was written.
 * A member that starts out affine but may be written again is only noted as likely to be so.
 *
 * The pass needs the lanes chosen, and the variables not yet placed. */
#include "compiler/analysis/instruction.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/pass.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/cpu/plan/callees.h"
#include "compiler/target/cpu/plan/entry.h"

#include <stdlib.h>

struct access {
    LLVMValueRef instruction;
    int64_t start, end; /* within the variable */
    size_t order;       /* in which it was found */
};

/* A member that can be shared. */
struct member {
    const struct access *accesses;
    size_t count;
    LLVMValueRef store;
    int64_t stride;
};

typedef LS_LIST(struct member) member_list;

struct search {
    struct ls_plan *plan;
    struct ls_map offsets; /* from each pointer into the variable to its int64_t offset */
    ls_values pointers;
    LS_LIST(struct access) accesses;
};

/* Returns false if the pointer is already known to have another offset. */
static bool add_pointer(struct search *s, LLVMValueRef pointer, int64_t offset)
{
    int64_t *known = ls_map_get(&s->offsets, pointer);
    if (known)
        return *known == offset;
    known = LS_NEW(int64_t, 1);
    *known = offset;
    ls_map_put(&s->offsets, pointer, known);
    LS_PUSH(s->pointers, pointer);
    return true;
}

static bool add_address(struct search *s, LLVMValueRef gep, int64_t offset)
{
    unsigned count = ls_operand_count(gep) - 1;
    struct ls_address_term terms[count + 1];
    ls_address_terms(s->plan->shapes->layout, gep, terms);
    for (unsigned i = 0; i < count; i++)
        if (terms[i].index || terms[i].bytes > INT32_MAX || terms[i].bytes < INT32_MIN)
            return false;
        else
            offset += terms[i].bytes;
    return add_pointer(s, gep, offset);
}

/* Returns false unless the use is at a known place in the variable. */
static bool note_use(struct search *s, LLVMValueRef user, LLVMValueRef pointer, int64_t offset)
{
    if (LLVMIsAGetElementPtrInst(user))
        return add_address(s, user, offset);
    LLVMValueRef callee = ls_kept_callee(user);
    for (unsigned i = 0; callee && i < LLVMCountParams(callee); i++)
        if (LLVMGetOperand(user, i) == pointer && !add_pointer(s, LLVMGetParam(callee, i), offset))
            return false;
    if (callee || ls_calls_one_of(user, "lifetime") || LLVMIsAICmpInst(user))
        return true;
    if (!ls_is_plain_access(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer))
        return false;
    int64_t size = (int64_t)LLVMStoreSizeOfType(s->plan->shapes->layout, ls_accessed_type(user));
    LS_PUSH(s->accesses, (struct access){user, offset, offset + size, s->accesses.count});
    return true;
}

static bool gets_only_the_variable(const struct search *s, LLVMValueRef parameter)
{
    LLVMValueRef callee = LLVMGetParamParent(parameter);
    unsigned index = ls_parameter_index(parameter);
    for (LLVMUseRef use = LLVMGetFirstUse(callee); use; use = LLVMGetNextUse(use))
        if (!ls_map_get(&s->offsets, LLVMGetOperand(LLVMGetUser(use), index)))
            return false;
    return true;
}

static bool find_accesses(struct search *s, LLVMValueRef variable)
{
    add_pointer(s, variable, 0);
    for (size_t i = 0; i < s->pointers.count; i++) {
        LLVMValueRef pointer = s->pointers.items[i];
        int64_t offset = *(int64_t *)ls_map_get(&s->offsets, pointer);
        for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use))
            if (!note_use(s, LLVMGetUser(use), pointer, offset))
                return false;
    }
    for (size_t i = 0; i < s->pointers.count; i++)
        if (LLVMIsAArgument(s->pointers.items[i]) &&
            !gets_only_the_variable(s, s->pointers.items[i]))
            return false;
    return true;
}

/* NULL for a function that is not vectorized. */
static const struct ls_shapes *shapes_at(const struct ls_plan *plan, LLVMValueRef instruction)
{
    LLVMValueRef function = ls_function_of(instruction);
    if (function == plan->function)
        return plan->shapes;
    return ls_is_callee(function) ? ls_callee_plan(plan->c, function)->shapes : NULL;
}

/* Whether all the lanes of a chunk that reach the instruction do so together, and only once. */
static bool runs_once(const struct ls_plan *plan, LLVMValueRef instruction)
{
    const struct ls_shapes *shapes = shapes_at(plan, instruction);
    const struct ls_node *node =
        shapes ? ls_node_of(shapes->flow, LLVMGetInstructionParent(instruction)) : NULL;
    if (!node || node->depth > 0)
        return false;
    LLVMValueRef function = ls_function_of(instruction);
    ls_values calls = ls_users(function);
    return function == plan->function || (calls.count == 1 && runs_once(plan, calls.items[0]));
}

/* Adds `stride` for each lane before the work-item's own. */
static LLVMValueRef step_by_lane(LLVMBuilderRef b, LLVMValueRef value, int64_t stride)
{
    if (stride == 0)
        return value;
    LLVMContextRef context = LLVMGetValueContext(value);
    bool is_pointer = LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
    LLVMTypeRef type = is_pointer ? LLVMInt64TypeInContext(context) : LLVMTypeOf(value);
    LLVMValueRef lane = LLVMBuildIntCast2(b, ls_build_primitive(b, LS_LANE, NULL), type, false, "");
    LLVMValueRef factor =
        LLVMConstTruncOrBitCast(ls_integer(LLVMInt64TypeInContext(context), stride), type);
    LLVMValueRef step = LLVMBuildMul(b, lane, factor, "");
    return is_pointer ? LLVMBuildGEP2(b, LLVMInt8TypeInContext(context), value, &step, 1, "")
                      : LLVMBuildAdd(b, value, step, "");
}

/* The stores among accesses that overlap, if they all have one place and one type; or else none. */
static ls_values stores_among(const struct access *accesses, size_t count)
{
    ls_values stores = {0};
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef access = accesses[i].instruction;
        if (accesses[i].start != accesses[0].start ||
            ls_accessed_type(access) != ls_accessed_type(accesses[0].instruction))
            return (ls_values){0};
        if (LLVMIsAStoreInst(access))
            LS_PUSH(stores, access);
    }
    return stores;
}

/* Whether the store runs once, and its value is uniform or evenly spaced. */
static bool has_stride(const struct ls_plan *plan, LLVMValueRef store, int64_t *stride)
{
    if (!runs_once(plan, store))
        return false;
    const struct ls_shapes *shapes = shapes_at(plan, store);
    struct ls_shape shape = ls_shape_of(shapes, LLVMGetOperand(store, 0));
    return ls_is_exact(shape) && ls_stride_of(shapes, shape, stride) && *stride != INT64_MIN;
}

static void note_likely_stride(const struct access *accesses, size_t count, int64_t stride)
{
    for (size_t i = 0; i < count; i++) {
        LLVMValueRef load = LLVMIsALoadInst(accesses[i].instruction);
        if (!load)
            continue;
        LLVMValueRef number = ls_integer(LLVMInt64TypeInContext(LLVMGetValueContext(load)), stride);
        ls_set_metadata(load, LS_MD_LIKELY_STRIDE, &number, 1);
    }
}

static void note_member(const struct ls_plan *plan, const struct access *accesses, size_t count,
                        member_list *members)
{
    ls_values stores = stores_among(accesses, count);
    for (size_t i = 0; i < stores.count; i++) {
        int64_t stride = 0;
        if (!has_stride(plan, stores.items[i], &stride))
            continue;
        if (stores.count == 1)
            LS_PUSH(*members, (struct member){accesses, count, stores.items[i], stride});
        else if (stride)
            note_likely_stride(accesses, count, stride);
    }
}

static void share_member(struct ls_plan *plan, const struct member *member)
{
    const struct access *accesses = member->accesses;
    LLVMValueRef store = member->store;
    int64_t stride = member->stride;
    LLVMBuilderRef b = plan->c->builder;
    uint64_t offset = ls_reserve_in_frame(plan, accesses[0].end - accesses[0].start);
    for (size_t i = 0; i < member->count; i++) {
        LLVMValueRef access = accesses[i].instruction;
        ls_build_before(b, access);
        LLVMValueRef frame = LLVMGetParam(ls_function_of(access), LS_CPU_SCRATCH);
        LLVMValueRef shared = ls_build_offset(b, frame, offset);
        if (access != store) {
            ls_replace(access,
                       step_by_lane(b, LLVMBuildLoad2(b, LLVMTypeOf(access), shared, ""), stride));
            continue;
        }
        LLVMSetOperand(store, 0, step_by_lane(b, LLVMGetOperand(store, 0), -stride));
        LLVMSetOperand(store, 1, shared);
        LLVMSetAlignment(store, 1);
    }
}

static int by_place(const void *a, const void *b)
{
    const struct access *x = a, *y = b;
    if (x->start != y->start)
        return x->start < y->start ? -1 : 1;
    return (x->order > y->order) - (x->order < y->order);
}

static void find_members(struct ls_plan *plan, LLVMValueRef variable, member_list *members)
{
    struct search s = {.plan = plan};
    if (!find_accesses(&s, variable) || !s.accesses.count)
        return;
    struct access *all = s.accesses.items;
    qsort(all, s.accesses.count, sizeof *all, by_place);
    for (size_t first = 0, last; first < s.accesses.count; first = last) {
        int64_t end = all[first].end;
        for (last = first + 1; last < s.accesses.count && all[last].start < end; last++)
            end = all[last].end > end ? all[last].end : end;
        note_member(plan, all + first, last - first, members);
    }
}

static void share_members(struct ls_compilation *c, struct ls_kernel_description *kernel)
{
    struct ls_plan *plan = ls_plan_of(c, kernel);
    if (!plan || !ls_kept_calls(plan->function).count)
        return;
    ls_analyze(plan);
    ls_analyze_callees(plan);
    ls_values all = ls_tree_instructions(plan->function), variables = {0};
    for (size_t i = 0; i < all.count; i++) {
        /* Lanes may reach one block from different barriers, at different times. */
        if (ls_primitive_is_group_barrier(ls_primitive_of(all.items[i])))
            return;
        if (LLVMIsAAllocaInst(all.items[i]))
            LS_PUSH(variables, all.items[i]);
    }
    member_list members = {0};
    for (size_t i = 0; i < variables.count; i++)
        find_members(plan, variables.items[i], &members);
    for (size_t i = 0; i < members.count; i++)
        share_member(plan, &members.items[i]);
}

LS_DEFINE_PASS(ls_share_members_pass, .name = "share-members", .targets = LS_FOR_CPU,
               .optional = true, .run_on_kernel = share_members);
