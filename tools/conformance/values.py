"""What a call's arguments can be, besides ctypes values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Buffer:
    name: str
    dtype: np.dtype
    content: np.ndarray  # rows x pitch bytes
    origin: int  # byte offset of the pointer that the function gets
    output: bool
    on_host: bool = False  # whichever memory the images are in


@dataclass
class Scratch:
    size: int


@dataclass
class Records:
    """An array of structs that lies where the images do. A Buffer among the fields is a pointer."""

    dtype: np.dtype
    items: list[tuple]


@dataclass
class Call:
    values: dict[str, Any] = field(default_factory=dict)  # ctypes value, one of the above, a list of them, or None

    @property
    def buffers(self) -> list[Buffer]:
        return list({b.name: b for b in buffers_in(list(self.values.values()))}.values())


def buffers_in(value: Any) -> Iterator[Buffer]:
    if isinstance(value, Buffer):
        yield value
    elif isinstance(value, list | tuple | Records):
        for part in value.items if isinstance(value, Records) else value:
            yield from buffers_in(part)
