"""Lays a draw's images out in memory, several times over, and fills them."""

import ctypes as C
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

import draws
from agree import in_batch, step_name
from api import Parameter
from cases import Builder, Case, content
from footprints import Footprint, Footprints, numbers
from runner import CudaMemory, Memory, arguments_of, home
from sweep_draws import SHOWN, Draw
from values import Buffer, Records, Scratch

TILE_BYTES = 1 << 16
# NPP reads a little beyond its images.
SLACK_BYTES = 1 << 18
RESULT_BYTES = 1 << 20


class TableBuilder(Builder):
    """Every buffer has a table's size. `Placed` lays out those that are images."""

    def geometry(self, p: Parameter) -> tuple[int, int]:
        return 48, 256


def copy(memory: Memory, to: int, origin: int, size: int) -> None:
    """In the stream's order, from host memory too."""
    if isinstance(memory, CudaMemory):
        stream = C.c_void_p(memory.context.stream)
        memory.call("cudaMemcpyAsync", C.c_void_p(to), C.c_void_p(origin), C.c_size_t(size), 4, stream)
    else:
        C.memmove(to, origin, size)


def repeat(memory: Memory, tile: np.ndarray, address: int, size: int) -> None:
    """Only the first tile comes from the host."""
    filled = min(tile.size, size)
    copy(memory, address, tile.ctypes.data, filled)
    while filled < size:
        copy(memory, address + filled, address, min(filled, size - filled))
        filled *= 2


def barrel(along_x: bool, width: int, height: int, pitch: int) -> np.ndarray:
    """One of the two maps of a mild lens distortion."""
    x, y = np.arange(pitch // 4, dtype="f4") - width / 2, np.arange(height, dtype="f4") - height / 2
    bent = np.outer(1 - 0.2 * (y / height) ** 2, x) if along_x else np.outer(y, 1 - 0.2 * (x / width) ** 2)
    bent += (width if along_x else height) / 2
    return bent.view("u1")


def structuring_element(shape: str, width: int, height: int) -> np.ndarray:
    y, x = np.ogrid[-(height // 2) : height - height // 2, -(width // 2) : width - width // 2]
    disc = (2 * x / width) ** 2 + (2 * y / height) ** 2 <= 1
    return {"full": disc | True, "disc": disc, "cross": (x == 0) | (y == 0)}[shape].astype("u1").reshape(1, -1)


@dataclass
class Image:
    """Its copies follow one another, `stride` bytes apart."""

    buffer: Buffer
    area: Footprint
    pitch: int
    offset_bytes: int
    address: int = 0

    @property
    def stride(self) -> int:
        return -(-self.area.rows * self.pitch // 512) * 512

    @property
    def is_read(self) -> bool:
        return not self.buffer.output or "Src" in self.buffer.name

    def pointer(self, index: int) -> int:
        return self.address + index * self.stride + self.area.top * self.pitch + self.area.left + self.offset_bytes


class Placed:
    """One draw's call. `place` gives it memory."""

    def __init__(self, draw: Draw) -> None:
        self.draw, self.function = draw, draw.function
        self.builder = TableBuilder(
            self.function, Case(draw.name, draws.FIRST + draw.number, "", *draw.roi), draw.settings
        )
        self.call = self.builder.build()
        footprints = Footprints(self.builder, self.call)
        self.images = {
            b.name: self.image(b, footprints.image(b))
            for b in self.call.buffers
            if len(b.content) > 1 and (in_batch(self.call, b) or step_name(self.call, b.name))
        }
        self.set_steps()
        self.mask_shape = ""
        if "pMask" in self.call.values and "pMask" not in self.images and "Gray" not in draw.name:
            self.mask_shape = draw.dice("mask").one_of("full", "full", "disc", "cross")
            mask = self.call.values["pMask"]
            mask.content, mask.origin = structuring_element(self.mask_shape, *footprints.given("oMaskSize")), 0

    def image(self, buffer: Buffer, area: Footprint) -> Image:
        offset = self.draw.offsets[buffer.output] * area.pixel_bytes * ("Map" not in buffer.name)
        return Image(buffer, area, -(-(area.least_step + offset) // self.draw.alignment) * self.draw.alignment, offset)

    def set_steps(self) -> None:
        values = self.call.values
        for name, value in list(values.items()):
            parts = value if isinstance(value, list) else [value]
            if isinstance(parts[0], Records):
                for records in parts:
                    records.items = [tuple(map(self.step_after, (None, *item), item)) for item in records.items]
            elif isinstance(parts[0], Buffer) and parts[0].name in self.images:
                planes, step = [self.images[b.name] for b in parts], step_name(self.call, name)
                if isinstance(values[step], C.Array):
                    values[step] = (C.c_int * len(planes))(*(plane.pitch for plane in planes))
                    continue
                values[step] = C.c_int(max(plane.pitch for plane in planes))
                for plane in planes:
                    plane.pitch = values[step].value

    def step_after(self, before: Any, field: Any) -> Any:
        return self.images[before.name].pitch if isinstance(before, Buffer) and before.name in self.images else field

    @property
    def traffic(self) -> int:
        """The bytes of all images, and twice those that are changed in place."""
        return sum(i.area.rows * i.area.row_bytes * (i.is_read + i.buffer.output) for i in self.images.values())

    def description(self) -> str:
        values, draw = self.call.values, self.draw
        shown = {n: "x".join(f"{x:.4g}" for x in numbers(values[n])) for n in SHOWN if n in values}
        words = ["{}x{}".format(*draw.size), "tight" if draw.alignment == 1 else "padded"]
        words += ["+{}+{}".format(*draw.offsets) * any(draw.offsets), self.mask_shape]
        return " ".join(filter(None, words + [f"{name}={value}" for name, value in shown.items()]))

    def tile(self, image: Image, slot: int) -> np.ndarray:
        name, dtype = image.buffer.name, image.buffer.dtype
        if "Map" in name:
            return barrel(name == "pXMap", *self.draw.size, image.pitch)
        if re.search("Canny", self.draw.name):
            return content(dtype, "blobs", 1, 48, image.pitch)
        return content(dtype, "mask" if name == "pMask" else "unit", slot % 2, 1, TILE_BYTES)

    def fill(self, images: list[Image]) -> None:
        for slot, image in enumerate(images):
            tile = self.tile(image, slot)
            if tile.shape[1] == image.pitch:  # each copy must start with the tile's first row
                for index in range(self.copies):
                    repeat(self.memory, tile, image.address + index * image.stride, image.area.rows * image.pitch)
            else:
                repeat(self.memory, tile, image.address, self.copies * image.stride)

    def restore(self) -> None:
        """Undoes what calls in place have done."""
        self.fill([image for image in self.images.values() if image.is_read and image.buffer.output])

    def place(self, memory: Memory, copies: int) -> list[list[Any]]:
        """The arguments of each copy. They share their tables, results and scratch memory."""
        self.memory, self.copies, self.shared = memory, copies, {}
        memory.reset()
        for image in self.images.values():
            image.address = memory.reserve(copies * image.stride + 2 * SLACK_BYTES) + SLACK_BYTES
        self.fill([image for image in self.images.values() if image.is_read])
        return [arguments_of(self.call, memory, lambda value: self.address(value, index)) for index in range(copies)]

    def address(self, value: Buffer | Scratch, index: int) -> int:
        if isinstance(value, Buffer) and value.name in self.images:
            return self.images[value.name].pointer(index)
        if id(value) not in self.shared:
            if isinstance(value, Scratch):
                self.shared[id(value)] = self.memory.reserve(value.size)
            elif value.output and not value.on_host and "Constant" not in value.name:
                self.shared[id(value)] = self.memory.reserve(RESULT_BYTES)
            else:
                self.shared[id(value)] = home(value, self.memory).upload(value.content) + value.origin
        return self.shared[id(value)]

    def watched(self) -> tuple[int, int]:
        """The address and size of some bytes that the first copy's call writes: rows in the middle, or a result."""
        output = next(b for b in self.call.buffers if b.output and "Constant" not in b.name)
        if image := self.images.get(output.name):
            return image.address + image.area.rows // 2 * image.pitch, min(4, image.area.rows // 2) * image.pitch
        return self.shared[id(output)], output.dtype.itemsize
