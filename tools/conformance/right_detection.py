#!/usr/bin/env python3
"""Checks distances, lines and descriptors against SciPy, OpenCV, geometry and the formulas of NPP's manual.

With GPU memory, each result must also have the CPU's bits.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import cv2
import numpy as np
from scipy import ndimage

from detection import SUFFIXES, Detector, Prepared
from regions import photograph
from runner import CudaMemory, HostMemory

Run = Callable[[Callable[[Detector], Prepared]], Any]
SIZES = [(1, 1), (1, 70), (70, 1), (5, 3), (33, 65), (333, 77), (641, 479), (4500, 9), (9, 4500)]
LARGE_SIZES = [(3840, 2160), (7680, 4320)]
RANDOM = np.random.default_rng(22)


def site_masks(width: int, height: int) -> Iterator[np.ndarray]:
    y, x = np.ogrid[:height, :width]
    yield photograph(width, height) <= 128
    yield RANDOM.random((height, width)) < 0.001
    if (width, height) not in LARGE_SIZES:
        yield RANDOM.random((height, width)) < 0.5
        yield (np.hypot(x - width / 2, y - height / 2) + 6 * np.arctan2(y - height / 2, x - width / 2)) % (
            12 * np.pi
        ) < 1
        yield x + y == 0


def exact_distances(run: Run, sizes: list[tuple[int, int]]) -> None:
    for sites in (mask for size in sizes for mask in site_masks(*size) if mask.any()):
        src, want = np.where(sites, 3, 9).astype("u1"), ndimage.distance_transform_edt(~sites)
        places, again, offsets, got = run(lambda d, src=src: d.distance(src, "f4", (2, 3), sites=True))
        assert np.array_equal(got, want.astype("f4")), f"distances of {src.shape}"
        assert np.array_equal(places, again) and sites[places[..., 1], places[..., 0]].all()
        assert np.array_equal(places + offsets, np.dstack(np.indices(src.shape, "i2")[::-1]))
        assert np.array_equal(np.sqrt(np.square(offsets, dtype="i4").sum(2)), want)


def every_type(run: Run) -> None:
    sites = RANDOM.random((45, 70)) < 0.01
    want = ndimage.distance_transform_edt(~sites)
    for source, out, name in product(map(np.dtype, SUFFIXES), ("u2", "f4", "f8"), ("", "Abs")):
        if source.kind != "f" or out == "f8":
            value = 100 if source.kind == "u" else -100
            src = np.where(sites, value, value + RANDOM.choice([-1, 1], sites.shape)).astype(source)
            call = lambda d, a=(src, out, (value, value), name, True): d.distance(*a)  # noqa: E731
            places, _, offsets, got = run(call)
            ways = np.dstack(np.indices(src.shape)[::-1]) - places
            assert np.array_equal(got, want.astype(out)) and np.array_equal(offsets, abs(ways) if name else ways)


def no_site(run: Run) -> None:
    for out, far in (("u2", 65535), ("f4", np.inf), ("f8", np.inf)):
        places, _, offsets, got = run(lambda d, out=out: d.distance(np.ones((70, 90), "u1"), out, (0, 0), sites=True))
        assert (got == far).all() and (places == -1).all() and (offsets == -32768).all()
    for value, far in ((0, -np.inf), (1, np.inf)):
        assert (run(lambda d, v=value: d.distance(np.full((9, 40), v, "f4"), "f4", (0.5, 0, 0))) == far).all()


def signed_distances(run: Run) -> None:
    """Of whole pixels they are SciPy's, to the pixels' sides. Those of a disc that covers parts of pixels are known."""
    inside = photograph(333, 201) > 128
    want = np.where(inside, ndimage.distance_transform_edt(inside) - 0.5, 0.5 - ndimage.distance_transform_edt(~inside))
    for (source, out), name in product((("f4", "f4"), ("f4", "f8"), ("f8", "f8")), ("", "Abs")):
        call = lambda d, a=(np.where(inside, 1, 0.2).astype(source), out, (0.3, 0, 0), name, True): d.distance(*a)  # noqa: E731
        places, _, _, got = run(call)
        assert np.allclose(got, want, 1e-6, 0) and (inside[places[..., 1], places[..., 0]] != inside).all()

    def disc(shift: tuple[float, float] = (0, 0), fine: int = 1) -> np.ndarray:
        y, x = ((np.arange(side * fine) + 0.5) / fine - 0.5 for side in (150, 200))
        return 50.3 - np.hypot(x + shift[0] - 90.2, y[:, None] + shift[1] - 70.6)

    coverage = (disc(fine=16) > 0).reshape(150, 16, 200, 16).mean((1, 3))
    for (smooth, mean, worst), shift in product(((False, 0.1, 0.8), (True, 0.05, 0.5)), ((0, 0), (0.25, -0.4))):
        error = abs(run(lambda d, s=shift, a=smooth: d.distance(coverage, "f8", (0, *s), smooth=a)) - disc(shift))
        assert error.mean() < mean and error.max() < worst, f"errors of {error.mean()} and {error.max()}"
    for source, sign in product(map(np.dtype, SUFFIXES), (1, -1)):
        white = 1 if source.kind == "f" else np.iinfo(source).max
        src, values = (coverage * white + 0.5 * (white > 1)).astype(source), (0, 0) if sign > 0 else (white, white)
        error = abs(run(lambda d, a=(src, "f8", values): d.distance(*a, smooth=True)) - np.maximum(sign * disc(), 0))
        assert error.mean() < 0.05 and error.max() < 0.5, f"errors of {error.mean()} and {error.max()} in {source}"


def drawn_lines(run: Run) -> None:
    """The formula in NPP's manual turns each line back into the one that was drawn, and OpenCV finds the same."""
    width, height = 400, 300
    src, drawn = np.zeros((height, width), "u1"), [(150, 30), (200, 90), (-40, 138)]
    y, x = np.ogrid[:height, :width]
    for rho, theta in drawn:
        src[abs(x * np.cos(np.radians(theta)) + y * np.sin(np.radians(theta)) - rho) <= 0.5] = 255
    peer = cv2.HoughLines(src, 1, np.pi / 180, 150).reshape(-1, 2) * (1, 180 / np.pi)
    assert sorted(map(tuple, np.round(peer))) == sorted(drawn)
    for steps in ((1, 1), (0.5, 0.5), (2, 2), (0.3, 3), (2.9, 0.6)):
        rho, theta = run(lambda d, steps=steps: d.hough(src, steps, 75 if steps[0] < 1 else 150)).T
        rows = np.ceil(np.sqrt(2) * width / min(steps[0], 1))
        rho = rho - rows // 2 + width // 2 * np.cos(np.radians(theta)) + height // 2 * np.sin(np.radians(theta))
        gaps = np.array([np.maximum(abs(rho - r) / (1 + steps[0]), abs(theta - t) / steps[1]) for r, t in drawn])
        assert (gaps.min(1) < 1).all(), f"with steps of {steps} the lines are {rho}, {theta}"


def counted_lines(run: Run, sizes: list[tuple[int, int]]) -> None:
    for width, height in sizes:
        src = (
            cv2.Canny(photograph(width, height), 100, 200)
            if min(width, height) > 9
            else np.full((height, width), 255, "u1")
        )
        (y, x), span, threshold = (
            np.nonzero(src),
            np.sqrt(np.float32(2)) * np.float32(max(width, height)),
            1 + height // 8,
        )
        x, y, bins = (x - width // 2).astype("f4"), (y - height // 2).astype("f4"), int(np.ceil(span))
        normals = np.sin(np.radians([(90 - theta, 90 - abs(90 - theta)) for theta in range(180)])).astype("f4")
        places = (np.clip((x * across + y * down + span / 2).astype("i4"), 0, bins - 1) for across, down in normals)
        votes = np.array([np.bincount(place, minlength=bins) for place in places])
        theta, rho = np.nonzero((votes >= threshold) & (votes == ndimage.maximum_filter(votes, 5, mode="constant")))
        want = np.stack([rho, theta], 1)[np.argsort(-votes[theta, rho], kind="stable")]
        for most in (5, 200000):
            got = run(lambda d, a=(src, (1, 1), threshold, most): d.hough(*a))
            assert np.array_equal(got, want[:most]), f"lines of {src.shape}"
        region = (bins // 3, 45, bins // 2, 90)
        got = run(lambda d, a=(src, (1, 1), threshold, 200000, region): d.hough(*a))
        assert np.array_equal(got, want[((want >= region[:2]) & (want <= region[2:])).all(1)])


def described(src: np.ndarray, corner: tuple[int, int], window: tuple[int, int], cell: int, bins: int) -> np.ndarray:
    padded = np.pad(np.atleast_3d(src).astype("f8"), ((1, 1), (1, 1), (0, 0)), "edge")
    padded = padded[corner[1] :, corner[0] :][: window[1] + 2, : window[0] + 2]
    gradients = padded[1:-1, 2:] - padded[1:-1, :-2] + 1j * (padded[2:, 1:-1] - padded[:-2, 1:-1])
    gradients = np.take_along_axis(gradients, (gradients * gradients.conj()).real.argmax(2)[..., None], 2)
    gaps = (np.angle(gradients) / np.pi * bins - np.arange(bins) + bins / 2) % bins - bins / 2
    votes = abs(gradients) * np.maximum(1 - abs(gaps), 0)
    cells = votes.reshape(window[1] // cell, cell, -1, cell, bins).sum((1, 3))
    blocks = np.lib.stride_tricks.sliding_window_view(cells, (2, 2), (0, 1))
    blocks = blocks / np.maximum(np.sqrt((blocks**2).sum((2, 3, 4), keepdims=True)), 1e-30)
    return blocks.transpose(0, 3, 1, 4, 2).reshape(2 * len(blocks), -1, bins)


def descriptors(run: Run) -> None:
    grey = photograph(333, 260)
    configs = [((64, 128), 8, 9), ((4, 4), 2, 2), ((320, 64), 16, 16), ((90, 50), 5, 7)]
    for source, channels, (window, cell, bins) in product(("u1", "u2", "i2", "f4"), (1, 3), configs):
        src = grey if channels == 1 else np.dstack([grey, grey[::-1], grey[:, ::-1]])
        src = (src.astype("i4") * {"u2": 257, "i2": -100}.get(source, 1)).astype(source)
        corners = [(0, 0), (333 - window[0], 260 - window[1]), (5, 3)] * (100 if window == (4, 4) else 1)
        got = run(lambda d, a=(src, corners, window, cell, bins): d.hog(*a))
        want = {corner: described(src, corner, window, cell, bins) for corner in set(corners)}
        assert np.allclose(got, [want[corner] for corner in corners], 0, 1e-5), f"{window} of {src.dtype}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--large", action="store_true", help="add 4K and 8K images")
    args = parser.parse_args()
    memories = [HostMemory(), *([CudaMemory()] if args.memory == "cuda" else [])]
    detectors = [Detector(args.library, memory, margin=3) for memory in memories]

    def run(prepare: Callable[[Detector], Prepared]) -> Any:
        results = [detector.result(prepare(detector)) for detector in detectors]
        for parts in zip(*(result if isinstance(result, list) else [result] for result in results)):
            assert parts[0].tobytes() == parts[-1].tobytes(), "the devices differ"
        return results[-1]

    sizes = SIZES + LARGE_SIZES * args.large
    exact_distances(run, sizes)
    counted_lines(run, sizes[: len(SIZES) + 1])
    for check in (every_type, no_site, drawn_lines, descriptors, signed_distances):
        check(run)
    print("distances, lines and descriptors are right")
    return 0


if __name__ == "__main__":
    sys.exit(main())
