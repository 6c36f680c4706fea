/* The thresholds by which passes decide how to compute something, reached as `c->costs`. This file
 * says what each one means, and costs.c gives its value and the reason for it.
 *
 * A limit that a program can run into is not a cost, and belongs in limits.h. Neither is a number
 * on which a result depends, nor a fact about the hardware. */
#pragma once

/* For the passes in compiler/passes, which every target runs. */
struct ls_shared_costs {
    /* bound-unrolling */
    unsigned max_unroll_count;         /* the largest count in a pragma that is obeyed */
    unsigned max_full_unroll_trips;    /* the longest loop that a bare pragma unrolls fully */
    unsigned max_partial_unroll_count; /* the copies that it makes of a longer loop */
    unsigned runtime_unroll_count;     /* the copies if the trip count is not known */
    unsigned bare_pragma_size;         /* the instructions at which LLVM stops making copies */
    unsigned max_unrolled_loop_size;   /* the instructions that any unrolled loop may have */

    /* tail-recursion and unfold-recursion */
    unsigned max_recursive_function_size; /* the instructions that it may have after inlining */
    unsigned max_result_phi_depth;        /* the phis that are followed back from its result */
    unsigned max_unfolded_copies;         /* of a function that calls itself */
    unsigned max_unfolded_size;           /* the instructions that those copies may grow to */

    /* order-clearing */
    unsigned id_search_depth; /* the instructions that are followed back from an address */
};

/* For the passes in compiler/target/cpu. What the processor can do is in its simd/abilities.h. */
struct ls_cpu_costs {
    /* The measures of a large kernel. They differ because each guards another stage, and counts
     * what that stage's time depends on in the code as that stage sees it. */
    unsigned min_deferred_kernel_size;         /* instructions after inlining */
    unsigned min_deferring_program_size;       /* their sum, from which kernels are deferred */
    unsigned large_kernel_vector_instructions; /* above this, there are no extra lanes */
    unsigned large_kernel_nodes;        /* blocks, above which a failed address test runs a loop */
    unsigned max_unrolled_variant_size; /* vector instructions, up to which chunks are unrolled */
    unsigned huge_function_blocks;      /* above this, LLVM's slowest passes are left out */
    unsigned long_block_instructions;   /* above this, a block is split */
    unsigned split_block_instructions;  /* in each piece of such a block */

    /* own-callees */
    unsigned max_merged_callee_size; /* the instructions of a callee and its only caller together */

    /* The cost model of plan/estimate.h. A cost is in units of one simple instruction. */
    unsigned loop_trips;              /* the iterations that a loop is assumed to run */
    unsigned divergent_trips_percent; /* of those, that a chunk runs if its lanes leave apart */
    unsigned loop_vector_percent;     /* of its width, that LLVM's loop vectorizer gains */
    unsigned lane_load_cost;          /* of one lane's part of a gather */
    unsigned lane_store_cost;         /* of one lane's part of a scatter */
    unsigned shuffled_cost;           /* of each register of an access with gaps */
    unsigned cache_miss_cost;    /* of an access that leaps to another line in each iteration */
    unsigned atomic_cost;        /* of an atomic operation on global memory */
    unsigned division_cost;      /* of a division or a square root, for each register */
    unsigned float_latency;      /* of an operation on which the next one waits */
    unsigned masked_branch_cost; /* of a branch that makes and tests masks */
    unsigned mispredicted_branch_cost; /* of a scalar branch that depends on data */

    /* choose-dimension and choose-strategy; each is a share of the estimate for the usual way */
    unsigned other_dimension_percent; /* below which the lanes run across another dimension */
    unsigned alone_percent;           /* below which work-items run one at a time */
    unsigned min_close_percent;       /* between these two, both ways are timed */
    unsigned max_close_percent;

    /* unroll-short-loops */
    unsigned max_short_loop_size; /* in instructions */
    unsigned short_loop_copies;

    /* vectorize-loops and block-rows */
    unsigned max_alone_size;     /* the instructions of a kernel that LLVM's vectorizers get */
    unsigned max_blocked_rows;   /* that each lane computes together */
    unsigned max_blocked_size;   /* the kernel's instructions, times those rows */
    unsigned max_row_guard_size; /* the instructions of the tests that are made for each row */

    /* pack-operands */
    unsigned min_packed_step;  /* in bytes, of a contiguous load from one iteration to the next */
    unsigned max_packed_bytes; /* in all of a thread's panels, with the most lanes */

    /* resolve-queries and choose-lanes */
    unsigned short_row_items;          /* below this local size, a chunk spans several rows */
    unsigned max_registers_per_value;  /* that the lanes of one value may fill */
    unsigned max_divergent_widening;   /* the factor on the lanes if a divergent loop gathers */
    unsigned carried_register_percent; /* of the registers, for the values that a loop carries */
    unsigned hand_vectorized_percent; /* a large kernel with this share of register-wide values gets
                                         one lane */
    unsigned small_kernel_instructions;   /* below this, lanes follow from the bytes moved */
    unsigned max_private_bytes_per_chunk; /* beyond which no lanes are added */
    unsigned max_scattered_moves; /* of single lanes, in the code for all gathers and scatters */
    unsigned max_fallback_moves;  /* of single lanes, in the code for all failed tests */

    /* split-vectors, expand-copies and place-private */
    unsigned component_cost;         /* in operations, to take a component out of whole vectors */
    unsigned long_vector_elements;   /* from which a vector is better left whole */
    unsigned loop_weight;            /* the iterations that a loop is assumed to run */
    unsigned max_weighed_loop_depth; /* beyond which a loop weighs no more */
    unsigned max_copy_pieces;        /* of a copy that is done without a loop */
    unsigned min_fill_length;        /* elements that a loop clears, from which it becomes a call */
    unsigned max_interleaved_pieces; /* that an element is split into, on average */

    /* unroll-walks */
    unsigned max_walk_step;          /* in bytes, of an access that counts as a walk */
    unsigned unrolled_walk_bytes;    /* that an unrolled walk reads in one iteration */
    unsigned max_unrolled_walk_size; /* the instructions in a loop that is unrolled for its walk */

    /* merge-accesses */
    unsigned max_merged_bytes;      /* in one lane's merged access */
    unsigned max_odd_merged_count;  /* above this, the count that is merged is a power of two */
    unsigned max_merged_sparseness; /* the elements that are loaded for each that is used */
    unsigned max_pending_accesses;  /* that are compared with each other */
    unsigned max_hoist_distance;    /* in instructions, by which a load moves up to its neighbour */

    /* The other optimizing passes. */
    unsigned max_alias_scopes;         /* the buffers that separate-buffers tells apart */
    unsigned max_inverted_loop_values; /* that a loop may carry, if invert-strides is to take it */
    unsigned max_column_loop_size;  /* the instructions of a loop down a column that it inverts */
    unsigned max_inverted_columns;  /* such loops in one kernel */
    unsigned inverted_column_steps; /* that such a loop takes between two barriers */
    unsigned max_split_loop_size;   /* the instructions of all the copies that split-sums makes */
    unsigned max_versioned_size;    /* the instructions of a kernel that version-guards copies */
    unsigned max_base_offset;       /* in bytes, that narrow-addresses adds to the base */

    /* vectorize */
    unsigned max_recomputed_instructions; /* for a value that is recomputed after a barrier */
    unsigned
        uniform_instructions_per_varying; /* uniform instructions that count as one of the above */
    unsigned max_regions_per_block;       /* that each emit a copy of it */
    unsigned likely_branch_weight;  /* against 1, for the fast path after a test at run time */
    unsigned max_load_sparseness;   /* the elements that a dense load spans for each that it uses */
    unsigned max_store_sparseness;  /* the same for a store */
    unsigned max_vector_sparseness; /* the same if each lane moves a vector */
    unsigned min_gather_lanes;      /* for which a gather or scatter instruction is used */
    unsigned max_word_table_entries; /* of a table whose words are picked whole; at most 64 */
    unsigned prefetch_bytes;         /* how far ahead a group with one row prefetches */
    unsigned prefetch_groups;        /* the same for a group of several short rows */
    unsigned prefetch_iterations;    /* the same in a loop that strides by the size of the range */
    unsigned max_prefetch_lines;     /* for one access */

    /* How many instructions a search follows from where it starts. */
    unsigned argument_search_depth;       /* from an argument to a use that it would simplify */
    unsigned condition_search_depth;      /* from a branch to the comparisons that decide it */
    unsigned table_index_search_depth;    /* for the range of an index into a table */
    unsigned narrowed_index_search_depth; /* in narrow-addresses */
    unsigned shifted_index_search_depth;  /* likewise, through values held in the high 32 bits */
    unsigned prediction_search_depth;     /* in version-accesses */
};

/* For the passes in compiler/target/nvptx. */
struct ls_nvptx_costs {
    /* LLVM's options for unrolling. */
    unsigned unroll_threshold;         /* the size up to which a loop is unrolled fully */
    unsigned partial_unroll_threshold; /* the size up to which a longer loop is copied */
    unsigned trip_count_budget;        /* the cost that computing a loop's trip count may have */

    /* traits */
    unsigned max_brief_size; /* the instructions of a kernel without loops or calls */

    /* coarsen-rows */
    unsigned max_blocked_bytes; /* that the loops of all a thread's rows carry */
    unsigned max_blocked_size;  /* the instructions that differ between rows, in all of them */
    unsigned blocked_unroll_count;
    unsigned blocked_threads; /* that a multiprocessor must be able to hold */

    /* deepen-loops */
    unsigned deepened_bytes;    /* that a thread loads in all the copies of a loop's body */
    unsigned max_deepened_size; /* the instructions of those copies */

    /* coarsen */
    unsigned coarsened_bytes;            /* that each thread should have in flight */
    unsigned max_coarsened_items;        /* for each thread */
    unsigned max_coarsened_narrow_items; /* the same if each access is narrower than a word */
    unsigned max_coarsened_size;         /* the instructions of all of a thread's items */

    /* balance-pipes */
    unsigned
        min_pipe_imbalance; /* the instructions by which the integer pipe must lead in a block */

    /* split-schedules */
    unsigned schedule_size; /* the instructions after which a block's next store ends a part */

    /* How many instructions a search follows from where it starts. */
    unsigned offset_search_depth;   /* in offsets */
    unsigned constant_search_depth; /* in hide-constants */
};

/* For the passes in compiler/target/amd. */
struct ls_amd_costs {
    /* place-scratch, for the VLIW chips */
    unsigned small_group_items;           /* up to which a group counts as small */
    unsigned small_group_array_registers; /* that private arrays may take in a small group */
    unsigned large_group_array_registers; /* the same in a larger group */
};

struct ls_costs {
    struct ls_shared_costs shared;
    struct ls_cpu_costs cpu;
    struct ls_nvptx_costs nvptx;
    struct ls_amd_costs amd;
};

extern const struct ls_costs ls_default_costs;
