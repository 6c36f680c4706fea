"""Tests what only a real GPU can show. Without one, the file is skipped."""

import hashlib
import os
import subprocess
import sys
import unittest

# This comes before the driver reads it.
os.environ["LOCKSTEP_SPECIALIZE"] = os.environ.get("SPECIALIZE", "always")

import numpy as np
import pyopencl as cl
from fixture import in_child
from support.opencl import build, devices, launch, open_queue, require_gpu

LARGE = 3_000_000  # work-items: enough for threads to take several each
RANDOM = np.random.default_rng(1)


def print_samples():
    source = """
        kernel void turn(image2d_t a, image2d_t b, sampler_t given, int n, global float4 *out)
        {
            const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
            float2 at = (float2)(get_global_id(0) % 1001, get_global_id(0) / 1001) / 9.7f;
            float4 sum = n > 2 ? read_imagef(b, edge, at) : read_imagef(a, edge, at);
            for (int i = 0; i < n; i++)
                sum += read_imagef(b, given, at / (i + 3));
            out[get_global_id(0)] = sum;
        }"""
    queue = open_queue("gpu")
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    images = [
        cl.Image(queue.context, flags, rgba, (n, n), hostbuf=RANDOM.random((n, n, 4), np.float32))
        for n in (64, 99)
    ]
    given = cl.Sampler(queue.context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    kernel, out = build(queue, source).turn, np.zeros((LARGE, 4), np.float32)
    for n in 0, 1, 3:
        launch(queue, kernel, LARGE, None, *images, given, np.int32(n), out)
        assert out.all()
        print(hashlib.sha256(out).hexdigest())


class OnGpu(unittest.TestCase):
    def setUp(self):
        self.context = cl.Context(devices("gpu")[:1])
        self.queue = cl.CommandQueue(self.context)

    def kernel(self, source, options=""):
        (kernel,) = build(self.queue, source, options).all_kernels()
        return kernel

    def test_a_variant_samples_the_same_bits(self):
        self.assertEqual(
            *(
                in_child("print_samples()", "test_gpu", SPECIALIZE=how)
                for how in ("never", "always")
            )
        )

    def test_threads_with_several_items_stop_at_every_bound(self):
        for name, dtype in ("uchar", np.uint8), ("uint", np.uint32), ("ulong", np.uint64):
            for shift in 0, 1:  # side by side, and a block apart
                kernel = self.kernel(f"""
                    kernel void add(global const {name} *a, global {name} *b, int low, int high)
                    {{
                        int i = get_global_id(0);
                        if (i >= low && i < high)
                            b[i] += a[i + {shift}] ^ i;
                    }}""")
                for size, low, high in (LARGE + 1, 0, 2**30), (LARGE + 1030, 5, LARGE - 3):
                    a, b = RANDOM.integers(0, 256, (2, size + 5000), dtype)
                    want, i = b.copy(), np.arange(low, min(size, high))
                    want[i] += a[i + shift] ^ i.astype(dtype)
                    launch(self.queue, kernel, (size,), None, a, b, np.int32(low), np.int32(high))
                    np.testing.assert_array_equal(b, want)

    def test_threads_with_several_items_in_two_dimensions(self):
        kernel = self.kernel("""
            kernel void turn(global const uint *a, global uint *b)
            {
                size_t x = get_global_id(0), y = get_global_id(1);
                b[x * get_global_size(1) + y] = a[y * get_global_size(0) + x];
            }""")
        a = RANDOM.integers(0, 2**32, (1504, 2064), np.uint32)
        for local in None, (16, 16), (1, 1):
            b = np.zeros(a.shape[::-1], np.uint32)
            launch(self.queue, kernel, b.shape, local, a, b)
            np.testing.assert_array_equal(b, a.T)

    def test_one_buffer_passed_twice_is_not_read_stale(self):
        kernel = self.kernel("""
            kernel void twice(global const int *a, global int *b)
            {
                size_t i = get_global_id(0);
                b[i] = a[i] + 1;
                b[i] = a[i] * 2 + b[i];
            }""")
        a, b = np.arange(LARGE, dtype=np.int32), np.zeros(LARGE, np.int32)
        launch(self.queue, kernel, (LARGE,), None, a, b)
        np.testing.assert_array_equal(b, a * 3 + 1)
        launch(self.queue, kernel, (LARGE,), None, a, a)
        np.testing.assert_array_equal(a, (np.arange(LARGE) + 1) * 3)

    def test_a_loop_bound_that_keeps_changing(self):
        kernel = self.kernel("""
            kernel void sum(global int *out, char count)
            {
                for (char k = -3; k < count; k++)
                    out[get_global_id(0)] += k * k;
            }""")
        for count in [*range(-4, 12), 2, -2]:
            out = np.zeros(64, np.int32)
            launch(self.queue, kernel, (64,), None, out, np.int8(count))
            np.testing.assert_array_equal(out, sum(k * k for k in range(-3, count)))

    def test_ranges_beyond_one_grid_and_ids_beyond_32_bits(self):
        kernel = self.kernel("""
            kernel void ids(global ulong *out)
            {
                out[get_group_id(1)] = get_global_id(0) + get_global_id(1) + get_num_groups(1);
            }""")
        out = np.zeros(200_000, np.uint64)
        launch(self.queue, kernel, (1, out.size), (1, 1), out, offset=(2**40, 7))
        np.testing.assert_array_equal(out, 2**40 + 7 + out.size + np.arange(out.size))

    def test_all_the_shared_memory(self):
        kernel = self.kernel("""
            kernel void reverse(global uint *data, local uint *copy, uint n)
            {
                for (uint i = get_local_id(0); i < n; i += get_local_size(0))
                    copy[i] = data[i];
                barrier(CLK_LOCAL_MEM_FENCE);
                for (uint i = get_local_id(0); i < n; i += get_local_size(0))
                    data[i] = copy[n - 1 - i];
            }""")
        data = np.arange(self.queue.device.local_mem_size // 4, dtype=np.uint32)
        shared = cl.LocalMemory(data.nbytes)
        launch(self.queue, kernel, (256,), (256,), data, shared, np.uint32(data.size))
        np.testing.assert_array_equal(data[::-1], np.arange(data.size))

    def test_a_buffer_above_a_quarter_of_the_memory(self):
        size = self.queue.device.global_mem_size // 3
        buffer = cl.Buffer(self.context, 0, size)
        kernel = self.kernel("kernel void set(global char *p, ulong at) { p[at] = 42; }")
        kernel(self.queue, (1,), None, buffer, np.uint64(size - 1))
        last = np.zeros(1, np.int8)
        cl.enqueue_copy(self.queue, last, buffer, src_offset=size - 1)
        self.assertEqual(last[0], 42)

    def test_inline_ptx_and_nvidias_build_options(self):
        source = """
            kernel void lanes(global uint *out)
            {
                uint lane, high;
                asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
                asm("mul.hi.u32 %0, %1, %2;" : "=r"(high) : "r"(lane), "r"(0x80000000u));
                out[get_global_id(0)] = high;
            }"""
        kernel = self.kernel(source, "-cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-opt-level=3")
        out = np.zeros(64, np.uint32)
        launch(self.queue, kernel, (64,), (64,), out)
        np.testing.assert_array_equal(out, np.arange(64) % 32 // 2)

    def test_atomic_float_addition_keeps_denormals(self):
        source = """
            kernel void add(global atomic_float *sums, global const float *addends)
            {
                atomic_fetch_add(&sums[get_global_id(0) % 4], addends[get_global_id(0) % 4]);
            }"""
        tiny = np.float32(2**-149)
        sums, addends = np.float32([0, tiny, tiny, 5]), np.float32([tiny, 0, 1, 2])
        launch(self.queue, self.kernel(source, "-cl-std=CL3.0"), (400,), None, sums, addends)
        np.testing.assert_array_equal(sums.view(np.uint32)[:2], [100, 1])
        np.testing.assert_array_equal(sums[2:], [100, 205])

    def test_exit_while_a_variant_is_on_its_way(self):
        code = """
import sys, time, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.GPU)[:1]))
source = f"kernel void k(global float *p) {{ p[get_global_id(0)] = tgamma(*p + {time.time()}); }}"
kernel, buffer = cl.Program(queue.context, source).build().k, cl.Buffer(queue.context, 0, 4 << 20)
end = time.monotonic() + float(sys.argv[1])
while time.monotonic() < end:
    kernel(queue, (1 << 20,), None, buffer).wait()
"""
        env = os.environ | {"LOCKSTEP_SPECIALIZE": "auto"}
        for seconds in "0.03", "0.06", "0.09", "0.12", "0.2":
            subprocess.run([sys.executable, "-c", code, seconds], env=env, check=True)

    def test_a_long_run_of_different_launches(self):
        source = """
            kernel void add(global uint *p, uint k) { p[get_global_id(0)] += k; }
            kernel void scale(uchar k, global uint *p, local uint *via)
            {
                via[get_local_id(0)] = p[get_global_id(0)];
                p[get_global_id(0)] = via[get_local_id(0)] * k;
            }"""
        program = cl.Program(self.context, source).build()
        add, scale = program.add, program.scale
        want = np.zeros(4096, np.uint32)
        buffer = cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=want)
        gate = cl.UserEvent(self.context)
        cl.enqueue_marker(self.queue, wait_for=[gate])
        for i in range(3000):
            size = 64 * int(RANDOM.integers(1, 65))
            if RANDOM.random() < 0.5:
                add(self.queue, (size,), (64,), buffer, np.uint32(i))
                want[:size] += np.uint32(i)
            else:
                scale(self.queue, (size,), (32,), np.uint8(3), buffer, cl.LocalMemory(128 + i * 16))
                want[:size] *= np.uint32(3)
        gate.set_status(cl.command_execution_status.COMPLETE)
        got = np.empty_like(want)
        cl.enqueue_copy(self.queue, got, buffer)
        np.testing.assert_array_equal(got, want)

    def test_a_fault_is_explained_and_the_cpu_goes_on(self):
        code = """
import numpy as np, pyopencl as cl
for kind, at in (cl.device_type.GPU, 2**45), (cl.device_type.GPU, 0), (cl.device_type.CPU, 0):
    try:
        queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices(kind)[:1]))
        source = "kernel void stray(global int *p, ulong at) { p[at] = 1; }"
        program, buffer = cl.Program(queue.context, source).build(), cl.Buffer(queue.context, 0, 4)
        program.stray(queue, (1,), None, buffer, np.uint64(at)).wait()
        print("ran")
    except cl.Error:
        print("failed")
"""
        env = os.environ | {"LOCKSTEP_EXPLAIN": "1", "LOCKSTEP_DEVICES": ""}
        command = [sys.executable, "-c", code]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout.split(), ["failed", "failed", "ran"])
        self.assertGreaterEqual(done.stderr.count("'stray' used an address outside its memory"), 2)


if __name__ == "__main__":
    require_gpu()
    unittest.main()
