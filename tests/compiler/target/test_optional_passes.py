"""Runs kernel tests with each optional CPU pass switched off, and then with all of them off."""

import os
import subprocess
import sys
import unittest

from support.paths import COMPILER, ROOT

KERNELS = ROOT / "tests/system/kernels"
RUNNER = KERNELS / "test_kernels.py"

# For each kernel test, the passes that change its code. Any other pass is tried on the default.
DEFAULT = "aliased_arguments"
EXERCISES = {
    "add_with_bounds_check": ["narrow-bounds-tests"],
    "arguments_that_change": ["fix-arguments", "narrow-addresses"],
    "atomics_global": ["widen-masks"],
    "atomics_local": ["combine-atomics", "plain-local-atomics", "rematerialize", "unroll"],
    "barrier_orders_global_memory": ["span-short-rows"],
    "barriers_many_that_may_be_skipped": ["limit-region-overlap"],
    "branches_by_the_hundred": ["drop-lifetimes"],
    "branches_nested": ["divide-in-floats", "prove-ranges"],
    "calls_that_are_kept": ["fit-callees", "select-at-joins", "share-members", "share-shapes"],
    "index_regular_except_at_borders": ["tested-accesses", "version-accesses", "window-loads"],
    "local_memory_cleared_by_all": ["fill-at-once"],
    "loops_over_strides_beyond_the_cache": ["invert-strides", "nontemporal-stores", "prefetch"],
    "members_read_under_conditions": ["hoist-loads", "merge-accesses", "transpose-gathers"],
    "operands_packed_for_many_rows": ["advance-broadcasts", "pack-operands"],
    "private_arrays": ["blended-accesses", "expand-copies", "interleave-private"],
    "rows_walked_by_each_item": ["unroll-walks"],
    "rows_that_share_loads": ["block-rows", "share-frame", "sink-reloads"],
    "ids_against_bounds_that_wrap": ["version-guards"],
    "ids_crossed_with_memory": ["choose-dimension"],
    "stretches_owned_by_each_item": [
        "advance-pointers",
        "choose-strategy",
        "unroll-short-loops",
        "vectorize-loops",
    ],
    "sums_beyond_the_registers": ["promote", "split-sums"],
    "small_tables": ["table-lookups"],
    "vectors": ["shuffled-accesses", "split-vectors"],
}
KERNEL_OF = {name: kernel for kernel, names in EXERCISES.items() for name in names}


def optional_passes():
    listing = subprocess.check_output([COMPILER, "--list-passes"], text=True)
    return [name for name, kind in map(str.split, listing.splitlines()) if kind == "optional"]


class OptionalPasses(unittest.TestCase):
    def run_without(self, passes, kernels, status=0):
        done = subprocess.run(
            [sys.executable, RUNNER, *(KERNELS / f"{name}.cl" for name in kernels)],
            env=os.environ | {"PYOPENCL_BUILD_OPTIONS": f"-lockstep-skip={passes}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def test_results_are_right_without_each(self):
        names = optional_passes()
        self.assertLessEqual(set(KERNEL_OF), set(names))
        for name in names:
            with self.subTest(name):
                self.run_without(name, [KERNEL_OF.get(name, DEFAULT)])

    def test_results_are_right_without_all(self):
        self.run_without("all", [DEFAULT, *EXERCISES])

    def test_a_required_pass_fails_the_build(self):
        self.assertIn("'vectorize' is required", self.run_without("vectorize", [DEFAULT], status=1))


if __name__ == "__main__":
    unittest.main()
