"""Runs kernel tests on the OpenCL driver that the environment selects.

A test is one .cl file: OpenCL C, then a comment from "/* TEST" to "*/" that holds Python. The
Python sees NumPy's names and the public methods of `Test`. See docs/contributing/testing.md.
"""

import argparse
import faulthandler
import os
import sys
import traceback
from pathlib import Path

import numpy as np
import pyopencl as cl
from support import opencl
from support.arrays import describe_wrong
from support.kernel_file import run_script

HERE = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 120


class Failure(AssertionError):
    pass


class Skip(Exception):
    pass


class Test:
    local = staticmethod(cl.LocalMemory)

    def __init__(self, queue, source, must_vectorize):
        self._queue, self._source, self._must_vectorize = queue, source, must_vectorize
        self._random = np.random.default_rng(1)
        self._program = None
        self._checks = 0

    def requires(self, feature):
        """Skips the test unless the device has this extension."""
        if feature not in self._queue.device.extensions.split():
            raise Skip(f"no {feature}")

    def requires_cpu(self):
        """Skips the test on other devices."""
        if not self._queue.device.type & cl.device_type.CPU:
            raise Skip("not a CPU")

    def build(self, options="", may_fall_back=False):
        """Builds the file. `run` does so without options if the test has not."""
        self._program = opencl.build(self._queue, self._source, options)
        log = self._program.get_build_info(self._queue.device, cl.program_build_info.LOG)
        runs_alone = "work-items run one at a time; the estimated cost" in log
        vectorized = ("vectorized" in log or runs_alone) and "scalar fallback" not in log
        if self._must_vectorize and not may_fall_back and not vectorized:
            raise Failure(f"not vectorized; the log says:\n{log}")

    def random(self, dtype, shape, low=None, high=None):
        """Returns values from `low` to just below `high`: by default any integer, or 0 to 1."""
        if np.issubdtype(dtype, np.floating):
            return self._random.uniform(low or 0, 1 if high is None else high, shape).astype(dtype)
        limits = np.iinfo(dtype)
        low, high = limits.min if low is None else low, limits.max + 1 if high is None else high
        return self._random.integers(low, high, shape, dtype)

    def run(self, name, global_size, local_size, *arguments, offset=None):
        """Launches a kernel. Each array is passed as a buffer and is updated in place."""
        if self._program is None:
            self.build()
        kernel = cl.Kernel(self._program, name)
        sizes = global_size, local_size
        opencl.launch(self._queue, kernel, *sizes, *arguments, offset=offset, guard=True)

    def expect(self, got, want, rtol=0, atol=0):
        """Fails unless the two are equal: exactly, if no tolerance is given."""
        self._checks += 1
        got = np.asarray(got)
        want = np.broadcast_to(want, got.shape)
        if rtol or atol or np.issubdtype(got.dtype, np.floating):
            same = np.isclose(got, want, rtol, atol, equal_nan=True)
        else:
            same = got == want
        if wrong := describe_wrong(same, got=got, want=want):
            raise Failure(wrong)


def run_file(path, queue, must_vectorize):
    test = Test(queue, path.read_text(), must_vectorize)
    names = {name: getattr(np, name) for name in np.__all__ if name in vars(np)}
    for builtin in ("min", "max", "abs", "round"):
        names.pop(builtin, None)
    names |= {name: getattr(test, name) for name in vars(Test) if not name.startswith("_")}
    with np.errstate(all="ignore"):
        run_script(path, names | {"np": np})
    if not test._checks:
        raise Failure("the test expects nothing")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("files", nargs="*", type=Path, default=sorted(HERE.glob("*.cl")))
    options = parser.parse_args()
    os.environ["LOCKSTEP_REMARKS"] = "1"
    faulthandler.enable()  # a crash or a hang then names the test's line
    queue = opencl.open_queue(options.device)
    must_vectorize = (
        queue.device.platform.name == "Lockstep"
        and options.device == "cpu"
        and os.environ.get("LOCKSTEP_ISA") != "scalar"
    )
    failed = skipped = 0
    for path in options.files:
        faulthandler.dump_traceback_later(TIMEOUT_SECONDS, exit=True)
        try:
            run_file(path, queue, must_vectorize)
        except Skip as reason:
            print(f"{path}: skipped: {reason}", flush=True)
            skipped += 1
        except (AssertionError, cl.Error) as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next((f.lineno for f in reversed(frames) if f.filename == str(path)), 1)
            print(f"{path}:{line}: {error}", flush=True)
            failed += 1
    print(f"{len(options.files) - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
