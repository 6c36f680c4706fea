/* Every pass runs through here, so that any can be timed, printed after and verified, and any
 * optional one can be switched off. Nothing runs once the build has failed, so a pipeline needs no
 * checks between its steps. */
#pragma once

#include "compiler/ir/compilation.h"

/* Defines a pass, and has the linker enter it in the list that ls_all_passes returns:
 *
 *     LS_DEFINE_PASS(ls_inline_pass, .name = "inline", .run = run);
 */
#define LS_DEFINE_PASS(variable, ...)                                    \
    extern const struct ls_pass variable;                                \
    static const struct ls_pass *const variable##_entry                  \
        __attribute__((section("ls_passes"), used, retain)) = &variable; \
    const struct ls_pass variable = {__VA_ARGS__}

struct ls_pass_list {
    const struct ls_pass *const *items;
    size_t count;
};

/* In no particular order. */
struct ls_pass_list ls_all_passes(void);

/* Whether the compilation's target is among the pass's. */
bool ls_pass_applies(const struct ls_compilation *c, const struct ls_pass *pass);

void ls_run_pass(struct ls_compilation *c, const struct ls_pass *pass);

/* The same, but `run_on_kernel` also gets each description in c->callees. The CPU's vectorizer
 * makes those for the functions that stay calls, and each has only a name and a plan. */
void ls_run_pass_with_callees(struct ls_compilation *c, const struct ls_pass *pass);

/* A kernel that uses channels has its entry point already, and a deferred one has no function. */
static inline bool ls_awaits_code(const struct ls_kernel_description *kernel)
{
    return !kernel->uses_channels && !kernel->deferred;
}

/* Leaves the pass out from now on, whether or not it is optional. A copy of the compilation that
 * was made earlier is not affected. */
void ls_skip_pass(struct ls_compilation *c, const struct ls_pass *pass);

/* The same for the optional passes that a developer has named, with commas between, or for "all"
 * of them. A name that no target has, or that of a required pass, fails the build. */
void ls_skip_named_passes(struct ls_compilation *c, const char *names);

/* The build option -lockstep-skip=LIST becomes this attribute of each function. It is thus part of
 * the portable IR, from which programs are linked and variants are made. */
#define LS_SKIP_ATTRIBUTE "lockstep-skip"

/* Skips the passes that the attribute names on any of the module's functions. */
void ls_skip_requested_passes(struct ls_compilation *c);

/* Whether the pass has not been skipped. */
bool ls_is_enabled(const struct ls_compilation *c, const struct ls_pass *pass);

/* LLVM's instcombine, for use in a pipeline. Without the option, it ends the process if one round
 * has not reached a fixed point. */
#define LS_COMBINE "instcombine<no-verify-fixpoint>"

/* Runs LLVM's function passes on one function, as a step within a pass. */
void ls_run_llvm_on(struct ls_compilation *c, LLVMValueRef function, const char *pipeline);

/* The same on the whole module. */
void ls_run_llvm_within(struct ls_compilation *c, const char *pipeline);

/* Sets one of LLVM's command-line options, such as "-unroll-threshold=800", for the rest of the
 * process. LLVM is given each option only once. The text must last as long as the process. */
void ls_set_llvm_option(const char *option);
