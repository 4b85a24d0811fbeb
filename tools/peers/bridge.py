"""Calls core/examples/python_bridge.rs, and the same operations of Pillow and OpenCV."""

import ctypes
from enum import IntEnum

import cv2
import numpy as np
from PIL import Image

Convention = IntEnum("Convention", "PILLOW PILLOW_12 OPENCV", start=0)
Filter = IntEnum("Filter", "NEAREST LINEAR CUBIC LANCZOS AREA", start=0)

PILLOW_FILTERS = [Image.NEAREST, Image.BILINEAR, Image.BICUBIC, Image.LANCZOS, Image.BOX]
OPENCV_FILTERS = [cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4, cv2.INTER_AREA]
LETTERBOX_GREY = 114


class Array(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p)] + [(name, ctypes.c_size_t) for name in ("h", "w", "channels", "bytes")]


def describe(array: np.ndarray) -> Array:
    assert array.flags.c_contiguous and array.ndim == 3
    return Array(array.ctypes.data, *array.shape, array.itemsize)


class Bridge:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)

    def resize(self, src: np.ndarray, dst: np.ndarray, convention: Convention, filter: Filter) -> np.ndarray:
        images = (ctypes.byref(describe(image)) for image in (src, dst))
        self.library.bridge_resize(*images, *map(ctypes.c_size_t, (convention, filter)))
        return dst

    def preprocess(
        self, frames: list[np.ndarray], batch: np.ndarray, convention: Convention, filter: Filter, shorter_side: int = 0
    ) -> np.ndarray:
        listed, rows = (Array * len(frames))(*map(describe, frames)), describe(batch.reshape(-1, batch.shape[-1], 1))
        settings = map(ctypes.c_size_t, (convention, filter, shorter_side))
        self.library.bridge_preprocess(listed, ctypes.c_size_t(len(frames)), ctypes.byref(rows), *settings)
        return batch


def pillow_image(pixels: np.ndarray) -> Image.Image:
    """Four channels are CMYK, because Pillow would premultiply RGBA."""
    if pixels.shape[2] == 1:
        return Image.fromarray(pixels[..., 0])
    return Image.frombytes({3: "RGB", 4: "CMYK"}[pixels.shape[2]], pixels.shape[1::-1], pixels.tobytes())


class OpenCvChain:
    """NV12 frames to a letterboxed, planar float16 batch of 0 to 1. It keeps its buffers between frames."""

    def __init__(self, side: int) -> None:
        self.side, self.rgb, self.small, self.padded, self.planes = side, None, None, None, None

    def run(self, frames: list[np.ndarray], batch: np.ndarray) -> np.ndarray:
        for frame, image in zip(frames, batch):
            self.rgb = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, self.rgb)
            sides = self.rgb.shape[1::-1]
            width, height = (round(side * self.side / max(sides)) for side in sides)
            self.small = cv2.resize(self.rgb, (width, height), self.small)
            left, top = (self.side - width) // 2, (self.side - height) // 2
            margins = top, self.side - height - top, left, self.side - width - left
            self.padded = cv2.copyMakeBorder(
                self.small, *margins, cv2.BORDER_CONSTANT, self.padded, [LETTERBOX_GREY] * 3
            )
            self.planes = cv2.split(self.padded, self.planes)
            for plane, result in zip(self.planes, image):
                cv2.addWeighted(plane, 1 / 255, plane, 0, 0, result, cv2.CV_16F)
        return batch
