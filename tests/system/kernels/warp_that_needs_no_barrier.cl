// Programs for NVIDIA's cards leave out the barriers in a group of one warp.
kernel void stages(global int *data, int count)
{
    local int x[32], y[32];
    int id = get_local_id(0);
    x[id] = data[get_global_id(0)];
    for (int stage = 0; stage < count; stage++) {
        local int *from = stage % 2 ? y : x, *to = stage % 2 ? x : y;
        int span = 1 << stage;
        for (int i = 0; i < 16; i += span)
            for (int k = id; k < span; k += 32) {
                to[2 * i + k] = from[i + k] + from[i + k + 16];
                to[2 * i + span + k] = from[i + k] - from[i + k + 16];
            }
    }
    data[get_global_id(0)] = (count % 2 ? y : x)[id];
}

// Each warp counts in bins of its own, without atomics.
kernel void tally(global uint *totals, global const uchar *keys, int count)
{
    local uint all[3 * 256];
    volatile local uint *bins = all + get_local_id(0) / 32 * 256;
    uint tag = get_local_id(0) << 27, mask = (1 << 27) - 1;
    for (int i = get_local_id(0); i < 3 * 256; i += 96)
        all[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        uint key = keys[i], written;
        do
            bins[key] = written = tag | ((bins[key] & mask) + 1);
        while (bins[key] != written);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 3 * 256; i += 96)
        atomic_add(&totals[i % 256], all[i] & mask);
}

/* TEST
requires("cl_nv_device_attribute_query")
data = random(int32, (100, 32), -999, 999)
want = data.copy()
for stage in range(5):
    low, high = (half.reshape(100, -1, 1 << stage) for half in (want[:, :16], want[:, 16:]))
    want = concatenate([low + high, low - high], axis=2).reshape(100, 32)
run("stages", data.size, 32, data, int32(5))
expect(data, want)

keys, totals = random(uint8, 1000003), zeros(256, uint32)
run("tally", 64 * 96, 96, totals, keys, int32(keys.size))
expect(totals, bincount(keys))
*/
