#!/usr/bin/env python3
"""Compares labelling, compression and flood fill with OpenCV and NumPy. See README.md."""

import argparse
import ctypes as C
import itertools
import sys

import cv2
import numpy as np

from batches import STRUCTS
from regions import NORMS, SCENES, TYPE_NAMES, Pair, Placed, Regions, clouds
from runner import CudaMemory, HostMemory

SIZES = [(1, 1), (1, 70), (130, 1), (37, 5), (257, 129), (640, 480)]
FILLS = list(itertools.product(("", "Range", "Gradient"), ("", "Boundary"), TYPE_NAMES, (1, 3)))


def first_pixels(image: np.ndarray, neighbours: int) -> np.ndarray:
    """OpenCV labels one value at a time."""
    numbers, used = np.zeros(image.shape, "i4"), 0
    for value in range(image.max() + 1):
        count, own = cv2.connectedComponents((image == value).astype("u1"), connectivity=neighbours)
        numbers += np.where(own, own + used, 0)
        used += count
    first = np.full(used, image.size, "u4")
    np.minimum.at(first, numbers.ravel(), np.arange(image.size, dtype="u4"))
    return first[numbers]


def ranks(labels: np.ndarray) -> np.ndarray:
    return (np.cumsum(labels.ravel() == np.arange(labels.size)) - 1)[labels]


def check_labels(regions: Regions, image: np.ndarray, neighbours: int, turn: int) -> None:
    dtype, margin, count = np.dtype(list(TYPE_NAMES)[turn % 3]), turn // 3 % 2 * 3, C.c_int()
    src = Placed(regions.memory, image.astype(dtype) << dtype.type(8 * dtype.itemsize - 1), margin)
    dst, want = Placed(regions.memory, np.zeros(image.shape, "u4"), margin), first_pixels(image, neighbours)
    assert regions.label(src, dst, neighbours)() == 0 and np.array_equal(dst.read(), want), "labels"
    want = ranks(want)
    assert regions.compress(dst, count)() == 0 and np.array_equal(dst.read(), want), "compressed labels"
    assert count.value == want.max() + 1, "count"


def check_batch(regions: Regions, images: list[np.ndarray], form: str, dtype: str) -> None:
    memory, count = regions.memory, len(images)
    sources = [Placed(memory, image.astype(dtype), 1) for image in images]
    labels = [Placed(memory, np.zeros(image.shape, "u4"), 2) for image in images]
    counts = Placed(memory, np.zeros((1, count), "u4"))
    largest = Pair(*np.max([image.shape for image in images], axis=0)[::-1].tolist())

    def listed(entries: list[tuple], fields: int = 3) -> C.c_void_p:
        dtype = np.dtype(STRUCTS["NppiImageDescriptor"][:fields], align=True)
        return C.c_void_p(memory.upload(np.array(entries, dtype).view("u1")))

    src, dst = (
        listed([(p.arguments[0].value, p.arguments[1], (p.size.v0, p.size.v1) if form else 0) for p in placed])
        for placed in (sources, labels)
    )
    name = f"nppiLabelMarkersUFBatch_{TYPE_NAMES[dtype].removesuffix('32u')}32u_C1R{form}_Ctx"
    assert regions.bound(name, src, dst, count, largest, NORMS[8])() == 0
    wanted = [first_pixels(image, 8) for image in images]
    assert all(np.array_equal(got.read(), want) for got, want in zip(labels, wanted)), name

    sizes = [regions.scratch_bytes("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", image.size) for image in images]
    buffers = listed([(memory.reserve(size, 0xA5), size) for size in sizes], 2)
    name = f"nppiCompressMarkerLabelsUFBatch_32u_C1IR{form}_Ctx"
    assert regions.bound(name, dst, buffers, counts.arguments[0], count, largest, max(sizes))() == 0
    assert all(np.array_equal(got.read(), ranks(want)) for got, want in zip(labels, wanted)), name
    assert counts.read().tolist() == [[ranks(want).max() for want in wanted]], name


def check_fill(regions: Regions, scene: np.ndarray, neighbours: int, turn: int) -> None:
    """The new values pass the range and gradient tests themselves."""
    (kind, boundary, dtype, channels), random = FILLS[turn % len(FILLS)], np.random.default_rng(turn)
    height, width = scene.shape
    image = scene[..., None] * 60 + random.integers(100, 110 if kind else 101, (height, width, channels), "u1")
    x, y = int(random.integers(width)), int(random.integers(height))
    seed = image[y, x].astype(int)
    below, above = (random.integers(7, 12, (2, channels)) if kind else np.zeros((2, channels), int)).tolist()
    mask, flags = (
        np.zeros((height + 2, width + 2), "u1"),
        neighbours | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY,
    )
    pixels, _, _, (left, top, across, down) = cv2.floodFill(image, mask, (x, y), 0, below, above, flags)

    unit, inside = np.iinfo(dtype).max // 255, mask[1:-1, 1:-1]
    values = {"": [], "Range": [seed - below, seed + above], "Gradient": [below, above]}[kind] + [seed + 1, seed - 1]
    values = np.array(values[: None if boundary else -1]) * unit
    want = image.astype(dtype) * np.dtype(dtype).type(unit)
    placed = Placed(regions.memory, want if channels == 3 else want[..., 0], turn % 5)
    want[inside != 0] = (seed + 1) * unit
    if boundary:
        core = cv2.erode(inside, np.ones((3, 3), "u1"))
        want[inside != core] = (seed - 1) * unit
    values, report = (values if channels == 3 else values[:, 0]).tolist(), (C.c_uint * 8)()
    assert regions.fill(kind + boundary, placed, (x, y), values, neighbours, report)() == 0
    assert np.array_equal(placed.read().ravel(), want.ravel()), f"fill {kind}{boundary} of {dtype} C{channels}"
    box = [left, top, left + across - 1, top + down - 1]
    assert list(report) == [*box, pixels, *seed * unit, 0, 0][:8], f"report {list(report)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--size", type=int, nargs=2, help="one size, in place of the small ones")
    args = parser.parse_args()
    regions = Regions(args.library, CudaMemory(2 << 30) if args.memory == "cuda" else HostMemory())
    scenes, checks = SCENES, []
    cases = itertools.product([args.size] if args.size else SIZES, scenes, (4, 8))
    for turn, (size, name, neighbours) in enumerate(cases):
        image, turn = scenes[name](*size).astype("u1"), turn + turn // len(FILLS)
        checks += [
            (f"{name} of {size}, {neighbours}", check, image, neighbours, turn) for check in (check_labels, check_fill)
        ]
    for form, dtype in itertools.product(("", "_Advanced"), TYPE_NAMES):
        sizes = [(300, 70), (5, 131), (129, 3)] if form else [(300, 70)] * 3
        checks.append(
            ("batch", check_batch, [clouds(*size) // (40 + 9 * i) for i, size in enumerate(sizes)], form, dtype)
        )
    failed = 0
    for title, check, *arguments in checks:
        regions.memory.reset()
        try:
            check(regions, *arguments)
        except AssertionError as error:
            failed += 1
            print(f"{title}: {check.__name__} FAILED: {error}")
    print(f"{len(checks) - failed} of {len(checks)} results are right")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
