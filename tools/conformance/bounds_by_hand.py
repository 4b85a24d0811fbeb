"""Calls for bounds.py of the functions whose arguments `cases.py` cannot make up."""

import ctypes as C
import re
import struct
from collections.abc import Callable, Iterator
from itertools import product
from math import prod

import numpy as np

from api import StreamContext
from bounds_detection import DETECTION_CALLS
from cases import record_type
from contours import fenced_contours, fenced_watershed
from fences import Fences

WIDTH, HEIGHT, RADIUS = 37, 5, 8
SIZE = record_type(np.dtype("i4"), 2)(WIDTH, HEIGHT)
# NppDataType and NppiChannels, with an element's bytes, and a pixel's channels and thresholds.
TYPES, LAYOUTS = ((0, 1), (2, 2), (3, 2), (9, 4)), ((0, 1, 1), (2, 3, 3), (4, 4, 3))
HOST_MEMORY = 1
TENSOR = 23, 9
# Each OxppPixelFormat's planes: the bytes at one place, and the pixels along each side that it serves.
FORMATS = {401: [(1, 1), (2, 2)], 402: [(2, 1), (4, 2)], 403: [(1, 1), (1, 2), (1, 2)]}
FORMATS |= {code: [(pixel, 1)] for code, pixel in zip(range(404, 409), (3, 3, 4, 4, 1))}

Statuses = Iterator[int]


def image(fences: Fences, row_bytes: int) -> tuple[C.c_void_p, int]:
    rows = fences.rows(HEIGHT, row_bytes)
    return C.c_void_p(fences.address(rows)), rows.strides[0]


def fused(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    for kind, element in TYPES:
        for layout, channels, thresholds in LAYOUTS:
            fences.start(fences.last)
            images = [x for _ in range(2 if "_I" in name else 3) for x in image(fences, WIDTH * channels * element)]
            constants = [fences.hold(bytes(thresholds * element), on_host=True) for _ in range(2)]
            yield library[name](kind, layout, *images, SIZE, *constants, *[StreamContext()] * name.endswith("_Ctx"))


def copy(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    yield library[name](*image(fences, WIDTH), *image(fences, WIDTH), WIDTH, HEIGHT, StreamContext())


def convolution(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    """They return nothing, so the sum of a window of ones shows that they ran."""
    taps = fences.hold(np.ones(2 * RADIUS + 1, "f4").tobytes())
    src, dst = fences.hold(np.ones(WIDTH * HEIGHT, "f4").tobytes()), fences.hold(bytes(4 * WIDTH * HEIGHT))
    if name.endswith("CPU"):
        library[name](dst, src, taps, WIDTH, HEIGHT, RADIUS)
    else:
        library.setConvolutionKernel(taps)
        library[name if name.endswith("GPU") else "convolutionRowsGPU"](dst, src, WIDTH, HEIGHT)
    yield -(C.c_float.from_address(dst.value).value != (HEIGHT if "Column" in name else RADIUS + 1))


def model_input(fences: Fences, convention: int, interpolation: int) -> C.c_void_p:
    """Planar bytes, stretched."""
    settings = np.array([*TENSOR, 801, 901, 1001, 0, convention, interpolation], "i4")
    return fences.hold(settings.tobytes() + np.array([1] * 3 + [0] * 4, "f4").tobytes(), on_host=True)


def preprocess(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    for (code, planes), level, convention, interpolation in product(FORMATS.items(), range(3), (301, 303), (1, 2, 16)):
        fences.start(fences.last)
        library.oxppSetCpuLevel(level)
        rooms = [fences.rows(-(-HEIGHT // shrink), -(-WIDTH // shrink) * pixel) for pixel, shrink in planes * 3][:3]
        fields = [room.strides[0] for room in rooms] + [WIDTH, HEIGHT, code, 601, 501, *[0] * 4]
        picture = np.array(list(map(fences.address, rooms)), "u8").tobytes() + np.array(fields, "i4").tobytes()
        tensor, settings = fences.hold(bytes(3 * prod(TENSOR))), model_input(fences, convention, interpolation)
        yield library[name](fences.hold(picture, on_host=True), 1, tensor, settings, StreamContext())


def place(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    yield library[name](SIZE, model_input(fences, 301, 1), fences.hold(bytes(16)))


def compression_batch(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    size = C.c_int()
    yield library.nppiCompressMarkerLabelsGetBufferSize_32u_C1R(WIDTH * HEIGHT, C.byref(size))
    labels = [fences.hold(np.arange(WIDTH * HEIGHT, dtype="u4").tobytes()).value for _ in range(2)]
    images = b"".join(struct.pack("Piii4x", data, 4 * WIDTH, WIDTH, HEIGHT) for data in labels)
    buffers = b"".join(struct.pack("Pi4x", fences.hold(bytes(size.value)).value, size.value) for _ in labels)
    lists = map(fences.hold, (images, buffers, bytes(8)))
    yield library[name](*lists, 2, SIZE, size, *[StreamContext()] * name.endswith("_Ctx"))


def image_allocation(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    allocate = library[name]
    allocate.restype = C.c_void_p
    data = allocate(WIDTH, HEIGHT, fences.hold(bytes(4)))
    library.nppiFree(C.c_void_p(data))
    yield -(data is None)


def any_allocation(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    data = fences.hold(bytes(8))
    yield library[name](data, fences.hold(bytes(4)), WIDTH, HEIGHT, 3, HOST_MEMORY)
    yield library.oxppFree2D(C.c_void_p.from_address(data.value))


def stream_context(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    yield library[name](fences.hold(bytes(StreamContext())))


def device_properties(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    yield library[name](*(fences.hold(bytes(4)) for _ in range(3)))


CALLS = {
    **DETECTION_CALLS,
    r"nppiFusedAbsDiff_Threshold_GTVal\w*": fused,
    r"oxppCopy2D": copy,
    r"nppiCompressMarkerLabelsUFBatch\w+": compression_batch,
    r"convolution(Row|Column)(CPU|sGPU)|setConvolutionKernel": convolution,
    r"nppiSegmentWatershed\w+": fenced_watershed,
    r"nppi(CompressedMarkerLabels|ContoursImage)\w+": fenced_contours,
    r"oxppPreprocess_Ctx": preprocess,
    r"oxppGetPreprocessPlace": place,
    r"nppiMalloc_\w+": image_allocation,
    r"oxppMalloc2D": any_allocation,
    r"nppGetStreamContext": stream_context,
    r"nppGetGpuDeviceProperties": device_properties,
}


def call_for(name: str) -> Callable[[C.CDLL, str, Fences], Statuses] | None:
    return next((call for pattern, call in CALLS.items() if re.fullmatch(pattern, name)), None)
