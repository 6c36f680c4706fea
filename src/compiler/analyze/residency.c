/* The rules are those of the makers' public manuals, which docs/analyze.md names. */
#include "compiler/analyze/residency.h"

#include "common/base/checked.h"
#include "common/protocol/nvptx_abi.h"

enum { UNLIMITED = INT32_MAX };

static unsigned how_many_fit(struct ls_pool pool, uint64_t wanted)
{
    return pool.size && wanted ? pool.size / ls_round_up(wanted, pool.step) : UNLIMITED;
}

/* A multiprocessor deals its warps out to four schedulers. The Best Practices Guide's example shows
 * that each has a quarter of the registers: with 37 a thread, four blocks of 320 threads fit, where
 * one pool would hold five. */
static unsigned warps_with_registers(uint64_t per_thread)
{
    enum { WARP_ROUNDING = 256 };
    uint64_t per_warp = ls_round_up(ls_max(per_thread, 1) * LS_NVPTX_WARP, WARP_ROUNDING);
    return LS_NVPTX_SCHEDULERS * (LS_NVPTX_REGISTERS / LS_NVPTX_SCHEDULERS / per_warp);
}

/* What CUDA reserves for each block is why one block cannot have it all. The manuals give no unit
 * in which shared memory is handed out; this one is what the driver's answers show on an H100. */
static unsigned blocks_with_shared_memory(const struct ls_chip *chip, uint64_t bytes)
{
    enum { UNIT = 128 };
    uint64_t reserved = (uint64_t)(chip->local_kib - chip->group_kib) << 10;
    return how_many_fit((struct ls_pool){chip->local_kib << 10, UNIT}, bytes + reserved);
}

static unsigned on_nvidia(const struct ls_chip *chip, struct ls_demand demand,
                          enum ls_resource resource)
{
    switch (resource) {
    case LS_REGISTERS:
        return warps_with_registers(demand.registers) / demand.waves;
    case LS_LOCAL_BYTES:
        return blocks_with_shared_memory(chip, demand.local_bytes);
    case LS_GROUP_SLOTS:
        return chip->groups;
    default:
        return UNLIMITED;
    }
}

static unsigned on_amd(const struct ls_chip *chip, struct ls_demand demand,
                       enum ls_resource resource)
{
    const struct ls_family *family = chip->family;
    uint64_t waves = 0; /* on one SIMD */
    switch (resource) {
    case LS_REGISTERS:
        waves = how_many_fit(family->registers, ls_max(demand.registers, 1));
        break;
    case LS_SCALAR_REGISTERS:
        waves = how_many_fit(family->scalar_registers, demand.scalar_registers);
        break;
    case LS_LOCAL_BYTES:
        if (demand.local_bytes > chip->group_kib << 10)
            return 0;
        return how_many_fit((struct ls_pool){chip->local_kib << 10, family->local_step},
                            demand.local_bytes);
    default: /* from GCN on, a group of one wavefront takes no slot */
        return family->kind == LS_TARGET_AMD && demand.waves == 1 ? UNLIMITED : chip->groups;
    }
    return ls_min(waves * family->simds / demand.waves, UNLIMITED);
}

unsigned ls_resident_groups(const struct ls_chip *chip, struct ls_demand demand,
                            enum ls_resource resource)
{
    if (resource == LS_WAVE_SLOTS)
        return chip->waves / demand.waves;
    return chip->family->kind == LS_TARGET_NVIDIA ? on_nvidia(chip, demand, resource)
                                                  : on_amd(chip, demand, resource);
}
