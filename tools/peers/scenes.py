"""What the timed calls read: pictures, a matrix and maps."""

import re
from functools import cache
from pathlib import Path

import numpy as np


@cache
def synthetic(height: int, width: int, channels: int) -> np.ndarray:
    """Smooth shapes with some noise. Flat or random images would flatter or hurt medians, histograms and labelling."""
    random, (y, x) = np.random.default_rng(1), np.ogrid[:height, :width]
    wave = lambda at, length: np.sin(at / length + 3 * np.sin(at / (7 * length))).astype("f4")  # noqa: E731
    smooth = np.stack([128 + 100 * wave(x, 19 + 4 * c) * wave(y, 23 - 3 * c) for c in range(channels)], axis=-1)
    return (smooth + random.integers(-12, 13, smooth.shape, "i1")).astype("u1")


@cache
def photograph(path: Path, height: int, width: int, channels: int) -> np.ndarray:
    """A binary PPM of bytes, mirrored to fill the size. The channels are blue, green, red and blue again."""
    data = path.read_bytes()
    header = re.match(rb"P6\s+(\d+)\s+(\d+)\s+255\s", data)
    if not header:
        raise SystemExit(f"{path} is not a binary PPM of bytes without comments")
    columns, rows = map(int, header.groups())
    pixels = np.frombuffer(data, "u1", rows * columns * 3, header.end()).reshape(rows, columns, 3)
    pixels = pixels[:height, :width, [2, 1, 0, 2][:channels]]
    return np.pad(pixels, ((0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)), "symmetric")


def turn(sides: tuple[int, int], kind: str) -> np.ndarray:
    """15 degrees about the centre, in two rows if `kind` is "affine", and in three if it is "perspective"."""
    cos, sin, centre = np.cos(np.pi / 12), np.sin(np.pi / 12), np.array(sides) / 2
    rotation = np.array([[cos, sin], [-sin, cos]])
    matrix = np.column_stack([rotation, centre - rotation @ centre])
    return np.vstack([matrix, [1e-5, 1e-5, 1]]) if kind == "perspective" else matrix


def barrel(sides: tuple[int, int], strength: float) -> list[np.ndarray]:
    """Maps of x, of y, and of both. With a negative strength they reach beyond the source."""
    (width, height), (y, x) = sides, np.indices(sides[::-1], "f4")[..., None]
    shrink = 1 - strength * ((x / width - 0.5) ** 2 + (y / height - 0.5) ** 2)
    x, y = (x - width / 2) * shrink + width / 2, (y - height / 2) * shrink + height / 2
    return [x, y, np.concatenate([x, y], axis=-1)]


def bell(side: int, sigma: float) -> np.ndarray:
    taps = np.exp(-((np.arange(side, dtype="f4") - side // 2) ** 2) / (2 * sigma**2))
    return taps / taps.sum()
