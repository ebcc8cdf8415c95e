"""Prints what the runtime tells of each kernel of a program: arguments.py PROGRAM [OPTION...]"""

import sys
from pathlib import Path
from typing import Any

import pyopencl as cl
from programs import build, open_queue

# For SPIR-V from any producer, PoCL has no names, no `const`, and only types without a sign.
QUESTIONS = (cl.kernel_arg_info.ADDRESS_QUALIFIER, cl.kernel_arg_info.ACCESS_QUALIFIER)
NOT_CONST = ~cl.kernel_arg_type_qualifier.CONST

queue = open_queue()
program = build(queue, Path(sys.argv[1]), ["-cl-kernel-arg-info", *sys.argv[2:]])
for kernel in sorted(program.all_kernels(), key=lambda kernel: kernel.function_name):
    size = kernel.get_work_group_info(
        cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue.device
    )
    print(kernel.function_name, size)
    for index in range(kernel.num_args):
        answers = [kernel.get_arg_info(index, question) for question in QUESTIONS]
        qualifiers: Any = kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_QUALIFIER)
        print(" ", index, *answers, qualifiers & NOT_CONST)
