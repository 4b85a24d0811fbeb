#!/usr/bin/env python3
"""Gives every function bad arguments, one at a time, on host memory. See README.md."""

import argparse
import ctypes as C
import os
import re
import resource
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from api import Function, Parameter, extensions, functions
from cases import Builder, Case, NoCase
from runner import HostMemory, Library, place, prepare, run_all

INT_MIN, INT_MAX = -(2**31), 2**31 - 1
ADDRESS_SPACE = 4 << 30
MEMORY_DEVICE = 4
# A large value of these promises more memory than the case has, which no library can see.
EXTENTS = r"Size|ROI|Roi|Rect|Step|Length|Level|Taps|Width|Height|Offset|StartingNumber|nLocations"


def numbers_for(kind: type, parameter: Parameter) -> list[float]:
    if kind in (C.c_float, C.c_double):
        return [np.nan, np.inf, -1e30, 0]
    return [0, -1, INT_MIN] + [INT_MAX] * (not re.search(EXTENTS, parameter.name))


def spoiled(value: Any, parameter: Parameter) -> Iterator[tuple[str, Any]]:
    """Bad forms of an argument. A struct or an array has one element replaced."""
    if isinstance(value, C.c_void_p | C.Array):
        yield "null", None
    if isinstance(value, C.Array):
        for number in [None] if value._type_ is C.c_void_p else numbers_for(value._type_, parameter):
            yield f"[0] = {number}", type(value)(number, *value[1:])
    elif isinstance(value, C.Structure):
        for field, kind in value._fields_:
            for number in numbers_for(kind, parameter):
                setattr(copy := type(value).from_buffer_copy(value), field, number)
                yield f"{field} = {number}", copy
    elif value is not None and not isinstance(value, C.c_void_p):
        yield from ((str(number), type(value)(number)) for number in numbers_for(type(value), parameter))


def on_gpu(value: Any, address: int) -> Iterator[tuple[str, Any]]:
    """Forms of a pointer, or of an array of them, that are for the other device."""
    if isinstance(value, C.c_void_p | C.Array):
        yield "on the GPU", C.c_void_p(address)
    if isinstance(value, C.Array) and value._type_ is C.c_void_p:
        yield "[0] on the GPU", type(value)(address, *value[1:])


class Runner:
    def __init__(self, path: str, verbose: bool, mixed: bool) -> None:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        self.library, self.memory, self.verbose = Library(path), HostMemory(), verbose
        self.last_error = C.CDLL(os.path.abspath(path)).oxppGetLastErrorMessage
        self.last_error.restype = C.c_char_p
        self.gpu_memory, allocate = C.c_void_p(), C.CDLL(os.path.abspath(path)).oxppMalloc2D
        assert not mixed or allocate(C.byref(self.gpu_memory), C.byref(C.c_int()), 64, 1, 1, MEMORY_DEVICE) == 0

    def bad_forms(self, value: Any, parameter: Parameter) -> Iterator[tuple[str, Any]]:
        # Every number of rings is legal, and one that wraps promises more memory.
        if parameter.type == "NppStreamContext" or parameter.name == "nProfileSamples":
            return iter(())
        return on_gpu(value, self.gpu_memory.value) if self.gpu_memory else spoiled(value, parameter)

    def fault(self, function: Function, arguments: list[Any], outputs: list[np.ndarray]) -> str:
        before = [output.tobytes() for output in outputs]
        if self.library.symbol(function)(*arguments) >= 0:
            return ""
        message = self.last_error().decode()
        if not message.startswith(f"{function.name}: ") or "internal error" in message:
            return f"the message is: {message}"
        return "" if before == [output.tobytes() for output in outputs] else "refused, but wrote"

    def check(self, case: Case) -> list[str]:
        """What is wrong. A value need not be refused, since many are legal."""
        function, faults = (functions() | extensions())[case.function], []
        call = Builder(function, case).build()
        self.memory.reset()
        arguments, addresses = place(call, self.memory)
        prepare(self.library, function, call, arguments)
        outputs = [self.memory.download(addresses[b.name], b.content.shape) for b in call.buffers if b.output]
        for index, parameter in enumerate(function.parameters):
            for label, value in self.bad_forms(arguments[index], parameter):
                if self.verbose:
                    print(function.name, parameter.name, label, flush=True)
                if fault := self.fault(function, [*arguments[:index], value, *arguments[index + 1 :]], outputs):
                    faults.append(f"{parameter.name} {label}: {fault}")
        return faults


def plan(library: Library, only: str) -> Iterator[Case]:
    for name, function in (functions() | extensions()).items():
        if (
            re.search(only, name)
            and library.symbol(function)
            and not re.search("Malloc|Free|LibVersion|BatchInit", name)
        ):
            case = Case(name, 0, height=181) if re.search("MSSSIM(Batch)?_", name) else Case(name, 0)
            try:
                Builder(function, case).build()
            except NoCase:
                continue
            yield case


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--verbose", action="store_true", help="print each call first, to find one that crashes")
    parser.add_argument("--mixed", action="store_true", help="give pointers to a mock driver's memory instead")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    cases = list(plan(Library(args.library), args.only))
    verdicts = run_all(cases, lambda: Runner(args.library, args.verbose, args.mixed).check, args.jobs)
    failed = {case: faults or ["crashed or hung"] for case, faults in verdicts.items() if faults != []}
    for case, faults in failed.items():
        print("\n".join(f"{case.function} {fault}" for fault in faults))
    print(f"{len(cases) - len(failed)} of {len(cases)} functions withstand bad arguments")
    return int(bool(failed) or not cases)


if __name__ == "__main__":
    sys.exit(main())
