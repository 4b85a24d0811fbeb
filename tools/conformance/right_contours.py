#!/usr/bin/env python3
"""Compares the watershed, the region info and contours with OpenCV and NumPy. See README.md."""

import argparse
import ctypes as C
import itertools
import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from api import functions
from contours import (
    INFO,
    LATER_NAMES,
    LISTS,
    NEIGHBOURS,
    SQUARES,
    WATERSHED,
    Values,
    arguments,
    blank,
    contour_values,
    outline_of,
    placed,
    shifted,
    watershed_values,
)
from regions import SCENES, clouds
from runner import CudaMemory, HostMemory, Library, Memory

SIZES = [(1, 1), (1, 70), (130, 1), (37, 5), (257, 129)]
CONTOUR = np.dtype([("first", "u4"), ("count", "u4"), ("label", "u4"), ("is_hole", "?")], align=True)


class OxppImage(C.Structure):
    _fields_ = [("data", C.c_void_p), *((name, C.c_int) for name in ("step", "width", "height", "element", "channels"))]


class Calls:
    """Some arguments in a device's memory, and a library's functions on them."""

    def __init__(self, library: Library, memory: Memory, make: Callable[["Calls"], Values]) -> None:
        self.library, self.memory, self.arrays = library, memory, {}
        self.values = placed(make(self), self.put) | {"nppStreamCtx": memory.context}

    def symbol(self, name: str) -> Any:
        return self.library.symbol(functions()[name])

    def put(self, name: str, array: np.ndarray) -> tuple[C.c_void_p, int]:
        self.arrays[name] = array
        return C.c_void_p(
            array.ctypes.data if name.endswith("Host") else self.memory.upload(array.view("u1"))
        ), array.strides[0]

    def __call__(self, name: str, **changes: Any) -> int:
        return self.symbol(name)(*arguments(name, self.values | changes))

    def __getitem__(self, name: str) -> np.ndarray:
        assert self.memory.finish()
        array = self.arrays[name]
        if not name.endswith("Host"):
            array = (
                self.memory.download(self.values[name].value, (array.nbytes,)).view(array.dtype).reshape(array.shape)
            )
        return (array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array).copy()


def contour_finder(path: str, memory: Memory, mask: np.ndarray) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    """oxppFindContours on a mask of bytes, with lists that have room."""
    image, find = OxppImage(memory.upload(mask), mask.shape[1], *mask.shape[::-1], 1, 1), C.CDLL(path).oxppFindContours
    counts, stream = [C.c_size_t(), C.c_size_t()], C.c_void_p(memory.context.stream)
    assert find(C.byref(image), None, C.byref(counts[0]), None, C.byref(counts[1]), None, stream) == 0
    lists = np.zeros(counts[0].value, CONTOUR), np.zeros((counts[1].value, 2), "i4")
    given = [each for items, count in zip(lists, counts) for each in (C.c_void_p(items.ctypes.data), C.byref(count))]

    def call() -> tuple[np.ndarray, np.ndarray]:
        assert find(C.byref(image), *given, None, stream) == 0
        return lists

    return call


def same(got: Any, want: Any, what: str) -> None:
    assert np.array_equal(got, want), what


def dense_labels(mask: np.ndarray) -> np.ndarray:
    """The regions of zeros and those of ones, 8-connected."""
    (count, ones), zeros = cv2.connectedComponents(mask), cv2.connectedComponents(1 - mask)[1]
    return np.where(mask, ones - 1, zeros + count - 2)


def check_contours(library: Library, memory: Memory, mask: np.ndarray, turn: int) -> None:
    contours, points = contour_finder(library.path, memory, mask)()
    ours = [points[first : first + count].tobytes() for first, count in contours[["first", "count"]].tolist()]
    theirs, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    holes = (tree[0, :, 3] >= 0).tolist() if theirs else []
    assert sorted(zip(ours, contours["is_hole"].tolist())) == sorted(zip((each.tobytes() for each in theirs), holes))


def check_info(calls: Calls, labels: np.ndarray, outline: np.ndarray) -> None:
    count, (y, x) = labels.max() + 1, np.indices(labels.shape)

    def extreme(kind: np.ufunc, values: np.ndarray, where: Any = ...) -> np.ndarray:
        found = np.full(count, labels.size if kind is np.minimum else 0)
        kind.at(found, labels[where], values[where])
        return found % labels.size if kind is np.minimum else found

    counts, first = np.bincount(labels[outline], minlength=count), extreme(np.minimum, y * labels.shape[1] + x, outline)
    box = [extreme(kind, axis) for kind in (np.minimum, np.maximum) for axis in (x, y)]
    want = [np.bincount(labels.ravel()), counts, 0 * counts, *divmod(first, labels.shape[1])[::-1], *box]
    same(calls["pMarkerLabelsInfoList"], np.pad(np.transpose(want), ((0, 1), (0, 0))), "info")
    same(calls["pContoursImage"], np.where(outline, 0, 255), "contours image")
    same(calls["pContoursTotalsInfoHost"], [counts.sum(), counts.max()], "totals")
    for side in ("Dev", "Host"):
        same(calls[f"pContoursPixelCountsList{side}"], counts, "counts")
        same(calls[f"pContoursPixelStartingOffset{side}"], np.r_[0, counts.cumsum()], "offsets")

    inside = [outline & (shifted(labels, *step, constant_values=-1) == labels) for step in NEIGHBOURS]
    along = [each & shifted(outline, *step) for each, step in zip(inside, NEIGHBOURS)]
    directions, bits = calls["pContoursDirectionImage"], lambda planes: np.packbits(planes, 0, bitorder="little")[0]
    same(directions[..., 0], labels, "directions' labels")
    same(directions.view("u1")[..., 4:8], np.dstack([bits(along), bits(inside), bits(along), outline]), "directions")
    same(directions[outline][:, 6:8], np.argwhere(outline)[:, ::-1], "directions' centres")
    for i, bit in enumerate((4, 5, 6, 7, 3, 2, 1, 0)):
        places = np.where(along[bit][outline][:, None], np.argwhere(outline) + NEIGHBOURS[bit], -1)[:, ::-1]
        same(directions[outline][:, 17 + 2 * i :][:, :2], places, "directions' neighbours")
        same(directions.view("u1")[..., 132 + i][outline], along[bit][outline], "directions' flags")


def check_order(labels: np.ndarray, label: int, points: np.ndarray, box: np.ndarray, anticlockwise: int) -> None:
    """Away from the edge, a list begins with the pixels of OpenCV's outer contour, in the order of their first visits."""
    (left, top, right, bottom), (height, width) = box, labels.shape
    if min(left, top) == 0 or right == width - 1 or bottom == height - 1:
        return
    region = (labels[top : bottom + 1, left : right + 1] == label).astype("u1")
    chain = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0][:, 0] + [left, top]
    chain = chain if anticlockwise else np.roll(chain[::-1], 1, 0)
    order = {point: i for i, point in enumerate(map(tuple, points.tolist()))}
    visits = [order[point] for point in dict.fromkeys(map(tuple, chain.tolist()))]
    # A pixel may first be passed as an inner corner, which OpenCV cuts.
    is_thick = np.array_equal(cv2.morphologyEx(np.pad(region, 2), cv2.MORPH_OPEN, np.ones((3, 3)))[2:-2, 2:-2], region)
    assert visits[0] == 0 and (not is_thick or visits == sorted(visits)), "order"


def check_lists(library: Library, memory: Memory, mask: np.ndarray, turn: int) -> None:
    labels, bits, anticlockwise = dense_labels(mask), (32, 64)[turn % 2], turn // 2 % 2
    first, outline = min(turn % 3, int(labels.max())), outline_of(labels)
    calls = Calls(library, memory, lambda _: contour_values(labels, bits, first, anticlockwise))
    assert calls(INFO) == 0
    check_info(calls, labels, outline)

    assert calls(LISTS) == 0
    offsets, info, listed = (
        calls["pContoursPixelStartingOffsetHost"],
        calls["pMarkerLabelsInfoListHost"],
        outline & (labels >= first),
    )
    counts, wanted = np.bincount(labels[listed], minlength=len(info)), np.s_[offsets[first] : offsets[-1]]
    records = calls["pContoursPixelGeometryListsHost"]
    same(calls["pContoursPixelGeometryListsDev"], records, "the two lists")
    same(calls["pMarkerLabelsInfoList"][:-1], info, "the two infos")
    same(
        [calls["pContoursPixelsFoundListDev"], calls["pContoursPixelsFoundListHost"], info[:, 2]], [counts] * 3, "found"
    )
    same(
        calls["pContoursBlockSegmentListDev"],
        np.c_[np.arange(len(info)), counts, offsets[:-1], 0 * counts][first:],
        "segments",
    )
    same(calls["pContoursGeometryImageHost"], np.where(listed, 0, 255), "geometry image")
    x, y = records[wanted, :2].T
    same(np.sort(y * mask.shape[1] + x), np.flatnonzero(listed), "each pixel once")
    same(labels[y, x], np.repeat(np.arange(len(info)), counts), "each pixel's list")
    same(records[offsets[:-1][counts > 0]][:, [2, 3, 6, 7]], info[counts > 0, 5:], "boxes")
    for label in np.argsort(-counts)[: min(np.count_nonzero(counts), 100)]:
        check_order(labels, label, records[offsets[label] : offsets[label + 1], :2], info[label, 5:], anticlockwise)

    assert calls(SQUARES.format(bits)) == 0
    real, square = np.dtype(f"f{bits // 8}"), [(0, 1), (1, 0), (1, 1)]
    east, south, diagonal = (
        (outline & shifted(outline, *step) & (shifted(labels, *step) == labels)).astype(real) for step in square
    )
    moves = np.dstack([east + diagonal, south + diagonal]) / (1 + east + south + diagonal)[..., None]
    points = np.dstack(np.indices(labels.shape, real)[::-1]) + moves
    same(calls["pContoursInterpolatedImageDev"], points, "interpolated image")
    same(calls["pContoursInterpolatedGeometryListsDev"][wanted], points[y, x], "interpolated lists")


def check_order_by_hand(library: Library, memory: Memory) -> None:
    """A corner that the image's edge cuts open, and a line."""
    labels = np.array([[1, 1, 1, 0, 0], [1, 1, 1, 0, 2], [1, 1, 1, 0, 2], [0, 0, 0, 0, 2]])
    for anticlockwise in (1, 0):
        calls = Calls(library, memory, lambda _, way=anticlockwise: contour_values(labels, 32, 1, way))
        assert calls(INFO) == 0 and calls(LISTS) == 0
        corner = [[0, 2], [1, 2], [2, 2], [2, 1], [2, 0]][:: 1 if anticlockwise else -1]
        same(calls["pContoursPixelGeometryListsHost"][-8:, :2], [*corner, [4, 1], [4, 2], [4, 3]], "points")


def check_watershed(library: Library, memory: Memory, image: np.ndarray, turn: int) -> None:
    """There is one basin for each regional minimum. A pixel that has a lower neighbour is of the lowest one's basin."""
    norm, kind, white = turn % 2, turn % 5, np.iinfo(image.dtype).max
    calls, name = (
        Calls(library, memory, lambda calls: watershed_values(calls.symbol, image, norm, kind)),
        WATERSHED.format(8 * image.itemsize),
    )
    run = lambda _=None: calls(name)  # noqa: E731
    assert (memory.as_graph(run, []) if turn % 3 == 0 and isinstance(memory, CudaMemory) else run()) == 0
    labels, heights = calls["pMarkerLabels"], image.astype("i4")
    steps = sorted(step for step in NEIGHBOURS if not (norm and all(step)))
    around = np.array([shifted(heights, *step, constant_values=1 << 16) for step in steps])
    slopes, their_labels = around.min(0) < heights, np.array([shifted(labels, *step) for step in steps])
    same(np.take_along_axis(their_labels, around.argmin(0)[None], 0)[0][slopes], labels[slopes], "steepest descent")

    count, flats = cv2.connectedComponents((~slopes).astype("u1"), connectivity=4 if norm else 8)
    leaks = np.any([(level == heights) & shifted(slopes, *step) for level, step in zip(around, steps)], axis=0)
    minima = np.flatnonzero(np.bincount(flats[leaks | slopes], minlength=count) == 0)
    in_minimum = np.isin(flats, minima) & ~slopes
    names, firsts = np.unique(labels, return_index=True)
    same(names, firsts, "a label is its first pixel")
    pairs = np.unique(flats[in_minimum].astype("i8") * image.size + labels[in_minimum])
    same(np.sort(pairs % image.size), names, "basins and minima")
    assert len(pairs) == len(np.unique(flats[in_minimum])), "a minimum is divided"

    levels = np.zeros(image.size, "i4")
    levels[labels[in_minimum]] = heights[in_minimum]
    levels = levels[labels]
    boundary = (shifted(labels, -1, 0, mode="edge") != labels) | (shifted(labels, 0, -1, mode="edge") != labels)
    shades = [levels, 0, white, np.where(levels > white // 2, 0, white), 0]
    same(calls["pSrcDst"], np.where(boundary, shades[kind], white if kind == 4 else levels), "picture")


def check_overlap(library: Library, memory: Memory) -> None:
    """An output that lies over a source is what it would be apart."""
    labels = dense_labels(SCENES["noise"](37, 9))
    pairs = [
        (INFO, output, "pCompressedMarkerLabels")
        for output in ("pContoursImage", "pContoursDirectionImage", "pMarkerLabelsInfoList")
    ]
    pairs += [
        (SQUARES.format(32), output, source)
        for output in ("pContoursInterpolatedImageDev", "pContoursInterpolatedGeometryListsDev")
        for source in ("pContoursImage", "pContoursDirectionImage", "pContoursPixelGeometryListsDev")
    ]
    for name, output, source in pairs:
        calls = Calls(library, memory, lambda _: contour_values(labels))
        assert calls(INFO) == 0 and calls(LISTS) == 0 and calls(name) == 0
        want, both = calls[output], blank("u1", calls.arrays[output].nbytes + calls.arrays[source].nbytes)
        both[: calls.arrays[source].nbytes] = calls[source].view("u1").ravel()
        address = memory.upload(both)
        assert calls(name, **dict.fromkeys((output, source), C.c_void_p(address))) == 0 and memory.finish()
        got = memory.download(address, both.shape)[: want.nbytes].view(want.dtype).reshape(want.shape)
        written = np.s_[..., :2] if "Direction" in output else np.s_[...]
        same(got[written], want[written], f"{output} over {source}")


def check_queries(library: Library, memory: Memory) -> None:
    """Each list has at least the room with which bounds.py runs it. A size beyond 32 bits is refused."""
    calls, answer = Calls(library, memory, lambda _: contour_values(dense_labels(SCENES["noise"](37, 9)))), C.c_uint()
    for query, name, count in (
        ("InfoListSize_32u", "pMarkerLabelsInfoList", "nMaxMarkerLabelID"),
        ("GeometryListsSize", "pContoursPixelGeometryListsHost", "nMaxContourPixelGeometryInfoCount"),
        ("ContoursBlockSegmentListSize", "pContoursBlockSegmentListHost", "nMaxMarkerLabelID"),
    ):
        query, array = f"nppiCompressedMarkerLabelsUFGet{query}_C1R", calls.arrays[name]
        assert (
            calls(query, hpBufferSize=C.byref(answer)) == 0 and 0 <= answer.value - array.nbytes <= 4 * array[0].nbytes
        ), query
        assert calls(query, hpBufferSize=C.byref(answer), **{count: 1 << 28}) == -6, query


def check_refusals(library: Library, memory: Memory) -> None:
    """Each gets its status and a message, and writes nothing."""
    calls = Calls(library, memory, lambda _: contour_values(dense_labels(SCENES["noise"](37, 9))))
    assert calls(INFO) == 0
    last_error, count = C.CDLL(library.path).oxppGetLastErrorMessage, calls.values["nMaxMarkerLabelID"]
    last_error.restype, before = C.c_char_p, {name: calls[name] for name in calls.arrays}
    optional = ("pContoursImage", "pContoursDirectionImage", "pMarkerLabelsInfoListHost", "pContoursGeometryImageHost")
    unchecked = ("Totals", "CountsList", "OffsetDev", "PixelStartingOffset", "Segment", "FoundListDev")
    for name in (INFO, LISTS, SQUARES.format(32)):
        faults = [
            ("oSizeROI", type(calls.values["oSizeROI"])(-1, 9), -6),
            ("nMaxMarkerLabelID", 0, -6 if name == INFO else -5),
        ]
        if name != INFO:
            faults += [("nLastContourGeometryListID", last, -5) for last in (0, count + 1)] + [
                ("nTotalImagePixelContourCount", 1, -5)
            ]
        for p in functions()[name].parameters:
            is_needed = (
                p.name not in optional
                and not any(word in p.name for word in unchecked)
                and p.name != ("pContoursPixelsFoundListHost" if name == LISTS else "pContoursPixelGeometryListsHost")
            )
            faults += [(LATER_NAMES.get(p.name, p.name), None, -8)] * (p.pointer and is_needed) + [
                (p.name, 4, -14)
            ] * p.name.endswith("Step")
        for parameter, value, status in faults:
            assert calls(name, **{parameter: value}) == status and last_error().startswith(name.encode()), (
                f"{name}: {parameter}"
            )
    for name, array in before.items():
        same(calls[name].view("u1"), array.view("u1"), f"{name} is written")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--size", type=int, nargs=2)
    parser.add_argument("--only", default="", help="part of the checks' names")
    args = parser.parse_args()
    library, memory = (
        Library(args.library),
        CudaMemory(256 * np.prod(args.size or 0).item() + (64 << 20)) if args.memory == "cuda" else HostMemory(),
    )
    scenes, sizes = SCENES, [args.size] if args.size else SIZES
    checks: list[tuple[Any, ...]] = [
        ("", check) for check in (check_order_by_hand, check_overlap, check_queries, check_refusals)
    ]
    for turn, (name, size) in enumerate(itertools.product(scenes, sizes)):
        mask, title = scenes[name](*size).astype("u1"), f"{name} of {size}"
        depths = cv2.distanceTransform(mask, cv2.DIST_L2, 5).clip(0, 255).astype("u1")
        landscape = [255 - depths, clouds(*size).astype("u2") * 128 + mask.astype("u2") * 30000, mask * 200][turn % 3]
        checks += [
            (title, check_contours, mask, turn),
            (title, check_lists, mask, turn),
            (title, check_watershed, landscape, turn + turn // 5),
        ]
    checks, failed = [check for check in checks if args.only in check[1].__name__], 0
    for title, check, *given in checks:
        memory.reset()
        try:
            check(library, memory, *given)
        except AssertionError as error:
            failed += 1
            print(f"{title}: {check.__name__} FAILED: {error}")
    print(f"{len(checks) - failed} of {len(checks)} results are right")
    return int(failed > 0 or not checks)


if __name__ == "__main__":
    sys.exit(main())
