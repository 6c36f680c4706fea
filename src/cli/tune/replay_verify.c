/* Sets every memory of a trial, inputs too, against what the program's launch left there. */
#include "cli/tune/replay.h"

#include <math.h>
#include <stdio.h>

static bool points_into(const struct ls_capture *capture, unsigned long argument, uint32_t memory)
{
    return capture->arguments[argument].kind == LS_CAPTURED_MEMORY &&
           capture->arguments[argument].memory == memory;
}

static bool is_ignored(const struct ls_subject *subject, uint32_t memory)
{
    for (unsigned i = 0; i < subject->options.rule_count; i++)
        if (!subject->options.rules[i].formula &&
            points_into(&subject->capture, subject->options.rules[i].index, memory))
            return true;
    return false;
}

/* The argument through which a memory is most likely written, or -1 if none points into it. */
static int argument_for(const struct ls_replay *replay, cl_kernel kernel, uint32_t memory)
{
    int found = -1;
    for (cl_uint i = 0; i < replay->subject->capture.argument_count; i++) {
        if (!points_into(&replay->subject->capture, i, memory))
            continue;
        cl_kernel_arg_type_qualifier qualifiers = 0;
        replay->cl->clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                       &qualifiers, NULL);
        if (found < 0 || !(qualifiers & CL_KERNEL_ARG_TYPE_CONST))
            found = (int)i;
    }
    return found;
}

static struct ls_element element_of(const struct ls_replay *replay, cl_kernel kernel,
                                    const struct ls_captured_memory *memory, int argument)
{
    char type[LS_ARGUMENT_TEXT] = "";
    if (memory->kind == LS_CAPTURED_IMAGE)
        return ls_element_named(memory->channel_type == CL_FLOAT        ? "float*"
                                : memory->channel_type == CL_HALF_FLOAT ? "half*"
                                                                        : "uchar*");
    if (argument >= 0)
        ls_replay_argument_text(replay, kernel, argument, CL_KERNEL_ARG_TYPE_NAME, type);
    return ls_element_named(type);
}

/* The memory has been read into `scratch`. */
static bool verify_memory(struct ls_replay *replay, cl_kernel kernel, struct ls_trial *trial,
                          uint32_t index)
{
    const struct ls_subject *subject = replay->subject;
    const struct ls_captured_memory *memory = &subject->capture.memories[index];
    struct ls_exchange *exchange = replay->exchange;
    int argument = argument_for(replay, kernel, index);
    char name[LS_ARGUMENT_TEXT], what[LS_ERROR_TEXT / 4] = "an SVM allocation";
    if (argument >= 0) {
        ls_replay_argument_text(replay, kernel, argument, CL_KERNEL_ARG_NAME, name);
        snprintf(what, sizeof what, *name ? "argument %d (%.64s)" : "argument %d%s", argument,
                 name);
    }

    if (!ls_replay_guard_is_whole(replay, index)) {
        exchange->facts.overruns |= trial->is_original;
        if (!exchange->facts.overruns)
            return !ls_fail(&exchange->error, CL_INVALID_VALUE, "it writes past the end of %s",
                            what);
    }
    if (is_ignored(subject, index)) {
        replay->memories[index].spoilt = true;
        return true;
    }
    struct ls_difference difference =
        ls_compare((struct ls_span){subject->data + memory->after, memory->size}, replay->scratch,
                   element_of(replay, kernel, memory, argument), subject->options.tolerance);
    trial->error = fmax(trial->error, difference.error);
    if (difference.count)
        ls_fail(&exchange->error, CL_INVALID_VALUE,
                "in %s, %zu of %zu elements differ; element %zu is %s, not %s", what,
                difference.count, difference.total, difference.first, difference.got,
                difference.expected);
    return difference.count == 0;
}

enum ls_trial_outcome ls_replay_verify(struct ls_replay *replay, cl_kernel kernel,
                                       struct ls_trial *trial)
{
    for (uint32_t i = 0; i < replay->subject->capture.memory_count; i++) {
        /* NVIDIA's driver completes a launch that faulted, and fails the commands after it. */
        if (!ls_replay_read(replay, i))
            return LS_CRASHED;
        if (!verify_memory(replay, kernel, trial, i))
            return LS_WRONG;
    }
    return LS_CORRECT;
}
