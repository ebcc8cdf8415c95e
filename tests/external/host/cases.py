"""Runs the cases of the corpus's executable sets on an OpenCL device: cases.py ORACLE

ORACLE is the corpus's `execute` script, which reads the cases and judges their results. Standard
input is a JSON list of jobs, each with its `cases`, its `program` and its build `options`. Standard
output is a list with, for each job, a complaint about each of its cases, which is empty for a pass.
"""

import json
import multiprocessing
import os
import resource
import runpy
import sys
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyopencl as cl
from programs import build, make_buffer, open_queue, read_buffer

# For all cases of one program. It is CPU time, so that a busy machine has no say.
SECONDS = 300

oracle = runpy.run_path(sys.argv[1])


def initial_contents(case: Any) -> dict[int, bytearray]:
    """What each argument holds at the launch, by its position."""
    contents = {it.index: bytearray(oracle["UNWRITTEN"] * it.size) for it in case.parameters()}
    for argument in case.inputs:
        for place, value in argument.elements():
            contents[argument.index][place] = value
    return contents


def run_case(queue: cl.CommandQueue, kernel: cl.Kernel, case: Any) -> None:
    contents = initial_contents(case)
    buffers = {}
    for argument in case.parameters():
        index = argument.index
        if not argument.is_buffer:
            kernel.set_arg(index, bytes(contents[index]))
        elif not give_local_memory(kernel, index, argument.size):
            buffers[index] = make_buffer(queue, contents[index])
            kernel.set_arg(index, buffers[index])
    dimensions, *sizes = case.shape()
    global_size, local_size, offset = (tuple(sizes[at : at + dimensions]) for at in (0, 3, 6))
    cl.enqueue_nd_range_kernel(queue, kernel, global_size, local_size, offset)
    for argument in case.outputs:
        argument.check(read_buffer(queue, buffers[argument.index]))


def give_local_memory(kernel: cl.Kernel, index: int, size: int) -> bool:
    """Returns whether the argument points to local memory. Cases do not say, so it is tried."""
    # Any other pointer would take the size of a handle for a null pointer.
    memory: Any = cl.LocalMemory(size | 1)
    try:
        kernel.set_arg(index, memory)
    except cl.LogicError:
        return False
    return True


def complaints(job: dict[str, Any], cases: list[Any]) -> Iterator[str]:
    queue = open_queue()
    try:
        program = build(queue, Path(job["program"]), job["options"])
    except cl.Error as error:
        yield from (f"it does not build: {error}" for _ in cases)
        return
    for case in cases:
        try:
            run_case(queue, cl.Kernel(program, case.settings["kernel_name"]), case)
            yield ""
        except (oracle["Failure"], cl.Error) as error:
            yield f"{case.settings['kernel_name']}: {error}"


def serve(job: dict[str, Any], cases: list[Any], pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    # What a runtime prints must not spoil the results.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    for complaint in complaints(job, cases):
        pipe.send(complaint)


def run_job(job: dict[str, Any]) -> list[str]:
    """The cases run in a child, which is replaced whenever one of them kills it."""
    cases = oracle["parse_cases"](Path(job["cases"]).read_text())
    processes = multiprocessing.get_context("fork")
    found: list[str] = []
    while len(found) < len(cases):
        reader, writer = processes.Pipe(duplex=False)
        child = processes.Process(target=serve, args=(job, cases[len(found) :], writer))
        child.start()
        writer.close()
        try:
            while len(found) < len(cases):
                found.append(reader.recv())
        except EOFError:
            child.join()
            found.append(f"the runtime ends with status {child.exitcode}")
        child.join()
    return found


print(json.dumps([run_job(job) for job in json.load(sys.stdin)]))
