#!/usr/bin/env python3
"""Times the statistics of signals: on the GPU beside NPP and a copy, or on one core beside IPP. See README.md."""

import argparse
import ctypes as C
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from api import Function, functions
from bench import microseconds
from cases import samples
from runner import CudaMemory, HostMemory, Library, Memory
from signal_statistics import NAMES

LENGTHS = 1000, 1 << 24
POOL_BYTES = 1 << 29
# These take a hint in IPP. Its accurate sums are in 64 bits, as oxpp's are.
HINTED, ACCURATE = r"(Sum|Mean|StdDev)_32fc?$", 2
# Python's cost of a call would hide a short one. Every argument but the context passes as a 64-bit integer.
LOOPS = """#include <time.h>
typedef struct { long words[6]; } Context;
static double now(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1e9 + t.tv_nsec; }
""" + "".join(
    f"double loop_{count}_{int(with_context)}(int (*f)({'long, ' * (count - 1)}long{', Context' * with_context}), long *a, long n) {{"
    f" Context c = {{{{0}}}}; int bad = 0; double start = now(); for (long i = 0; i < n; ++i)"
    f" bad |= f({', '.join(f'a[{i}]' for i in range(count))}{', c' * with_context}) < 0; return bad ? -1 : (now() - start) / n; }}\n"
    for count in range(3, 9)
    for with_context in (False, True)
)


class Signals:
    """A pool of seeded integers and one of floats, which are normal numbers of either width."""

    def __init__(self, memory: Memory) -> None:
        floats = samples(np.dtype("f4"), "mild", 1, 1 << 18)
        tiles = {False: samples(np.dtype("u1"), "noise", 1, 1 << 20), True: floats.view("u1")}
        self.pools = {kind: memory.upload(np.tile(tile, POOL_BYTES >> 20)) for kind, tile in tiles.items()}
        self.outputs, self.scratch, self.used = memory.upload(np.ones(1 << 27, "u1")), memory.reserve(1 << 27), 0

    def arguments(self, function: Function, length: int) -> dict[str, int]:
        """Each source is the next stretch of its pool."""
        values = {}
        for p in function.parameters[:-1]:
            if p.pointer and p.const:
                size = -(-length * p.layout[0].itemsize * p.layout[1] // 512) * 512
                start = self.used if self.used + size <= POOL_BYTES else 0
                values[p.name], self.used = self.pools[p.layout[0].kind == "f"] + start, start + size
            elif p.pointer:
                values[p.name] = self.scratch if p.name == "pDeviceBuffer" else self.outputs + 128 * ("Dst" not in p.name) * len(values)
            else:
                values[p.name] = {"nLength": length, "nUpperBound": 1 << 30}.get(p.name, 0)
        return values


def traffic(function: Function, length: int) -> int:
    """The bytes that are read and written."""
    passes = {"pSrcDst": 2, "pDst": "Integral" in function.name}
    signals = [p for p in function.parameters if "Src" in p.name or p.name == "pDst"]
    return sum(length * p.layout[0].itemsize * p.layout[1] * passes.get(p.name, 1) for p in signals)


def on_gpu(library: Library, timed: list[Function]) -> Iterator[tuple[str, int, float, float, float]]:
    memory, npp = CudaMemory(4 * POOL_BYTES), Library("npp")
    signals, spare, copies = Signals(memory), memory.reserve(POOL_BYTES), {}

    def time_of(symbol: Any, sets: list[list[Any]]) -> float:
        return microseconds(memory, [lambda each=each: symbol(*each) for each in sets], 4, 200)

    for function in timed:
        for length in LENGTHS:
            sets = [[*map(C.c_size_t, signals.arguments(function, length).values()), memory.context] for _ in range(8)]
            half = traffic(function, length) // 2
            if half not in copies:
                starts = (turn % (POOL_BYTES // half) * half for turn in range(8))
                moves = [[spare + start, signals.pools[True] + start, half] for start in starts]
                copies[half] = time_of(memory.cuda.cudaMemcpyAsync, [[*map(C.c_size_t, move), 3, C.c_void_p(memory.context.stream)] for move in moves])
            yield function.name, length, *(time_of(each.symbol(function), sets) for each in (npp, library)), copies[half]


def on_cpu(library: Library, timed: list[Function]) -> Iterator[tuple[str, int, float, float, float]]:
    from peer_ipp import Ipp

    ipp, memory = Ipp(), HostMemory()
    signals = Signals(memory)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-xc", "-", "-o", f"{folder}/loops.so"], input=LOOPS, text=True, check=True)
        loops = C.CDLL(f"{folder}/loops.so")

    def timer(symbol: Any, values: list[int], with_context: bool, calls: int) -> Callable[[], float]:
        loop = loops[f"loop_{len(values)}_{int(with_context)}"]
        loop.restype = C.c_double
        return lambda: loop(symbol, (C.c_long * len(values))(*values), C.c_long(calls)) / 1000

    for function in timed:
        name = function.name.replace("npps", "ipps").removesuffix("_Ctx")
        peer = next((part[name] for part in ipp.parts if hasattr(part, name)), None)
        for length in LENGTHS if peer else ():
            values, calls = signals.arguments(function, length), max(1, 2_000_000 // length)
            theirs = [value for key, value in values.items() if key != "pDeviceBuffer"] + [ACCURATE] * bool(re.search(HINTED, name))
            timers = timer(peer, theirs, False, calls), timer(library.symbol(function), list(values.values()), True, calls)
            best = np.min([[each() for each in timers] for _ in range(7 if calls > 1 else 3)], axis=0)
            assert best.min() > 0, f"{name} failed"
            yield function.name, length, *best, np.nan


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    args = parser.parse_args()
    os.environ["OXPP_NUM_THREADS"] = "1"
    timed = [functions()[name] for name in NAMES if "BufferSize" not in name and re.search(args.only, name)]
    peer, measure = ("npp", on_gpu) if args.memory == "cuda" else ("ipp", on_cpu)
    print(f"function\tlength\t{peer}_us\tours_us\t{peer}/ours\tours/copy")
    ratios: dict[int, list[tuple[float, float]]] = {}
    for name, length, theirs, ours, copy in measure(Library(args.library), timed):
        ratios.setdefault(length, []).append((theirs / ours, ours / copy))
        print(f"{name}\t{length}\t{theirs:.3f}\t{ours:.3f}\t{theirs / ours:.2f}\t{ours / copy:.2f}", flush=True)
    for length, rows in ratios.items():
        gains, costs = zip(*rows)
        beside_copy = f", {statistics.geometric_mean(costs):.2f}x a copy's time, worst {max(costs):.2f}x" * (peer == "npp")
        print(f"# {length}: {len(rows)} functions, {statistics.geometric_mean(gains):.2f}x {peer}, worst {min(gains):.2f}x{beside_copy}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
