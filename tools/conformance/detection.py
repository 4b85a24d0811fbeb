"""Calls NPP's names for distances, lines and descriptors on NumPy arrays, in oxpp or in NPP."""

import ctypes as C
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from api import functions
from bounds_detection import REPLICATE, HogConfig, Pair, Polar
from runner import CudaMemory, HostMemory, Library

SUFFIXES = {"uint8": "8u", "int8": "8s", "uint16": "16u", "int16": "16s", "float32": "32f", "float64": "64f"}


def types_of(source: np.dtype, destination: np.dtype) -> str:
    first, second = SUFFIXES[source.name], SUFFIXES[destination.name]
    return first if first == second and source.kind == "f" else first + second


@dataclass
class Prepared:
    """A call whose arguments are in place. `read` gives its outputs."""

    function: Any
    arguments: list[Any]
    read: Callable[[], Any]

    def run(self) -> None:
        status = self.function(*self.arguments)
        assert status == 0, f"{self.function.__name__} returns {status}"


class Detector:
    """Each method's call is valid until the next. Images lie `margin` pixels into longer rows."""

    def __init__(self, path: str, memory: HostMemory | CudaMemory, margin: int = 0) -> None:
        self.library, self.memory, self.margin = Library(path), memory, margin

    def symbol(self, name: str) -> Any:
        return self.library.symbol(functions()[name])

    def result(self, call: Prepared) -> Any:
        call.run()
        assert self.memory.finish()
        return call.read()

    def buffer(self, query: str, *arguments: Any) -> C.c_void_p:
        answer = C.c_size_t()
        Prepared(self.symbol(query), [*arguments, C.byref(answer)], list).run()
        return C.c_void_p(self.memory.reserve(answer.value, 0xA5))

    def image(self, array: np.ndarray) -> tuple[C.c_void_p, int, Callable[[], np.ndarray]]:
        """Its pointer, its step, and what reads it back and sees that the margin is as it was."""
        wide = np.concatenate([np.ones_like(array, shape=(len(array), self.margin, *array.shape[2:])), array], 1)
        address = self.memory.upload(wide.reshape(len(wide), -1).view("u1"))

        def read() -> np.ndarray:
            after = self.memory.download(address, (wide.nbytes,)).view(wide.dtype).reshape(wide.shape)
            assert (after[:, : self.margin] == 1).all(), "it wrote outside the ROI"
            return after[:, self.margin :].copy()

        return C.c_void_p(address + self.margin * wide[0, 0].nbytes), wide[0].nbytes, read

    def distance(
        self, src: np.ndarray, dtype: str, values: tuple, name: str = "", sites: bool = False, smooth: bool = False
    ) -> Prepared:
        """Three values make it signed. It reads the distances, after the three images of sites if those are wanted."""
        self.memory.reset()
        out, size, kind = np.dtype(dtype), Pair(*src.shape[::-1]), "Signed" * (len(values) == 3)
        types = (src.dtype, out, out) if kind else (src.dtype, src.dtype)
        arguments = [*self.image(src)[:2], *(np.ctypeslib.as_ctypes_type(t)(v) for t, v in zip(types, values))]
        outputs = [self.image(np.full((*src.shape, 2), 7, "i2")) if sites else (None, 0, None) for _ in range(3)]
        outputs.append(self.image(np.full(src.shape, 7, out)))
        query = f"nppi{kind}DistanceTransformPBAGet"
        arguments += [part for output in outputs for part in output[:2]]
        arguments += [size, self.buffer(query + "64f" * bool(kind and out == "f8") + "BufferSize", size)]
        if out == "f8":
            arguments.append(self.buffer(query + "AntialiasingBufferSize", size) if smooth else None)
        function = self.symbol(f"nppi{kind}DistanceTransform{name}PBA_{types_of(src.dtype, out)}_C1R_Ctx")
        read = (lambda: [output[2]() for output in outputs]) if sites else outputs[3][2]
        return Prepared(function, [*arguments, self.memory.context], read)

    def hough(
        self, src: np.ndarray, steps: tuple[float, float], threshold: int, most: int = 20000, region: tuple = ()
    ) -> Prepared:
        self.memory.reset()
        size, delta = Pair(*src.shape[::-1]), Polar(*steps)
        lines, count = self.image(np.zeros((1, most, 2), "f4")), self.image(np.zeros((1, 1), "i4"))
        limits = [(C.c_float * 4)(*region)] if region else []
        scratch = self.buffer("nppiFilterHoughLineGetBufferSize", size, delta, most)
        arguments = [*self.image(src)[:2], size, delta, threshold, lines[0], *limits, most, count[0], scratch]
        function = self.symbol(f"nppiFilterHoughLine{'Region' * bool(region)}_8u32f_C1R_Ctx")
        return Prepared(function, [*arguments, self.memory.context], lambda: lines[2]()[0, : count[2]()[0, 0]])

    def hog(
        self, src: np.ndarray, corners: list[tuple[int, int]], window: tuple[int, int], cell: int = 8, bins: int = 9
    ) -> Prepared:
        """It reads, for each window, its rows of cells."""
        self.memory.reset()
        size, config = Pair(*src.shape[1::-1]), HogConfig(cell, 2 * cell, bins, *window)
        points = (C.c_int * (2 * len(corners)))(*np.ravel(corners).tolist())
        shape = (len(corners), *(2 * (side // cell - 1) for side in window[::-1]), bins)
        out = self.image(np.zeros((1, np.prod(shape)), "f4"))
        scratch = self.buffer("nppiHistogramOfGradientsBorderGetBufferSize", config, points, len(corners), size)
        arguments = [*self.image(src)[:2], size, Pair(0, 0), points, len(corners), out[0], size, config, scratch]
        form = f"{types_of(src.dtype, np.dtype('f4'))}_C{3 if src.ndim == 3 else 1}R"
        function = self.symbol(f"nppiHistogramOfGradientsBorder_{form}_Ctx")
        return Prepared(function, [*arguments, REPLICATE, self.memory.context], lambda: out[2]().reshape(shape))
