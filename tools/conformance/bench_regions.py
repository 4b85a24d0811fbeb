#!/usr/bin/env python3
"""Times labelling, compression and flood fill beside NPP on the GPU, or beside OpenCV on the CPU. See README.md."""

import argparse
import ctypes as C
import itertools
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from bench import microseconds
from regions import SCENES, Placed, Regions
from runner import CudaMemory, HostMemory

# So many sets of 4K images do not fit in the GPU's cache.
GPU_SETS = 4
Rows = Iterator[tuple[str, float, float]]


def seed_of(image: np.ndarray, neighbours: int) -> tuple[int, int]:
    """A pixel of the largest region of ones."""
    labels = cv2.connectedComponents(image, connectivity=neighbours)[1].ravel()
    y, x = divmod(int(np.argmax(labels == 1 + np.bincount(labels)[1:].argmax())), image.shape[1])
    return x, y


def best_of(call: Callable[[], object], before: Callable[[], object], turns: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(turns):
        before()
        start = clock()
        call()
        times.append(clock() - start)
    return min(times) * 1e6


def on_gpu(both: list[Regions], image: np.ndarray, neighbours: int) -> Rows:
    """Fills go from 1 to 2 and back. A compression returns its count to the host, so is timed by the clock."""
    memory, seed = both[0].memory, seed_of(image, neighbours)
    sets = [(Placed(memory, image), Placed(memory, np.zeros(image.shape, "u4"))) for _ in range(GPU_SETS)]

    def queued(calls: list[Callable[[], int]]) -> float:
        return microseconds(memory, calls, 3, 1500)

    def compress(regions: Regions) -> float:
        label = both[1].label(*sets[0], neighbours)
        return best_of(
            regions.compress(sets[0][1], C.c_int()), lambda: (label(), memory.finish()), 5, time.perf_counter
        )

    yield "label", *(queued([regions.label(*pair, neighbours) for pair in sets] * 2) for regions in both)
    yield "compress", *map(compress, both)
    fills = [[r.fill("", src, seed, [value], neighbours) for value in (2, 1) for src, _ in sets] for r in both]
    # NPP's fills may change the images, so they go last.
    ours = queued(fills[1])
    yield "fill", queued(fills[0]), ours


def on_cpu(regions: Regions, image: np.ndarray, neighbours: int, clock: Callable[[], float]) -> Rows:
    """OpenCV labels only the ones. It numbers them densely, as labelling and compression do together."""
    src, dst = Placed(regions.memory, image), Placed(regions.memory, np.zeros(image.shape, "u4"))
    seed, theirs, numbers = seed_of(image, neighbours), image.copy(), np.zeros(image.shape, "i4")
    label, compress = regions.label(src, dst, neighbours), regions.compress(dst, C.c_int())
    fills = [regions.fill("", src, seed, [value], neighbours) for value in (2, 1)]
    their_fills = [lambda v=value: cv2.floodFill(theirs, None, seed, v, flags=neighbours) for value in (2, 1)]
    their_labels = [lambda: cv2.connectedComponents(image, numbers, neighbours)] * 2
    turns = 3 if image.size > 1 << 20 else 20
    for name, *pairs in [
        ("label", their_labels, [label] * 2),
        ("label and compress", their_labels, [lambda: (label(), compress())] * 2),
        ("fill", their_fills, fills),
    ]:
        times = [[best_of(second, first, turns, clock) for first, second in pairs] for _ in range(2)]
        yield name, *np.min(times, axis=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--size", type=int, nargs=2, default=(3840, 2160))
    parser.add_argument("--only", default="", help="regex over SCENE:NEIGHBOURS")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    memory = CudaMemory(4 << 30) if args.memory == "cuda" else HostMemory()
    ours, scenes, ratios = Regions(args.library, memory), SCENES, {}
    C.CDLL(args.library).oxppSetNumThreads(args.threads)
    if args.memory == "host":
        cv2.setNumThreads(args.threads)
    print("scene\tneighbours\tcall\tpeer_us\tours_us\tpeer/ours")
    for name, neighbours in itertools.product(scenes, (4, 8)):
        if not re.search(args.only, f"{name}:{neighbours}"):
            continue
        memory.reset()
        image = scenes[name](*args.size).astype("u1")
        if args.memory == "cuda":
            rows = on_gpu([Regions("npp", memory), ours], image, neighbours)
        else:
            rows = on_cpu(ours, image, neighbours, time.thread_time if args.threads == 1 else time.perf_counter)
        for call, peer, own in rows:
            print(f"{name}\t{neighbours}\t{call}\t{peer:.1f}\t{own:.1f}\t{peer / own:.2f}", flush=True)
            ratios.setdefault(call, []).append(peer / own)
    for call, found in ratios.items():
        print(f"# {call}: {statistics.geometric_mean(found):.2f}x the peer (worst {min(found):.2f}x)")
    return int(any(math.isnan(ratio) for found in ratios.values() for ratio in found))


if __name__ == "__main__":
    sys.exit(main())
