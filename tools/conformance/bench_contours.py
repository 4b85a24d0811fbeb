#!/usr/bin/env python3
"""Times the watershed and contours beside NPP on the GPU, or beside OpenCV on the CPU. See README.md."""

import argparse
import ctypes as C
import math
import re
import sys
import time
from collections.abc import Callable

import cv2
import numpy as np

from bench_regions import best_of
from contours import INFO, LISTS, SQUARES, WATERSHED, contour_values, watershed_values
from regions import SCENES, clouds, photograph
from right_contours import Calls, contour_finder, dense_labels
from runner import CudaMemory, HostMemory, Library, Memory

# NPP's lists need more records than its manual says.
SPARE_RECORDS = 1 << 14
Timer = Callable[..., float]


def timer(memory: Memory, clock: Callable[[], float], turns: int) -> Timer:
    def timed(call: Callable[[], object], before: Callable[[], object] = lambda: None, turns: int = turns) -> float:
        """Microseconds until the device has finished."""
        return best_of(lambda: (call(), memory.finish()), lambda: (before(), memory.finish()), turns, clock)

    return timed


def watershed(library: Library, memory: Memory, timed: Timer, grey: np.ndarray) -> float:
    calls = Calls(library, memory, lambda calls: watershed_values(calls.symbol, grey, 0, 0))
    fresh = {}
    return timed(
        lambda: calls(WATERSHED.format(8), **fresh), lambda: fresh.update(pSrcDst=C.c_void_p(memory.upload(grey)))
    )


def lists(library: Library, memory: Memory, timed: Timer, labels: np.ndarray) -> list[float]:
    calls = Calls(
        library, memory, lambda _: contour_values(labels, first=min(int(labels.max()), 1), spare=SPARE_RECORDS)
    )
    # NPP takes most of a second for its lists.
    return [
        timed(lambda n=name: calls(n), turns=1 if (library.path, name) == ("npp", LISTS) else 4)
        for name in (INFO, LISTS, SQUARES.format(32))
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--size", type=int, nargs=2, default=(3840, 2160))
    parser.add_argument("--only", default="", help="regex over SCENE:watershed, SCENE:contours and SCENE:lists")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--npp", default="npp", help="a folder with another release of NPP")
    args = parser.parse_args()
    (width, height), on_gpu, tile = args.size, args.memory == "cuda", photograph(512, 512)
    memory, ours = CudaMemory(512 * width * height + (64 << 20)) if on_gpu else HostMemory(), Library(args.library)
    timed = timer(memory, time.thread_time if args.threads == 1 and not on_gpu else time.perf_counter, 7)
    C.CDLL(args.library).oxppSetNumThreads(args.threads), cv2.setNumThreads(args.threads)
    greys = {
        "photograph": photograph,
        "enlarged": lambda *size: cv2.resize(tile, size, interpolation=cv2.INTER_CUBIC),
        "clouds": clouds,
    }
    print("scene\tcall\tpeer_us\tours_us\tpeer/ours")
    for name, scene in (SCENES | greys).items():
        wanted = [call for call in ("watershed", "contours", "lists") if re.search(args.only, f"{name}:{call}")]
        if not wanted:
            continue
        memory.reset()
        grey, rows = scene(width, height).astype("u1"), []
        # NPP takes minutes on some of the artificial scenes.
        mask, npp = (
            (grey > 127 if name in greys else grey).astype("u1"),
            Library(args.npp) if on_gpu and name in greys else None,
        )
        if "watershed" in wanted:
            rows += [
                ("watershed", *(watershed(each, memory, timed, grey) if each else math.nan for each in (npp, ours)))
            ]
        if "contours" in wanted:
            theirs = lambda mask=mask: cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)  # noqa: E731
            rows += [("contours", timed(theirs, turns=3), timed(contour_finder(args.library, memory, mask)))]
        if "lists" in wanted:
            own, peer = (
                lists(each, memory, timed, dense_labels(mask)) if each else [math.nan] * 3 for each in (ours, npp)
            )
            rows += zip(("info", "lists", "marching squares"), peer, own)
        for call, peer, own in rows:
            print(f"{name}\t{call}\t{peer:.0f}\t{own:.0f}\t{peer / own:.2f}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
