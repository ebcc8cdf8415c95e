"""Launches each kernel of a program on images, and prints what it leaves: images.py PROGRAM

A kernel is called KIND_SHAPE, as in `ui_2d_array`. It takes a buffer for its results, an image to
read, an image to write and a sampler.
"""

import math
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from programs import build, make_buffer, open_queue, read_buffer

ITEMS = 8
RESULT_BYTES = 256

# Narrow channels show whether a value is extended and clamped with its sign.
KINDS = {
    "f": cl.channel_type.UNORM_INT8,
    "i": cl.channel_type.SIGNED_INT8,
    "ui": cl.channel_type.UNSIGNED_INT8,
}
# The last size of an array is its length.
SHAPES = {"1d": (8,), "1d_array": (8, 3), "2d": (8, 5), "2d_array": (8, 5, 3), "3d": (8, 5, 4)}


def make_image(queue: cl.CommandQueue, kind: str, shape: str) -> cl.Image:
    sizes = SHAPES[shape]
    channels = (np.arange(4 * math.prod(sizes)) * 37).astype(np.uint8)
    return cl.create_image(
        queue.context,
        cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR,
        cl.ImageFormat(cl.channel_order.RGBA, KINDS[kind]),
        sizes,
        hostbuf=channels,
        is_array=shape.endswith("_array"),
    )


def read_image(queue: cl.CommandQueue, image: cl.Image, shape: str) -> bytes:
    sizes = SHAPES[shape]
    origin, count = (0,) * len(sizes), 4 * math.prod(sizes)
    mapped = cl.enqueue_map_image(
        queue, image, cl.map_flags.READ, origin, sizes, (count,), np.dtype(np.uint8)
    )
    return mapped[0].tobytes()


queue = open_queue()
sampler = cl.Sampler(queue.context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
kernels = build(queue, Path(sys.argv[1]), []).all_kernels()
for kernel in sorted(kernels, key=lambda kernel: kernel.function_name):
    kind, shape = kernel.function_name.split("_", 1)
    results = make_buffer(queue, bytes(ITEMS * RESULT_BYTES))
    source, target = make_image(queue, kind, shape), make_image(queue, kind, shape)
    kernel.set_args(results, source, target, sampler)
    cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), (1,))
    print(kernel.function_name, "reads", read_buffer(queue, results).hex())
    print(kernel.function_name, "writes", read_image(queue, target, shape).hex())
