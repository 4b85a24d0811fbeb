"""The arguments of the watershed and of NPP's contour functions, each of exactly the size that it may touch."""

import ctypes as C
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from api import StreamContext, functions
from cases import record_type
from fences import Fences

INFO = "nppiCompressedMarkerLabelsUFInfo_32u_C1R_Ctx"
LISTS = "nppiCompressedMarkerLabelsUFContoursGenerateGeometryLists_C1R_Ctx"
SQUARES = "nppiContoursImageMarchingSquaresInterpolation_{}f_C1R_Ctx"
WATERSHED = "nppiSegmentWatershed_{}u_C1IR_Ctx"
Pair = record_type(np.dtype("i4"), 2)
# As rows and columns, in the order of the directions' bits.
NEIGHBOURS = [(1, 1), (1, 0), (1, -1), (0, -1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]
# The names under which later functions take what the info gave.
LATER_NAMES = {
    "pMarkerLabelsInfoListDev": "pMarkerLabelsInfoList",
    "pContoursImageDev": "pContoursImage",
    "pContoursDirectionImageDev": "pContoursDirectionImage",
    "pContoursPixelsStartingOffsetDev": "pContoursPixelStartingOffsetDev",
    "pContoursPixelsStartingOffsetHost": "pContoursPixelStartingOffsetHost",
    "nCompressedLabelCount": "nMaxMarkerLabelID",
}
UNWRITTEN = 0x5A
Values = dict[str, Any]


def shifted(image: np.ndarray, rows: int, columns: int, **padding: Any) -> np.ndarray:
    """Each pixel's neighbour."""
    return np.pad(image, 1, **padding)[1 + rows :, 1 + columns :][: len(image), : image.shape[1]]


def outline_of(labels: np.ndarray) -> np.ndarray:
    return np.any([shifted(labels, *step, mode="edge") != labels for step in NEIGHBOURS], axis=0)


def blank(dtype: str, *shape: int) -> np.ndarray:
    """An image has three axes, and a list fewer."""
    return np.full((*shape[:-1], shape[-1] * np.dtype(dtype).itemsize), UNWRITTEN, "u1").view(dtype)


def contour_values(
    labels: np.ndarray, bits: int = 32, first: int = 0, anticlockwise: int = 1, spare: int = 0
) -> Values:
    """For labels that count from 0. NPP itself writes `spare` records past each list."""
    count, total, point = int(labels.max()) + 1, int(outline_of(labels).sum()), f"f{bits // 8}"
    values = {
        "pCompressedMarkerLabels": labels.astype("u4")[..., None],
        "pContoursImage": blank("u1", *labels.shape, 1),
        "pContoursDirectionImage": blank("i4", *labels.shape, 35),
        "pContoursGeometryImageHost": blank("u1", *labels.shape, 1),
        "pContoursInterpolatedImageDev": blank(point, *labels.shape, 2),
        "pMarkerLabelsInfoList": blank("i4", count + 1 + spare, 9),
        "pMarkerLabelsInfoListHost": blank("i4", count + spare, 9),
        "pContoursTotalsInfoHost": blank("u4", 2),
        "pContoursInterpolatedGeometryListsDev": blank(point, max(total, 1) + spare, 2),
        "oSizeROI": Pair(*labels.shape[::-1]),
        "nMaxMarkerLabelID": count,
        "nTotalImagePixelContourCount": total,
        "nMaxContourPixelGeometryInfoCount": total,
        "nFirstContourGeometryListID": first,
        "nLastContourGeometryListID": count,
        "bOutputInCounterclockwiseOrder": anticlockwise,
    }
    for side in ("Dev", "Host"):
        values[f"pContoursPixelCountsList{side}"] = blank("u4", count + spare)
        values[f"pContoursPixelsFoundList{side}"] = blank("u4", count + spare)
        values[f"pContoursPixelStartingOffset{side}"] = blank("u4", count + 1 + spare)
        values[f"pContoursPixelGeometryLists{side}"] = blank("i4", max(total, 1) + spare, 15)
        values[f"pContoursBlockSegmentList{side}"] = blank("u4", count - first + spare, 4)
    return values


def watershed_values(symbol: Callable[[str], Any], image: np.ndarray, norm: int, boundaries: int) -> Values:
    size, answer = Pair(*image.shape[::-1]), C.c_size_t()
    assert symbol(f"nppiSegmentWatershedGetBufferSize_{8 * image.itemsize}u_C1R")(size, C.byref(answer)) == 0
    return {
        "pSrcDst": image[..., None].copy(),
        "pMarkerLabels": blank("u4", *image.shape, 1),
        "pDeviceMemoryBuffer": blank("u1", answer.value),
        "eNorm": norm,
        "eSegmentBoundaryType": boundaries,
        "oSizeROI": size,
    }


def placed(values: Values, put: Callable[[str, np.ndarray], tuple[C.c_void_p, int]]) -> Values:
    """`put` gives each array's pointer and step."""
    result = dict(values)
    for name, array in values.items():
        if isinstance(array, np.ndarray):
            result[name], result[f"n{name[1:].removesuffix('Dev').removesuffix('Host')}Step"] = put(name, array)
    return result


def arguments(name: str, values: Values) -> list[Any]:
    """A name without _Ctx takes one fewer."""
    parameters = functions()[name].parameters if name in functions() else functions()[f"{name}_Ctx"].parameters[:-1]
    return [values[LATER_NAMES.get(p.name, p.name)] for p in parameters]


def fenced(values: Values, fences: Fences) -> Values:
    def put(name: str, array: np.ndarray) -> tuple[C.c_void_p, int]:
        if array.ndim < 3:
            return fences.hold(array.tobytes(), name.endswith("Host")), 0
        rows = fences.rows(len(array), array[0].nbytes)
        rows[:] = array.reshape(len(array), -1).view("u1")
        return C.c_void_p(rows.ctypes.data if name.endswith("Host") else fences.address(rows)), rows.strides[0]

    fences.start(fences.last)
    return placed(values, put) | {"nppStreamCtx": StreamContext(), "hpBufferSize": fences.hold(bytes(4), on_host=True)}


def levels(library: C.CDLL, fences: Fences) -> Iterator[int]:
    return (level for level in range(1 if fences.on_gpu else 3) if library.oxppSetCpuLevel(level) == 0)


def fenced_contours(library: C.CDLL, name: str, fences: Fences) -> Iterator[int]:
    """For bounds.py. Each function runs after those whose results it takes."""
    for level in levels(library, fences):
        labels = np.random.default_rng(level).integers(0, 3, (7, 23)).repeat(3, 1)[:, level:]
        values = fenced(contour_values(labels, 64 if "64f" in name else 32, level), fences)
        for each in (INFO, LISTS, name):
            yield library[each](*arguments(each, values))


def fenced_watershed(library: C.CDLL, name: str, fences: Fences) -> Iterator[int]:
    """For bounds.py. The plain is wider than a plateau's reach."""
    for level in levels(library, fences):
        for shape in ((1, 1), (37, 70), (3, 333)):
            image = np.random.default_rng(level).integers(0, 3, shape, "u2" if "16u" in name else "u1")
            image[:, 40:] = 3
            values = fenced(watershed_values(library.__getitem__, image, level % 2, 3), fences)
            yield library[name](*arguments(name, values | {"hpDeviceMemoryBufferSize": fences.hold(bytes(8), True)}))
