"""Shared virtual memory, on a GPU or on the double of libcuda, which also shows where pages are."""

import ctypes
import unittest

import numpy as np
import pyopencl as cl
from fixture import RANDOM, Gpu, gpus, in_child, mixed
from support.opencl import devices, require_gpu

require_gpu()
IS_DOUBLE = gpus()[0].name.startswith("Double")
HOST, NOT_MANAGED, PAGE = -1, -2, 4096
COUNT = 8 * PAGE
ALLOCATORS = cl.csvm_empty, cl.fsvm_empty


def homes(array):
    """Returns where each page of the array is."""
    home = ctypes.CDLL("libcuda.so.1").cuda_double_page_home
    return [home(ctypes.c_void_p(array.ctypes.data + at)) for at in range(0, array.nbytes, PAGE)]


def migrate(queue, arrays, flags):
    """Some releases of PyOpenCL lack this call."""
    pointers = np.uintp([array.ctypes.data for array in arrays])
    sizes = np.uintp([array.nbytes for array in arrays])
    with open("/proc/self/maps") as maps:
        loader = ctypes.CDLL(next(line.split()[-1] for line in maps if "libOpenCL" in line))
    head = ctypes.c_void_p(queue.int_ptr), len(arrays), pointers.ctypes, sizes.ctypes
    assert loader.clEnqueueSVMMigrateMem(*head, ctypes.c_uint64(flags), 0, None, None) == 0


def take_turns(chosen=None):
    """The host and each device change one allocation by turns. Returns that allocation."""
    gpu = Gpu(chosen)
    queues = [cl.CommandQueue(gpu.context, device) for device in gpu.context.devices]
    for allocate in ALLOCATORS:
        array, want = allocate(gpu.context, COUNT, np.uint32), np.zeros(COUNT, np.uint32)
        svm = cl.SVM(array)
        buffer = svm.as_buffer(gpu.context, flags=cl.mem_flags.USE_HOST_PTR)
        cl.enqueue_copy(gpu.queue, svm, want)
        for turn in range(40):
            queue = queues[RANDOM.integers(len(queues))]
            start, end = np.sort(RANDOM.choice(COUNT, 2, replace=False))
            step = RANDOM.integers(5)
            if step < 2:
                gpu.mix(queue, (COUNT,), (64,), (svm, buffer)[step], np.uint32(turn))
                want = mixed(want, turn, (COUNT,), (64,))
            elif step == 2:
                with cl.SVM(array[start:end]).map_rw(queue) as part:
                    np.testing.assert_array_equal(part, want[start:end])
                    part[:] = want[start:end] = turn
            elif step == 3:
                cl.enqueue_svm_memfill(queue, cl.SVM(array[start:end]), np.uint32([turn]))
                want[start:end] = turn
            else:
                migrate(queue, [array[start:end]], int(RANDOM.integers(2)))
            queue.finish()
        np.testing.assert_array_equal(gpu.read(buffer, np.uint32), want)
    return array


class Contents(unittest.TestCase):
    def test_the_host_and_a_gpu_take_turns(self):
        take_turns()

    def test_all_devices_take_turns(self):
        take_turns(devices())

    def test_fine_grained_memory_needs_no_map(self):
        gpu = Gpu()
        abilities = cl.device_svm_capabilities
        self.assertEqual(
            gpus()[0].svm_capabilities, abilities.COARSE_GRAIN_BUFFER | abilities.FINE_GRAIN_BUFFER
        )
        array = cl.fsvm_empty(gpu.context, 128, np.uint32)
        array[:] = want = np.arange(128, dtype=np.uint32)
        for turn in range(20):
            event = gpu.mix(gpu.queue, (64,), (64,), cl.SVM(array), np.uint32(turn))
            array[64:] += 1  # in the same page, while the kernel may be running
            event.wait()
            want = np.concatenate([mixed(want[:64], turn, (64,), (64,)), want[64:] + 1])
            np.testing.assert_array_equal(array, want)

    def test_the_cpu_goes_on_after_a_fault_on_the_gpu(self):
        code = """
gpu = Gpu(devices())
queues = [cl.CommandQueue(gpu.context, devices(kind)[0]) for kind in ("gpu", "cpu")]
array = cl.csvm_empty(gpu.context, COUNT, np.uint32)
event = gpu.program.stray(queues[0], (1,), None, cl.SVM(array), np.uint32(1))
wait_until(lambda: event.command_execution_status < 0)
cl.enqueue_copy(queues[1], cl.SVM(array), np.zeros(COUNT, np.uint32))
gpu.mix(queues[1], (COUNT,), (64,), cl.SVM(array), np.uint32(1))
with cl.SVM(array).map_ro(queues[1]) as view:
    print(np.array_equal(view, mixed(np.zeros(COUNT, np.uint32), 1, (COUNT,), (64,))))
"""
        code = "from support.process import wait_until" + code
        self.assertEqual(in_child(code, "test_svm"), "True\n")


@unittest.skipUnless(IS_DOUBLE, "only the double shows where pages are")
class Pages(unittest.TestCase):
    def setUp(self):
        self.gpu = Gpu()
        self.queue = self.gpu.queue
        self.array = cl.csvm_empty(self.gpu.context, (4, PAGE), np.uint8)

    def assert_homes(self, *want):
        self.queue.finish()
        self.assertEqual(homes(self.array), list(want))

    def test_what_is_mapped_is_on_the_host_until_the_last_unmap(self):
        self.assert_homes(0, 0, 0, 0)
        with cl.SVM(self.array[2]).map_ro(self.queue):
            self.assert_homes(0, 0, HOST, 0)
            with cl.SVM(self.array[0]).map_rw(self.queue):
                self.assert_homes(HOST, 0, HOST, 0)
            self.assertEqual(homes(self.array)[2], HOST)
        self.assert_homes(0, 0, 0, 0)

    def test_mapping_a_buffer_moves_its_svm(self):
        buffer = cl.SVM(self.array[1:]).as_buffer(self.gpu.context, flags=cl.mem_flags.USE_HOST_PTR)
        view, _ = cl.enqueue_map_buffer(self.queue, buffer, cl.map_flags.READ, PAGE, PAGE, np.uint8)
        self.assert_homes(0, 0, HOST, 0)
        view.base.release(self.queue)
        self.assert_homes(0, 0, 0, 0)

    def test_migration_goes_to_the_host_or_the_queues_gpu(self):
        context = cl.Context(gpus())
        self.queue = cl.CommandQueue(context, gpus()[1])
        self.array = cl.csvm_empty(context, (4, PAGE), np.uint8)
        migrate(self.queue, [self.array[0], self.array[3]], 0)
        migrate(self.queue, [self.array[1]], cl.mem_migration_flags.HOST)
        self.assert_homes(1, HOST, 0, 1)

    def test_it_stays_in_host_memory_unless_every_gpu_can_move_it(self):
        code = "print(*(homes(take_turns(some))[0] != NOT_MANAGED for some in (None, devices())))"
        for count, want in ("0", "False False\n"), ("1", "True False\n"):
            self.assertEqual(in_child(code, "test_svm", CUDA_DOUBLE_MANAGED_GPUS=count), want)

    def test_what_does_not_fit_on_the_gpu_is_host_memory(self):
        code = """
gpu = Gpu()
arrays = [cl.csvm_empty(gpu.context, size << 20, np.uint8) for size in (170, 130, 130)]
print(*(homes(array[:1])[0] for array in arrays))
"""
        got = in_child(code, "test_svm", CUDA_DOUBLE_TAKEN=str(100 << 20))
        self.assertEqual(got.split(), [str(NOT_MANAGED), "0", str(NOT_MANAGED)])


if __name__ == "__main__":
    unittest.main()
