"""Creates the kinds of image that PyOpenCL cannot: 1D arrays, and 2D images of buffers."""

import ctypes
import re
import struct
from pathlib import Path

import pyopencl as cl

# PyOpenCL may bring a loader of its own.
_loader = ctypes.CDLL(re.search(r"/\S*/libOpenCL\S*", Path("/proc/self/maps").read_text())[0])
_loader.clCreateImage.restype = ctypes.c_void_p


def create_image(context, kind, image_format, size, layers=0, *, texels=None, buffer=None):
    """`kind` is "2d", "1d_array" and so on. The image is a copy of `texels` or a view of
    `buffer`."""
    image_type = getattr(cl.mem_object_type, f"IMAGE{kind.upper()}")
    parent = buffer.int_ptr if buffer else 0
    description = struct.pack("I6N2IP", image_type, *(*size, 0, 0)[:3], layers, 0, 0, 0, 0, parent)
    status = ctypes.c_int()
    handle = _loader.clCreateImage(
        ctypes.c_void_p(context.int_ptr),
        ctypes.c_uint64(0 if buffer else cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR),
        struct.pack("2I", image_format.channel_order, image_format.channel_data_type),
        description,
        None if buffer else texels.tobytes(),
        ctypes.byref(status),
    )
    assert status.value == 0, status.value
    return cl.MemoryObject.from_int_ptr(handle, retain=False)
