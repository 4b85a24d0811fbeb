#!/usr/bin/env python3
"""Checks that every exported function has one answer. See README.md."""

import argparse
import ctypes as C
import os
import random
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from api import Function, extensions, functions
from cases import MODE_COUNTS, SPECIAL, Builder, Case, NoCase, variants
from conform import load
from hostile import as_hostile_caller
from runner import CudaMemory, HostMemory, Library, Memory, home, place, prepare, run_all
from values import Buffer, Call

WIDTHS = 130
BASELINE = 0
# Their result at a pixel depends on the ROI's size.
SIZE_MATTERS = r"Border|Subpix|Transpose"
# They do nothing at an odd size.
EVEN_SIZES = r"CFA|NV\d\dTo(RGB|BGR)|To\w+_ColorTwist|UYV|P01\dTo|ToNV12"
# Their second variant has a mask size or a norm that they refuse, as NPP does.
ONE_MASK_SIZE = r"Canny|Harris|Adaptive|FloodFillGradient|Vector(Prewitt|Scharr)"
# The GPU adds their floats in another order than the CPU. See docs/statistics.md.
FLOAT_SUMS = r"nppi(Sum|Mean|Norm|DotProd|Average|Quality)\w*_(32f|64f)|Average\w*(Relative|sc_)|SSIM|RadialProfile"
FLOAT_SUMS += r"|npps(Sum|Mean|StdDev|Norm_|NormDiff|DotProd|Average)\w*(32f|64f|Error_64s)"


class Runner:
    def __init__(self, path: str, memory: str) -> None:
        self.library, self.host = Library(path), HostMemory()
        self.set_level = C.CDLL(os.path.abspath(path)).oxppSetCpuLevel
        levels = [(self.host, level) for level in range(3) if self.set_level(level) == 0]
        self.best = levels[-1][1]
        self.gpu = CudaMemory(1 << 28) if memory == "cuda" else None
        self.settings = levels + ([(self.gpu, BASELINE)] if self.gpu else [])

    def results(self, call: Call, memory: Memory, level: int, work: Callable[[list[Any]], int]) -> list[np.ndarray]:
        """The output buffers' bytes once `work` has had the arguments. NaNs are made alike."""
        self.set_level(level)
        memory.reset()
        arguments, addresses = place(call, memory)
        if (status := work(arguments)) < 0 or not memory.finish():
            raise RuntimeError(f"status {status}")
        outputs = [home(b, memory).download(addresses[b.name], b.content.shape).view(b.dtype) for b in outputs_of(call)]
        return [(np.where(o != o, np.nan, o).astype(o.dtype) if o.dtype.kind == "f" else o).view("u1") for o in outputs]

    def check(self, case: Case) -> str:
        """What is wrong, or nothing."""
        function = (functions() | extensions())[case.function]
        symbol, call = self.library.symbol(function), Builder(function, case).build()
        misalign(function, call, random.Random(repr(case)))
        try:
            work = lambda arguments: prepare(self.library, function, call, arguments) or symbol(*arguments)  # noqa: E731
            want = self.results(call, self.host, BASELINE, work)
            each_row = (case.width, case.height) == (WIDTHS, WIDTHS)
            if each_row:
                before = self.results(call, self.host, BASELINE, lambda _: 0)
                want = [triangle(function, call, *parts) for parts in zip(outputs_of(call), before, want)]
                work = lambda arguments: each_width(symbol, call, arguments)  # noqa: E731
            elif not all(
                map(np.array_equal, want, self.results(call, self.host, self.best, partial(as_hostile_caller, work)))
            ):
                return "differs in the caller's float mode"
            for memory, level in self.settings[not each_row :]:
                got = self.results(call, memory, level, work)
                reordered = memory is self.gpu and re.search(FLOAT_SUMS, case.function)
                if not all(
                    map(same_sums, outputs_of(call), want, got) if reordered else map(np.array_equal, want, got)
                ):
                    return f"differs on {type(memory).__name__}, level {level}"
            if self.gpu and case.variant == 0:
                hostile = self.results(call, self.gpu, BASELINE, partial(as_hostile_caller, work))
                if not all(map(np.array_equal, got, hostile)):
                    return "differs on the GPU in the caller's float mode"
                replayed = self.results(call, self.gpu, BASELINE, lambda arguments: self.gpu.as_graph(work, arguments))
                if not all(map(np.array_equal, got, replayed)):
                    return "differs in a graph"
        except RuntimeError as error:
            return str(error)
        return ""


def same_sums(buffer: Buffer, want: np.ndarray, got: np.ndarray) -> bool:
    tolerance = 1e-5 if buffer.dtype == np.float32 else 1e-11
    # A similarity's terms are of either sign and up to 1, so their sum may be far smaller than they are.
    floor = 1e-7 if "SSIM" in buffer.name else 0
    return np.allclose(want.view(buffer.dtype), got.view(buffer.dtype), rtol=tolerance, atol=floor, equal_nan=True)


def outputs_of(call: Call) -> list[Buffer]:
    """Some prototypes leave the const off a constant's pointer."""
    return [b for b in call.buffers if b.output and b.name != "pConstant"]


def in_batch(call: Call, buffer: Buffer) -> bool:
    return buffer.name.split("[")[0] not in call.values


def step_name(call: Call, name: str) -> str | None:
    """The step that follows an image's pointer."""
    names = list(call.values)
    following = names[names.index(name.split("[")[0]) + 1 :]
    after = next((other for other in following if other not in ("oSrcSize", "oDstSize")), "")
    return after if after.endswith("Step") else None


def misalign(function: Function, call: Call, chance: random.Random) -> None:
    """Moves each image by its own few elements, and mostly shortens its step by a few too."""
    for buffer in call.buffers:
        if len(buffer.content) == 1:  # a table with no margin
            continue
        shift = chance.randrange(17) * buffer.dtype.itemsize
        buffer.origin += shift
        if re.match("pSrc[12]BatchList", buffer.name):  # a pair stays alike
            buffer.content = np.roll(buffer.content, shift)
        if not in_batch(call, buffer) and (name := step_name(call, buffer.name)):
            step = buffer.content.shape[1] - chance.randrange(4) * buffer.dtype.itemsize
            if isinstance(call.values[name], C.Array):
                call.values[name][int(buffer.name[-2])] = step
            else:
                call.values[name].value = step


def each_width(symbol: Any, call: Call, arguments: list[Any]) -> int:
    """Does row y on its own, at width y + 1."""
    names = list(call.values)
    size = arguments[next(i for i, name in enumerate(names) if name.endswith("SizeROI"))]
    images = [(arguments[i], arguments[i + 1].value) for i, name in enumerate(names[1:]) if name.endswith("Step")]
    status, full = 0, (size.v0, size.v1)
    for width in range(1, WIDTHS + 1):
        size.v0, size.v1 = width, 1
        status = min(status, symbol(*arguments))
        for pointer, step in images:
            if isinstance(pointer, C.Array):
                pointer[:] = [plane + step for plane in pointer]
            else:
                pointer.value += step
    size.v0, size.v1 = full
    return status


def triangle(function: Function, call: Call, buffer: Buffer, before: np.ndarray, full: np.ndarray) -> np.ndarray:
    """What `each_width` must leave, given the result at the full width."""
    layout = re.findall(r"A?[CP]\d", function.name)[-1]
    channels = 1 if layout[0] == "P" or "Compare" in function.name else 2 if layout == "AC1" else int(layout[-1])
    _, parts = next(p.layout for p in function.parameters if p.name == buffer.name.split("[")[0])
    pixel, step = channels * parts * buffer.dtype.itemsize, call.values[step_name(call, buffer.name)].value
    want = before.ravel().copy()
    for y in range(WIDTHS):
        row = slice(buffer.origin + y * step, buffer.origin + y * step + (y + 1) * pixel)
        want[row] = full.ravel()[row]
    return want.reshape(before.shape)


@cache
def recorded() -> set[tuple[str, int]]:
    return {(case.function, case.variant) for case in load(None) if not case.fault}


def valid_variants(function: Function) -> list[int]:
    """Beyond the first two, a variant may be a mode that the function refuses."""
    if function.name.startswith("oxppResize"):
        return [v for v in range(MODE_COUNTS["eInterpolation"]) if v != 7]  # that one is a cubic that they refuse
    valid = [v for v in variants(function) if v in (0, 1, SPECIAL) or (function.name, v) in recorded()]
    return [v for v in valid if v != 1 or not re.search(ONE_MASK_SIZE, function.name)]


def plan(library: Library, only: str, size: list[int] | None) -> list[Case]:
    cases = []
    for name, function in (functions() | extensions()).items():
        if not re.search("(?<!BatchInit)_Ctx$", name) or not re.search(only, name) or not library.symbol(function):
            continue
        try:
            Builder(function, Case(name, 0)).build()
        except NoCase:
            continue
        valid, even = valid_variants(function), bool(re.search(EVEN_SIZES, name))
        if size:
            sides = [side + side % 2 * even for side in size]
            cases += [Case(name, variant, "", *sides, 3) for variant in valid]
            continue
        height = 181 if re.search("MSSSIM(Batch)?_", name) else 5 + even  # five scales need more rows
        cases += [Case(name, variant, "", 1100 if variant == 1 else 213 + even, height, 3) for variant in valid]
        if function.library in ("nppial", "nppitc", "nppidei") and not re.search(SIZE_MATTERS, name):
            cases.append(Case(name, 1, "", WIDTHS, WIDTHS, 3))
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--size", type=int, nargs=2, metavar=("W", "H"), help="one size, in place of the small ones")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    cases = plan(Library(args.library), args.only, args.size)
    verdicts = run_all(cases, lambda: Runner(args.library, args.memory).check, args.jobs)
    faults = {case: "crashed" if verdict is None else verdict for case, verdict in verdicts.items() if verdict != ""}
    for case, fault in faults.items():
        print(f"{case.function}:{case.variant} at {case.width}x{case.height} {fault}")
    print(f"{len(cases) - len(faults)} of {len(cases)} cases of {len({c.function for c in cases})} functions agree")
    return int(bool(faults) or not cases)


if __name__ == "__main__":
    sys.exit(main())
