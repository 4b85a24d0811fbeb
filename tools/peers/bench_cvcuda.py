#!/usr/bin/env python3
"""Times oxpp beside CV-CUDA, on the same GPU memory and stream. Each library's fastest way to do the work counts.

Calls cycle through 256 MiB of images, so that each source starts outside the cache. With --chains, each call of a
chain reads what the one before wrote, and the time is the whole chain's.
"""

import argparse
import ctypes as C
import importlib
import math
import re
import statistics
import sys
from pathlib import Path
from typing import Any

import cvcuda_rows
from cvcuda_rows import Bench, Tensor, Way, Work

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
from bench import microseconds, sets  # noqa: E402
from runner import CudaMemory  # noqa: E402

# CV-CUDA's Python layer takes up to about this long to queue a call.
QUEUE_MICROSECONDS = 150
MOST_SETS, ROUNDS = 24, 4


def import_cvcuda() -> Any:
    try:
        return importlib.import_module("cvcuda")
    except ImportError as error:
        print(f"# CV-CUDA is skipped, as cvcuda does not import: {error}")
        return None


def tensors_of(bench: Bench, chain: list[Work]) -> list[list[Tensor]]:
    """Sets of a source and each link's result."""
    source = chain[0].source
    pixels = chain[0].content(cvcuda_rows.scene(*source.sides[1:])).astype(source.dtype)
    first, found = bench.upload(pixels), []
    for _ in range(min(sets(source.bytes + chain[-1].result.bytes), MOST_SETS)):
        found.append([bench.tensor(shape) for shape in (source, *(work.result for work in chain))])
        for start in found[-1][0].starts:
            bench.memory.call("cudaMemcpy", C.c_void_p(start), first.image[0], C.c_size_t(pixels.nbytes), 3)
    return found


def time_of(bench: Bench, ways: list[Way], tensors: list[list[Tensor]]) -> float:
    """Of a chain with these ways for its links. It is infinite if the library refuses one."""
    try:
        calls = [call for each in tensors for i, way in enumerate(ways) for call in way(bench, *each[i : i + 2])]
        time = microseconds(bench.memory, 2 * calls, ROUNDS, 1000 + 2 * len(calls) * QUEUE_MICROSECONDS)
    except (AttributeError, RuntimeError) as error:
        print(f"# {str(error).splitlines()[0]}")
        return math.inf
    return math.inf if math.isnan(time) else time * len(calls) / len(tensors)


def fastest(bench: Bench, links: list[list[Way]], tensors: list[list[Tensor]]) -> float:
    """The chain's time with the way that is fastest for each link alone, or NaN."""
    timed = []
    for i, ways in enumerate(links):
        own = [each[i : i + 2] for each in tensors]
        timed.append(min(((time_of(bench, [way], own), way) for way in ways), key=lambda pair: pair[0]))
    time = timed[0][0] if len(links) == 1 else time_of(bench, [way for _, way in timed], tensors)
    return time if math.isfinite(time) else math.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--chains", action="store_true", help="time dependent chains of calls")
    arguments = parser.parse_args()
    bench = Bench(C.CDLL(arguments.library), import_cvcuda(), CudaMemory(4 << 30))
    cases = cvcuda_rows.chains() if arguments.chains else {work.name: [work] for work in cvcuda_rows.rows()}
    ratios = []
    print("case\toxpp_us\tcvcuda_us\tcvcuda/oxpp")
    for name, chain in cases.items():
        if not re.search(arguments.only, name):
            continue
        bench.memory.reset()
        tensors = tensors_of(bench, chain)
        ours = fastest(bench, [work.ours for work in chain], tensors)
        theirs = fastest(bench, [work.theirs for work in chain], tensors) if bench.cv else math.nan
        print(f"{name}\t{ours:.1f}\t{theirs:.1f}\t{theirs / ours:.2f}".replace("\tnan", "\t-"), flush=True)
        ratios += [] if math.isnan(theirs / ours) else [theirs / ours]
    if ratios:
        print(
            f"# {len(ratios)} cases: geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}"
        )


if __name__ == "__main__":
    main()
