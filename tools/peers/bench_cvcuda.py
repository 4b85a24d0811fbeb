#!/usr/bin/env python3
"""Times oxpp beside CV-CUDA, on the same GPU memory and stream. Each library's fastest way to do the work counts.

Calls cycle through up to 256 MiB of images, so that each source starts outside the cache. With --chains, each call of
a chain reads what the one before wrote, and the time is the whole chain's. See README.md.
"""

import argparse
import ctypes as C
import importlib
import math
import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cvcuda_operations
import cvcuda_rows
import numpy as np
import scenes
from cvcuda_work import Bench, Call, Tensor, Way, Work

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
from bench import microseconds, sets  # noqa: E402
from runner import CudaMemory  # noqa: E402

# CV-CUDA's Python layer takes up to about this long to queue a call.
QUEUE_MICROSECONDS = 150
MOST_SETS, ROUNDS = 24, 4
# From a height, a width and channels to bytes.
Scene = Callable[[int, int, int], np.ndarray]


def import_cvcuda() -> Any:
    try:
        return importlib.import_module("cvcuda")
    except ImportError as error:
        print(f"# CV-CUDA is skipped, as cvcuda does not import: {error}")
        return None


def tensors_of(bench: Bench, chain: list[Work], scene: Scene) -> list[list[Tensor]]:
    """Sets of a source and each link's result."""
    source = chain[0].source
    pixels = chain[0].content(scene(*source.sides[1:])).astype(source.dtype)
    first, found = bench.upload(pixels), []
    for _ in range(min(sets(source.bytes + chain[-1].result.bytes), MOST_SETS)):
        found.append([bench.tensor(shape) for shape in (source, *(work.result for work in chain))])
        for start in found[-1][0].starts:
            bench.memory.call("cudaMemcpy", C.c_void_p(start), first.image[0], C.c_size_t(pixels.nbytes), 3)
    return found


def calls_of(bench: Bench, ways: list[Way], tensors: list[Tensor]) -> list[Call]:
    return [call for i, way in enumerate(ways) for call in way(bench, *tensors[i : i + 2])]


def time_of(bench: Bench, ways: list[Way], tensors: list[list[Tensor]]) -> float:
    """Of a chain with these ways for its links. It is infinite if the library refuses one."""
    try:
        calls = [call for each in tensors for call in calls_of(bench, ways, each)]
        time = microseconds(bench.memory, 2 * calls, ROUNDS, 1000 + 2 * len(calls) * QUEUE_MICROSECONDS)
    except (AttributeError, RuntimeError) as error:
        print(f"# {str(error).splitlines()[0]}")
        return math.inf
    return math.inf if math.isnan(time) else time * len(calls) / len(tensors)


def fastest(bench: Bench, links: list[list[Way]], tensors: list[list[Tensor]]) -> tuple[float, list[Way]]:
    """The chain's time or NaN, with the way that is fastest for each link alone."""
    timed = []
    for i, ways in enumerate(links):
        own = [each[i : i + 2] for each in tensors]
        timed.append(min(((time_of(bench, [way], own), way) for way in ways), key=lambda pair: pair[0]))
    chosen = [way for _, way in timed]
    time = timed[0][0] if len(links) == 1 else time_of(bench, chosen, tensors)
    return time if math.isfinite(time) else math.nan, chosen


def result_of(bench: Bench, ways: list[Way], tensors: list[Tensor], fill: int) -> np.ndarray:
    """Of a chain, in memory that held only this byte."""
    last = tensors[-1]
    bench.memory.call("cudaMemset", last.image[0], fill, C.c_size_t(last.shape.bytes))
    if any(call() < 0 for call in calls_of(bench, ways, tensors)) or not bench.memory.finish():
        raise RuntimeError("a call that was timed has now failed")
    return bench.memory.download(last.address, (last.shape.bytes,)).view(last.shape.dtype)


def gaps(ours: np.ndarray, theirs: np.ndarray) -> str:
    """The largest difference between two results, and the mean one."""
    differs = ours != theirs
    apart = np.abs(ours[differs].astype("f8") - theirs[differs])
    return f"{apart.max(initial=0):.3g}\t{apart.sum() / ours.size:.2g}"


def compare(bench: Bench, name: str, chain: list[Work], scene: Scene) -> float:
    """Prints a row, and gives its ratio or NaN."""
    bench.memory.reset()
    tensors = tensors_of(bench, chain, scene)
    ours, our_ways = fastest(bench, [work.ours for work in chain], tensors)
    theirs, their_ways = fastest(bench, [work.theirs for work in chain], tensors) if bench.cv else (math.nan, [])
    apart = "-\t-"
    if not math.isnan(theirs / ours):
        # The fills differ, so that what neither library writes does not agree.
        results = (result_of(bench, ways, tensors[0], fill) for ways, fill in ((our_ways, 0), (their_ways, 0x55)))
        apart = gaps(*map(chain[-1].meaning, results))
    print(f"{name}\t{ours:.1f}\t{theirs:.1f}\t{theirs / ours:.2f}".replace("\tnan", "\t-"), apart, sep="\t", flush=True)
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--photograph", type=Path, help="a binary PPM to use in place of the synthetic scene")
    sets_of_cases = parser.add_mutually_exclusive_group()
    sets_of_cases.add_argument("--chains", action="store_true", help="time dependent chains of calls")
    sets_of_cases.add_argument("--operations", action="store_true", help="time the operations that serve cv::cuda")
    arguments = parser.parse_args()
    bench = Bench(C.CDLL(arguments.library), import_cvcuda(), CudaMemory(4 << 30))
    scene = partial(scenes.photograph, arguments.photograph) if arguments.photograph else scenes.synthetic
    rows = cvcuda_operations.rows if arguments.operations else cvcuda_rows.rows
    cases = cvcuda_rows.chains() if arguments.chains else {work.name: [work] for work in rows()}
    print("case\toxpp_us\tcvcuda_us\tcvcuda/oxpp\tlargest_gap\tmean_gap")
    ratios = [compare(bench, name, chain, scene) for name, chain in cases.items() if re.search(arguments.only, name)]
    if ratios := [ratio for ratio in ratios if not math.isnan(ratio)]:
        print(
            f"# {len(ratios)} cases: geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}"
        )


if __name__ == "__main__":
    main()
