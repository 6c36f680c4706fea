"""NVIDIA's assembler takes the entries' names, source lines and limits on registers."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from fixture import AWKWARD_NAMES, AWKWARD_SOURCE, HUNGRY_SOURCE
from support.paths import COMPILER
from support.process import skip


def assemble(source, *flags, name="source.cl"):
    """Returns the PTX and the assembler's report."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(source)
        ptx = subprocess.check_output([COMPILER, "--target=sm_80", *flags, path], text=True)
        command = ["ptxas", "-v", "-lineinfo", "-arch=sm_80", "-o", f"{folder}/code", "-"]
        done = subprocess.run(command, input=ptx, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return ptx, done.stderr


def registers(*flags):
    return int(re.search(r"Used (\d+) registers", assemble(HUNGRY_SOURCE, *flags)[1])[1])


class Entries(unittest.TestCase):
    def test_every_kernel_gets_an_entry_and_keeps_its_name_if_it_can(self):
        entries = re.findall("entry function '(.*?)'", assemble(AWKWARD_SOURCE)[1])
        self.assertEqual(len(set(entries)), len(AWKWARD_NAMES))
        self.assertLessEqual({"add", "ld", "memcpy", "param0", "x" * 200}, set(entries))

    def test_lines_leave_the_code_optimized_whatever_the_files_name(self):
        for name in "plain.cl", 'größe "2" \\ 100%.cl':
            ptx, report = assemble(HUNGRY_SOURCE, "--lines", name=name)
            self.assertRegex(ptx, r"\.loc\s+1 9 ")
            self.assertIn(".target sm_80\n", ptx)
            self.assertIn(f"Used {registers()} registers", report)

    def test_the_limit_on_registers_holds_in_any_code(self):
        self.assertGreater(registers(), 64)
        for calls in "", "-lockstep-keep-calls":
            for variant in [], ["--size=64"]:
                self.assertEqual(
                    registers(f"--options=-cl-nv-maxrregcount=40 {calls}", *variant), 40
                )

    def test_a_high_limit_leaves_room_for_the_group(self):
        self.assertLessEqual(registers("--options=-cl-nv-maxrregcount=200", "--size=1024"), 64)


if __name__ == "__main__":
    if not shutil.which("ptxas"):
        skip("ptxas is not on PATH")
    unittest.main()
