"""NPP 13's interface as data: every public function, its library and its parameters."""

import ctypes as C
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

ELEMENTS = {
    "Npp8u": "u1", "Npp8s": "i1", "Npp16u": "u2", "Npp16s": "i2", "Npp32u": "u4", "Npp32s": "i4",
    "Npp64u": "u8", "Npp64s": "i8", "Npp16f": "f2", "Npp32f": "f4", "Npp64f": "f8",
    "int": "i4", "unsigned int": "u4", "size_t": "u8", "double": "f8",
}  # fmt: skip
RECORDS = {"NppiPoint": ("i4", 2), "NppiSize": ("i4", 2), "NppiRect": ("i4", 4)}
RECORDS |= {"NppPointPolar": ("f4", 2), "NppiHOGConfig": ("i4", 5)}
# A ring's count is compared as the float with its bits.
RECORDS |= {"NppiPoint32f": ("f4", 2), "NppiProfileData": ("f4", 3)}


class StreamContext(C.Structure):
    _fields_ = [
        ("stream", C.c_void_p), ("device", C.c_int), ("multiprocessors", C.c_int),
        ("threads_per_multiprocessor", C.c_int), ("threads_per_block", C.c_int),
        ("shared_per_block", C.c_size_t), ("major", C.c_int), ("minor", C.c_int),
        ("flags", C.c_uint), ("reserved", C.c_int),
    ]  # fmt: skip


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    const: bool
    pointer: bool
    count: int  # elements of a declared array, else 0
    text: str

    @property
    def layout(self) -> tuple[np.dtype, int] | None:
        """The element type and how many make one value, or None for enums and other structs."""
        if self.type in ELEMENTS:
            return np.dtype(ELEMENTS[self.type]), 1
        if self.type.endswith("c") and self.type[:-1] in ELEMENTS:
            return np.dtype(ELEMENTS[self.type[:-1]]), 2
        if self.type in RECORDS:
            return np.dtype(RECORDS[self.type][0]), RECORDS[self.type][1]
        return None


@dataclass(frozen=True)
class Function:
    name: str
    library: str
    parameters: tuple[Parameter, ...]

    @property
    def family(self) -> str:
        return self.name.split("_")[0]


def parse_parameter(text: str) -> Parameter:
    sizes = [int(n) for n in re.findall(r"\[(\d+)\]", text)]
    words = re.sub(r"\[\d+\]|\bconst\b|\*", " ", text).split()
    count = int(np.prod(sizes)) if sizes else 0
    return Parameter(words[-1], " ".join(words[:-1]), text.startswith("const"), "*" in text, count, text)


def read_table(name: str) -> dict[str, Function]:
    rows = [line.split("\t") for line in (Path(__file__).parent / name).read_text().splitlines()[1:]]
    return {n: Function(n, lib, tuple(map(parse_parameter, ps.split(", ")))) for n, lib, _, ps, *_ in rows}


@cache
def functions() -> dict[str, Function]:
    return read_table("api.tsv")


def as_used(function: Function) -> Function:
    """Planar UYVP's samples have two bytes, though its pointers are declared as to one."""
    if "ToUYVP_10u_C3P3R" not in function.name:
        return function
    return replace(
        function, parameters=tuple(replace(p, type="Npp16u") if p.name == "pDst" else p for p in function.parameters)
    )


@cache
def extensions() -> dict[str, Function]:
    """oxpp's own image functions, which NPP lacks."""
    return read_table("extensions.tsv")
