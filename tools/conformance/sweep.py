#!/usr/bin/env python3
"""Times every exported function once: on the GPU beside NPP, or on the CPU beside a copy. See README.md."""

import argparse
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import batches
from api import Function, Parameter, functions
from bench import channels_of, microseconds
from cases import MARGIN_ROWS, Builder, Case, NoCase, samples
from conform import selected
from runner import CudaMemory, HostMemory, Library, Memory, arguments_of, home, prepare
from values import Buffer, Call, Scratch

TILE_BYTES = 1 << 20
# NPP reads the first one's constants on the host, and crashes. The others take no images.
UNTIMED = "MulDeviceCScale_8u_C4IR|BatchInit|Get.*Buffer|Buffer.*Size"


class PoolBuilder(Builder):
    """Buffers with a shape and no content of their own: `Pools` holds one for all calls."""

    def buffer(self, p: Parameter, plane: int) -> Buffer:
        if re.match("p(Levels|Values)", p.name):
            return Builder(self.function, Case(self.function.name, self.case.variant)).buffer(p, plane)
        (dtype, parts), name = p.layout, self.function.name
        is_input = p.const or "Src" in p.name
        channels = (
            1 if p.name == "pMask" or "Compare" in name and not is_input else channels_of(self.function, is_input)
        )
        channels = 3 if re.search("24u|422Gamma", name) and not is_input else channels
        w, h = self.case.width, self.case.height
        w, h = (h, w) if self.named("Transpose") and not is_input else (w, h)
        row_bytes = w * channels * (2 if "_AC1R" in name else 1) * parts * dtype.itemsize
        self.pitch = -(-(row_bytes + 128 * self.named("Copy.*Border")) // 512) * 512
        shape = (h + 2 * MARGIN_ROWS, self.pitch) if re.match("[pa](Src|Dst|Mask|[XY]Map|Batch)", p.name) else (1, 512)
        origin = MARGIN_ROWS * self.pitch if shape[0] > 1 else 0
        return Buffer(p.name, dtype, np.broadcast_to(np.uint8(0), shape), origin, not p.const)


class Pools:
    """For each element type, seeded data that is never written. Outputs share another pool."""

    def __init__(self, memory: Memory, size: int) -> None:
        self.memory, self.size, self.bases, self.used, self.scratch = memory, size, {}, {}, []

    def take(self, buffer: Buffer | Scratch) -> int:
        if isinstance(buffer, Scratch):
            # The images of a batch get one each.
            self.scratch.append(
                self.scratch.pop(0) if len(self.scratch) == batches.BATCH else self.memory.reserve(buffer.size)
            )
            return self.scratch[-1]
        if buffer.content.strides[1]:  # a table, whose content matters
            return home(buffer, self.memory).upload(buffer.content) + buffer.origin
        kind = "output" if buffer.output and "Src" not in buffer.name else (buffer.dtype, buffer.output)
        if kind not in self.bases:
            tile = samples(buffer.dtype, "small", 1, TILE_BYTES // buffer.dtype.itemsize).view("u1")
            self.bases[kind], self.used[kind] = self.memory.upload(np.tile(tile, self.size // TILE_BYTES)), 0
        start = self.used[kind] if self.used[kind] + buffer.content.size <= self.size else 0
        self.used[kind] = start + buffer.content.size
        return self.bases[kind] + start + buffer.origin

    def arguments(self, call: Call) -> list[Any]:
        return arguments_of(call, self.memory, self.take)


def least_microseconds(call: Callable[[], Any]) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e6)
    return min(times)


def measure(function: Function, call: Call, library: Library, npp: Library, pools: Pools) -> tuple[float, float]:
    """The peer's time, and ours."""
    ours = library.symbol(function)
    if isinstance(pools.memory, CudaMemory):
        placed = [pools.arguments(call) for _ in range(6)]

        def time_of(timed: Library) -> float:
            symbol = timed.symbol(function)
            for arguments in placed:
                prepare(timed, function, call, arguments)
            return microseconds(pools.memory, [lambda a=a: symbol(*a) for a in placed], 4, 300)

        return time_of(npp), time_of(library)
    arguments, traffic = (
        pools.arguments(call),
        sum(b.content.size * (1 + (b.output and "Src" in b.name)) for b in call.buffers),
    )
    prepare(library, function, call, arguments)
    source = np.ones(traffic // 2, "u1")
    target = source.copy()
    return least_microseconds(lambda: np.copyto(target, source)), least_microseconds(lambda: ours(*arguments))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over LIBRARY:FUNCTION")
    parser.add_argument("--list", action="append", help="a file of function names")
    parser.add_argument("--size", type=int, nargs=2, default=(3840, 2160), metavar=("W", "H"))
    parser.add_argument("--variant", type=int, default=0, help="which of the cases' sets of arguments")
    parser.add_argument("--npp", default="npp", help="the folder of another release's libraries")
    parser.add_argument("--batch", type=int, default=batches.BATCH, help="how many images a batch has")
    args = parser.parse_args()
    batches.BATCH = args.batch
    os.environ["OXPP_NUM_THREADS"] = "1"
    on_gpu, pool_bytes = args.memory == "cuda", -(-args.size[0] * args.size[1] * 96 // TILE_BYTES) * TILE_BYTES
    pools = Pools(
        CudaMemory((22 + args.batch) * pool_bytes + (args.batch << 20)) if on_gpu else HostMemory(), pool_bytes
    )
    library, npp, ratios, peer = Library(args.library), Library(args.npp), [], "npp" if on_gpu else "copy"
    print(f"function\t{peer}_us\tours_us\t{peer}/ours")
    names = [name for name in selected(args) if name.endswith("_Ctx") and not re.search(UNTIMED, name)]
    for function in map(functions().get, names):
        try:
            call = PoolBuilder(function, Case(function.name, args.variant, "", *args.size)).build()
        except NoCase:
            continue
        if library.symbol(function) and (not on_gpu or npp.symbol(function)):
            theirs, ours = measure(function, call, library, npp, pools)
            ratios += [theirs / ours] if theirs == theirs else []
            print(f"{function.name}\t{theirs:.1f}\t{ours:.1f}\t{theirs / ours:.2f}", flush=True)
    slow = sum(ratio < 0.9 for ratio in ratios)
    print(
        f"# {len(ratios)} functions, {statistics.geometric_mean(ratios):.2f}x {peer}, {slow} below 0.9x, worst {min(ratios):.2f}x"
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
