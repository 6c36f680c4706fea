/* The NVIDIA target's passes, in the order in which they run. Each one's file says what it needs
 * and what it leaves. */
#pragma once

#include "compiler/ir/pass.h"

extern const struct ls_pass ls_nvptx_approximate_pass;
extern const struct ls_pass ls_nvptx_textures_pass;
extern const struct ls_pass ls_nvptx_relax_volatiles_pass;
extern const struct ls_pass ls_nvptx_warp_size_pass;
extern const struct ls_pass ls_nvptx_traits_pass;
extern const struct ls_pass ls_nvptx_constants_pass;
extern const struct ls_pass ls_nvptx_keep_lockstep_pass;
extern const struct ls_pass ls_nvptx_deepen_loops_pass;
extern const struct ls_pass ls_nvptx_warps_pass;
extern const struct ls_pass ls_nvptx_guard_range_pass;
extern const struct ls_pass ls_nvptx_coarsen_pass;
extern const struct ls_pass ls_nvptx_atomics_pass;
extern const struct ls_pass ls_nvptx_entry_pass;
extern const struct ls_pass ls_nvptx_limit_registers_pass;
extern const struct ls_pass ls_nvptx_coarsen_rows_pass;
extern const struct ls_pass ls_nvptx_primitives_pass;
extern const struct ls_pass ls_nvptx_spaces_pass;
extern const struct ls_pass ls_nvptx_rename_pass;
extern const struct ls_pass ls_nvptx_offsets_pass;
extern const struct ls_pass ls_nvptx_hide_constants_pass;
extern const struct ls_pass ls_nvptx_balance_pipes_pass;
extern const struct ls_pass ls_nvptx_split_schedules_pass;
extern const struct ls_pass ls_nvptx_table_bytes_pass;
extern const struct ls_pass ls_nvptx_packed_add_pass;
extern const struct ls_pass ls_nvptx_file_names_pass;
extern const struct ls_pass ls_nvptx_narrow_stores_pass;
extern const struct ls_pass ls_nvptx_assemble_pass;
