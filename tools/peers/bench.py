#!/usr/bin/env python3
"""Times pipelines, preprocessing and the named resizes on the CPU, each beside what it replaces."""

import argparse
import ctypes
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np
from bindings import Convention, Filter, Oxpp, Size
from references import OPENCV_FILTERS, PILLOW_FILTERS, OpenCvChain, pillow_image

# A name, what is replaced, and oxpp's call.
Row = tuple[str, Callable[[], object], Callable[[], object]]
random = np.random.default_rng(1)

NPP_16F, OXPP_MEMORY_HOST = 8, 1


def pipelines(oxpp: Oxpp) -> Iterator[Row]:
    size = Size(3840, 2160)
    arrays = random.normal(0, 10, (3, size.height, size.width)).astype(np.float16)
    src, separate, fused = ((ctypes.c_void_p(array.ctypes.data), array.strides[0]) for array in arrays)
    steps, handle = oxpp.separate_steps("16f", src, separate, size), oxpp.pipeline(size, NPP_16F, OXPP_MEMORY_HOST)

    def five_calls() -> None:
        assert not any(step() for step in steps)

    def one_run() -> None:
        oxpp.call("oxppPipelineRun_Ctx", handle, *src, *fused, oxpp.context)

    five_calls()
    one_run()
    assert np.array_equal(*arrays[1:])
    yield "pipeline of five 16f steps, 3840x2160", five_calls, one_run
    oxpp.call("oxppPipelineDestroy", handle)


def batches(oxpp: Oxpp) -> Iterator[Row]:
    batch, chain = np.zeros((32, 3, 640, 640), np.float16), OpenCvChain(640)
    for width, height in [(1920, 1080), (1280, 720), (1600, 1200)]:
        frames = list(random.integers(0, 256, (32, height * 3 // 2, width, 1), np.uint8))
        yield (
            f"preprocess 32 NV12 {width}x{height}",
            lambda: chain.run(frames, batch),
            lambda: oxpp.preprocess(frames, batch, Convention.OPENCV, Filter.LINEAR),
        )


def resizes(oxpp: Oxpp) -> Iterator[Row]:
    for width, height, *size in [
        (1920, 1080, 640, 360),
        (1920, 1080, 224, 224),
        (500, 375, 341, 256),
        (640, 480, 1600, 1200),
    ]:
        for channels in 3, 1:
            src = random.integers(0, 256, (height, width, channels), np.uint8)
            dst, image = np.zeros((*size[::-1], channels), np.uint8), pillow_image(src)
            for filter in Filter.LINEAR, Filter.CUBIC, Filter.LANCZOS:
                name = f"{filter.name.lower()} C{channels} {width}x{height} to {size[0]}x{size[1]}"
                yield (
                    f"pillow {name}",
                    lambda: image.resize(size, PILLOW_FILTERS[filter]),
                    lambda: oxpp.resize(src, dst, Convention.PILLOW, filter),
                )
                yield (
                    f"opencv {name}",
                    lambda: cv2.resize(src, size, dst, interpolation=OPENCV_FILTERS[filter]),
                    lambda: oxpp.resize(src, dst, Convention.OPENCV, filter),
                )


def milliseconds(calls: list[Callable[[], object]]) -> list[float]:
    """The calls take turns, so that a noisy machine slows all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(16):
        for call, series in zip(calls, times):
            start = time.perf_counter()
            call()
            series.append((time.perf_counter() - start) * 1000)
    return [statistics.median(series[1:]) for series in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="liboxpp.so")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", default="", help="regex over the rows' names")
    args = parser.parse_args()
    os.environ["OXPP_NUM_THREADS"] = str(args.threads)
    cv2.setNumThreads(args.threads)
    oxpp, ratios = Oxpp(args.library), {}
    print("case\ttheirs_ms\tours_ms\ttheirs/ours")
    for rows in pipelines(oxpp), batches(oxpp), resizes(oxpp):
        for name, *calls in rows:
            if re.search(args.only, name):
                theirs, ours = milliseconds(calls)
                ratios.setdefault(name.split()[0], []).append(theirs / ours)
                print(f"{name}\t{theirs:.2f}\t{ours:.2f}\t{theirs / ours:.2f}", flush=True)
    for group, values in ratios.items():
        print(f"# {group}: {statistics.geometric_mean(values):.2f}x (worst {min(values):.2f}x), {args.threads} threads")


if __name__ == "__main__":
    main()
