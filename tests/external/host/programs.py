"""Loads a program on the one OpenCL device that OCL_ICD_VENDORS leaves."""

from pathlib import Path

import pyopencl as cl

BITCODE_OPTIONS = ["-x", "spir", "-spir-std=1.2"]


def open_queue() -> cl.CommandQueue:
    (platform,) = cl.get_platforms()
    return cl.CommandQueue(cl.Context(platform.get_devices()[:1]))


def build(queue: cl.CommandQueue, path: Path, options: list[str]) -> cl.Program:
    """The file's extension says whether it is bitcode, SPIR-V or OpenCL C."""
    contents = path.read_bytes()
    if path.suffix == ".bc":
        program = cl.Program(queue.context, [queue.device], [contents])
        options = BITCODE_OPTIONS + options
    else:
        program = cl.Program(queue.context, contents)
    program.build(options)
    return program


def make_buffer(queue: cl.CommandQueue, contents: bytes | bytearray) -> cl.Buffer:
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(queue.context, flags, hostbuf=contents)


def read_buffer(queue: cl.CommandQueue, buffer: cl.Buffer) -> bytes:
    contents = bytearray(buffer.size)
    cl.enqueue_copy(queue, contents, buffer)
    return bytes(contents)
