#!/usr/bin/env python3
"""Checks that a destination which shares bytes with a source gets the result of separate images. See README.md."""

import argparse
import os
import re
import sys
from collections.abc import Iterator

import numpy as np

from agree import plan
from api import Function, Parameter, extensions, functions
from cases import Builder, Case
from runner import CudaMemory, HostMemory, Library, arguments_of, home, prepare, run_all
from values import Buffer, Scratch

IMAGE = r"p(Batch)?(Src|Dst)|aSrc|aDst|pSqr|p[XY]Map|pMask$"
# A GPU batch's lists are unknown to the host, so it cannot make room for a copy. These need none if a pair is one image.
EXCHANGING_BATCHES = r"(Mirror|Twist)Batch"
# Where the destination starts in the source's memory, in rows and in units of 8 bytes.
SHIFTS = (0, 0), (0, 3), (1, -1), (-2, 0)


class OneGeometry(Builder):
    """All images have one step and as many rows, so that any can lie over any other."""

    def geometry(self, p: Parameter) -> tuple[int, int]:
        pointers = [p, *(other for other in self.function.parameters if other.pointer and other.layout)]
        # A batch's images are not among the parameters.
        pointers.append(
            Parameter("pDst", "Npp32u" if "LabelMarkers" in self.function.name else p.type, False, True, 0, "")
        )
        rows, pitch = np.max([Builder.geometry(self, other) for other in pointers], axis=0)
        return int(rows), int(pitch)


def pairings(buffers: list[Buffer]) -> Iterator[list[tuple[Buffer, Buffer]]]:
    """Lists of an output and the input that it lies over: in order, and then from each other input on."""
    images = [b for b in buffers if re.match(IMAGE, b.name) and len(b.content) > 1]
    outputs = [b for b in images if b.output and "Src" not in b.name.replace("SrcDst", "")]
    inputs = [b for b in images if not any(b is output for output in outputs)]
    for first in range(len(inputs) if outputs else 0):
        yield list(zip(outputs, inputs[first:] + inputs[:first]))


class Runner:
    def __init__(self, path: str, memory: str) -> None:
        self.library, self.memory = Library(path), CudaMemory(1 << 28) if memory == "cuda" else HostMemory()

    def results(self, function: Function, case: Case, pairing: int, shift: tuple[int, int], shared: bool) -> bytes:
        call = OneGeometry(function, case).build()
        pairs = list(pairings(call.buffers))[pairing]
        for output, source in pairs:
            output.content, output.origin = (
                source.content,
                source.origin + shift[0] * source.content.shape[1] + 8 * shift[1],
            )
        self.memory.reset()
        addresses = {b.name: home(b, self.memory).upload(b.content) for b in call.buffers}
        addresses |= {output.name: addresses[source.name] for output, source in pairs if shared}

        def address_of(value: Buffer | Scratch) -> int:
            return (
                self.memory.reserve(value.size) if isinstance(value, Scratch) else addresses[value.name] + value.origin
            )

        arguments = arguments_of(call, self.memory, address_of)
        prepare(self.library, function, call, arguments)
        if (status := self.library.symbol(function)(*arguments)) < 0 or not self.memory.finish():
            raise RuntimeError(f"status {status}")
        return b"".join(self.memory.download(addresses[b.name], b.content.shape).tobytes() for b, _ in pairs)

    def check(self, case: Case) -> str:
        """What is wrong, or nothing."""
        function = (functions() | extensions())[case.function]
        try:
            for pairing, pairs in enumerate(pairings(OneGeometry(function, case).build().buffers)):
                shifts = SHIFTS if pairing == 0 else SHIFTS[::2]
                if "Batch" in case.function and isinstance(self.memory, CudaMemory):
                    shifts = SHIFTS[:1] if pairing == 0 else ()
                for shift in shifts:
                    if len({self.results(function, case, pairing, shift, shared) for shared in (False, True)}) > 1:
                        return f"differs with {pairs[0][0].name} at {shift} in {pairs[0][1].name}"
        except RuntimeError as error:
            return str(error)
        return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--size", type=int, nargs=2, default=(213, 37), metavar=("W", "H"))
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    known = functions() | extensions()
    cases = [c for c in plan(Library(args.library), args.only, args.size) if c.variant == 0]
    cases = [c for c in cases if any(pairings(OneGeometry(known[c.function], c).build().buffers))]
    if args.memory == "cuda":
        cases = [c for c in cases if "Batch" not in c.function or re.search(EXCHANGING_BATCHES, c.function)]
    verdicts = run_all(cases, lambda: Runner(args.library, args.memory).check, args.jobs)
    faults = {case: "crashed" if verdict is None else verdict for case, verdict in verdicts.items() if verdict != ""}
    for case, fault in faults.items():
        print(case.function, fault)
    print(f"{len(cases) - len(faults)} of {len(cases)} functions may write over their sources")
    return int(bool(faults) or not cases)


if __name__ == "__main__":
    sys.exit(main())
