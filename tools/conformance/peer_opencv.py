"""OpenCV's nearest call to each workload that it has one for."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from values import Call
from workloads import Workload, turn

EDGE = {"borderType": cv2.BORDER_REPLICATE}
TAPS, ONE, SQUARE = cv2.getGaussianKernel(17, 3, cv2.CV_32F), np.ones((1, 1), "f4"), np.ones((15, 15), "u1")
TAPS_5X5, TAPS_7X7 = ((np.arange(n * n, dtype="f4").reshape(n, n) % 7 + 1) / (4 * n * n) for n in (5, 7))


@lru_cache(maxsize=1)
def barrel_maps(w: int, h: int) -> tuple[np.ndarray, np.ndarray]:
    y, x = np.mgrid[0:h, 0:w].astype("f4")
    shrink = 1 - 0.05 * ((x / w - 0.5) ** 2 + (y / h - 0.5) ** 2)
    return (x - w / 2) * shrink + w / 2, (y - h / 2) * shrink + h / 2


def nearest_call(workload: Workload, w: int, h: int) -> Callable | None:
    """It takes two sources, and an output that is reused."""
    resized, matrix = workload.at(w, h).overrides.get("oDstSize"), np.reshape(turn(w, h)["aCoeffs"][:6], (2, 3))
    maps = barrel_maps(w, h)
    calls = {
        "Sqrt_32f_C1R": lambda a, b, d: cv2.sqrt(a, d),
        "Add_8u_C3RSfs": lambda a, b, d: cv2.add(a, b, d),
        "Mul_16u_C1RSfs": lambda a, b, d: cv2.multiply(a, b, d, 2.0**-16),
        "Div_8u_C1RSfs": lambda a, b, d: cv2.divide(a, b, d),
        "Exp_32f_C1R": lambda a, b, d: cv2.exp(a, d),
        "AbsDiff_8u_C3R": lambda a, b, d: cv2.absdiff(a, b, d),
        "Compare_32f_C1R": lambda a, b, d: cv2.compare(a, b, cv2.CMP_LT, d),
        "Convert_32f8u_C3R": lambda a, b, d: cv2.convertScaleAbs(a, d),
        "Copy_8u_C3P3R": lambda a, b, d: cv2.split(a, d),
        "SwapChannels_8u_C3R": lambda a, b, d: cv2.cvtColor(a, cv2.COLOR_RGB2BGR, d),
        "Transpose_8u_C1R": lambda a, b, d: cv2.transpose(a, d),
        "FilterRowBorder_32f_C1R 17 taps": lambda a, b, d: cv2.sepFilter2D(a, -1, TAPS, ONE, d, **EDGE),
        "FilterGaussAdvancedBorder_32f_C1R 17 taps": lambda a, b, d: cv2.sepFilter2D(a, -1, TAPS, TAPS, d, **EDGE),
        "FilterGaussBorder_8u_C3R 5x5": lambda a, b, d: cv2.GaussianBlur(a, (5, 5), 1.1, d, **EDGE),
        "FilterBorder_32f_C1R 7x7": lambda a, b, d: cv2.filter2D(a, -1, TAPS_7X7, d, **EDGE),
        "FilterBorder_8u_C3R 5x5": lambda a, b, d: cv2.filter2D(a, -1, TAPS_5X5, d, **EDGE),
        "FilterBoxBorder_8u_C1R 21x21": lambda a, b, d: cv2.blur(a, (21, 21), d, **EDGE),
        "FilterSobelHorizBorder_8u16s_C1R 3x3": lambda a, b, d: cv2.Sobel(a, cv2.CV_16S, 0, 1, d, **EDGE),
        "FilterMedian_8u_C1R 5x5": lambda a, b, d: cv2.medianBlur(a, 5, d),
        "FilterMaxBorder_8u_C1R 15x15": lambda a, b, d: cv2.dilate(a, SQUARE, d, **EDGE),
        "NV12ToRGB_709CSC_8u_P2C3R": lambda a, b, d: cv2.cvtColorTwoPlane(
            a, b[: h // 2].reshape(h // 2, -1, 2), cv2.COLOR_YUV2RGB_NV12, d
        ),
        "RGBToYUV420_8u_C3P3R": lambda a, b, d: cv2.cvtColor(a, cv2.COLOR_RGB2YUV_I420, d),
        "RGBToGray_8u_C3C1R": lambda a, b, d: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY, d),
        "RGBToHSV_8u_C3R": lambda a, b, d: cv2.cvtColor(a, cv2.COLOR_RGB2HSV_FULL, d),
        "Resize_8u_C3R cubic to 2560x1440": lambda a, b, d: cv2.resize(a, resized, d, interpolation=cv2.INTER_CUBIC),
        "Resize_8u_C3R super to 640x360": lambda a, b, d: cv2.resize(a, resized, d, interpolation=cv2.INTER_AREA),
        "Resize_32f_C1R linear to 4800x2700": lambda a, b, d: cv2.resize(a, resized, d),
        "WarpAffine_8u_C3R linear, 15 degrees": lambda a, b, d: cv2.warpAffine(a, matrix, (w, h), d),
        "Remap_8u_C3R linear": lambda a, b, d: cv2.remap(a, *maps, cv2.INTER_LINEAR, d),
        "Mean_StdDev_32f_C1R": lambda a, b, d: cv2.meanStdDev(a),
        "MinMaxIndx_32f_C1R": lambda a, b, d: cv2.minMaxLoc(a),
        "HistogramEven_8u_C1R 256 bins": lambda a, b, d: cv2.calcHist([a], [0], None, [256], [0, 256]),
        "Integral_8u32s_C1R": lambda a, b, d: cv2.integral(a, d),
    }
    return calls.get(workload.label)


def shifted(image: Any, pixels: int) -> Any:
    """A copy that starts so many pixels into rows which are padded as nppiMalloc pads them."""
    if isinstance(image, tuple):
        return tuple(shifted(part, pixels) for part in image)
    if not pixels or np.ndim(image) < 2:
        return image
    pixel = image[0, 0].nbytes
    pitch = -(-(image.shape[1] + pixels) * pixel // 512) * 512
    room = np.empty(len(image) * pitch + 64, "u1")
    start = -room.ctypes.data % 64 + pixels * pixel
    moved = np.ndarray(image.shape, image.dtype, room, start, (pitch, *image.strides[1:]))
    moved[:] = image
    return moved


def prepared(peer: Callable, workload: Workload, call: Call, size: tuple[int, int], shift: int) -> Callable[[], Any]:
    """`peer` with its own copies of the call's sources."""
    (w, h), channels = size, 3 if re.search("_C3", workload.function) else 1
    sources = [buffer for buffer in call.buffers if buffer.name.startswith("pSrc")]
    images = (s.content.view(s.dtype)[:h, : w * channels].reshape(h, w, channels).copy() for s in (sources * 2)[:2])
    a, b = shifted(tuple(images), shift)
    output = shifted(peer(a, b, None), shift)
    return lambda: peer(a, b, output)
