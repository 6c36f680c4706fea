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

/* TEST
requires("cl_nv_device_attribute_query")
data = random(int32, (100, 32), -999, 999)
want = data.copy()
for stage in range(5):
    low, high = (half.reshape(100, -1, 1 << stage) for half in (want[:, :16], want[:, 16:]))
    want = concatenate([low + high, low - high], axis=2).reshape(100, 32)
run("stages", data.size, 32, data, int32(5))
expect(data, want)
*/
