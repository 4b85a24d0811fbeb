#!/usr/bin/env python3
"""Counts each function's f64 instructions for an element on the GPU, with ncu. See README.md."""

import argparse
import collections
import csv
import ctypes as C
import os
import re
import subprocess
import sys
from collections.abc import Iterator

from api import Function, functions
from bench import channels_of
from bench_signals import POOL_BYTES, Signals
from cases import Case, NoCase
from conform import selected
from runner import CudaMemory, Library, prepare
from sweep import TILE_BYTES, UNTIMED, PoolBuilder, Pools

METRIC = "sass__inst_executed_per_opcode_with_modifier_all"
# Conversions to and from any 64-bit type share the f64 unit.
SLOW = re.compile(r"D(ADD|MUL|FMA|SETP|MNMX|MMA)|(F2F|F2I|I2F|FRND)\..*[FSU]64|MUFU.*64H")
WARP = 32
CALLED = "called "


def has_narrow_data(function: Function) -> bool:
    """A reduction's result may be wider."""
    images = [p for p in function.parameters if p.pointer and p.layout and re.match("[pa](Src|Dst$|Sqr)", p.name)]
    is_reduction = any(p.name == "pDeviceBuffer" for p in function.parameters)
    return all(p.layout[0].itemsize <= 4 for p in images if p.const or not is_reduction)


def call_each(args: argparse.Namespace) -> None:
    """Each on a stream of its own, by which its kernels are told apart."""
    width, height = args.size
    pool_bytes = -(-width * height * 48 // TILE_BYTES) * TILE_BYTES
    library, memory = Library(args.library), CudaMemory(24 * pool_bytes + 10 * POOL_BYTES)
    pools, signals = Pools(memory, pool_bytes), Signals(memory, 0)
    names = [name for name in selected(args) if name.endswith("_Ctx") and not re.search(UNTIMED, name)]
    for function in filter(has_narrow_data, filter(library.symbol, map(functions().get, names))):
        stream = C.c_void_p()
        memory.call("cudaStreamCreate", C.byref(stream))
        memory.context.stream = stream.value
        if function.library == "npps":
            arguments, elements = signals.arguments(function, width * height), width * height
        else:
            try:
                call = PoolBuilder(function, Case(function.name, 0, "", width, height)).build()
            except NoCase:
                continue
            arguments, elements = pools.arguments(call), width * height * channels_of(function, True)
            prepare(library, function, call, arguments)
        if library.symbol(function)(*arguments) >= 0 and memory.finish():
            print(f"{CALLED}{function.name} {elements}", flush=True)


def slow_instructions(report: list[str]) -> Iterator[collections.Counter[str]]:
    """For each stream in turn. A warp's instruction counts for all its lanes, since idle ones take their time too."""
    streams: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for row in csv.DictReader(line for line in report if line.startswith('"')):
        counts = streams[row["Stream"]]
        for opcode, count in re.findall(r"([A-Z][\w.]*): ([\d,]+)", row["Metric Value"]):
            if SLOW.match(opcode):
                counts[opcode.split(".")[0]] += WARP * int(count.replace(",", ""))
    yield from streams.values()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="regex over LIBRARY:FUNCTION")
    parser.add_argument("--list", action="append", help="a file of function names")
    parser.add_argument("--size", type=int, nargs=2, default=(3840, 2160), metavar=("W", "H"))
    parser.add_argument("--native", action="store_true", help="run this GPU's own code, not the PTX that all can")
    parser.add_argument("--profiled", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.profiled:
        call_each(args)
        return 0
    options = ["--csv", "--metrics", METRIC, "--print-metric-instances", "details"]
    options += ["--clock-control", "none", "--cache-control", "none", "--replay-mode", "application"]
    command = ["ncu", *options, sys.executable, *sys.argv, "--profiled"]
    environment = os.environ | ({} if args.native else {"CUDA_FORCE_PTX_JIT": "1"})
    report = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    calls = dict(line.split()[1:] for line in report if line.startswith(CALLED))
    rows = [
        (counts.total() / int(elements), name, " ".join(f"{op} {n / int(elements):.2f}" for op, n in counts.items()))
        for (name, elements), counts in zip(calls.items(), slow_instructions(report), strict=True)
    ]
    print("function\tf64_for_an_element\tof_which")
    for total, name, parts in sorted(rows, reverse=True):
        print(f"{name}\t{total:.2f}\t{parts}")
    over = sum(total > 1 for total, _, _ in rows)
    print(f"# {len(rows)} functions, {over} with more than one")
    return int(over > 0 or not rows)


if __name__ == "__main__":
    sys.exit(main())
