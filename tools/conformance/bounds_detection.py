"""Calls for bounds.py of the distance transforms, Hough's and HOG, with all of their outputs, and of their queries."""

import ctypes as C
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from api import StreamContext, functions
from cases import record_type, samples
from fences import Fences

Pair, Polar, HogConfig = (record_type(np.dtype(kind), count) for kind, count in (("i4", 2), ("f4", 2), ("i4", 5)))
Statuses = Iterator[int]
REPLICATE = 2


def plain_arguments(name: str, size: tuple[int, int], fences: Fences) -> dict[str, Any]:
    """The windows touch opposite corners."""
    corners = np.array([(0, 0), (size[0] - 32, size[1] - 16)], "i4").tobytes()
    return {
        "oSizeROI": Pair(*size), "oSrcSize": Pair(*size), "oSrcOffset": Pair(0, 0), "nppStreamCtx": StreamContext(),
        "nMinSiteValue": 0, "nMaxSiteValue": 0, "nCutoffValue": 0.1, "nSubPixelXShift": 0.5, "nSubPixelYShift": -0.5,
        "nDelta": Polar(0.5, 44), "nThreshold": 1, "nMaxLineCount": 9, "eBorderType": REPLICATE, "nLocations": 2,
        "oDstROI": fences.hold(np.array([0, 0, 1e6, 170], "f4").tobytes(), on_host=True),
        "oHOGConfig": HogConfig(2 if "C3" in name else 8, 4 if "C3" in name else 16, 9, 32, 16),
        "hpLocations": fences.hold(corners, on_host=True),
    }  # fmt: skip


def ask(library: C.CDLL, query: str, given: dict[str, Any], fences: Fences) -> int:
    *inputs, answer = functions()[query].parameters
    kind = C.c_int if answer.type == "int" else C.c_size_t
    place = fences.hold(bytes(kind()), on_host=True)
    status = library[query](*(given[p.name] for p in inputs), place)
    return status or kind.from_address(place.value).value


def query(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    yield min(ask(library, name, plain_arguments(name, (37, 19), fences), fences), 0)


def sizes_for(name: str) -> list[tuple[int, int]]:
    """A run of rows is several words from 1,025 rows on, and squares need 64 bits near 32,768."""
    if "Hough" in name:  # more bins than a block of threads counts, and more peaks than it sorts in shared memory
        return [(37, 19), (9000, 3)]
    is_chosen = re.search(r"TransformPBA_(8u32f|32f)_", name)
    return [(37, 19), *([(3, 1100), (32760, 2)] if is_chosen else [])]


def detect(library: C.CDLL, name: str, fences: Fences) -> Statuses:
    parameters = functions()[name.removesuffix("_Ctx") + "_Ctx"].parameters[: None if name.endswith("_Ctx") else -1]
    stem = re.sub("Abs|Region", "", name.split("_")[0]) + "Get"
    queries = {"pAntialiasingDeviceBuffer": "AntialiasingBufferSize", "pDstWindowDescriptorBuffer": "DescriptorsSize"}
    queries |= {"pDeviceBuffer": "BufferSize", "pScratchBuffer": "BufferSize"}
    for (width, height), level in product(sizes_for(name), range(1 if fences.on_gpu else 3)):
        fences.start(fences.last)
        library.oxppSetCpuLevel(level)
        given, step, arguments = plain_arguments(name, (width, height), fences), 0, []
        given |= {
            "pDeviceLines": fences.hold(bytes(8 * given["nMaxLineCount"])),
            "pDeviceLineCount": fences.hold(bytes(4)),
        }
        for p in parameters:
            if p.name in queries:
                value = fences.hold(bytes(ask(library, stem + queries[p.name], given, fences)))
            elif p.name not in given and p.pointer:
                dtype, row = p.layout[0], width * (2 if "Voronoi" in p.name else 3 if "C3" in name else 1)
                content = samples(dtype, "points" if "Hough" in name else "mask", 1, row * height)
                content = content / dtype.type(100) if dtype.kind == "f" else content
                value, step = fences.hold(content.tobytes()), row * dtype.itemsize
            else:
                value = given.get(p.name, step)
            arguments.append(
                np.ctypeslib.as_ctypes_type(p.layout[0])(value) if type(value) is float or "Site" in p.name else value
            )
        yield library[name](*arguments)


OPERATIONS = r"nppi((Signed)?DistanceTransform(Abs)?PBA|FilterHoughLine(Region)?|HistogramOfGradientsBorder)"
DETECTION_CALLS = {OPERATIONS + r"Get\w+": query, OPERATIONS + r"_\w+": detect}
