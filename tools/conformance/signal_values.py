#!/usr/bin/env python3
"""Checks the pointwise functions of signals against NumPy's long doubles. See README.md."""

import argparse
import ctypes as C
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from api import Function, functions
from runner import CudaMemory, HostMemory, Library, Memory
from signal_calls import SCALES, Values, arguments, call

NAMES = (Path(__file__).parent / "lists/signal-pointwise.txt").read_text().split()
# It holds every 64-bit integer, and the squares of doubles.
WIDE = np.longdouble
EVEN, AWAY, TRUNCATED = 0, 1, 2
# Each has a length and the elements by which signals lie past an alignment.
SHAPES = (400, 0), (401, 1), (397, 3), (1, 1)
LONG = 2**32 + 77
BINARY = {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}
BITWISE = {"And": np.bitwise_and, "Or": np.bitwise_or, "Xor": np.bitwise_xor}
UNARY = {"Abs": np.abs, "Sqr": np.square, "Sqrt": np.sqrt, "Cubrt": np.cbrt, "Exp": np.exp, "Ln": np.log,
         "10Log10": lambda x: 10 * np.log10(x), "Arctan": np.arctan, "Convert": np.positive, "Copy": np.positive}  # fmt: skip
# The first match gives a result's error, in units of the last place of the floats that it is computed in.
ERRORS = [
    (r"Div_32s16s|Div\w*_32s_", 1, "f8"), (r"MulC_64f64s|Sqrt_(32|64)s", 1, "f8"), (r"(Exp|Ln|10Log10)_(32|64)s_", 2, "f8"),
    (r"(Div\w*|Normalize)_16sc?_|Div\w*_(8|16)u|MulC\w*_32f16s|Sqrt_(8u|16[us])_|MulC?_16sc|Sqr_16sc", 1, "f4"),
    (r"(Exp|Ln|Cubrt)_\w*16s|Sqrt_16sc|Threshold(_[LG]T)?_16sc", 2, "f4"), (r"Cauchy", 4, "f4"),
    (r"Exp|Ln|Cubrt|Arctan|Normalize|(Mul|Div|Sqr|Product|Threshold)\w*fc", 2, None),
]  # fmt: skip


def numbers(parts: np.ndarray) -> np.ndarray:
    """The last axis has an element's parts."""
    wide = parts.astype(WIDE)
    return (wide.view(np.clongdouble) if parts.shape[-1] == 2 else wide)[..., 0]


def rounding(name: str, values: Values) -> int:
    """NPP's conventions, as docs/signals.md lists them."""
    scale = values.get("nScaleFactor", 0)
    if chosen := [values[key] for key in ("eRoundMode", "nRndMode") if key in values]:
        return chosen[0]
    if re.search(r"MulC_Low|Convert_32s16s", name) or re.search(r"Div\w*_16[us]_", name) and scale == 0:
        return AWAY
    if "Sqrt_16sc" in name or re.search(r"Div_32s", name) and scale >= 2:
        return TRUNCATED
    return TRUNCATED if re.search(r"DivC?_(8u|16sc|32s)_|Normalize|Exp_64s|Log10", name) and scale == 0 else EVEN


def threshold(name: str, x: np.ndarray, values: Values) -> np.ndarray:
    level, size = numbers(values["nLevel"]), abs(x) if np.iscomplexobj(x) else x
    is_beyond = size < level if "_LT" in name or values.get("nRelOp") == 0 else size > level
    if "nValue" in values:
        return np.where(is_beyond, numbers(values["nValue"]), x)
    return np.where(is_beyond, np.where(x == 0, 0, x / size * level) if np.iscomplexobj(x) else level, x)


def function_of(operation: str, name: str, x: np.ndarray, values: Values, result: np.dtype) -> np.ndarray:
    value = UNARY[operation](x)
    if operation == "Exp" and result.kind == "f":
        return np.fmin(np.fmax(value, np.finfo(result).tiny), np.finfo(result).max)
    if operation in ("Sqrt", "Ln", "10Log10") and result.kind == "i" and not np.iscomplexobj(x):
        is_minimum = values["nScaleFactor"] == 0 and re.search(r"Ln|Sqrt_\d+s16s", name) or "Sqrt_64s_" in name
        return np.where(x < 0, -np.inf if is_minimum else 0, value)
    return value


def expected(name: str, values: Values, result: np.dtype) -> list[np.ndarray]:
    """Each output, before it is scaled and rounded."""
    operation, with_constant, reverses = re.match(r"npps(\w+?)(C(Rev)?)?_", name).groups()
    raw = [values[key] for key in ("pSrcDst", "pSrc2", "pSrc1", "pSrc") if key in values] or [values["pDst"]]
    raw += [values["nValue"]] if with_constant and "Shift" not in name else []
    x, *others = map(numbers, raw[::-1] if reverses else raw)
    if operation in BITWISE or operation == "Not":
        return [numbers(~raw[0] if operation == "Not" else BITWISE[operation](*raw))]
    if operation in BINARY:
        value = BINARY[operation](x, others[0])
        return [np.where(others[0] == 0, 0, value) if "Div" in name and "sc_" in name else value]
    if operation in UNARY:
        return [function_of(operation, name, x, values, result)]
    match operation:
        case "LShift" | "RShift":
            whole, count = raw[0].astype("i8"), min(values["nValue"], 32)
            return [numbers((whole << count if operation == "LShift" else whole >> count).astype(result))]
        case "AddProduct":
            return [numbers(values["pDst"]) + x * others[0]]
        case "Normalize":
            offset, divisor = numbers(values["vSub"]), numbers(values["vDiv"])
            return [(x - offset) / divisor]
        case "Threshold":
            return [threshold(name, x, values)]
        case "Set" | "Zero":
            return [np.full_like(x, numbers(values["nValue"]) if operation == "Set" else 0)]
    width = numbers(values["nParam"])
    both = [x / (width**2 + x**2), (width**2 - x**2) / (width**2 + x**2) ** 2]
    return {"Cauchy": [np.log1p((x / width) ** 2) / 2], "CauchyD": both[:1], "CauchyDD2": both}[operation]


def rounded(value: np.ndarray, mode: int, dtype: np.dtype) -> np.ndarray:
    if dtype.kind == "f":
        return value.astype(dtype).astype(WIDE)
    whole = np.rint(value) if mode == EVEN else np.trunc(value + np.copysign(WIDE(0.5 * (mode == AWAY)), value))
    return np.clip(np.nan_to_num(whole), WIDE(np.iinfo(dtype).min), WIDE(np.iinfo(dtype).max))


def mistakes(name: str, values: Values, want: np.ndarray, got: np.ndarray) -> np.ndarray:
    """Whether each element lies outside what its error allows."""
    units, kind = next(((units, kind) for pattern, units, kind in ERRORS if re.search(pattern, name)), (0, None))
    size, factor = abs(want), np.ldexp(WIDE(1), -values.get("nScaleFactor", 0))
    if "Product" in name:
        size = size + abs(numbers(values["pDst"]))
    # The reference has been rounded once already.
    error = np.where(np.isfinite(size), size * np.finfo(WIDE).eps, 0) * (got.dtype.kind == "f")
    if units:
        info = np.finfo(kind or got.dtype)
        error = units * np.where(np.isfinite(size), size * info.eps + info.smallest_subnormal, 0) * factor
    parts = np.stack([want.real, want.imag][: got.shape[1]], 1) * factor
    low, high = (rounded(parts + side * error[:, None], rounding(name, values), got.dtype) for side in (-1, 1))
    is_right = ((low <= got.astype(WIDE)) & (got.astype(WIDE) <= high) | np.isnan(low) & np.isnan(got)).all(1)
    if re.search(r"(Mul|Sqr|Product)\w*fc", name):
        # As in C, a complex product whose magnitude overflows need only show that.
        is_right |= (abs(want) > np.finfo(got.dtype).max) & ~np.isfinite(got).all(1)
    return ~is_right


def must_refuse(name: str, values: Values) -> bool:
    has_magnitude = re.search(r"Threshold\w*c_", name)
    return (
        any(values[key] == 0 for key in ("vDiv", "nParam") if key in values)
        or has_magnitude
        and not values["nLevel"] >= 0
    )


def is_defined(name: str, values: Values, length: int) -> np.ndarray:
    """Complex arithmetic on infinities has no one answer."""
    inputs = [
        value
        for key, value in values.items()
        if isinstance(value, np.ndarray) and key != "pDst" or key == "pDst" and "Product" in name
    ]
    defined = np.ones(length, bool)
    if re.search(r"(Mul|Div|Sqr|Product|Normalize|Threshold)\w*fc|Cauchy", name):
        for value in inputs:
            defined &= np.isfinite(value).all(-1)
    return defined


def faults(library: Library, memory: Memory, function: Function) -> Iterator[str]:
    name = function.name
    for trial in range(len(SCALES) if re.search("Sfs|Shift", name) else 4 if "C_" not in name else 8):
        length, shift = SHAPES[(trial + trial // 4) % 4] if trial % 5 == 3 else SHAPES[trial % 3]
        values = arguments(function, trial, length)
        status, outputs = call(library, memory, function, values, shift)
        given = {key: np.ravel(value).tolist() for key, value in values.items() if key[0] != "p"}
        if (status < 0) != bool(must_refuse(name, values)):
            yield f"{name} returns {status} with {given}"
        if status < 0 or must_refuse(name, values):
            continue
        for got, want in zip(outputs.values(), expected(name, values, next(iter(outputs.values())).dtype), strict=True):
            if len(wrong := np.flatnonzero(mistakes(name, values, want, got) & is_defined(name, values, length))):
                inputs = [value[wrong[-1]].tolist() for key, value in values.items() if key[0] == "p"]
                yield f"{name} gives {got[wrong[-1]]} for {want[wrong[-1]]:.10} from {inputs} with {given} ({len(wrong)} wrong)"


def long_faults(library: Library, memory: Memory) -> Iterator[str]:
    """On more bytes than 32 bits can count, at an odd address."""
    memory.reset()
    start, length = memory.reserve(LONG + 2) + 1, C.c_size_t(LONG)

    def run(name: str, *given: object) -> None:
        assert library.symbol(functions()[f"npps{name}_Ctx"])(*given, memory.context) == 0 and memory.finish(), name

    run("Set_8u", C.c_ubyte(5), C.c_void_p(start - 1), C.c_size_t(LONG + 2))
    run("MulC_8u_ISfs", C.c_ubyte(7), C.c_void_p(start), length, 0)
    for first in (-1, 2**31 - 32, 2**32 - 32, LONG - 63):
        want = [35 if 0 <= index < LONG else 5 for index in range(first, first + 64)]
        got = (
            memory.download(start + first, (64,)) if isinstance(memory, CudaMemory) else C.string_at(start + first, 64)
        )
        if list(got) != want:
            yield f"nppsMulC_8u_ISfs_Ctx of {LONG} is wrong near {first}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="or npp, to see where NPP differs")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    args = parser.parse_args()
    assert np.finfo(WIDE).nmant >= 63, "this machine's long doubles are too short"
    library, memory = Library(args.library), CudaMemory(LONG + (1 << 26)) if args.memory == "cuda" else HostMemory()
    names = [name for name in NAMES if re.search(args.only, name)]
    with np.errstate(all="ignore"):
        found = [fault for name in names for fault in faults(library, memory, functions()[name])]
    found += [] if args.only else long_faults(library, memory)
    print("\n".join(found) or f"{len(names)} functions of signals are right")
    return int(bool(found) or not names)


if __name__ == "__main__":
    sys.exit(main())
