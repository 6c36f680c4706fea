"""Tests how the NVIDIA device makes textures and keeps them current, against the double of
libcuda."""

import ctypes
import gc
import itertools
import unittest

import numpy as np
import pyopencl as cl
from fixture import gpus, random_bytes
from support.images import create_image
from support.opencl import download_all, upload
from support.process import wait_until
from test_device import BUSY, COUNTERS, DOUBLE


class TextureCounters(ctypes.Structure):
    NAMES = "arrays textures surfaces copies_to_rows copies_to_arrays"
    _fields_ = [(name, ctypes.c_int) for name in NAMES.split()]

    def copies(self):
        return np.array([self.copies_to_rows, self.copies_to_arrays])


TEXTURES = TextureCounters.in_dll(DOUBLE, "cuda_double_texture_counters")
# In place of these, the double writes four words about the texture, and then its texels.
SOURCE = """
#define SAMPLE(name, kind, ...)                                                           \\
    kernel void sample_##name(global float4 *data, uint value, kind image, sampler_t how) \\
    {                                                                                     \\
        *data = read_imagef(image, __VA_ARGS__);                                          \\
    }
constant sampler_t declared = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
SAMPLE(2d, image2d_t, how, (float2)value)
SAMPLE(3d, image3d_t, how, (float4)value)
SAMPLE(buffer, image1d_buffer_t, (int)value)
SAMPLE(declared, image2d_t, declared, (float2)value)
SAMPLE(whole, image2d_t, how, (int2)value)
// The double does nothing for this one, but the driver must take it to write the image.
kernel void peek(global float4 *data, uint value, write_only image2d_t image, sampler_t how) {}
"""
REPORT = 16  # bytes
WRAP, CLAMP, MIRROR, BORDER = range(4)
AS_INTEGER, NORMALIZED = 1, 2
ORDER, TYPE, MODE = cl.channel_order, cl.channel_type, cl.addressing_mode
RGBA8 = cl.ImageFormat(ORDER.RGBA, TYPE.UNORM_INT8)


class Textures(unittest.TestCase):
    def setUp(self):
        self.context = cl.Context(gpus())
        self.queue = cl.CommandQueue(self.context)
        self.program = cl.Program(self.context, SOURCE).build()
        self.sampler = cl.Sampler(self.context, False, MODE.NONE, cl.filter_mode.NEAREST)

    def image(self, texels, image_format=RGBA8):
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Image(self.context, flags, image_format, texels.shape[-2::-1], hostbuf=texels)

    def enqueue(self, image, size, name=None, sampler=None, queue=None):
        data = cl.Buffer(self.context, 0, REPORT + size)
        kernel = cl.Kernel(self.program, f"sample_{name or ('3d' if image.depth else '2d')}")
        kernel(queue or self.queue, (1,), None, data, np.uint32(0), image, sampler or self.sampler)
        return data

    def report(self, image, name, sampler):
        data = self.enqueue(image, image.size, name, sampler)
        return tuple(download_all(self.queue, data, np.uint32)[:4])

    def expect(self, image, texels, name=None, queue=None):
        queue = queue or self.queue
        data = self.enqueue(image, texels.nbytes, name, queue=queue)
        queue.finish()
        got = download_all(queue, data, np.uint8)[REPORT:]
        np.testing.assert_array_equal(got, np.ascontiguousarray(texels).view(np.uint8).ravel())

    def write(self, image, texels, queue=None, **options):
        box = {"origin": (0, 0, 0), "region": texels.shape[-2::-1]}
        return cl.enqueue_copy(queue or self.queue, image, texels, **box, **options)

    def test_only_what_the_hardware_cannot_read_in_place_is_copied(self):
        in_place, in_rows, in_array = [0, 0], [1, 0], [0, 1]
        cases = {(5, 64): in_place, (1, 19): in_place, (5, 19): in_rows, (3, 5, 64): in_array}
        for shape, copies in cases.items():
            texels, before = random_bytes((*shape, 4)), TEXTURES.copies()
            image = self.image(texels)
            for _ in range(4):
                self.expect(image, texels)
            self.assertEqual(list(TEXTURES.copies() - before), copies, shape)

    def test_an_image_that_is_filtered_often_is_tiled(self):
        texels, before = random_bytes((5, 64, 4)), TEXTURES.copies_to_arrays
        image = self.image(texels)

        def count_copies(launches):
            for _ in range(launches):
                self.expect(image, texels, "declared")
            return TEXTURES.copies_to_arrays - before

        self.assertEqual([count_copies(2), count_copies(1), count_copies(3)], [0, 1, 1])
        self.write(image, texels := random_bytes(texels.shape))
        self.assertEqual(count_copies(2), 2)
        for _ in range(3):
            self.program.peek(self.queue, (1,), None, None, np.uint32(0), image, self.sampler)
            self.assertEqual(count_copies(2), 2)

    def test_filtering_goes_on_without_room_for_tiles(self):
        image = cl.Image(self.context, 0, RGBA8, (4096, 7000))
        before = TEXTURES.copies_to_arrays
        data, kernel = cl.Buffer(self.context, 0, REPORT + image.size), self.program.sample_declared
        for _ in range(4):
            kernel(self.queue, (1,), None, data, np.uint32(0), image, self.sampler).wait()
        self.assertEqual(TEXTURES.copies_to_arrays, before)

    def test_the_lowest_signed_byte_becomes_minus_one(self):
        texels = np.arange(-128, 128, dtype=np.int8).reshape(4, 32, 2)
        image = self.image(texels, cl.ImageFormat(ORDER.RG, TYPE.SNORM_INT8))
        self.expect(image, texels.clip(-127))

    def test_samplers_become_modes(self):
        image = self.image(random_bytes((4, 8, 4)))
        modes = {MODE.NONE: CLAMP, MODE.CLAMP_TO_EDGE: CLAMP, MODE.CLAMP: BORDER}
        modes |= {MODE.REPEAT: WRAP, MODE.MIRRORED_REPEAT: MIRROR}
        for (mode, want), linear in itertools.product(modes.items(), (0, 1)):
            sampler = cl.Sampler(self.context, True, mode, cl.filter_mode.NEAREST + linear)
            self.assertEqual(self.report(image, "2d", sampler), (want, linear, NORMALIZED, 0))
            whole = BORDER if want == BORDER else CLAMP
            self.assertEqual(self.report(image, "whole", sampler), (whole, 0, 0, 0))
            self.assertEqual(self.report(image, "declared", sampler), (WRAP, 1, NORMALIZED, 0))
        integers = self.image(random_bytes((4, 32, 1)), cl.ImageFormat(ORDER.R, TYPE.SIGNED_INT8))
        want = WRAP, 0, NORMALIZED | AS_INTEGER, 1
        self.assertEqual(self.report(integers, "declared", None), want)

    def test_channels_are_put_in_order(self):
        orders = {"BGRA": "2103", "A": "---0", "RA": "0--1"}
        orders |= {"INTENSITY": "0000", "LUMINANCE": "000-"}
        types = {TYPE.UNORM_INT8: np.uint8, TYPE.UNORM_INT16: np.uint16, TYPE.FLOAT: np.uint32}
        for order, kind, shape in itertools.product(orders, types, [(5, 19), (3, 2, 7)]):
            sources, dtype = orders[order], np.dtype(types[kind])
            count = len(set(sources) - {"-"})
            if count == 4 and dtype.itemsize > 1:
                continue
            texels = random_bytes((*shape, count * dtype.itemsize)).view(dtype)
            planes = [texels[..., 0] * 0 if s == "-" else texels[..., int(s)] for s in sources]
            image = self.image(texels, cl.ImageFormat(getattr(ORDER, order), kind))
            self.expect(image, np.stack(planes, -1).astype(dtype))

    def test_a_copy_follows_every_change(self):
        shape = 5, 19, 4
        others = [cl.CommandQueue(self.context, device) for device in self.context.devices]
        unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
        queues = [self.queue, *others, cl.CommandQueue(self.context, properties=unordered)]
        buffer = upload(self.queue, random_bytes(shape))
        image = create_image(self.context, "2d", RGBA8, (19, 5), buffer=buffer)
        box = {"origin": (0, 0), "region": (19, 5)}
        for writer, reader in itertools.product(queues, repeat=2):
            self.write(image, texels := random_bytes(shape), writer)
            self.expect(image, texels, queue=reader)
            cl.enqueue_copy(writer, buffer, texels := random_bytes(shape))
            self.expect(image, texels, queue=reader)
            cl.enqueue_fill_image(writer, image, np.ones(4, np.float32), **box).wait()
            self.expect(image, np.full(shape, 255, np.uint8), queue=reader)
            mapped, _ = cl.enqueue_map_buffer(writer, buffer, cl.map_flags.WRITE, 0, shape, "u1")
            mapped[:] = texels = random_bytes(shape)
            mapped.base.release(writer).wait()
            self.expect(image, texels, queue=reader)

    def test_launches_in_a_backlog_each_see_their_own_texels(self):
        versions = random_bytes((20, 2, 3, 5, 4))
        image, events, results = self.image(versions[0]), [], []
        BUSY.value = True
        for texels in versions:
            events.append(self.write(image, texels, is_blocking=False))
            results.append(self.enqueue(image, texels.nbytes))
        BUSY.value = False
        for texels, data in zip(versions, results, strict=True):
            got = download_all(self.queue, data, np.uint8)[REPORT:]
            np.testing.assert_array_equal(got, texels.ravel())

    def test_a_launch_may_write_the_buffer_of_the_image_that_it_reads(self):
        buffer = upload(self.queue, random_bytes(1000))
        image = create_image(self.context, "2d", RGBA8, (19, 5), buffer=buffer)
        self.program.sample_2d(self.queue, (1,), None, buffer, np.uint32(0), image, self.sampler)
        self.expect(image, download_all(self.queue, buffer, np.uint8)[: image.size])

    def test_a_write_that_overlaps_a_refresh_is_not_lost(self):
        texels, writer = random_bytes((1, 5, 19, 4)).repeat(2, 0), cl.CommandQueue(self.context)
        image = self.image(texels)
        self.expect(image, texels)
        texels[0] = random_bytes(texels[0].shape)
        BUSY.value = True
        events = [self.write(image, texels[:1], writer, is_blocking=False)]
        self.enqueue(image, texels.nbytes)
        BUSY.value = False
        cl.wait_for_events(events)
        self.queue.finish()
        before = TEXTURES.copies_to_arrays
        self.expect(image, texels)
        self.assertEqual(TEXTURES.copies_to_arrays, before + 1)

    def test_svm_is_copied_for_each_launch(self):
        texels = cl.fsvm_empty(self.context, (4, 8, 4), np.uint8)
        flags = cl.mem_flags.READ_ONLY | cl.mem_flags.USE_HOST_PTR
        image = cl.Image(self.context, flags, RGBA8, (8, 4), hostbuf=texels)
        for _ in range(3):
            texels[:] = random_bytes(texels.shape)
            self.expect(image, texels)

    def test_image_buffers_at_any_offset(self):
        texels = random_bytes(4096)
        buffer = upload(self.queue, texels)
        for start, copies in (512, 0), (128, 1):
            before, part = TEXTURES.copies_to_rows, buffer[start : start + 400]
            image = create_image(self.context, "1d_buffer", RGBA8, (100,), buffer=part)
            self.expect(image, texels[start : start + 400], "buffer")
            self.assertEqual(TEXTURES.copies_to_rows - before, copies)

    def test_batched_launches_keep_their_textures(self):
        versions = random_bytes((100, 2, 8, 4))
        images = [self.image(texels) for texels in versions]
        results = [cl.Buffer(self.context, 0, REPORT + versions[0].nbytes) for _ in images]
        kernel, before = self.program.sample_2d, COUNTERS.graph_launches

        def launch_all():
            BUSY.value = True
            for _ in range(6):
                for image, data in zip(images, results, strict=True):
                    kernel(self.queue, (1,), None, data, np.uint32(0), image, self.sampler)
            BUSY.value = False
            self.queue.finish()

        wait_until(lambda: launch_all() or COUNTERS.graph_launches > before)
        for texels, data in zip(versions, results, strict=True):
            got = download_all(self.queue, data, np.uint8)[REPORT:]
            np.testing.assert_array_equal(got, texels.ravel())

    def test_a_copy_that_does_not_fit_fails_only_its_launch(self):
        large = cl.Image(self.context, 0, RGBA8, (1024, 1024, 40))
        with self.assertRaises(cl.MemoryError):
            self.enqueue(large, 0)
        texels = random_bytes((2, 2, 2, 4))
        self.expect(self.image(texels), texels)

    def test_textures_end_with_their_image(self):
        gc.collect()
        texels = random_bytes((2, 2, 2, 4))
        image = self.image(texels)
        self.expect(image, texels)
        self.assertEqual((TEXTURES.arrays, TEXTURES.textures), (1, 1))
        image.release()
        wait_until(lambda: TEXTURES.arrays == TEXTURES.textures == TEXTURES.surfaces == 0)


if __name__ == "__main__":
    unittest.main()
