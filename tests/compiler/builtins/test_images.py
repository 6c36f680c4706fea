"""Kernels read, filter and write images of every format."""

import itertools

import numpy as np
import pyopencl as cl
from fixture import build, check, check_equal, context, finish, launch, queue, rng
from support.process import skip

if not queue.device.image_support:
    skip("the device has no images")

# The order's number, what its channels hold, and where red, green, blue and alpha come from.
ORDERS = {
    "R": (0x10B0, "r", "r001"),
    "A": (0x10B1, "a", "000a"),
    "RG": (0x10B2, "rg", "rg01"),
    "RA": (0x10B3, "ra", "r00a"),
    "RGBA": (0x10B5, "rgba", "rgba"),
    "BGRA": (0x10B6, "bgra", "rgba"),
    "ARGB": (0x10B7, "argb", "rgba"),
    "ABGR": (0x10C3, "abgr", "rgba"),
    "INTENSITY": (0x10B8, "r", "rrrr"),
    "LUMINANCE": (0x10B9, "r", "rrr1"),
}
# The stored type, the functions' suffix, and the stored value that means 1.
CHANNEL_TYPES = {
    "UNORM_INT8": (np.uint8, "f", 255),
    "UNORM_INT16": (np.uint16, "f", 65535),
    "SNORM_INT8": (np.int8, "f", 127),
    "SNORM_INT16": (np.int16, "f", 32767),
    "HALF_FLOAT": (np.float16, "f", 1),
    "FLOAT": (np.float32, "f", 1),
    "SIGNED_INT8": (np.int8, "i", 1),
    "SIGNED_INT16": (np.int16, "i", 1),
    "SIGNED_INT32": (np.int32, "i", 1),
    "UNSIGNED_INT8": (np.uint8, "ui", 1),
    "UNSIGNED_INT16": (np.uint16, "ui", 1),
    "UNSIGNED_INT32": (np.uint32, "ui", 1),
}
COLOURS = {"f": np.float32, "i": np.int32, "ui": np.uint32}
PADDING = {
    "CLAMP": "constant",
    "CLAMP_TO_EDGE": "edge",
    "REPEAT": "wrap",
    "MIRRORED_REPEAT": "symmetric",
}
WIDTH, HEIGHT, DEPTH = 19, 6, 3

program = build("""
#define COPY(suffix, type)                                                                     \\
    kernel void copy_##suffix(image2d_t from, write_only image2d_t to, global type *colours)   \\
    {                                                                                          \\
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                  \\
        type colour = colours[get_global_linear_id()] = read_image##suffix(from, at);          \\
        write_image##suffix(to, at, colour);                                                   \\
        write_image##suffix(to, at + get_image_dim(to), colour);                               \\
    }
COPY(f, float4)
COPY(i, int4)
COPY(ui, uint4)

#define STORE(suffix, type)                                                         \\
    kernel void store_##suffix(write_only image2d_t to, global type *colours)       \\
    {                                                                               \\
        int2 at = (int2)(get_global_id(0), get_global_id(1));                       \\
        write_image##suffix(to, at, colours[get_global_linear_id()]);               \\
    }
STORE(f, float4)
STORE(i, int4)
STORE(ui, uint4)

kernel void sample(image3d_t image, sampler_t sampler, global float4 *at, global float4 *out)
{
    out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
}""")


def upload(image_format, texels):
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Image(context, flags, image_format, texels.shape[-2::-1], hostbuf=texels)


def test_format(order, channel_type, image_format):
    (_, stored, colour), (dtype, suffix, one) = ORDERS[order], CHANNEL_TYPES[channel_type]
    shape = HEIGHT, WIDTH, len(stored)
    if np.issubdtype(dtype, np.floating):
        texels = rng.normal(size=shape).astype(dtype)
    else:
        texels = rng.integers(np.iinfo(dtype).min + 1, np.iinfo(dtype).max, shape, dtype, True)
    source, copy = upload(image_format, texels), upload(image_format, np.zeros_like(texels))
    colours = np.zeros((HEIGHT, WIDTH, 4), COLOURS[suffix])
    launch(cl.Kernel(program, f"copy_{suffix}"), (WIDTH, HEIGHT), None, source, copy, colours)

    planes = [
        texels[..., stored.index(c)] / one if c in stored else np.full(shape[:2], int(c))
        for c in colour
    ]
    want = np.stack(planes, axis=-1)
    right = np.isclose(colours, want, 2e-7 if one > 1 else 0, 0)
    check(f"reading {order} {channel_type}", right, got=colours, want=want)
    written = np.empty_like(texels)
    cl.enqueue_copy(queue, written, copy, origin=(0, 0), region=(WIDTH, HEIGHT))
    check_equal(f"writing {order} {channel_type}", written, texels)


def test_saturation(order, channel_type, image_format):
    stored, (dtype, suffix, one) = ORDERS[order][1], CHANNEL_TYPES[channel_type]
    if np.issubdtype(dtype, np.floating):
        return
    limits, shape = np.iinfo(dtype), (HEIGHT, WIDTH, 4)
    if suffix == "f":
        colours = (rng.integers(-3 * one, 3 * one, shape) / (2 * one)).astype(np.float32)
        colours[0, :3] = [[np.nan], [np.inf], [-np.inf]]
        want = np.rint(np.nan_to_num(colours * np.float32(one)))
    else:
        colours = rng.integers(-(2**31), 2**31, shape) >> rng.integers(0, 32, shape)
        want = (colours := colours.astype(COLOURS[suffix])).astype(np.int64)
    want = want[..., ["rgba".index(c) for c in stored]].clip(limits.min, limits.max)
    written = np.zeros(want.shape, dtype)
    image = upload(image_format, written)
    launch(cl.Kernel(program, f"store_{suffix}"), (WIDTH, HEIGHT), None, image, colours)
    cl.enqueue_copy(queue, written, image, origin=(0, 0), region=(WIDTH, HEIGHT))
    check_equal(f"saturating {order} {channel_type}", written, want)


def test_sampler(addressing, linear):
    """The reference pads the image by its own size on every side."""
    texels, size = (
        rng.random((DEPTH, HEIGHT, WIDTH, 4), np.float32),
        np.array([WIDTH, HEIGHT, DEPTH]),
    )
    padded = np.pad(texels, [(n, n) for n in size[::-1]] + [(0, 0)], PADDING[addressing])
    places = rng.integers(1 - size, 2 * size - 1, (500, 3)) + rng.uniform(0.01, 0.99, (500, 3))
    at = np.pad(places / size, [(0, 0), (0, 1)]).astype(np.float32)
    filtering = cl.filter_mode.LINEAR if linear else cl.filter_mode.NEAREST
    sampler = cl.Sampler(context, True, getattr(cl.addressing_mode, addressing), filtering)
    image = upload(cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT), texels)
    got = np.zeros_like(at)
    launch(program.sample, (len(at),), None, image, sampler, at, got)

    first, share = np.divmod(places + size - 0.5 * linear, 1)
    want = np.zeros(got.shape)
    for corner in itertools.product((0, 1), repeat=3):
        weight = np.where(corner, share * linear, 1 - share * linear).prod(axis=1, keepdims=True)
        x, y, z = (first.astype(int) + corner).T
        want += weight * padded[z, y, x]
    # The weights of a GPU's texture units have 8 bits. This is the conformance suite's bound.
    bound = 2**-7 if linear and queue.device.type & cl.device_type.GPU else 1e-4
    check(f"{addressing}, linear={linear}", abs(got - want) < bound, got=got, want=want)


supported = cl.get_supported_image_formats(
    context, cl.mem_flags.READ_WRITE, cl.mem_object_type.IMAGE2D
)
supported = {(f.channel_order, f.channel_data_type): f for f in supported}
assert len(supported) >= 37
for names in itertools.product(ORDERS, CHANNEL_TYPES):
    if (key := (ORDERS[names[0]][0], getattr(cl.channel_type, names[1]))) in supported:
        test_format(*names, supported[key])
        test_saturation(*names, supported[key])
for settings in itertools.product(PADDING, (False, True)):
    test_sampler(*settings)
finish()
