/* One table for each target. A reason says why the threshold exists and which way it errs. Few of
 * the values are sharp optima, so measure on several programs before changing one. */
#include "compiler/ir/costs.h"

#include "compiler/ir/limits.h"

const struct ls_costs ls_default_costs = {
    /* ---- All targets ---- */

    /* LLVM would obey any count, however long the build then took. */
    .shared.max_unroll_count = 256,
    /* A loop that indexes a private array must vanish if the array is to stay in registers. */
    .shared.max_full_unroll_trips = 1024,
    /* A loop that remains gains nothing from more than a few dozen copies. */
    .shared.max_partial_unroll_count = 64,
    /* These two are LLVM's own defaults, with which the pass predicts what LLVM will do. */
    .shared.runtime_unroll_count = 8,
    .shared.bare_pragma_size = 16384,
    /* The counts of nested loops multiply, and a larger loop can take minutes to build. */
    .shared.max_unrolled_loop_size = 1 << 17,

    /* Inlining to expose a tail call must leave the function well within the limit. */
    .shared.max_recursive_function_size = LS_MAX_FUNCTION_SIZE / 10,
    /* The search may meet a cycle of phis, so it needs an end. */
    .shared.max_result_phi_depth = 4,
    /* Unfolding is for recursion that ends after a few levels, such as a function that calls itself
     * once to negate its argument. */
    .shared.max_unfolded_copies = 8,
    /* With several calls in the function, the copies grow exponentially once inlined. */
    .shared.max_unfolded_size = 5000,

    /* This bounds the time that a search takes on a long chain of arithmetic. */
    .shared.id_search_depth = 8,

    /* ---- The CPU ---- */

    /* A smaller kernel takes less time to compile than a compiler does to start. */
    .cpu.min_deferred_kernel_size = 250,
    /* In a smaller program, the builds at first launch would cost more than they save. */
    .cpu.min_deferring_program_size = 2000,
    /* More lanes multiply these instructions, and with them the spills and the build time. */
    .cpu.large_kernel_vector_instructions = 600,
    /* Without a gather instruction, the code for each lane of each failed test burdens the back
     * end. */
    .cpu.large_kernel_nodes = 50,
    /* In a larger kernel those tests are a small part, and the copies delay the variant. */
    .cpu.max_unrolled_variant_size = 400,
    /* The time of instcombine and of hoisting in the back end grows with the square of the
     * blocks. */
    .cpu.huge_function_blocks = 1000,
    /* The back end's time is quadratic in a block's length, but a hash function's rounds should
     * stay whole. */
    .cpu.long_block_instructions = 32768,
    /* At this length the square no longer matters. */
    .cpu.split_block_instructions = 256,

    /* Inlining a single call copies nothing, and can put the caller's variables in registers. But
     * LLVM's time grows with the square of a function's size. */
    .cpu.max_merged_callee_size = 4000,

    /* Long enough for a loop to outweigh the code around it, which is what usually happens. */
    .cpu.loop_trips = 16,
    /* The slowest of several lanes takes well above their mean. */
    .cpu.divergent_trips_percent = 175,
    /* Short loops, remainders and tests for overlap take about half of the gain. */
    .cpu.loop_vector_percent = 50,
    /* The lane's index is extracted, and its element is loaded into place. */
    .cpu.lane_load_cost = 3,
    /* Its element is extracted as well, and under a mask each lane is tested. */
    .cpu.lane_store_cost = 4,
    /* It takes a few loads, and a permute or a blend for each. */
    .cpu.shuffled_cost = 4,
    /* Several misses overlap, so each costs far less than its latency. */
    .cpu.cache_miss_cost = 12,
    /* A locked instruction drains the store buffer. */
    .cpu.atomic_cost = 40,
    /* The divider takes a new one every few cycles, in which a core could issue a dozen others. */
    .cpu.division_cost = 12,
    /* That is four cycles of a core that issues three instructions in each. */
    .cpu.float_latency = 12,
    /* Both masks are computed and tested, and phis become blends. */
    .cpu.masked_branch_cost = 5,
    /* One branch in six is assumed to be mispredicted, at about fifty instructions. */
    .cpu.mispredicted_branch_cost = 8,

    /* The range may be short in the other dimension, and undoing this choice takes a compilation.
     */
    .cpu.other_dimension_percent = 60,
    /* Later passes improve gathers and unroll loops in ways that the model does not see. */
    .cpu.alone_percent = 90,
    /* The model knows no trip counts and no caches, so it may be off by a factor of two or three.
     */
    .cpu.min_close_percent = 35,
    .cpu.max_close_percent = 300,

    /* In a longer loop, the counter and the branch are a small part. */
    .cpu.max_short_loop_size = 24,
    /* More copies would leave more iterations to the remainder. */
    .cpu.short_loop_copies = 4,

    /* The time of LLVM's vectorizers and of GVN grows faster than the code. */
    .cpu.max_alone_size = 20000,
    /* With two registers of lanes, four rows have enough sums to hide the latency of each. */
    .cpu.max_blocked_rows = 4,
    /* A larger kernel has enough to do for each load, and its copies would cost build time. */
    .cpu.max_blocked_size = 2000,
    /* Tests of bounds are short, and each is repeated for every row. */
    .cpu.max_row_guard_size = 64,

    /* With shorter steps, the lines spread over the cache's sets and the prefetcher keeps up. */
    .cpu.min_packed_step = 512,
    /* A loop that outgrows its panel packs again for every row, so this is generous: it holds
     * 65536 floats for each lane. Only the part in use takes memory. */
    .cpu.max_packed_bytes = 16 << 20,

    /* Such rows would leave most lanes of each chunk inactive. */
    .cpu.short_row_items = 8,
    /* A few independent registers hide the latency of a chain of results, and more only spill. */
    .cpu.max_registers_per_value = 4,
    /* Such a loop runs until its last lane leaves, so more lanes waste more of each iteration. */
    .cpu.max_divergent_widening = 2,
    /* The rest leaves room for what the loop computes on the way. */
    .cpu.carried_register_percent = 50,
    /* Its author has vectorized it for this processor, and more lanes would only spill. */
    .cpu.hand_vectorized_percent = 50,
    /* Such a kernel only moves data, and wider is no faster. */
    .cpu.small_kernel_instructions = 16,
    /* The private arrays of all lanes should not go far beyond the first-level cache. */
    .cpu.max_private_bytes_per_chunk = 64 << 10,
    /* Without a gather instruction, more lanes only lengthen a kernel that has many of them. */
    .cpu.max_scattered_moves = 128,
    /* Without a gather instruction, each tested access adds code for every lane. */
    .cpu.max_fallback_moves = 512,

    /* The component must be collected from the vectors of several work-items. */
    .cpu.component_cost = 3,
    /* Split into components, such a vector fills the register file by itself. */
    .cpu.long_vector_elements = 8,
    /* Trip counts are seldom known, and inner loops must outweigh the code around them. */
    .cpu.loop_weight = 8,
    /* The weights multiply, and must not overflow. */
    .cpu.max_weighed_loop_depth = 4,
    /* A longer copy would add more code than its loop costs. */
    .cpu.max_copy_pieces = 16,
    /* A call of memset, with the registers that it spills, costs a few dozen stores. */
    .cpu.min_fill_length = 64,
    /* With more, the pieces cost more than contiguous lanes save. */
    .cpu.max_interleaved_pieces = 3,

    /* With longer steps, a work-item's successive accesses share too little of a cache line. */
    .cpu.max_walk_step = 16,
    /* That is the most that merge-accesses joins. */
    .cpu.unrolled_walk_bytes = 32,
    /* In a larger loop the gather is a small part, and the copies cost build time. */
    .cpu.max_unrolled_walk_size = 40,

    /* Each lane moves its part by itself, and this much fits one register of AVX2. */
    .cpu.max_merged_bytes = 32,
    /* A longer run is transposed quickly only if it can be halved again and again. */
    .cpu.max_odd_merged_count = 4,
    /* With wider gaps, the transposition would work mostly on unused elements. */
    .cpu.max_merged_sparseness = 2,
    /* The search is quadratic in their number. */
    .cpu.max_pending_accesses = 256,
    /* This bounds the search, which is made for each load. */
    .cpu.max_hoist_distance = 256,

    /* Each access lists all the other buffers. */
    .cpu.max_alias_scopes = 64,
    /* Each of them then passes through memory at every step. */
    .cpu.max_inverted_loop_values = 4,
    /* A larger loop has work enough to hide its cache misses. */
    .cpu.max_column_loop_size = 40,
    /* Each adds regions, and the build's time grows with the square of those. */
    .cpu.max_inverted_columns = 8,
    /* The processor's prefetcher can follow this many rows at once. */
    .cpu.inverted_column_steps = 8,
    /* Each copy is whole until its dead code is removed. */
    .cpu.max_split_loop_size = 40000,
    /* In a larger kernel the masks are a small part, and the copy would delay the variant. */
    .cpu.max_versioned_size = 100,
    /* A larger constant may cancel against the index, so it must wrap with it. */
    .cpu.max_base_offset = 1 << 20,

    /* More would cost more than a load from the frame. */
    .cpu.max_recomputed_instructions = 10,
    /* What the whole group shares is later moved out of the loop over chunks. */
    .cpu.uniform_instructions_per_varying = 4,
    /* With many barriers that may be skipped, the copies would grow quadratically. */
    .cpu.max_regions_per_block = 3,
    /* The back end should lay out the code and allocate registers for the fast path. */
    .cpu.likely_branch_weight = 15,
    /* Beyond this, the whole vectors and their shuffles cost more than a gather. */
    .cpu.max_load_sparseness = 8,
    /* A store must also keep the gaps as they are. */
    .cpu.max_store_sparseness = 4,
    /* Moving each lane's vector by itself is already cheap. */
    .cpu.max_vector_sparseness = 2,
    /* For fewer, separate accesses are as quick. */
    .cpu.min_gather_lanes = 4,
    /* That many fill four registers, and a larger table takes fewer permutes byte by byte. */
    .cpu.max_word_table_entries = 64,
    /* The processor's own prefetcher stops at the border of a page. */
    .cpu.prefetch_bytes = 2048,
    /* The next work-items to read along each row are those of later groups. */
    .cpu.prefetch_groups = 2,
    /* The processor's own prefetcher loses track of such a loop. */
    .cpu.prefetch_iterations = 2,
    /* This bounds the code for an access with a long stride. */
    .cpu.max_prefetch_lines = 16,

    /* These bound the time that a search takes on a long chain of arithmetic. */
    .cpu.argument_search_depth = 4,
    .cpu.condition_search_depth = 4,
    .cpu.table_index_search_depth = 6,
    .cpu.narrowed_index_search_depth = 64,
    .cpu.shifted_index_search_depth = 8,
    .cpu.prediction_search_depth = 24,

    /* ---- NVIDIA ---- */

    /* Unrolling is worth more than on a CPU, since it keeps private arrays in registers. */
    .nvptx.unroll_threshold = 800,
    /* Copies of a loop's body are how a thread gets several loads in flight. */
    .nvptx.partial_unroll_threshold = 200,
    /* The count of a strided loop takes a division, which LLVM would find too dear to unroll
     * for. */
    .nvptx.trip_count_budget = 16,

    /* A thread runs about that many in the microsecond that any launch takes. */
    .nvptx.max_brief_size = 200,

    /* That is half of a thread's registers. */
    .nvptx.deepened_bytes = 512,
    /* A longer loop would not stay in the instruction cache. */
    .nvptx.max_deepened_size = 2500,

    /* More would leave too few registers for the loads that are in flight. */
    .nvptx.max_blocked_bytes = 128,
    /* A larger kernel has enough to do for each load. */
    .nvptx.max_blocked_size = 1000,
    /* That many words make two of the widest loads. */
    .nvptx.blocked_unroll_count = 8,
    /* Each of them may then have 128 registers. */
    .nvptx.blocked_threads = 512,

    /* With fewer, a short kernel cannot use the memory's bandwidth. */
    .nvptx.coarsened_bytes = 32,
    /* Four words side by side make the widest access that the GPU has. */
    .nvptx.max_coarsened_items = 4,
    /* Narrow elements need more items to have as many bytes in flight. */
    .nvptx.max_coarsened_narrow_items = 8,
    /* A longer kernel is not bound by memory alone, and its copies would take more registers. */
    .nvptx.max_coarsened_size = 600,

    /* A shorter block says too little about the loop or the kernel around it. */
    .nvptx.min_pipe_imbalance = 24,

    /* Shorter parts hardly compile faster, and each boundary delays a warp a little. */
    .nvptx.schedule_size = 400,

    /* These bound the time that a search takes on a long chain of arithmetic. */
    .nvptx.offset_search_depth = 8,
    .nvptx.constant_search_depth = 24,

    /* ---- AMD ---- */

    /* A group of up to two wavefronts leaves each work-item 124 registers, and a larger one 62. */
    .amd.small_group_items = 128,
    /* The rest of the kernel needs about a third of the registers. */
    .amd.small_group_array_registers = 124 * 2 / 3,
    .amd.large_group_array_registers = 62 * 2 / 3,
};
