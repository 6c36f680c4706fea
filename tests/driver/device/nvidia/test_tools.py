"""Tests what NVIDIA's driver and tools make of kernels' names, lines and limits on registers."""

import os
import shutil
import subprocess
import sys
import unittest

os.environ["LOCKSTEP_SPECIALIZE"] = "always"  # before the driver reads it

import numpy as np
import pyopencl as cl
from fixture import AWKWARD_NAMES, AWKWARD_SOURCE, HUNGRY_SOURCE, RANDOM
from support.opencl import build, launch, open_queue
from support.process import DEADLINE_SECONDS

QUEUE = open_queue("gpu")
PROGRAM = """
import sys, numpy as np, pyopencl as cl
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.GPU)[:1]))
source = '''void put(global int *p, int at) {
    p[at] = 12345;
}
kernel void scatter(global int *p, int at) { put(p, at); }'''
kernel = cl.Program(queue.context, source).build().scatter
kernel(queue, (1,), None, cl.Buffer(queue.context, 0, 500), np.int32(sys.argv[1])).wait()
"""


def run_under(tool, index, specialize):
    command = [*tool, sys.executable, "-c", PROGRAM, str(index)]
    env = os.environ | {"LOCKSTEP_SPECIALIZE": specialize}
    done = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=DEADLINE_SECONDS, check=False
    )
    return done.stdout + done.stderr


class Driver(unittest.TestCase):
    def test_a_kernel_may_have_any_name(self):
        program = build(QUEUE, AWKWARD_SOURCE)
        for i, name in enumerate(AWKWARD_NAMES):
            value = np.float64([3])
            launch(QUEUE, cl.Kernel(program, name), 1, None, value)
            self.assertEqual(value[0], i / 3, name)

    def test_a_limit_on_registers_allows_larger_groups_and_changes_no_result(self):
        def run(program, local):
            kernel, result = program.hungry, data.copy()
            launch(QUEUE, kernel, 2048, local, result, np.int32(3))
            query = cl.kernel_work_group_info.WORK_GROUP_SIZE
            return result, kernel.get_work_group_info(query, QUEUE.device)

        data = RANDOM.integers(0, 2**32, 80 * 2048, np.uint32)
        want, largest = run(build(QUEUE, HUNGRY_SOURCE), 64)
        self.assertLess(largest, 1024)
        for calls in "", "-lockstep-keep-calls":
            limited = build(QUEUE, HUNGRY_SOURCE, "-cl-nv-maxrregcount=48", calls)
            loaded = cl.Program(QUEUE.context, [QUEUE.device], limited.binaries).build()
            for program in limited, loaded:
                got, largest = run(program, 1024)
                self.assertEqual(largest, 1024)
                np.testing.assert_array_equal(got, want)


class Tools(unittest.TestCase):
    @unittest.skipUnless(shutil.which("compute-sanitizer"), "needs compute-sanitizer")
    def test_the_sanitizer_names_the_kernel_and_the_line(self):
        for specialize in "never", "always":
            output = run_under(["compute-sanitizer"], 125, specialize)
            if "Device not supported" in output:
                self.skipTest("compute-sanitizer cannot run on this machine")
            self.assertRegex(output, r"Invalid __global__ write.*\n.* at scatter\S* in \S+\.cl:2\n")

    @unittest.skipUnless(shutil.which("ncu"), "needs Nsight Compute")
    def test_the_profiler_finds_the_kernel_and_shows_its_source(self):
        tool = "ncu --clock-control none -k scatter --section SourceCounters --page source"
        output = run_under([*tool.split(), "--print-source", "cuda,sass"], 0, "always")
        if "ERR_NVGPUCTRPERM" in output or "Failed to initialize the profiler" in output:
            self.skipTest("Nsight Compute cannot read this machine's counters")
        self.assertIn("p[at] = 12345;", output)


if __name__ == "__main__":
    unittest.main()
