"""Tuning records: stored, applied, listed and forgotten."""

import shutil
import unittest
from pathlib import Path

from support import TuneTest, cpu_only

FIXTURE = Path(__file__).with_name("format-1.tuning")
SOURCE = "kernel void k(global int *a, global int *size) { a[get_global_id(0)] += 1; "
SOURCE += "*size = get_local_size(0); }"
LAUNCH = f"""
SOURCE = {SOURCE!r}
def size_used(program, items=600, local=None):
    size = ints(1)
    program.k(queue, (items,), local, ints(items), size)
    return read(size)[0]
"""


class Records(TuneTest):
    def setUp(self):
        super().setUp()
        self.records = self.folder / "data/lockstep/tuning"

    def store(self, size):
        return self.tune(LAUNCH + "size_used(build(SOURCE))", "--store --ignore 1", sizes=[size])

    def run_sizes(self, expressions):
        self.lockstep("run", *self.program(f"{LAUNCH}print({expressions})"))
        return [int(word) for word in self.output.split()]

    def listed(self, *options, status=0):
        self.lockstep("tune", *options, "--json", "list.json", status=status)
        return self.read("list.json")

    def test_a_record_applies_where_it_suits_until_it_is_forgotten(self):
        self.store(5)
        self.assertTrue(Path(self.store(3)["record"]).is_file())
        self.lockstep("cache", "clear")
        applied = self.run_sizes("""
            size_used(build(SOURCE)), size_used(build(SOURCE), 900),
            size_used(build(SOURCE + "\\nconstant int added_by_a_cache = 0;")),
            size_used(cl.Program(context, context.devices, build(SOURCE).binaries).build())""")
        self.assertEqual(applied, [3] * 4)
        others = self.run_sizes("""
            size_used(build(SOURCE), 600, (2,)), size_used(build(SOURCE), 640),
            size_used(build(SOURCE), 6000), size_used(build(SOURCE, "-DX")),
            size_used(build(SOURCE.replace("+= 1", "+= 2")))""")
        self.assertNotIn(3, others)

        (record,) = self.listed("--list")["records"]
        self.assertEqual((record["kernel"], record["local_size"]), ("k", [3]))
        self.assertIn("k: local size 3 for global size 600", self.output)
        self.assertEqual(self.listed("--forget", "other", status=1)["records"], [])
        self.assertEqual(self.listed("--forget", "k")["records"], [record])
        self.assertNotEqual(self.run_sizes("size_used(build(SOURCE))"), [3])

    @cpu_only
    def test_format_1_is_read_and_applied(self):
        self.records.mkdir(parents=True)
        shutil.copy(FIXTURE, self.records / "k.0.tuning")
        (record,) = self.listed("--list")["records"]
        self.assertEqual(
            [record[key] for key in ("kernel", "device", "global_size", "local_size")],
            ["k", "Some CPU", [600], [3]],
        )

        def span(text):
            return len(text).to_bytes(8, "little") + text + bytes(8 - len(text) % 8)

        self.lockstep("run", *self.program("print(context.devices[0].name, end='')"))
        for_this_device = FIXTURE.read_bytes().replace(
            span(b"Some CPU"), span(self.output.encode())
        )
        self.assertNotEqual(self.run_sizes("size_used(build(SOURCE))"), [3])
        (self.records / "k.0.tuning").write_bytes(for_this_device)
        self.assertEqual(self.run_sizes("size_used(build(SOURCE))"), [3])

    def test_what_cannot_be_read_is_named_and_kept(self):
        self.records.mkdir(parents=True)
        whole = FIXTURE.read_bytes()
        (self.records / "k.1.tuning").write_bytes(whole[:-9])
        (self.records / "k.2.tuning").write_bytes(whole[:8] + b"\2" + whole[9:])
        (self.records / "k.3.tuning").mkdir()
        self.assertEqual(600 % self.run_sizes("size_used(build(SOURCE))")[0], 0)
        self.assertEqual(len(self.listed("--forget", "*", status=1)["unreadable"]), 3)
        self.assertRegex(self.text, "(?s)cut short.*has format 2.*not a tuning record")
        self.assertEqual(len(list(self.records.iterdir())), 3)


if __name__ == "__main__":
    unittest.main()
