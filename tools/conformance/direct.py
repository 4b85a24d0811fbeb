"""Calls exported functions on NumPy arrays, for tests that know the right result."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from api import Function, extensions, functions
from cases import Builder, Case
from runner import CudaMemory, HostMemory, Library, home, place
from values import Buffer, Call

TYPES = {"8u": "u1", "8s": "i1", "16u": "u2", "16s": "i2", "32u": "u4", "32s": "i4", "16f": "f2", "32f": "f4", "64f": "f8"}  # fmt: skip


@dataclass(frozen=True)
class Form:
    """A function, and what its name says of its source."""

    name: str
    dtype: np.dtype
    channels: int
    written: int
    planar: bool

    def image(self, plane: np.ndarray) -> np.ndarray:
        """The plane in every channel."""
        return np.repeat(plane[..., None], self.channels, axis=2).astype(self.dtype)


class Caller:
    def __init__(self, path: str, memory: str) -> None:
        self.library, self.memory = Library(path), CudaMemory() if memory == "cuda" else HostMemory()
        self.known: dict[str, Function] = functions() | extensions()

    def forms(self, pattern: str) -> Iterator[Form]:
        names = [n for n, f in self.known.items() if re.fullmatch(pattern + "_Ctx", n) and self.library.symbol(f)]
        assert names, f"no function is {pattern}"
        for name in names:
            element = re.search(r"_(\d+[usf])", name)[1]
            kind, count = re.search(r"_I?(A?C|P)(\d)", name).groups()
            channels = 2 if kind + count == "AC1" else int(count)
            yield Form(name, np.dtype(TYPES[element]), channels, channels - (kind + count == "AC4"), kind == "P")

    def __call__(self, name: str, size: tuple[int, int], status: int = 0, **given: Any) -> None:
        """Arrays are images or tables, and get the results. `size` and the other arguments default as a first case's."""
        function = self.known[name]
        builder = Builder(function, Case(name, 0, "", *size))
        table, call, arrays = builder.plain_values() | {"oSrcSize": size} | given, Call(), {}

        def buffer(label: str, array: np.ndarray, is_output: bool) -> Buffer:
            content = np.ascontiguousarray(array).reshape(len(array) if array.ndim > 1 else 1, -1).view("u1")
            arrays[label] = array
            steps.append(content.shape[1])
            return Buffer(label, array.dtype, content, 0, is_output)

        steps: list[int] = []
        for p in function.parameters:
            value = given.get(p.name, ...)
            if isinstance(value, list | np.ndarray):
                steps, is_output = [], not p.const or "Dst" in p.name
                planes = np.moveaxis(value, 2, 0) if p.count and getattr(value, "ndim", 0) == 3 else value
                call.values[p.name] = (
                    [buffer(f"{p.name}{i}", plane, is_output) for i, plane in enumerate(planes)]
                    if p.count and p.pointer
                    else buffer(p.name, value, is_output)
                )
            elif value is None:
                call.values[p.name] = None
            else:
                call.values[p.name] = builder.value(p, table | ({p.name: steps} if p.name.endswith("Step") else {}))
        self.memory.reset()
        arguments, addresses = place(call, self.memory, 0xA5)
        got = self.library.symbol(function)(*arguments)
        assert self.memory.finish() and got == status, f"{name} returns {got}"
        for b in (b for b in call.buffers if b.output and b.name in arrays):
            after = home(b, self.memory).download(addresses[b.name], b.content.shape)
            arrays[b.name][...] = after.view(b.dtype).reshape(arrays[b.name].shape)

    def filtered(self, form: Form, src: np.ndarray, shape: tuple[int, int] | None = None, **given: Any) -> np.ndarray:
        """The written channels of a destination of `shape` that held sevens. It has the source's type."""
        (height, width), shape = src.shape[:2], shape or src.shape[:2]
        whole, out, dst = (0, 0, width, height), (0, 0, *shape[::-1]), np.full((*shape, form.channels), 7, form.dtype)
        names = {p.name for p in self.known[form.name].parameters}
        if "pSrcDst" in names:
            dst[...] = src
        places = {"oSrcROI": whole, "oSrcRectROI": whole, "oSizeROI": shape[::-1], "oDstSizeROI": shape[::-1],
                  "oDstROI": out, "oDstRectROI": out, "oDstSize": shape[::-1]}  # fmt: skip
        images = {"pSrc": src, "aSrc": src, "pDst": dst, "aDst": dst, "pSrcDst": dst}
        self(form.name, (width, height), **(places | images | given))
        return dst[..., : form.written]
