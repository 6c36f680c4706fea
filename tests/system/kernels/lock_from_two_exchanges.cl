// A lock is still found if it is taken by an update that is built from two exchanges. Such a lock
// needs work-items that take turns. Where all run at once, as on a GPU, none may ever get it.
float fetch_add(global float *p, float rest)
{
    float old;
    do
        old = atomic_xchg(p, 0.0f);
    while ((rest = atomic_xchg(p, old + rest)) != 0);
    return old;
}

kernel void by_sum(global float *lock, volatile global int *total)
{
    while (fetch_add(lock, 1) != 0)
        fetch_add(lock, -1);
    *total += get_global_id(0);
    fetch_add(lock, -1);
}

kernel void by_bit(global int *lock, volatile global int *total)
{
    int old;
    do {
        old = atomic_xchg(lock, 1);
        atomic_xchg(lock, old | 1);
    } while (old);
    *total += get_global_id(0);
    atomic_xchg(lock, 0);
}

/* TEST
requires_cpu()
build(may_fall_back=True)
for name, kind in ("by_sum", float32), ("by_bit", int32):
    lock, total = zeros(1, kind), zeros(1, int32)
    run(name, 64, 64, lock, total)
    expect(total, 63 * 64 // 2)
*/
