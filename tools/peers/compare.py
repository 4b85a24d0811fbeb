#!/usr/bin/env python3
"""Compares the named resizes and preprocessing with the installed Pillow and OpenCV.

usage: compare.py LIBRARY host|cuda [ROUNDS]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np
import PIL
from bindings import Convention, Filter, Oxpp
from references import OPENCV_FILTERS, PILLOW_FILTERS, PILLOW_VERSION, OpenCvChain, pillow_image, pillow_resized

PILLOW = Convention.PILLOW if PILLOW_VERSION >= (13, 0) else Convention.PILLOW_12
# Source and output, as width and height: whole ratios, one axis alone, single pixels and extreme ratios.
SIZES = [
    (5, 1, 3, 1),
    (1, 1, 70, 9),
    (70, 9, 1, 1),
    (640, 360, 320, 180),
    (333, 111, 111, 37),
    (64, 64, 128, 128),
    (200, 131, 200, 77),
    (200, 131, 301, 131),
    (97, 55, 97, 55),
    (1920, 1080, 224, 224),
    (3000, 40, 7, 300),
    (40, 3000, 300, 7),
]

# What was compared, its largest difference, and the most that is allowed.
Difference = tuple[str, float, float]
random = np.random.default_rng(1)


def noise(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """A third is black or white, so that filters overshoot."""
    white = 1 if dtype is np.float32 else np.iinfo(dtype).max
    return (random.uniform(-0.25, 1.25, shape).clip(0, 1) * white).astype(dtype)


def largest(ours: np.ndarray, theirs: object) -> float:
    return float(np.abs(ours.astype(np.float64) - np.asarray(theirs).reshape(ours.shape)).max())


def resizes(oxpp: Oxpp, width: int, height: int, *size: int) -> Iterator[Difference]:
    for dtype, channels in [(np.uint8, 1), (np.uint8, 3), (np.uint8, 4), (np.float32, 1)]:
        src, dst = noise((height, width, channels), dtype), noise((*size[::-1], channels), dtype)
        for filter in Filter:
            name, exact = f"{filter.name} {dtype.__name__}", filter == Filter.NEAREST
            theirs = pillow_resized(src, size, filter)
            limit = 0 if exact or dtype is np.uint8 else 1e-5
            yield f"Pillow {name}", largest(oxpp.resize(src, dst, PILLOW, filter), theirs), limit
            theirs = cv2.resize(src, size, interpolation=OPENCV_FILTERS[filter])
            # OpenCV keeps positions in floats, and its area leaves out slivers of a thousandth of a pixel.
            limit = 0 if exact else 1 if dtype is np.uint8 else 2e-3
            yield f"OpenCV {name}", largest(oxpp.resize(src, dst, Convention.OPENCV, filter), theirs), limit


def batches(oxpp: Oxpp) -> Iterator[Difference]:
    sizes = [(640, 480), (334, 1000), (100, 62), (1920, 1080)]
    ours, theirs = np.zeros((2, len(sizes), 3, 224, 224), np.float16)

    # As torchvision's Resize(256), CenterCrop(224) and ToTensor are defined.
    frames = [noise((height + 1, width + 1, 3), np.uint8) for width, height in sizes]
    for frame, result in zip(frames, theirs):
        image = pillow_image(frame)
        image = image.resize([side * 256 // min(image.size) for side in image.size], PILLOW_FILTERS[Filter.CUBIC])
        left, top = (round((side - 224) / 2) for side in image.size)
        result[:] = np.asarray(image)[top : top + 224, left : left + 224].transpose(2, 0, 1) / 255
    yield "Pillow batch", largest(oxpp.preprocess(frames, ours, PILLOW, Filter.CUBIC, 256), theirs), 0

    # OpenCV raises luma below 16 to that. Its colours and its resize may each be a level off.
    frames = [random.integers(16, 256, (height * 3 // 2, width, 1), np.uint8) for width, height in sizes]
    oxpp.preprocess(frames, ours, Convention.OPENCV, Filter.LINEAR)
    yield "OpenCV batch", round(255 * largest(ours, OpenCvChain(224).run(frames, theirs))), 2


def main() -> int:
    oxpp, rounds = Oxpp(sys.argv[1], on_gpu=sys.argv[2] == "cuda"), int((sys.argv[3:] or [60])[0])
    sizes = SIZES + [tuple(map(int, np.exp(random.uniform(0, 6.3, 4)))) for _ in range(rounds)]
    cases = [(size, difference) for size in sizes for difference in resizes(oxpp, *size)]
    worst, failures = defaultdict(float), 0
    for size, (name, difference, limit) in cases + [("", difference) for difference in batches(oxpp)]:
        worst[name] = max(worst[name], difference)
        if not difference <= limit:
            failures += 1
            print(f"FAILED: {name} {size} differs by {difference}")
    print(*(f"{name:24} differs by at most {difference:.2g}" for name, difference in sorted(worst.items())), sep="\n")
    print(f"{len(sizes)} sizes beside Pillow {PIL.__version__} and OpenCV {cv2.__version__}: {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
