"""How `bench_cvcuda.py` describes work, and the memory that both libraries do it in."""

import ctypes as C
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from bindings import Rect, Size
from descriptors import ELEMENTS, Described

UHD, FULL_HD = (3840, 2160), (1920, 1080)
Sides = tuple[int, int]
Call = Callable[[], int]


@dataclass(frozen=True)
class Shape:
    """Of a tight tensor."""

    sides: tuple[int, int, int, int]
    dtype: str = "u1"
    layout: str = "NHWC"

    @property
    def bytes(self) -> int:
        return int(np.prod(self.sides)) * np.dtype(self.dtype).itemsize


def images(sides: Sides, channels: int, count: int = 1, dtype: str = "u1") -> Shape:
    return Shape((count, sides[1], sides[0], channels), dtype)


def nv12_frames(sides: Sides, count: int = 1) -> Shape:
    return images((sides[0], sides[1] * 3 // 2), 1, count)


@dataclass
class Tensor:
    shape: Shape
    address: int
    bench: "Bench"

    @property
    def size(self) -> Size:
        return Size(self.shape.sides[2], self.shape.sides[1])

    @property
    def whole(self) -> Rect:
        return Rect(0, 0, self.size.width, self.size.height)

    @property
    def image(self) -> tuple[C.c_void_p, int]:
        return C.c_void_p(self.address), self.shape.bytes // (self.shape.sides[0] * self.shape.sides[1])

    @property
    def described(self) -> Described:
        return Described(*self.image, self.size, ELEMENTS[np.dtype(self.shape.dtype)], self.shape.sides[3])

    @property
    def flat(self) -> Described:
        """With each element as a pixel."""
        _, height, width, channels = self.shape.sides
        return Described(*self.image, Size(width * channels, height), self.described.element, 1)

    @property
    def starts(self) -> range:
        return range(self.address, self.address + self.shape.bytes, self.shape.bytes // self.shape.sides[0])

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Without a stream, CV-CUDA would wait for the whole device."""
        sides = self.shape.sides[-len(self.shape.layout) :]
        described = {"shape": sides, "typestr": np.dtype(self.shape.dtype).str, "data": (self.address, False)}
        return described | {"version": 3, "stream": self.bench.memory.context.stream}

    def part(self, offset: int, shape: Shape) -> "Tensor":
        return Tensor(shape, self.address + offset, self.bench)

    @cached_property
    def theirs(self) -> Any:
        return self.bench.cv.as_tensor(self, self.shape.layout)


class Bench:
    """Both libraries, on one stream of `memory`. `cv` is the `cvcuda` module, or None."""

    def __init__(self, library: C.CDLL, cv: Any, memory: Any) -> None:
        self.library, self.cv, self.memory = library, cv, memory
        self.stream = cv and cv.as_stream(memory.context.stream)

    def tensor(self, shape: Shape) -> Tensor:
        return Tensor(shape, self.memory.reserve(shape.bytes), self)

    def upload(self, values: np.ndarray, layout: str = "NHWC") -> Tensor:
        shape = Shape((1,) * (4 - values.ndim) + values.shape, values.dtype.str, layout)
        return Tensor(shape, self.memory.upload(np.ascontiguousarray(values).view("u1")), self)

    def ours(self, name: str, *arguments: object) -> Call:
        return partial(self.library[name + "_Ctx"], *arguments, self.memory.context)

    def typed(self, name: str, *arguments: object) -> Call:
        """Of the interface that is typed at run time. All structures but points and sizes go by address."""
        by_address = lambda each: isinstance(each, C.Structure) and not isinstance(each, Size)  # noqa: E731
        passed = [C.byref(each) if by_address(each) else each for each in arguments]
        return partial(self.library[name], *passed, C.c_void_p(self.memory.context.stream))

    def theirs(self, name: str, src: Tensor, dst: Tensor, *arguments: object, **named: object) -> Call:
        return self.into(name, dst.theirs, src.theirs, *arguments, **named)

    def into(self, name: str, *arguments: object, **named: object) -> Call:
        call = partial(getattr(self.cv, name + "_into"), *arguments, **named)
        return lambda: 0 if call(stream=self.stream) is not None else -1


# From a source and a result to the calls that do the work.
Way = Callable[[Bench, Tensor, Tensor], list[Call]]


@dataclass
class Work:
    """A library may have several ways to do it, of which the fastest counts.

    `content` makes the source from a scene, and `meaning` takes from a result what both libraries must agree on.
    """

    name: str
    source: Shape
    result: Shape
    ours: list[Way]
    theirs: list[Way]
    content: Callable[[np.ndarray], np.ndarray] = field(default=lambda pixels: pixels)
    meaning: Callable[[np.ndarray], np.ndarray] = field(default=lambda result: result)


def cv_way(name: str, arguments: Callable[[Any], tuple] = lambda _: ()) -> Way:
    return lambda b, src, dst: [b.theirs(name, src, dst, *arguments(b.cv))]


def regions(labels: np.ndarray) -> np.ndarray:
    """Names each region by its first pixel, whatever its label."""
    _, firsts, ranks = np.unique(labels.ravel(), return_index=True, return_inverse=True)
    return firsts[ranks]
