"""Launches each kernel of a program on images, and prints what it leaves: images.py PROGRAM

A kernel is called KIND_SHAPE, as in `ui_2d_array`. It takes a buffer for its results, an image to
read, an image to write and a sampler.
"""

import math
import sys
from pathlib import Path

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


def make_image(queue: cl.CommandQueue, kind: str, shape: str) -> tuple[cl.Image, bytearray]:
    """An image, and the host's memory that holds its channels."""
    sizes = SHAPES[shape]
    channels = bytearray(37 * index % 256 for index in range(4 * math.prod(sizes)))
    image = cl.create_image(
        queue.context,
        cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR,
        cl.ImageFormat(cl.channel_order.RGBA, KINDS[kind]),
        sizes,
        hostbuf=channels,
        is_array=shape.endswith("_array"),
    )
    return image, channels


queue = open_queue()
sampler = cl.Sampler(queue.context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
kernels = build(queue, Path(sys.argv[1]), []).all_kernels()
for kernel in sorted(kernels, key=lambda kernel: kernel.function_name):
    kind, shape = kernel.function_name.split("_", 1)
    results = make_buffer(queue, bytes(ITEMS * RESULT_BYTES))
    source, _ = make_image(queue, kind, shape)
    target, written = make_image(queue, kind, shape)
    kernel.set_args(results, source, target, sampler)
    cl.enqueue_nd_range_kernel(queue, kernel, (ITEMS,), (1,))
    print(kernel.function_name, "reads", read_buffer(queue, results).hex())
    # PoCL's CPU device works in the host's memory. It maps an array of 1D images wrongly.
    print(kernel.function_name, "writes", written.hex())
