#!/usr/bin/env python3
"""Times distances, lines and descriptors beside NPP on the GPU, or beside OpenCV on the CPU. See README.md."""

import argparse
import ctypes as C
import os
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from detection import Detector, Prepared
from regions import photograph
from runner import CudaMemory, HostMemory

SIZES = (640, 480), (3840, 2160)
Workload = tuple[str, Callable[[Detector], Prepared], Callable[[], Any] | None]


def workloads(width: int, height: int) -> Iterator[Workload]:
    grey, random = photograph(width, height), np.random.default_rng(1)
    masks = {"photograph": grey > 128, "noise": random.random(grey.shape, "f4") < 0.5}
    masks["few sites"] = random.random(grey.shape, "f4") > 1e-4
    masks["one site"] = np.arange(grey.size).reshape(grey.shape) > 0
    out = np.zeros(grey.shape, "f4")
    for name, mask in masks.items():
        opencv = partial(cv2.distanceTransform, mask.view("u1"), cv2.DIST_L2, cv2.DIST_MASK_PRECISE, out)
        yield f"distance, {name}", partial(Detector.distance, src=mask.view("u1"), dtype="f4", values=(0, 0)), opencv
    mask = masks["photograph"]
    yield "distance and sites", lambda d: d.distance(mask.view("u1"), "f4", (0, 0), sites=True), None
    yield "signed distance", lambda d: d.distance(mask.astype("f4"), "f4", (0.5, 0, 0)), None
    smooth = np.clip((grey.astype("i2") - 120) * 16, 0, 255).astype("u1")
    yield "antialiased distance", lambda d: d.distance(smooth, "f8", (0, 0), smooth=True), None

    edges, votes = cv2.Canny(grey, 100, 200), height // 4
    yield "Hough", lambda d: d.hough(edges, (1, 1), votes), lambda: cv2.HoughLines(edges, 1, np.pi / 180, votes)

    # NPP refuses windows beyond the first quarter of a row of bytes.
    corners = [(i % 8 * (width // 4 - 64) // 8, i // 8 * (height - 128) // 16) for i in range(128)]
    for count in (1, 128):
        yield f"HOG of {count}", partial(Detector.hog, src=grey, corners=corners[:count], window=(64, 128)), None


def microseconds(
    work: Callable[[], Any], finish: Callable[[], Any], clock: Callable[[], float], seconds: float
) -> float:
    """The best of three turns, each of as many calls as take about `seconds`."""

    def turn(calls: int) -> float:
        start = clock()
        for _ in range(calls):
            work()
        finish()
        return (clock() - start) / calls

    turn(1)
    calls = max(1, int(seconds / turn(1)))
    return min(turn(calls) for _ in range(3)) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", default="", help="regex over the workloads")
    args = parser.parse_args()
    on_gpu = args.memory == "cuda"
    memory = CudaMemory(1 << 31) if on_gpu else HostMemory()
    C.CDLL(os.path.abspath(args.library)).oxppSetNumThreads(args.threads)
    cv2.setNumThreads(args.threads)
    clock = time.thread_time if args.threads == 1 and not on_gpu else time.perf_counter
    measure = partial(microseconds, finish=memory.finish, clock=clock, seconds=0.005 if on_gpu else 0.02)
    print(f"workload\tsize\toxpp us\t{'NPP' if on_gpu else 'OpenCV'} us\tratio")
    for width, height in SIZES:
        for name, prepare, opencv in workloads(width, height):
            if re.search(args.only, name):
                ours = measure(prepare(Detector(args.library, memory)).run)
                peer = prepare(Detector("npp", memory)).run if on_gpu else opencv
                theirs = measure(peer) if peer else np.nan
                print(f"{name}\t{width}x{height}\t{ours:.1f}\t{theirs:.1f}\t{theirs / ours:.1f}", flush=True)


if __name__ == "__main__":
    main()
