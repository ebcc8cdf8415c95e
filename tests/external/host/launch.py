"""Launches the kernel `k` of a program once: launch.py PROGRAM ITEMS GROUP OPTIONS FILE...

Each file is the contents of a buffer, and these are the kernel's arguments. Afterwards the first
buffer is written to standard output.
"""

import sys
from pathlib import Path

import pyopencl as cl
from programs import build, make_buffer, open_queue, read_buffer

path, items, group, options, *files = sys.argv[1:]
queue = open_queue()
kernel = cl.Kernel(build(queue, Path(path), options.split()), "k")
buffers = [make_buffer(queue, Path(file).read_bytes()) for file in files]
kernel.set_args(*buffers)
cl.enqueue_nd_range_kernel(queue, kernel, (int(items),), (int(group),))
sys.stdout.buffer.write(read_buffer(queue, buffers[0]))
