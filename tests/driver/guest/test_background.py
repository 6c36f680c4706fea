"""Background compilers finish their work after the host has ended, and stay out of its way."""

import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl
from fixture import GuestTest, in_child
from support.paths import COMPILER
from support.process import wait_until

SPIN = """kernel void k(global uint *v, int rounds) {
    uint x = v[get_global_id(0)] + get_local_id(0);
    for (int i = 0; i < rounds; i++) x = x * x + 1;
    v[get_global_id(0)] = x;
}"""
BRIEF, LONG = 2_000, 3_000_000  # rounds


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def has_open(process, path):
    try:
        return any(path.samefile(link) for link in Path(f"/proc/{process}/fd").iterdir())
    except OSError:
        return False


def list_orders(cache):
    entries = (path for path in cache.iterdir() if not path.suffix)  # a temporary file has one
    return [path for path in entries if path.read_bytes().startswith(b"\0ORDER")]


def count_code_mappings():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return sum("r-xp" in line and len(line.split()) == 5 for line in lines)


class Background(GuestTest):
    """Each background compiler leaves its id in a folder, and then waits for a gate to open."""

    def setUp(self):
        super().setUp()
        self.gate, self.started = self.root / "gate", self.root / "started"
        self.started.mkdir()
        self.set_compiler(f"""if [ $# != 0 ]; then
            echo > '{self.started}'/$$
            until [ -e '{self.gate}' ] || [ ! -e '{self.root}' ]; do sleep 0.01; done
        fi
        exec '{COMPILER}' "$@" """)

    def compilers(self):
        return [int(path.name) for path in self.started.iterdir()]

    def prepare(self, options="", **settings):
        self.open(**settings)
        self.spinner = self.kernel(SPIN, options)
        self.data = self.upload(np.zeros(1024, np.uint32))

    def spin(self, rounds):
        self.spinner(self.queue, (1024,), (64,), self.data, np.int32(rounds)).wait()

    def start_a_compiler(self, rounds, **settings):
        self.prepare(**settings)
        while not self.compilers():
            self.spin(rounds)

    def let_compilers_finish(self):
        self.gate.touch()
        wait_until(lambda: all(map(has_ended, self.compilers())))

    def check_starts_in_the_variant(self):
        def start():
            self.prepare()
            before = count_code_mappings()
            self.spin(100)
            self.assertEqual(count_code_mappings(), before + 1)

        runs = self.compiler_runs()
        self.separately(start)
        self.assertEqual(self.compiler_runs(), runs)

    def test_a_brief_program_gets_its_variant_for_the_next_start(self):
        self.separately(lambda: self.start_a_compiler(BRIEF))
        self.let_compilers_finish()
        self.check_starts_in_the_variant()

    def test_the_host_is_killed_while_it_waits_for_the_variant(self):
        def run():
            self.start_a_compiler(LONG)
            os.kill(os.getpid(), signal.SIGKILL)

        self.assertEqual(in_child(run), -signal.SIGKILL)
        self.let_compilers_finish()
        self.check_starts_in_the_variant()

    def test_an_orphan_holds_nothing_of_the_hosts_and_has_the_lowest_priority(self):
        reader, writer = os.pipe()
        os.set_inheritable(writer, True)

        def run():
            os.dup2(writer, 1)
            os.chdir(self.root)
            self.start_a_compiler(LONG)

        self.separately(run)
        os.close(writer)
        self.assertEqual(os.read(reader, 1), b"")
        for compiler in self.compilers():
            self.assertEqual(os.readlink(f"/proc/{compiler}/cwd"), "/")

        # A process keeps its session and its priority until its parent has waited for it.
        command = [COMPILER, "--fill-order", "0"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as orphan:
            os.waitid(os.P_PID, orphan.pid, os.WEXITED | os.WNOWAIT)
            self.assertEqual(os.getsid(orphan.pid), orphan.pid)
            self.assertEqual(os.sched_getscheduler(orphan.pid), os.SCHED_IDLE)
        self.let_compilers_finish()

    def test_an_orphan_neither_creates_nor_removes_files(self):
        self.separately(lambda: self.start_a_compiler(BRIEF))
        names = set(self.cache.iterdir())
        self.let_compilers_finish()
        self.assertEqual(set(self.cache.iterdir()), names)

    def test_a_removed_cache_stays_removed(self):
        self.separately(lambda: self.start_a_compiler(LONG))
        shutil.rmtree(self.cache.parent)
        self.let_compilers_finish()
        self.assertFalse(self.cache.parent.exists())

    def test_many_programs_share_one_idle_compiler(self):
        def run(index):
            self.prepare(f"-Drounds=rounds{index}")
            for _ in range(20):
                self.spin(BRIEF)
            wait_until(self.compilers)

        for index in range(4):
            self.separately(lambda index=index: run(index))
        policies = [os.sched_getscheduler(compiler) for compiler in self.compilers()]
        self.assertLessEqual(policies.count(os.SCHED_IDLE), 1)
        self.let_compilers_finish()

    def test_the_idle_compiler_drops_an_order_that_another_has_filled(self):
        steps = "".join(f"x = x * {2 * j + 3}u + (x >> {j % 13 + 1});" for j in range(1000))

        def run():
            self.open()
            self.spinner = self.kernel(SPIN.replace("x = x * x + 1;", f"{{ {steps} }}"))
            self.data = self.upload(np.zeros(1024, np.uint32))
            while not list_orders(self.cache):
                self.spin(1)
            wait_until(self.compilers)

        self.separately(run)
        [order] = list_orders(self.cache)
        self.gate.touch()
        wait_until(lambda: all(has_ended(c) or has_open(c, order) for c in self.compilers()))
        with order.open("r+b") as file:
            file.write(b"a reply")
        self.let_compilers_finish()
        self.assertEqual(order.read_bytes()[:7], b"a reply")

    def test_an_order_that_the_compiler_refuses_is_not_tried_in_later_runs(self):
        self.separately(lambda: self.start_a_compiler(BRIEF))
        [order] = list_orders(self.cache)
        with order.open("r+b") as file:
            file.seek(8)  # the count of attempts follows the tag
            file.write(b"\xff")
        self.let_compilers_finish()
        runs = self.compiler_runs()

        def run():
            self.prepare()
            for rounds in [BRIEF] * 10 + [LONG]:
                self.spin(rounds)

        self.separately(run)
        self.assertEqual(self.compiler_runs(), runs)

    def test_a_running_program_switches_to_the_variant(self):
        self.start_a_compiler(BRIEF)
        before = count_code_mappings()
        self.assertRaises(ChildProcessError, os.waitpid, -1, os.WNOHANG)
        self.gate.touch()
        wait_until(lambda: self.spin(BRIEF) or count_code_mappings() > before)

    def test_without_a_cache_none_is_started(self):
        self.prepare(LOCKSTEP_CACHE_SIZE="0")
        before = count_code_mappings()
        wait_until(lambda: self.spin(BRIEF * 10) or count_code_mappings() > before)
        self.assertEqual(self.compilers(), [])

    def test_a_compiler_that_cannot_start_in_the_background_is_run_in_the_ordinary_way(self):
        """The dynamic loader ends it like this if a library's path is relative."""
        self.set_compiler(f"""[ $# = 0 ] || exit 127; exec '{COMPILER}' """)
        self.prepare()
        before = count_code_mappings()
        wait_until(lambda: self.spin(BRIEF * 10) or count_code_mappings() > before)

    def build_deferred_kernels(self):
        steps = "".join(f"x = x * {2 * j + 3}u + (x >> {j % 13 + 1});" for j in range(100))
        source = "".join(
            f"kernel void k{i}(global uint *v) {{ uint x = *v; {steps} v[1] = x; *v = {i}; }}"
            for i in range(12)
        )
        return cl.Program(self.context, source).build()

    def check_compiles_ahead_and_only_once(self, make_kernels):
        self.gate.touch()
        self.open(LOCKSTEP_THREADS="2", LOCKSTEP_SPECIALIZE="never")
        data = self.upload(np.ones(2, np.int32))
        for i, kernel in enumerate(make_kernels(self.build_deferred_kernels())):
            kernel(self.queue, (1,), None, data)
            self.assertEqual(self.download(data)[0], i)
        self.assertEqual(self.compiler_runs(), 1 + 12)
        self.assertGreater(len(self.compilers()), 0)

    def test_deferred_kernels_are_compiled_ahead_and_only_once(self):
        self.check_compiles_ahead_and_only_once(
            lambda program: (cl.Kernel(program, f"k{i}") for i in range(12))
        )

    def test_so_are_those_that_are_made_all_together(self):
        self.check_compiles_ahead_and_only_once(lambda program: program.all_kernels())

    def test_a_kernel_that_is_asked_for_by_name_is_compiled_before_its_launch(self):
        self.gate.touch()
        self.open(LOCKSTEP_THREADS="1", LOCKSTEP_SPECIALIZE="never")
        program, data = self.build_deferred_kernels(), self.upload(np.ones(2, np.int32))
        program.all_kernels()
        self.assertEqual(self.compiler_runs(), 1)
        kernel = cl.Kernel(program, "k5")
        self.assertEqual(self.compiler_runs(), 2)
        kernel(self.queue, (1,), None, data)
        self.assertEqual(self.download(data)[0], 5)
        self.assertEqual(self.compiler_runs(), 2)


if __name__ == "__main__":
    unittest.main()
