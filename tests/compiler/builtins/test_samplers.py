"""Every kind of image is sampled in every way, and a read sees what a kernel has written."""

import itertools

import numpy as np
import pyopencl as cl
from fixture import build, check, check_equal, context, finish, launch, queue, rng
from support.images import create_image
from support.opencl import upload

# Each kind's size without its layers, its number of layers, and the coordinates that it takes.
KINDS = {
    "1d": ((37,), 0, "x"),
    "1d_array": ((21,), 3, "xy"),
    "2d": ((32, 6), 0, "xy"),
    "2d_array": ((9, 5), 4, "xyzw"),
    "3d": ((7, 5, 3), 0, "xyzw"),
}
# Where red, green, blue and alpha come from. `o` is zero and `l` is one.
ORDERS = {
    "R": "0ool",
    "RG": "01ol",
    "RGBA": "0123",
    "BGRA": "2103",
    "A": "ooo0",
    "RA": "0oo1",
    "INTENSITY": "0000",
    "LUMINANCE": "000l",
}
TYPES = {
    "UNORM_INT8": (np.uint8, "f"),
    "SNORM_INT8": (np.int8, "f"),
    "UNORM_INT16": (np.uint16, "f"),
    "SNORM_INT16": (np.int16, "f"),
    "HALF_FLOAT": (np.float16, "f"),
    "FLOAT": (np.float32, "f"),
    "SIGNED_INT16": (np.int16, "i"),
    "UNSIGNED_INT32": (np.uint32, "ui"),
}
COLOURS = {"f": ("float4", np.float32), "i": ("int4", np.int32), "ui": ("uint4", np.uint32)}
MODES = "CLAMP", "CLAMP_TO_EDGE", "REPEAT", "MIRRORED_REPEAT"
POINTS = 200
# The weights of a GPU's texture units have 8 bits. This is the conformance suite's bound.
FILTER_ERROR = 2**-7 if queue.device.type & cl.device_type.GPU else 1e-4

source = """
kernel void from_buffer(image1d_buffer_t image, global int *at, global float4 *out)
{
    out[get_global_id(0)] = read_imagef(image, at[get_global_id(0)]);
}
kernel void shift_2d(image2d_t from, write_only image2d_t to)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    write_imagef(to, at, read_imagef(from, border, at + (int2)(1, 0)).yzwx);
}
kernel void shift_3d(image3d_t from, write_only image3d_t to)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    write_imagef(to, at, convert_float4(read_imageh(from, border, at + (int4)(1, 0, 0, 0))).yzwx);
}
"""
for (kind, (_, _, part)), (suffix, (colour, _)) in itertools.product(
    KINDS.items(), COLOURS.items()
):
    source += f"""
kernel void read{suffix}_{kind}(image{kind}_t image, sampler_t sampler, global float4 *at,
                                int whole, global {colour} *out)
{{
    float4 c = at[get_global_id(0)];
    out[get_global_id(0)] = whole ? read_image{suffix}(image, sampler, convert_int4(c).{part})
                                  : read_image{suffix}(image, sampler, c.{part});
}}"""
kernels = {kernel.function_name: kernel for kernel in build(source).all_kernels()}


def random_texels(shape, order, channel_type):
    """Returns the texels, and their colours apart from an alpha of one."""
    dtype, suffix = TYPES[channel_type]
    shape = *shape, len(set(ORDERS[order]) - set("ol"))
    if np.issubdtype(dtype, np.floating):
        values = texels = rng.random(shape).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        values = texels = rng.integers(limits.min, limits.max, shape, dtype, True)
        texels.flat[:2] = limits.min, limits.max
        if suffix == "f":
            values = np.maximum(texels / limits.max, -1)
    planes = [values[..., int(c)] if c.isdigit() else np.zeros(shape[:-1]) for c in ORDERS[order]]
    return texels, np.stack(planes, -1).astype(float)


def format_of(order, channel_type):
    return cl.ImageFormat(getattr(cl.channel_order, order), getattr(cl.channel_type, channel_type))


def addressed(index, size, mode):
    if mode == "REPEAT":
        return index % size
    if mode == "MIRRORED_REPEAT":
        return np.minimum(index % (2 * size), (-1 - index) % (2 * size))
    return index.clip(0, size - 1)


def sampled(colours, layer, places, mode, linear):
    size = np.array(colours.shape[-2:0:-1])
    first, share = np.divmod(places - 0.5 * linear, 1)
    want = 0
    for corner in itertools.product((0, 1), repeat=len(size)):
        weight = np.where(corner, share * linear, 1 - share * linear).prod(axis=1)
        index = first.astype(int) + corner
        inside = addressed(index, size, mode)
        if mode == "CLAMP":
            weight *= (index == inside).all(axis=1)
        want += weight[:, None] * colours[(layer, *inside.T[::-1])]
    return want


def test_sampler(kind, names, image, colours, mode, coordinates, linear):
    (size, layers, _), suffix = KINDS[kind], TYPES[names[1]][1]
    places = rng.integers(-3, np.add(size, 3), (POINTS, len(size))).astype(float)
    layer = rng.integers(-2, layers + 2, POINTS).astype(float)
    if coordinates != "whole":
        layer += rng.choice([-0.5, -0.25, 0, 0.5], POINTS)
        edges = [0, 1 - 2**-12] if coordinates == "texels" else [0.01, 0.99]
        places += rng.choice([*edges, *rng.uniform(0.01, 0.99, 8)], places.shape)
    layer[:2] = -(1 << 20), 1 << 20
    at = np.zeros((POINTS, 4), np.float32)
    at[:, : len(size)] = places / size if coordinates == "normalized" else places
    at[:, len(size)] = layer

    settings = getattr(cl.addressing_mode, mode), cl.filter_mode.NEAREST + linear
    sampler = cl.Sampler(context, coordinates == "normalized", *settings)
    got, whole = np.zeros((POINTS, 4), COLOURS[suffix][1]), np.int32(coordinates == "whole")
    launch(kernels[f"read{suffix}_{kind}"], (POINTS,), None, image, sampler, at, whole, got)

    layer = np.rint(layer).astype(int).clip(0, len(colours) - 1)
    want = sampled(colours, layer, places, mode, linear)
    want[:, 3] += ORDERS[names[0]][3] == "l"
    error = FILTER_ERROR * np.ptp(np.append(colours, 0)) if linear else 0
    right = np.isclose(got, want, 2e-7 if suffix == "f" else 0, error)
    check(f"{kind} {names} {mode} {coordinates} linear={linear}", right, got=got, want=want)


def test_kind(kind, names):
    size, layers, _ = KINDS[kind]
    texels, colours = random_texels((max(layers, 1), *size[::-1]), *names)
    image = create_image(context, kind, format_of(*names), size, layers, texels=texels)
    ways = [("whole", 0), ("texels", 0), ("normalized", 0), ("texels", 1), ("normalized", 1)]
    for mode, (coordinates, linear) in itertools.product(MODES, ways):
        is_addressed = coordinates == "normalized" or "REPEAT" not in mode
        if is_addressed and (not linear or TYPES[names[1]][1] == "f"):
            test_sampler(kind, names, image, colours, mode, coordinates, linear)


def test_repeated_filtering(names):
    """A device may move an image that is filtered often, but the colours must stay the same."""
    texels, _ = random_texels((48, 64), *names)
    image = create_image(context, "2d", format_of(*names), (64, 48), texels=texels)
    settings = getattr(cl.addressing_mode, rng.choice(MODES)), cl.filter_mode.LINEAR
    sampler, at = cl.Sampler(context, True, *settings), rng.uniform(-0.2, 1.2, (20_000, 4))
    at, got = at.astype(np.float32), np.zeros((5, *at.shape), np.float32)
    for out in got:
        launch(kernels["readf_2d"], (len(at),), None, image, sampler, at, np.int32(0), out)
    check_equal(f"repeated filtering of {names}", got, got[0])


def test_buffer(names, start):
    texels, colours = random_texels((50_000,), *names)
    colours[:, 3] += ORDERS[names[0]][3] == "l"
    buffer = upload(queue, np.append(np.zeros(start, np.uint8), texels.view(np.uint8)))
    image = create_image(
        context, "1d_buffer", format_of(*names), (len(texels),), buffer=buffer[start:]
    )
    at = rng.integers(-5000, len(texels) + 5000, POINTS, np.int32)
    got, want = np.zeros((POINTS, 4), np.float32), colours[at.clip(0, len(texels) - 1)]
    launch(kernels["from_buffer"], (POINTS,), None, image, at, got)
    check(f"buffer {names} at {start}", np.isclose(got, want, 2e-7, 0), got=got, want=want)


def test_lowest_signed_byte():
    """It means -1, as the next one does, also among others in a filter."""
    image_format, at = (
        format_of("R", "SNORM_INT8"),
        np.float32([[0.5 + i / 8, 0, 0, 0] for i in range(8)]),
    )
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.LINEAR)
    got = np.zeros((2, *at.shape), np.float32)
    for lowest, out in zip((-128, -127), got, strict=True):
        image = create_image(context, "1d", image_format, (2,), texels=np.int8([lowest, 100]))
        launch(kernels["readf_1d"], (len(at),), None, image, sampler, at, np.int32(0), out)
    check_equal("filtering -128", *got)


def test_signed_volume(channel_type, one, normalized):
    """Weights of 8 bits in all three dimensions would miss the conformance suite's bound."""
    texels = np.array([-one, one, -one], TYPES[channel_type][0])
    image = create_image(context, "3d", format_of("R", channel_type), (1, 1, 3), texels=texels)
    sampler = cl.Sampler(context, normalized, cl.addressing_mode.CLAMP, cl.filter_mode.LINEAR)
    at, got = np.full((POINTS, 4), 0.5, np.float32), np.zeros((POINTS, 4), np.float32)
    depth = rng.uniform(-1, 4, POINTS)
    at[:, 2] = depth / 3 if normalized else depth
    launch(kernels["readf_3d"], (POINTS,), None, image, sampler, at, np.int32(0), got)
    want = np.interp(depth, np.arange(5) - 0.5, [0, -1, 1, -1, 0])
    got = got[:, 0] / (one if channel_type == "FLOAT" else 1)
    check(f"{channel_type} between slices", abs(got - want) < 1e-4, got=got, want=want)


def test_back_and_forth(size, order, steps):
    texels = rng.integers(0, 256, (*size[::-1], 4), np.uint8)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    image_format = format_of(order, "UNORM_INT8")
    images = [cl.Image(context, flags, image_format, size, hostbuf=texels) for _ in range(2)]
    for step in range(steps):
        kernels[f"shift_{len(size)}d"](queue, size, None, images[step % 2], images[1 - step % 2])
    got, want = np.empty_like(texels), np.zeros_like(texels)
    cl.enqueue_copy(queue, got, images[steps % 2], origin=(0, 0, 0), region=size)
    turn = -steps if order == "RGBA" else steps
    want[..., :-steps, :] = np.roll(texels, turn, -1)[..., steps:, :]
    check_equal(f"back and forth in {size} {order}", got, want)


for names in itertools.product(ORDERS, TYPES):
    dtype, suffix = TYPES[names[1]]
    if names[0] == "BGRA" and np.dtype(dtype).itemsize > 1:
        continue
    if names[0] in ("INTENSITY", "LUMINANCE") and suffix != "f":
        continue
    for kind in KINDS:
        test_kind(kind, names)
    if suffix == "f":
        test_repeated_filtering(names)
        test_buffer(names, 512)
        test_buffer(names, 128)
for size, order in itertools.product([(512, 9), (301, 9), (301, 4, 3)], ("RGBA", "BGRA")):
    test_back_and_forth(size, order, 201)
test_lowest_signed_byte()
for normalized in False, True:
    test_signed_volume("SNORM_INT16", 32767, normalized)
    test_signed_volume("HALF_FLOAT", 1, normalized)
    test_signed_volume("FLOAT", 3e38, normalized)
finish()
