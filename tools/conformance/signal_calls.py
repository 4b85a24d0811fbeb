"""Calls a signal function on seeded NumPy arrays that hold each type's hard values."""

import ctypes as C
import itertools
import re
import zlib
from typing import Any

import numpy as np

from api import Function, Parameter
from cases import record_type, samples
from runner import Library, Memory

SCALES = (0, 1, -1, 7, -5, 16, -20, 33, 0, 2, 70, -70)
ENUMS = {"NppRoundMode": (0, 1, 2), "NppCmpOp": (0, 4)}
Values = dict[str, Any]


def edges(dtype: np.dtype) -> np.ndarray:
    if dtype.kind == "f":
        info = np.finfo(dtype)
        odd = [np.nan, np.inf, -np.inf, info.max, -info.max, info.tiny, info.tiny / 8]
        return np.array([0, -0.0, 1, -1, 0.5, 2.5, -1.5, *odd], dtype)
    info = np.iinfo(dtype)
    ends = [info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1, info.max // 2]
    return np.array([0, 1, 2, 3, -1, -2, -5, 100, *ends], "i8").astype(dtype)


def signal(p: Parameter, slot: int, seed: int, length: int) -> np.ndarray:
    """Every pair of edge values, then small numbers, and then numbers of every size. A row has an element's parts."""
    (dtype, parts), odd = p.layout, edges(p.layout[0])
    columns = []
    for part in range(parts):
        key = seed * 16 + slot * 2 + part
        mild, noise, small = (samples(dtype, flavour, key, length) for flavour in ("mild", "noise", "small"))
        if dtype.kind == "f":
            span = np.finfo(dtype).maxexp if seed % 2 else 40
            noise = np.ldexp(
                mild / 16, (samples(np.dtype("u4"), "unit", key + 7, length) % (2 * span)).astype("i4") - span
            )
            small = np.rint(mild * 20) / 4
        index = np.arange(length)
        paired = odd[(index // len(odd) ** ((slot + part) % 2) + index // 28 * part * slot) % len(odd)]
        columns.append(np.where(index < len(odd) ** 2, paired, np.choose(index % 4, [mild, small, noise, mild])))
    return np.stack(columns, 1).astype(dtype)


def arguments(function: Function, trial: int, length: int) -> Values:
    """Arrays for signals and values, and integers for the rest."""
    values, slots = {}, itertools.count()
    for p in function.parameters[:-1]:
        seed = zlib.crc32(f"{p.name}{trial}".encode()) % 9973
        if p.name == "nLength":
            values[p.name] = length
        elif p.name == "nScaleFactor":
            values[p.name] = SCALES[trial % len(SCALES)]
        elif p.type in ENUMS:
            values[p.name] = ENUMS[p.type][(trial + trial // 6) % len(ENUMS[p.type])]
        elif re.search("ShiftC", function.name) and p.name == "nValue":
            values[p.name] = (0, 1, 3, 7, 8, 15, 16, 31, 32, 33, 300, 12)[trial % 12]
        elif p.pointer:
            values[p.name] = signal(p, next(slots), trial, length)
        else:
            choices = signal(p, 0, seed, 400)
            values[p.name] = choices[196 + seed % 200] if trial % 4 != 3 else choices[seed % 196]
    return values


def call(library: Library, memory: Memory, function: Function, values: Values, shift: int = 0) -> tuple[int, Values]:
    """The status, and what each writable signal holds afterwards. Signals start `shift` elements past an alignment."""
    memory.reset()
    given, outputs = [], {}
    for p in function.parameters[:-1]:
        value = values[p.name]
        if p.pointer:
            padded = np.pad(value, ((shift, 0), (0, 0)))
            address = memory.upload(padded.view("u1"))
            given.append(C.c_void_p(address + shift * value[0].nbytes))
            outputs |= {} if p.const else {p.name: (address, padded)}
        elif isinstance(value, np.ndarray):
            kind = record_type(value.dtype, 2) if len(value) == 2 else np.ctypeslib.as_ctypes_type(value.dtype)
            given.append(kind(*value.tolist()))
        else:
            given.append(C.c_size_t(value) if p.type == "size_t" else C.c_int(value))
    status = library.symbol(function)(*given, memory.context)
    assert memory.finish(), f"{function.name} faulted"
    return status, {
        name: memory.download(address, padded.view("u1").shape).view(padded.dtype)[shift:].copy()
        for name, (address, padded) in outputs.items()
    }
