#!/usr/bin/env python3
"""Times the functions of signals: on the GPU beside NPP and a copy, or on one core beside IPP. See README.md."""

import argparse
import ctypes as C
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np

from api import Function, Parameter, StreamContext, functions
from cases import record_type
from runner import CudaMemory, HostMemory, Library, Memory

LENGTHS = 1000, 1 << 24
POOL_BYTES, TILE_BYTES = 1 << 29, 1 << 20
# These would feed on their own results until those were zero or infinite. Their other forms are timed.
DRIFTING = r"(Mul|Div|Sqr|Exp|Ln|Log10|Arctan)\w*_I(Sfs)?_"
# These take a hint in IPP. Its accurate sums are in 64 bits, as oxpp's are.
HINTED, ACCURATE, IPP_NEAREST = r"(Sum|Mean|StdDev)_32fc?$", 2, 1
SETTINGS = {"nValue": 3, "nLevel": 40, "vSub": 5, "vDiv": 7, "nParam": 9, "nUpperBound": 40}
SCALARS = {C.c_void_p: "void *", C.c_float: "float", C.c_double: "double"}
# Python's cost of a call would hide a short one, so a loop in C makes them. It takes each set of arguments in turn.
LOOP = """double loop_{index}(int (*function)({types}), void **all, long sets, long calls, int (*wait)(void)) {{
    double start = now();
    for (long call = 0, set = 0; call < calls; ++call, set = set + 1 < sets ? set + 1 : 0) {{
        void **given = all + set * {count};
        if (function({values}) < 0) return -1;
    }}
    return wait && wait() ? -1 : (now() - start) / calls;
}}
"""
PRELUDE = """#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e6 + t.tv_nsec / 1e3; }
typedef struct { long words[6]; } Context;
#define PAIR(type) typedef struct { type re, im; } pair_##type;
PAIR(short) PAIR(int) PAIR(long) PAIR(float) PAIR(double)
"""
Signature = tuple[str, ...]


def c_type(kind: type) -> str:
    if issubclass(kind, C.Structure):
        return "Context" if kind is StreamContext else f"pair_{c_type(kind._fields_[0][1])}"
    return SCALARS.get(kind) or {1: "char", 2: "short", 4: "int", 8: "long"}[C.sizeof(kind)]


def signature(arguments: list[Any]) -> Signature:
    return tuple(c_type(type(argument)) for argument in arguments)


class Timer:
    def __init__(self, signatures: Iterable[Signature], memory: Memory) -> None:
        self.indices = {types: index for index, types in enumerate(set(signatures))}
        self.wait = memory.cuda.cudaDeviceSynchronize if isinstance(memory, CudaMemory) else None
        source = PRELUDE
        for types, index in self.indices.items():
            values = ", ".join(f"*({kind} *)given[{i}]" for i, kind in enumerate(types))
            source += LOOP.format(index=index, types=", ".join(types), count=len(types), values=values)
        with tempfile.TemporaryDirectory() as folder:
            command = ["cc", "-Og", "-shared", "-fPIC", "-xc", "-", "-o", f"{folder}/loops.so"]
            subprocess.run(command, input=source, text=True, check=True)
            self.loops = C.CDLL(f"{folder}/loops.so")

    def microseconds(self, symbol: Any, sets: list[list[Any]], calls: int) -> float:
        """The least of three turns' time for a call."""
        loop, addresses = self.loops[f"loop_{self.indices[signature(sets[0])]}"], [*map(C.addressof, sum(sets, []))]
        loop.restype, given = C.c_double, (C.c_void_p * len(addresses))(*addresses)
        least = min(loop(symbol, given, C.c_long(len(sets)), C.c_long(calls), self.wait) for _ in range(3))
        return least if least > 0 else math.nan


def is_signal(function: Function, p: Parameter) -> bool:
    """And not a single result."""
    is_reduction = (
        any(other.name == "pDeviceBuffer" for other in function.parameters) and "Integral" not in function.name
    )
    return p.pointer and p.name != "pDeviceBuffer" and (p.const or not is_reduction)


def size_of(p: Parameter, length: int) -> int:
    return length * p.layout[0].itemsize * p.layout[1]


class Signals:
    """Pools of numbers from 1 to 80. A signal is the next stretch of one, so that a long one is not in a cache."""

    def __init__(self, memory: Memory, scale: int) -> None:
        self.memory, self.scale, self.used = memory, scale, {}
        self.scratch, self.outputs = memory.reserve(1 << 27), memory.reserve(POOL_BYTES, 0)
        self.pool = cache(self.new_pool)

    def new_pool(self, dtype: str) -> int:
        tile = np.random.default_rng(1).uniform(1, 80, TILE_BYTES // np.dtype(dtype).itemsize).astype(dtype)
        start = self.memory.reserve(POOL_BYTES)
        self.fill(start, self.memory.upload(tile.view("u1")), TILE_BYTES)
        for filled in (TILE_BYTES << turn for turn in range(int(math.log2(POOL_BYTES // TILE_BYTES)))):
            self.fill(start + filled, start, filled)
        return start

    def fill(self, to: int, source: int, size: int) -> None:
        if isinstance(self.memory, CudaMemory):
            self.memory.call("cudaMemcpy", C.c_void_p(to), C.c_void_p(source), C.c_size_t(size), 3)
        else:
            C.memmove(to, source, size)

    def stretch(self, pool: int, size: int) -> C.c_void_p:
        start = self.used.get(pool, 0) if self.used.get(pool, 0) + size <= POOL_BYTES else 0
        self.used[pool] = start + -(-size // 512) * 512
        return C.c_void_p(pool + start)

    def argument(self, function: Function, p: Parameter, length: int) -> Any:
        if is_signal(function, p):
            pool = self.pool(p.layout[0].str.replace("u", "i"))
            address = self.stretch(pool if p.const else self.outputs, size_of(p, length))
            if "SrcDst" in p.name:
                self.fill(address.value, pool, size_of(p, length))
            return address
        if p.pointer:
            return C.c_void_p(self.scratch) if p.name == "pDeviceBuffer" else self.stretch(self.outputs, 16)
        value = {"nLength": length, "nScaleFactor": self.scale}.get(p.name, SETTINGS.get(p.name, 0))
        dtype, parts = p.layout or (np.dtype("i4"), 1)
        return record_type(dtype, 2)(value, value) if parts == 2 else np.ctypeslib.as_ctypes_type(dtype)(value)

    def arguments(self, function: Function, length: int) -> list[Any]:
        return [*(self.argument(function, p, length) for p in function.parameters[:-1]), self.memory.context]

    def copy(self, size: int) -> list[Any]:
        """The arguments of cudaMemcpyAsync."""
        ends = self.stretch(self.outputs, size), self.stretch(self.pool("<i1"), size)
        return [*ends, C.c_size_t(size), C.c_int(3), C.c_void_p(self.memory.context.stream)]


def traffic(function: Function, length: int) -> int:
    """The bytes that are read and written."""
    is_updated = lambda p: p.name == "pSrcDst" or p.name == "pDst" and re.search("AddProduct|64f64s_I", function.name)  # noqa: E731
    return sum(size_of(p, length) * (2 if is_updated(p) else 1) for p in function.parameters if is_signal(function, p))


def for_ipp(function: Function, arguments: list[Any]) -> list[Any]:
    named = zip((p.name for p in function.parameters[:-1]), arguments)
    given = [C.c_int(IPP_NEAREST) if "Mode" in name else value for name, value in named if name != "pDeviceBuffer"]
    return given + [C.c_int(ACCURATE)] * bool(re.search(HINTED, function.name.removesuffix("_Ctx")))


Row = tuple[str, int, float, float, float]


def on_gpu(library: Library, timed: list[Function], lengths: list[int], scale: int) -> Iterator[Row]:
    npp, memory = Library("npp"), CudaMemory(10 * POOL_BYTES)
    signals = Signals(memory, scale)
    timer = Timer(map(signature, [signals.copy(1), *(signals.arguments(each, 1) for each in timed)]), memory)

    def time_of(symbol: Any, sets: list[list[Any]], size: int) -> float:
        return timer.microseconds(symbol, sets, min(max((1 << 30) // size, 4), 64))

    @cache
    def copy_time(size: int) -> float:
        return time_of(memory.cuda.cudaMemcpyAsync, [signals.copy(size // 2) for _ in range(8)], size)

    for length in lengths:
        for function in timed:
            size = traffic(function, length)
            sets = [signals.arguments(function, length) for _ in range(8 if size < 1 << 27 else 2)]
            theirs, ours = (time_of(each.symbol(function), sets, size) for each in (npp, library))
            yield function.name, length, theirs, ours, copy_time(size)


def on_cpu(library: Library, timed: list[Function], lengths: list[int], scale: int) -> Iterator[Row]:
    from peer_ipp import Ipp

    ipp, memory = Ipp(), HostMemory()
    signals, names = Signals(memory, scale), {each: f"i{each.name[1:-4]}" for each in timed}
    peers = {each: part[name] for each, name in names.items() for part in ipp.parts if hasattr(part, name)}
    short = {each: signals.arguments(each, 1) for each in peers}
    timer = Timer(map(signature, [*short.values(), *(for_ipp(*each) for each in short.items())]), memory)
    for length in lengths:
        for function, peer in peers.items():
            given, calls = signals.arguments(function, length), max(1, 1_000_000 // length)
            theirs = timer.microseconds(peer, [for_ipp(function, given)], calls)
            yield function.name, length, theirs, timer.microseconds(library.symbol(function), [given], calls), math.nan


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--lengths", type=int, nargs="+", default=LENGTHS)
    parser.add_argument("--scale", type=int, default=0, help="the scale factor")
    args = parser.parse_args()
    os.environ["OXPP_NUM_THREADS"] = "1"
    library, (peer, measure) = Library(args.library), ("npp", on_gpu) if args.memory == "cuda" else ("ipp", on_cpu)
    wanted = rf"(?!.*(BufferSize|{DRIFTING}))(?=.*({args.only}))npps\w+_Ctx"
    timed = [function for name, function in functions().items() if re.match(wanted, name) and library.symbol(function)]
    print(f"function\tlength\t{peer}_us\tours_us\t{peer}/ours\tours/copy")
    ratios: dict[int, list[tuple[float, float]]] = {}
    for name, length, theirs, ours, copy in measure(library, timed, args.lengths, args.scale):
        print(f"{name}\t{length}\t{theirs:.3f}\t{ours:.3f}\t{theirs / ours:.2f}\t{ours / copy:.2f}", flush=True)
        assert ours > 0, f"{name} failed"
        ratios.setdefault(length, []).extend([(theirs / ours, ours / copy)] * (theirs > 0))
    for length, rows in ratios.items():
        gains, costs = zip(*rows)
        summary = f"# {length}: {len(rows)} functions, {statistics.geometric_mean(gains):.2f}x {peer}, worst {min(gains):.2f}x"
        if peer == "npp":
            summary += f"; {statistics.geometric_mean(costs):.2f}x a copy's time, worst {max(costs):.2f}x"
        print(summary)
    return int(not ratios)


if __name__ == "__main__":
    sys.exit(main())
