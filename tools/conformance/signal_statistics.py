#!/usr/bin/env python3
"""Checks the statistics of signals against Python's integers and NumPy. See README.md."""

import argparse
import ctypes as C
import math
import re
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from api import Function, Parameter, functions
from cases import samples
from footprints import size_query
from runner import CudaMemory, HostMemory, Library, Memory

NAMES = (Path(__file__).parent / "lists/signal-statistics.txt").read_text().split()
# Each has a length, the flavour of its elements, their distance from an alignment, and a scale factor. The last two
# lengths take several of the CPU's tiles and the GPU's blocks.
TRIALS = [(1, "noise", 1, -3), (2, "small", 0, 1), (47, "small", 3, -2), (1000, "mild", 0, 4), (1001, "least", 1, 38),
          (4099, "noise", 2, 21), (140_003, "noise", 1, 37)]  # fmt: skip
LONG = 2**32 + 77
Number = int | float | Fraction


def source(p: Parameter, slot: int, length: int, flavour: str) -> np.ndarray:
    """A row has an element's parts."""
    dtype, parts = p.layout
    if flavour == "least":
        return np.full((length, parts), np.iinfo(dtype).min if dtype.kind == "i" else 200, dtype)
    values = samples(dtype, flavour, 3 + slot, length * parts).reshape(length, parts)
    return values - dtype.type(3) if flavour == "small" and dtype.kind != "u" else values


def widened(signal: np.ndarray) -> np.ndarray:
    """In a type that holds every difference, product and sum of integers."""
    return signal.astype("f8" if signal.dtype.kind == "f" else "i8" if signal.dtype.itemsize <= 2 else object)


def magnitudes(values: np.ndarray) -> np.ndarray:
    return abs(values[:, 0]) if values.shape[1] == 1 else np.hypot(*values.astype("f8").T)


def total(values: np.ndarray) -> Number:
    return math.fsum(values) if values.dtype.kind == "f" else int(values.sum())


def mean(values: np.ndarray) -> Fraction:
    return Fraction(total(values)) / len(values)


def deviation(values: np.ndarray) -> float:
    """That of integers is about their rounded mean, and loses its fraction."""
    if len(values) == 1:
        return 0
    if values.dtype.kind == "f":
        return float(values.std(ddof=1))
    return math.isqrt(total((values - round(mean(values))) ** 2) // (len(values) - 1))


def products(a: np.ndarray, b: np.ndarray) -> list[Number]:
    if a.shape[1] == 1:
        return [total(a[:, 0] * part) for part in b.T]
    return [total(a[:, 0] * b[:, 0] - a[:, 1] * b[:, 1]), total(a[:, 0] * b[:, 1] + a[:, 1] * b[:, 0])]


def extremes(operation: str, values: np.ndarray, dtype: np.dtype) -> Iterator[Number]:
    values = np.minimum(abs(values), np.iinfo(dtype).max) if "Abs" in operation else values
    for word, find in (("Min", np.argmin), ("Max", np.argmax)):
        if word in operation:
            yield from (values[find(values)], find(values))[: 1 + ("Indx" in operation)]


def expected(operation: str, signals: list[np.ndarray], given: dict[str, int]) -> list[Number] | np.ndarray:
    """All of the results' numbers, before they are scaled."""
    a, b = widened(signals[0]), widened(signals[-1])
    if norm := re.fullmatch(r"Norm(Diff)?_(\w+)", operation):
        values = a - b if norm[1] else a
        squares = total((values * values).ravel())
        peak, sum_ = magnitudes(values).max(), total(magnitudes(values))
        return [{"Inf": peak, "L1": sum_, "L2": math.sqrt(squares), "L2Sqr": squares}[norm[2]]]
    if operation.endswith("Error"):
        errors = magnitudes(a - b).astype("f8")
        if "Relative" in operation:
            errors /= np.maximum(np.maximum(magnitudes(a), magnitudes(b)).astype("f8"), 1e-300)
        return [errors.max() if "Maximum" in operation else mean(errors)]
    x = a[:, 0]
    match operation:
        case "Sum" | "Mean":
            return [total(part) if operation == "Sum" else mean(part) for part in a.T]
        case "SumLn":
            return [total(np.log(x.astype("f8")))]
        case "StdDev" | "MeanStdDev":
            return [mean(x), deviation(x)][operation == "StdDev" :]
        case "DotProd":
            return products(a, b)
        case "CountInRange":
            return [np.count_nonzero((given["nLowerBound"] < x) & (x < given["nUpperBound"]))]
        case "ZeroCrossing":
            signs = np.sign(x)
            return [
                (sum(signs[1:] * signs[:-1] < 0), sum(np.diff(x < 0)), abs(np.diff(signs)).sum() / 2)[given["tZCType"]]
            ]
        case "MinEvery" | "MaxEvery":
            return (np.minimum if operation == "MinEvery" else np.maximum)(*signals).ravel()
        case "Integral":
            return np.cumsum(signals[0], dtype="i4") - signals[0].ravel()
    return list(extremes(operation, x, signals[0].dtype))


def is_right(got: np.generic, want: Number, scale: int) -> bool:
    if got.dtype.kind == "f":
        return math.isclose(got, want, rel_tol=1.2e-7 if got.dtype == "f4" else 1e-11)
    limits = np.iinfo(got.dtype)
    return int(got) == min(max(round(int(round(want)) / Fraction(2) ** scale), limits.min), limits.max)


class Checker:
    def __init__(self, path: str, memory: Memory) -> None:
        self.library, self.memory = Library(path), memory

    def scratch(self, function: Function, length: int) -> C.c_void_p:
        """Dirty, and no larger than the function's query asks."""
        query, size = size_query(function, functions()), C.c_size_t()
        assert self.library.symbol(query)(C.c_size_t(length), C.byref(size), self.memory.context) == 0
        return C.c_void_p(self.memory.reserve(size.value, 0xA5))

    def call(self, function: Function, length: int, given: dict[str, int]) -> list[np.ndarray]:
        """`given` has the addresses of the signals. This gives the other results."""
        arguments: list[Any] = []
        results = []
        for p in function.parameters[:-1]:
            if p.name == "pDeviceBuffer":
                arguments.append(self.scratch(function, length))
            elif p.pointer and p.name not in given:
                room = np.full(p.layout[1], 77, p.layout[0])
                results.append((self.memory.upload(room.view("u1")), room))
                arguments.append(C.c_void_p(results[-1][0]))
            else:
                arguments.append(
                    C.c_size_t(length) if p.name == "nLength" else (C.c_void_p if p.pointer else C.c_int)(given[p.name])
                )
        status = self.library.symbol(function)(*arguments, self.memory.context)
        assert self.memory.finish() and status == 0, f"{function.name} returns {status}"
        return [self.memory.download(address, (room.nbytes,)).view(room.dtype) for address, room in results]

    def faults(self, function: Function) -> Iterator[str]:
        operation = re.match(r"npps(\w+?)_\d", function.name)[1]
        pointers = [p for p in function.parameters if "Src" in p.name or p.name == "pDst" and operation == "Integral"]
        for trial, (length, flavour, shift, scale) in enumerate(TRIALS):
            self.memory.reset()
            scale *= "Sfs" in function.name
            given = {
                "nScaleFactor": scale,
                "tZCType": trial % 3,
                "nLowerBound": -1,
                "nUpperBound": (2, 2**31 - 1, -1)[trial % 3],
            }
            signals = [source(p, slot, length, flavour) for slot, p in enumerate(pointers)]
            if operation == "SumLn":
                signals[0][signals[0] <= 0] = 3
            for p, signal in zip(pointers, signals):
                padded = np.pad(signal, ((shift, 0), (0, 0)))
                start = self.memory.upload(padded.view("u1"))
                given[p.name] = start + shift * signal[0].nbytes
            results, want = self.call(function, length, given), expected(operation, signals, given)
            if results:
                got = [number for result in results for number in result]
                if not all(is_right(*pair, scale) for pair in zip(got, want, strict=True)):
                    yield f"of {length} gives {got}, not {want} scaled by {scale}"
            elif not np.array_equal(self.memory.download(start, (padded.nbytes,)).view(padded.dtype)[shift:], want):
                yield f"of {length} is wrong"

    def long_faults(self) -> Iterator[str]:
        """On zeros with a few numbers among them, some of which lie beyond 2^31 and 2^32 elements."""
        marks = {5: 7, 2**31 - 2: -9, 2**31 + 1: 3, LONG - 2: 11}
        cases: list[tuple[str, int, list[float]]] = [
            ("Sum_16s32s_Sfs", LONG, [12]), ("Norm_L2Sqr_16s64s_Sfs", LONG, [260]), ("DotProd_16s64s", LONG, [260]),
            ("MinMaxIndx_16s", LONG, [-9, 2**31 - 2, 11, -1]), ("MaxAbsIndx_16s", 2**31 + 2, [9, 2**31 - 2]),
            ("ZeroCrossing_16s32f", LONG, [4]), ("NormDiff_L1_16s64s_Sfs", LONG, [0]), ("MinMax_8u", 2 * LONG, [0, 255]),
            ("Sum_16sc32sc_Sfs", LONG // 2, [-9, 21]), ("CountInRange_32s", LONG // 2, [4]),
        ]  # fmt: skip
        self.memory.reset()
        zeros = np.zeros(LONG, "i2")
        zeros[list(marks)] = list(marks.values())
        start = self.memory.upload(zeros.view("u1")) if isinstance(self.memory, CudaMemory) else zeros.ctypes.data
        given = {
            "pSrc": start,
            "pSrc1": start,
            "pSrc2": start,
            "nScaleFactor": 0,
            "tZCType": 2,
            "nLowerBound": 0,
            "nUpperBound": 2**31 - 1,
        }
        for name, length, want in cases:
            got = np.concatenate(self.call(functions()[f"npps{name}_Ctx"], length, given)).tolist()
            if got != want:
                yield f"npps{name}_Ctx of {length} gives {got}, not {want}"
        if isinstance(self.memory, CudaMemory):
            self.call(functions()["nppsIntegral_32s_Ctx"], LONG // 2, given | {"pDst": start})
            last = self.memory.download(start + 4 * (LONG // 2 - 1), (4,)).view("i4")[0]
            if last != (7 << 16) + (-9 & 0xFFFF) + (3 << 16):
                yield f"nppsIntegral_32s_Ctx of {LONG // 2} ends in {last}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--memory", choices=("host", "cuda"), default="host")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--long", action="store_true", help="check signals of 8 GiB instead")
    args = parser.parse_args()
    arena = (9 << 30) if args.long else (1 << 26)
    checker = Checker(args.library, CudaMemory(arena) if args.memory == "cuda" else HostMemory())
    if args.long:
        faults = list(checker.long_faults())
        print("\n".join(faults) or "long signals have the right statistics")
        return int(bool(faults))
    names = [name for name in NAMES if "BufferSize" not in name and re.search(args.only, name)]
    faults = [f"{name} {fault}" for name in names for fault in checker.faults(functions()[name])]
    print("\n".join(faults) or f"{len(names)} statistics of signals are right")
    return int(bool(faults) or not names)


if __name__ == "__main__":
    sys.exit(main())
