"""The operations of Pillow and OpenCV that oxpp follows."""

import cv2
import numpy as np
import PIL
from bindings import LETTERBOX_GREY, Filter
from PIL import Image

PILLOW_VERSION = tuple(map(int, PIL.__version__.split(".")[:2]))
PILLOW_FILTERS = dict(zip(Filter, [Image.NEAREST, Image.BILINEAR, Image.BICUBIC, Image.LANCZOS, Image.BOX]))
OPENCV_FILTERS = dict(
    zip(Filter, [cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4, cv2.INTER_AREA])
)


def pillow_image(pixels: np.ndarray) -> Image.Image:
    """Four channels are CMYK, because Pillow would premultiply RGBA."""
    if pixels.shape[2] == 1:
        return Image.fromarray(pixels[..., 0])
    return Image.frombytes({3: "RGB", 4: "CMYK"}[pixels.shape[2]], pixels.shape[1::-1], pixels.tobytes())


def pillow_resized(pixels: np.ndarray, size: tuple[int, int], filter: Filter) -> Image.Image:
    """From 12.2 to 13, Pillow takes a very tall image's columns first. A call for each axis restores 12.0's order."""
    image = pillow_image(pixels)
    if (12, 2) <= PILLOW_VERSION < (13, 0) and image.height > 100 * image.width:
        image = image.resize((size[0], image.height), PILLOW_FILTERS[filter])
    return image.resize(size, PILLOW_FILTERS[filter])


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
