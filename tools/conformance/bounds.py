#!/usr/bin/env python3
"""Runs functions on the CPU with an inaccessible page against each row of their images. See README.md."""

import argparse
import ctypes as C
import mmap
import os
import re
import sys
from typing import Any

import numpy as np

from agree import step_name
from api import Function, functions
from cases import MARGIN_ROWS, Builder, Case, NoCase
from runner import HostMemory, Library, place, run_all
from values import Buffer, Call

ROW_BYTES = -(-8192 // mmap.PAGESIZE) * mmap.PAGESIZE
STEP, ROWS, IMAGES = ROW_BYTES + mmap.PAGESIZE, 192, 10
# `extent` does not know which pixels these may touch. Filters without Border read around their ROI.
UNKNOWN_FOOTPRINT = r"Batch|Subpix|RectStdDev|Pyramid|nppiFilter(?!\w*Border)|nppi(Dilate|Erode|SumWindow)(?!\w*Border)"


class FencedRows:
    """Room for one image. Only its rows can be touched."""

    def __init__(self) -> None:
        self.pages = np.frombuffer(mmap.mmap(-1, (ROWS + 2) * STEP), "u1")
        self.rows = self.pages.reshape(-1, STEP)[1:-1, :ROW_BYTES]
        self.protect(self.pages, 0)
        for row in self.rows:
            self.protect(row, mmap.PROT_READ | mmap.PROT_WRITE)

    @staticmethod
    def protect(pages: np.ndarray, access: int) -> None:
        if C.CDLL(None).mprotect(C.c_void_p(pages.ctypes.data), C.c_size_t(pages.size), access):
            raise OSError("mprotect failed")

    def hold(self, image: np.ndarray, at_end: bool) -> int:
        """Puts it in the first or the last corner."""
        height, width = image.shape
        corner = self.rows[-height:, -width:] if at_end else self.rows[:height, :width]
        corner[:] = image
        return corner.ctypes.data


def size_of(function: Function, call: Call, case: Case, is_source: bool) -> tuple[int, int]:
    own = "oSrcSize" if is_source else "oDstSizeROI" if function.library == "nppidei" else "oDstSize"
    if size := call.values.get(own):
        return size.v0, size.v1
    if not is_source and (rectangle := call.values.get("oDstRectROI")):
        return rectangle.v2, rectangle.v3
    if not is_source and "Integral" in function.name:
        return case.width + 1, case.height + 1
    return (case.height, case.width) if not is_source and "Transpose" in function.name else (case.width, case.height)


def extent(function: Function, call: Call, case: Case, buffer: Buffer) -> tuple[int, int]:
    """An image's rows, and the bytes in each."""
    name, parameter = function.name, buffer.name.split("[")[0]
    is_source = not buffer.output or parameter.startswith("pSrc")
    width, height = size_of(function, call, case, is_source and "Map" not in parameter)
    layouts = re.findall(r"A?[CP]\d", name.split("_", 1)[1])
    layout = layouts[0 if is_source else -1]
    if re.search("Mask|Map", parameter) or not is_source and "Compare" in name:
        layout = "C1"
    if not is_source and "24u" in name:
        layout = "C3"
    scalars = width * (1 if layout[0] == "P" else 2 if layout == "AC1" else int(layout[-1]))
    # A channel's pointer is at that channel, so the row ends there.
    if re.search(r"nppi(Copy|Set)_\w+_(C[34]CR|C[34]C1R|C1C[34]R)", name):
        scalars -= int(layout[-1]) - 1
    samplings = re.findall(r"420|422|411|NV\d\d", name.split("To")[0 if is_source else -1]) or [""]
    if layout[0] == "P" and re.search(r"\[[12]\]|CbCr", buffer.name) and samplings[0]:
        scalars = width // (4 if samplings[0] == "411" else 2) * (2 if layout == "P2" else 1)
        height //= 1 if samplings[0] in ("411", "422") else 2
    _, parts = next(p.layout for p in function.parameters if p.name == parameter)
    return height, scalars * parts * buffer.dtype.itemsize


def images_of(call: Call) -> list[Buffer]:
    return [b for b in call.buffers if len(b.content) > 1 and step_name(call, b.name)]


class Runner:
    def __init__(self, path: str) -> None:
        self.library, self.memory, self.rooms = Library(path), HostMemory(), [FencedRows() for _ in range(IMAGES)]
        self.set_level = C.CDLL(os.path.abspath(path)).oxppSetCpuLevel

    def fenced_arguments(self, function: Function, call: Call, case: Case, at_end: bool) -> list[Any]:
        self.memory.reset()
        arguments = dict(zip(call.values, place(call, self.memory)[0]))
        for index, buffer in enumerate(images_of(call)):
            rows, row_bytes = extent(function, call, case, buffer)
            address = self.rooms[index].hold(buffer.content[MARGIN_ROWS:][:rows, :row_bytes], at_end)
            name, _, plane = buffer.name.partition("[")
            if plane:
                arguments[name][int(plane[0])] = address
            else:
                arguments[name] = C.c_void_p(address)
            step = step_name(call, name)
            count = len(arguments[step]) if isinstance(arguments[step], C.Array) else 0
            arguments[step] = (C.c_int * count)(*[STEP] * count) if count else C.c_int(STEP)
        return list(arguments.values())

    def check(self, case: Case) -> int:
        """The lowest status. A stray access ends the process."""
        function = functions()[case.function]
        symbol, call = self.library.symbol(function), Builder(function, case).build()
        placements = (self.fenced_arguments(function, call, case, at_end) for at_end in (False, True))
        return min(symbol(*arguments) for arguments in placements for level in range(3) if self.set_level(level) == 0)


def plan(library: Library, only: str) -> list[Case]:
    cases = []
    for name, function in functions().items():
        if not re.search(only, name) or re.search(UNKNOWN_FOOTPRINT, name) or not library.symbol(function):
            continue
        try:
            if not images_of(Builder(function, Case(name, 0)).build()):
                continue
        except NoCase:
            continue
        # Chroma planes need whole groups of pixels, and MS-SSIM five scales.
        sizes = [(37, 5), (131, 7)] if function.library != "nppicc" else [(36, 6), (132, 4)]
        cases += [Case(name, 0, "", *size) for size in ([(179, 181)] if "MSSSIM_" in name else sizes)]
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    cases = plan(Library(args.library), args.only)
    statuses = run_all(cases, lambda: Runner(args.library).check, args.jobs)
    faults = {case: status for case, status in statuses.items() if status is None or status < 0}
    for case, status in faults.items():
        print(f"{case.function} at {case.width}x{case.height}", "crashed" if status is None else f"status {status}")
    print(
        f"{len(cases) - len(faults)} of {len(cases)} cases of {len({c.function for c in cases})} functions stay inside"
    )
    return int(bool(faults) or not cases)


if __name__ == "__main__":
    sys.exit(main())
