"""Provides kernels that both a GPU and the double of libcuda can run, and a context for them."""

import os
import subprocess
import sys

import numpy as np
import pyopencl as cl
from support.opencl import devices, download_all, upload
from support.process import DEADLINE_SECONDS

# The double knows these kernels by name, and does in C what they say.
SOURCE = """
kernel void mix(global uint *data, uint value)
{
    size_t index = 0, scale = 1;
    for (int d = 0; d < 3; d++) {
        index += (get_global_id(d) - get_global_offset(d)) * scale;
        value = value * 7 + get_global_id(d) + get_group_id(d) * 1000 + get_local_size(d) * 100000;
        scale *= get_global_size(d);
    }
    data[index] = data[index] * 3 + value;
}
kernel void stray(global uint *data, uint value) { data[1UL << 40] = value; }
kernel void greedy(global uint *data, uint value) { data[0] = value; }
kernel void chatty(global uint *data, uint value) { printf("%u", value); }
"""
# Kernels may have names that PTX reserves or cannot spell, or that the compiler uses itself.
AWKWARD_NAMES = [
    *"add table ld _ A7 WARP_SZ k5$WARP_SZ $ function_name inlined_at malloc free".split(),
    *"vprintf memcpy add_param_0 param0 __local_depot0 __cuda_sm20_div_rn_f64_full".split(),
    *("cudaMalloc", "größe", "größer", "ä", "x" * 200, "x" * 300, "x" * 301),
]
AWKWARD_SOURCE = "".join(
    f"kernel void {name}(global double *p) {{ *p = {i} / *p; }}\n"
    for i, name in enumerate(AWKWARD_NAMES)
)
# This kernel wants more than 64 registers, in a function that it calls twice.
HUNGRY_SOURCE = """
void stir(global uint *p, int n)
{
    uint a[80];
    #pragma unroll
    for (int i = 0; i < 80; i++) a[i] = p[i * get_global_size(0) + get_global_id(0)];
    for (int j = 0; j < n; j++)
        #pragma unroll
        for (int i = 0; i < 80; i++) a[i] = a[i] * a[(i + 1) % 80] + 1;
    #pragma unroll
    for (int i = 0; i < 80; i++) p[i * get_global_size(0) + get_global_id(0)] = a[i];
}
kernel void hungry(global uint *p, int n) { stir(p, n); stir(p, n + 1); }
"""
RANDOM = np.random.default_rng(1)


def gpus():
    return devices("gpu")


def random_bytes(shape):
    return RANDOM.integers(0, 256, shape, np.uint8)


def mixed(data, value, sizes, local, offset=(0, 0, 0)):
    """Returns what `mix` leaves in `data`."""
    pad = 3 - len(sizes)
    sizes, local = (*sizes, *[1] * pad), (*local, *[1] * pad)
    total = np.full(sizes[::-1], value, np.int64)
    for d, x in enumerate(np.indices(sizes[::-1])[::-1]):
        group = x // local[d]
        size = np.minimum(local[d], sizes[d] - group * local[d])
        total = total * 7 + x + offset[d] + group * 1000 + size * 100000
    return data * np.uint32(3) + total.ravel().astype(np.uint32)


def in_child(code, module="test_device", **environment):
    """Returns what `code` prints on both streams, in a new process with that module's names."""
    done = subprocess.run(
        [sys.executable, "-c", f"from {module} import *\n{code}"],
        cwd=os.path.dirname(os.path.abspath(__file__)),
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=DEADLINE_SECONDS,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


class Gpu:
    def __init__(self, chosen=None, properties=0):
        self.context = cl.Context(chosen or gpus()[:1])
        self.queue = cl.CommandQueue(self.context, self.context.devices[0], properties)
        self.program = cl.Program(self.context, SOURCE).build("-cl-std=CL3.0")
        self.mix = self.program.mix

    def buffer(self, array):
        return upload(self.queue, array)

    def read(self, buffer, dtype=np.uint8):
        return download_all(self.queue, buffer, dtype)
