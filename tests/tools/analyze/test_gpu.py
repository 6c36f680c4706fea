"""Compares NVIDIA's occupancy with the CUDA driver's answer for the code that was analyzed.
Without a GPU and ptxas, the file is skipped."""

import ctypes
import itertools
import shlex
import shutil
import unittest
from ctypes import byref, c_int, c_size_t, c_void_p

from fixture import HUNGRY, PTXAS, AnalyzeTest
from support.process import skip

MAJOR, MINOR, MOST_SHARED = 75, 76, 97  # attributes of a device
REGISTERS, MOST_DYNAMIC_SHARED = 4, 8  # of a function


def find_driver():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    count = c_int()
    ready = driver.cuInit(0) == 0 and driver.cuDeviceGetCount(byref(count)) == 0
    return driver if ready and count.value else None


CUDA = find_driver()


def ask(name, kind, *arguments):
    """Calls a function whose first argument takes its answer."""
    answer = kind()
    code = getattr(CUDA, name)(byref(answer), *arguments)
    assert code == 0, f"{name} gave error {code}"
    return answer


class OnGpu(AnalyzeTest):
    def setUp(self):
        super().setUp()
        device = ask("cuDeviceGet", c_int, 0)
        self.assertEqual(CUDA.cuCtxSetCurrent(ask("cuDevicePrimaryCtxRetain", c_void_p, device)), 0)
        major, minor, self.most_shared = (
            ask("cuDeviceGetAttribute", c_int, attribute, device).value
            for attribute in (MAJOR, MINOR, MOST_SHARED)
        )
        self.target = f"sm_{major}{minor}"
        keep = f"""{shlex.quote(PTXAS)} "$@" || exit
            while [ "$1" != -o ]; do shift; done
            {shutil.which("cat")} "$2" > code.cubin"""
        self.only_tools(ptxas=keep)

    def load(self):
        module = ask("cuModuleLoadData", c_void_p, (self.folder / "code.cubin").read_bytes())
        function = ask("cuModuleGetFunction", c_void_p, module, b"hungry")
        code = CUDA.cuFuncSetAttribute(function, MOST_DYNAMIC_SHARED, self.most_shared)
        self.assertEqual(code, 0)
        return function

    def test_occupancy(self):
        cases = itertools.product(
            (4, 28, 45, 70, 150), (32, 100, 320, 1024), (0, 7000, 20001, 49152)
        )
        for count, size, local_bytes in cases:
            options = f"--target {self.target} --local-size {size} -DCOUNT={count}"
            (kernel,) = self.analyze(HUNGRY, f"{options} -DBYTES={local_bytes}")
            function = self.load()
            registers = ask("cuFuncGetAttribute", c_int, REGISTERS, function).value
            groups = ask(
                "cuOccupancyMaxActiveBlocksPerMultiprocessor",
                c_int,
                function,
                size,
                c_size_t(kernel["local_bytes"]),
            ).value
            print(f"{registers} registers, groups of {size}, {local_bytes} bytes: {groups} groups")
            with self.subTest(count=count, size=size, local_bytes=local_bytes):
                self.assertEqual(kernel["local_limit_bytes"], self.most_shared)
                self.assertEqual(kernel["registers"], registers)
                self.assertEqual(kernel["occupancy"]["groups"], groups)


if __name__ == "__main__":
    if not (CUDA and PTXAS):
        skip("it needs an NVIDIA GPU and ptxas")
    unittest.main()
