#!/usr/bin/env python3
"""Times calls that are drawn from a seed: on the GPU beside NPP and a copy, or on the CPU beside a copy. See README.md."""

import argparse
import collections
import ctypes as C
import itertools
import math
import multiprocessing as mp
import os
import signal
import statistics
import sys
from dataclasses import dataclass
from functools import partial
from typing import Any

import batches
from api import functions
from cases import NoCase
from runner import Library, prepare, run_all
from sweep_calls import Placed
from sweep_draws import REPLICATE, Draw, drawn, loop_of
from sweep_timing import GpuTimer, HostTimer, first_call

HANG_SECONDS = 10
SLOW = 0.9
HEADER = "loop\tdraw\targuments\tcopy_us\tnpp_us\tours_us\tother_us\tpeer/ours\tours/copy"


@dataclass
class Row:
    draw: Draw
    arguments: str
    copy: float
    ours: float
    npp: float = math.nan
    other: float = math.nan

    @property
    def peer(self) -> float:
        return self.copy if math.isnan(self.npp) else self.npp

    @property
    def speed(self) -> float:
        return self.peer / self.ours

    def __str__(self) -> str:
        figures = (self.copy, self.npp, self.ours, self.other, self.speed, self.ours / self.copy)
        return "\t".join((loop_of(self.draw.function), str(self.draw), self.arguments, *(f"{x:.2f}" for x in figures)))


@dataclass(frozen=True)
class Untimed:
    reason: str
    is_failure: bool = False


class Worker:
    """Lives in a process that may crash. `in_npp` outlives it, and says for each draw whose fault that was."""

    def __init__(self, args: argparse.Namespace, in_npp: dict[Draw, C.c_bool]) -> None:
        self.timer = GpuTimer() if args.memory == "cuda" else HostTimer()
        paths = {"npp": args.memory == "cuda" and args.npp, "ours": args.library, "other": args.other}
        self.libraries = {role: Library(path) for role, path in paths.items() if path}
        # One that cannot be loaded then ends the run, and not each draw.
        for library in self.libraries.values():
            library.symbol(functions()["nppiNot_8u_C1R_Ctx"])
        self.in_npp, self.output = in_npp, args.output

    def __call__(self, draw: Draw) -> Row | Untimed:
        signal.alarm(HANG_SECONDS)
        try:
            result = self.measure(draw)
        except NoCase:
            result = Untimed("its arguments cannot be made up")
        except MemoryError:
            result = Untimed("it does not fit in memory")
        except RuntimeError:
            os._exit(1)  # a CUDA fault poisons the process
        signal.alarm(0)
        if isinstance(result, Row) and self.output:
            print(result, file=self.output, flush=True)
        return result

    def measure(self, draw: Draw) -> Row | Untimed:
        if any(library.symbol(draw.function) is None for library in self.libraries.values()):
            return Untimed("a library lacks it")
        placed = Placed(draw)
        floor = self.timer.copy_microseconds(placed.traffic)
        sets = placed.place(self.timer.memory, self.timer.copies(placed.traffic))
        times, written = {}, {}
        for role, library in self.libraries.items():
            self.in_npp[draw].value = role == "npp"
            own_sets = [replicating(placed, arguments) for arguments in sets] if role == "npp" else sets
            for arguments in own_sets:
                prepare(library, draw.function, placed.call, arguments)
            calls = [partial(library.symbol(draw.function), *arguments) for arguments in own_sets]
            status, written[role], first = first_call(placed, calls[0])
            if status < 0:
                is_failure = role != "npp" and "npp" in self.libraries
                return Untimed(f"{'NPP' if role == 'npp' else library.path} refuses it", is_failure)
            times[role] = self.timer.microseconds(calls, first)
            placed.restore()
        if "npp" in written and written["npp"] < written["ours"] * 0.6:
            return Untimed("NPP writes little, nothing or only zeros")
        return Row(draw, placed.description(), floor, **times)


def replicating(placed: Placed, arguments: list[Any]) -> list[Any]:
    """NPP has no other border."""
    return [REPLICATE if name == "eBorderType" else value for name, value in zip(placed.call.values, arguments)]


def summary(name: str, rows: list[Row]) -> str:
    speeds, mean = [row.speed for row in rows], statistics.geometric_mean
    slow = sum(speed < SLOW for speed in speeds) / len(rows)
    gap, other = mean(row.ours / row.copy for row in rows), [row.other / row.ours for row in rows]
    beside = "" if math.isnan(other[0]) else f"\t{mean(other):.2f}\t{min(other):.2f}"
    return f"{name:12}\t{len(rows)}\t{mean(speeds):.2f}\t{slow:.1%}\t{min(speeds):.2f}\t{gap:.2f}{beside}"


def report(rows: list[Row], rows_per_loop: int, peer: str) -> None:
    loops = collections.defaultdict(list)
    for row in sorted(rows, key=lambda row: row.speed):
        loops[loop_of(row.draw.function)].append(row)
    print(HEADER.replace("peer", peer))
    for members in loops.values():
        print(*members[:rows_per_loop], sep="\n", end="\n" * bool(rows_per_loop))
    beside = "" if math.isnan(rows[0].other) else "\tother/ours\tlowest"
    print(f"\n{'loop':12}\tdraws\t{peer}/ours\tbelow {SLOW}\tlowest\tours/copy{beside}")
    print(*(summary(*loop) for loop in [*loops.items(), ("all", rows)]), sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--only", default="", help="draws among the functions that match: a regex over LOOP:FUNCTION")
    parser.add_argument("--pixels", type=float, nargs=2, default=(0, math.inf), metavar=("FEWEST", "MOST"))
    parser.add_argument("--repeat", type=Draw.parse, nargs="+", metavar="DRAW", help="as a report names them")
    parser.add_argument("--other", help="another build to time beside the library")
    parser.add_argument("--npp", default="npp", help="the folder of another release's libraries")
    parser.add_argument("--batch", type=int, default=batches.BATCH, help="how many images a batch has")
    parser.add_argument("--threads", type=int, default=1, help="on the CPU")
    parser.add_argument("--rows", type=int, default=5, help="how many of each loop's worst draws to show")
    parser.add_argument("--output", type=argparse.FileType("w"), help="gets every row, as it is timed")
    args = parser.parse_args()
    batches.BATCH = args.batch
    os.environ["OXPP_NUM_THREADS"] = str(args.threads)
    if args.output:
        print(HEADER, file=args.output, flush=True)

    fitting = (d for d in drawn(args.seed, args.only) if args.pixels[0] <= math.prod(d.size) <= args.pixels[1])
    # Neighbours share their modules, so few are loaded again after a crash.
    draws = sorted(args.repeat or itertools.islice(fitting, args.draws), key=str)
    in_npp = {draw: mp.RawValue(C.c_bool) for draw in draws}
    rows, untimed = [], collections.defaultdict(list)
    for draw, result in run_all(draws, lambda: Worker(args, in_npp), 1).items():
        if isinstance(result, Row):
            rows.append(result)
        else:
            by_npp = in_npp[draw].value
            untimed[result or Untimed(f"{'NPP' if by_npp else 'it'} crashes or hangs", not by_npp)].append(str(draw))
    for cause, names in untimed.items():
        shown = names if cause.is_failure else names[: args.rows]
        print(f"{'FAILED' if cause.is_failure else 'left out'}: {len(names)}, as {cause.reason}:", *shown)
    if rows:
        report(rows, args.rows, "npp" if args.memory == "cuda" else "copy")
    return int(not rows or any(cause.is_failure for cause in untimed))


if __name__ == "__main__":
    sys.exit(main())
