"""Scenes for labelling and flood fill, and those functions' calls on them."""

import ctypes as C
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from api import functions
from cases import record_type
from runner import Library, Memory

Pair = record_type(np.dtype("i4"), 2)
NORMS = {4: 1, 8: 0}
TYPE_NAMES = {"uint8": "8u", "uint16": "16u", "uint32": "32u"}


def photograph(width: int, height: int) -> np.ndarray:
    """A grey picture, repeated to that size."""
    grey = cv2.imread(str(Path(__file__).with_name("photograph.jpg")), cv2.IMREAD_GRAYSCALE)
    return np.tile(grey, (height // len(grey) + 1, width // grey.shape[1] + 1))[:height, :width].copy()


def clouds(width: int, height: int) -> np.ndarray:
    """Smooth shapes under noise."""
    random = np.random.default_rng(1)
    smooth = cv2.resize(random.random((height // 48 + 2, width // 48 + 2), "f4") * 255, (width, height))
    return (smooth + 8 * random.standard_normal((height, width), "f4")).clip(0, 255).astype("u1")


def spiral(width: int, height: int) -> np.ndarray:
    y, x = (axis.astype("i4") for axis in np.ogrid[:height, :width])
    ring = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    return (ring + ((x == ring) & (y == ring + 1))) % 2 == 0


def shapes(width: int, height: int) -> np.ndarray:
    image, random = np.zeros((height, width), "u1"), np.random.default_rng(2)
    for x, y, a, b, turn, thickness in random.integers(
        0, [width, height, 90, 90, 180, 4], (width * height // 9000 + 2, 6)
    ).tolist():
        cv2.ellipse(image, (x, y), (a, b), turn, 0, 360, turn % 2, thickness or -1)
    return image


# Each makes an image of zeros and ones of a width and a height.
SCENES: dict[str, Callable[[int, int], np.ndarray]] = {
    "photograph": lambda width, height: photograph(width, height) > 127,
    "clouds": lambda width, height: clouds(width, height) > 127,
    "shapes": shapes,
    "noise": lambda width, height: np.random.default_rng(3).integers(0, 2, (height, width), "u1"),
    "spiral": spiral,
    "checkerboard": lambda width, height: (
        np.add.outer(np.arange(height) % 2 == 0, np.arange(width) % 2 == 0, dtype="u1") % 2
    ),
    "flat": lambda width, height: np.ones((height, width), "u1"),
}


class Placed:
    """A copy of an image, as an ROI that has `margin` pixels on each side."""

    def __init__(self, memory: Memory, image: np.ndarray, margin: int = 0) -> None:
        self.memory, self.margin, self.size = memory, margin, Pair(image.shape[1], image.shape[0])
        self.whole = np.pad(image, [(margin, margin)] * 2 + [(0, 0)] * (image.ndim - 2), constant_values=1)
        self.address = memory.upload(self.whole.view("u1"))
        self.arguments = C.c_void_p(self.address + margin * sum(self.whole.strides[:2])), self.whole.strides[0]

    def read(self) -> np.ndarray:
        assert self.memory.finish()
        now = self.memory.download(self.address, (self.whole.nbytes,)).view(self.whole.dtype).reshape(self.whole.shape)
        roi = np.s_[self.margin : self.margin + self.size.v1, self.margin : self.margin + self.size.v0]
        self.whole[roi] = now[roi]
        assert np.array_equal(now, self.whole), "it wrote outside the ROI"
        return self.whole[roi]


class Regions:
    """Each method prepares a call, with the scratch memory that its query asks for."""

    def __init__(self, path: str, memory: Memory) -> None:
        self.library, self.memory = Library(path), memory

    def bound(self, name: str, *arguments: Any) -> Callable[[], int]:
        symbol = self.library.symbol(functions()[name])
        return lambda: symbol(*arguments, *[self.memory.context] * name.endswith("_Ctx"))

    def scratch_bytes(self, query: str, size: Any) -> int:
        answer = C.c_int()
        assert self.bound(query, size, C.byref(answer))() == 0
        return answer.value

    def scratch(self, query: str, size: Any) -> C.c_void_p:
        return C.c_void_p(self.memory.reserve(self.scratch_bytes(query, size), 0xA5))

    def label(self, src: Placed, dst: Placed, neighbours: int) -> Callable[[], int]:
        types = TYPE_NAMES[src.whole.dtype.name].removesuffix("32u") + "32u"
        scratch = self.scratch("nppiLabelMarkersUFGetBufferSize_32u_C1R", src.size)
        images = *src.arguments, *dst.arguments
        return self.bound(f"nppiLabelMarkersUF_{types}_C1R_Ctx", *images, src.size, NORMS[neighbours], scratch)

    def compress(self, labels: Placed, count: C.c_int) -> Callable[[], int]:
        pixels = labels.size.v0 * labels.size.v1
        scratch = self.scratch("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", pixels)
        name = "nppiCompressMarkerLabelsUF_32u_C1IR_Ctx"
        return self.bound(name, *labels.arguments, labels.size, pixels, C.byref(count), scratch)

    def fill(
        self, kind: str, image: Placed, seed: tuple[int, int], values: list[Any], neighbours: int, report: Any = None
    ) -> Callable[[], int]:
        """`values` are the arguments between the seed and the norm."""
        element, is_colour = np.ctypeslib.as_ctypes_type(image.whole.dtype), image.whole.ndim == 3
        values = [(element * 3)(*value) if is_colour else element(value) for value in values]
        name = f"nppiFloodFill{kind}_{TYPE_NAMES[image.whole.dtype.name]}_C{3 if is_colour else 1}IR_Ctx"
        scratch = self.scratch("nppiFloodFillGetBufferSize", image.size)
        return self.bound(name, *image.arguments, Pair(*seed), *values, NORMS[neighbours], image.size, report, scratch)
