#!/usr/bin/env python3
"""Times a library beside NVIDIA NPP on the GPU, in one run. See README.md."""

import argparse
import collections
import ctypes as C
import math
import re
import statistics
import sys
from collections.abc import Callable

import numpy as np

from api import Function, Parameter, extensions, functions
from cases import MARGIN_ROWS, Builder, Case, content
from runner import CudaMemory, Library, place
from values import Buffer, Call
from workloads import EXTENSIONS, WORKLOADS, Workload, add_geometry_options

COLD_BYTES = 256 << 20  # data cycled through, several times the L2 cache
HOLD_MICROSECONDS = 4000
MOST_SETS = 128  # more calls would not all be queued while the stream is held


def channels_of(function: Function, is_input: bool) -> int:
    layouts = re.findall(r"([CP])(\d)", function.name.split("_", 1)[1]) or [("C", "1")]
    kind, channels = layouts[0 if is_input else -1]
    return 1 if kind == "P" else int(channels)


class LargeBuilder(Builder):
    """Pitches as nppiMalloc gives them, and content repeated from a small tile."""

    def buffer(self, p: Parameter, plane: int) -> Buffer:
        dtype, is_input = p.layout[0], p.const or "Src" in p.name
        channels = 1 if "Map" in p.name or p.name == "pMask" else channels_of(self.function, is_input)
        size = (self.case.width, self.case.height)
        w, h = size if is_input else self.overrides.get("oDstSize", size)
        w, h = (h, w) if self.named("Transpose") and not is_input else (w, h)
        self.pitch = -(-(w + 8 * self.named("CopyConst|Integral")) * channels * dtype.itemsize // 512) * 512
        rows = h + 2 * MARGIN_ROWS
        if "Map" in p.name:  # a mild barrel distortion
            y, x = np.mgrid[-MARGIN_ROWS : h + MARGIN_ROWS, 0 : self.pitch // 4].astype("f4")
            shrink = 1 - 0.05 * ((x / w - 0.5) ** 2 + (y / h - 0.5) ** 2)
            along, centre = (x, w / 2) if p.name == "pXMap" else (y, h / 2)
            data = ((along - centre) * shrink + centre).astype("f4").view("u1")
        else:
            self.slot += 1
            flavour = self.flavour(p)
            flavour = "unit" if flavour == "noise" else flavour
            data = np.resize(content(dtype, flavour, self.slot, 96, self.pitch), (rows, self.pitch))
        return Buffer(f"{p.name}[{plane}]", dtype, data, MARGIN_ROWS * self.pitch, not p.const)


def microseconds(
    memory: CudaMemory, calls: list[Callable[[], int]], rounds: int = 8, hold: int = HOLD_MICROSECONDS
) -> float:
    """Median GPU time a call. The stream is held while the calls queue, which hides Python's overhead."""
    stream, start, stop, elapsed = C.c_void_p(memory.context.stream), C.c_void_p(), C.c_void_p(), C.c_float()
    memory.call("cudaEventCreate", C.byref(start))
    memory.call("cudaEventCreate", C.byref(stop))
    times = []
    for _ in range(rounds):
        memory.call("cudaLaunchHostFunc", stream, C.CDLL(None).usleep, C.c_void_p(hold))
        memory.call("cudaEventRecord", start, stream)
        if any([call() < 0 for call in calls]):
            return math.nan
        memory.call("cudaEventRecord", stop, stream)
        memory.call("cudaEventSynchronize", stop)
        memory.call("cudaEventElapsedTime", C.byref(elapsed), start, stop)
        times.append(elapsed.value * 1000 / len(calls))
    return statistics.median(times[1:])


def copy_microseconds(memory: CudaMemory, traffic: int) -> float:
    """A plain device copy that moves as many bytes: the practical floor."""
    memory.reset()
    size, stream = C.c_size_t(traffic // 1024 * 512), C.c_void_p(memory.context.stream)
    pairs = [[C.c_void_p(memory.reserve(size.value, fill)) for fill in (1, 2)] for _ in range(sets(traffic))]
    return microseconds(memory, [lambda p=p: memory.cuda.cudaMemcpyAsync(*p, size, 3, stream) for p in pairs * 2])


def sets(traffic: int) -> int:
    return min(max(3, COLD_BYTES // traffic), MOST_SETS)


def shift_images(function: Function, call: Call, pixels: int) -> None:
    """Moves every image's ROI to the right. Its last pixels fall in the row's padding, or in the next row."""
    for buffer in call.buffers:
        if re.match("[pa](Src|Dst)", buffer.name):
            buffer.origin += pixels * channels_of(function, not buffer.output) * buffer.dtype.itemsize


def call_of(workload: Workload, size: tuple[int, int], shift: int) -> tuple[Function, Call]:
    function = (functions() | extensions())[workload.function]
    call = LargeBuilder(function, Case(function.name, 0, "", *size), workload.overrides).build()
    shift_images(function, call, shift)
    return function, call


def measure(
    workload: Workload, libraries: list[Library], memory: CudaMemory, size: tuple[int, int], shift: int
) -> list[float]:
    (function, call), traffic = call_of(workload, size, shift), int(workload.traffic * math.prod(size))
    floor = copy_microseconds(memory, traffic)
    memory.reset()
    placed = [place(call, memory)[0] for _ in range(sets(traffic))]
    symbols = [None if (lib.path, function.library) == ("npp", "oxpp") else lib.symbol(function) for lib in libraries]
    return [floor] + [
        microseconds(memory, [lambda a=a, s=s: s(*a) for a in placed * 2]) if s else math.nan for s in symbols
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the shared library to time, or npp to see the noise")
    parser.add_argument("--only", default="", help="regex over GROUP:FUNCTION")
    add_geometry_options(parser)
    args = parser.parse_args()
    memory, libraries = CudaMemory(24 << 30), [Library("npp"), Library(args.library)]
    ratios = collections.defaultdict(list)
    print("group\tfunction\tcase\tcopy_us\tnpp_us\tours_us\tnpp/ours\tours/copy")
    for workload in (listed.at(*args.size) for listed in WORKLOADS + EXTENSIONS):
        if re.search(args.only, f"{workload.group}:{workload.function}"):
            floor, npp, ours = measure(workload, libraries, memory, args.size, args.shift)
            figures = "\t".join(f"{x:.2f}" for x in (floor, npp, ours, npp / ours, ours / floor))
            print(f"{workload.group}\t{workload.function}\t{workload.note}\t{figures}", flush=True)
            if workload.group != "extension":
                ratios[workload.group].append((npp / ours, ours / floor))
    for group, rows in [*ratios.items(), ("all", sum(ratios.values(), []))]:
        ran = [row for row in rows if not math.isnan(row[0])]
        speedup, gap = (statistics.geometric_mean(c) for c in zip(*ran)) if ran else (math.nan, math.nan)
        worst = min((row[0] for row in ran), default=math.nan)
        print(
            f"# {group}: {len(ran)}/{len(rows)} ran, {speedup:.2f}x NPP (worst {worst:.2f}x), {gap:.2f}x a copy's time"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
