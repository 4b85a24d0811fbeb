#!/usr/bin/env python3
"""Times template matching and large convolutions: on the GPU beside NPP, or on one core beside OpenCV."""

import argparse
import ctypes as C
import re
import statistics
import time
from collections.abc import Callable

import numpy as np

from api import functions
from bench import microseconds
from cases import record_type
from runner import CudaMemory, HostMemory, Library, Memory

# Each with OpenCV's method, which for a convolution is filter2D.
OPERATIONS = {"CrossCorrValid": "TM_CCORR", "CrossCorrValid_Norm": "TM_CCORR_NORMED",
              "CrossCorrValid_NormLevel": "TM_CCOEFF_NORMED", "SqrDistanceValid_Norm": "TM_SQDIFF_NORMED"}  # fmt: skip
FUNCTIONS = [f"{operation}_{types}_C1R" for types in ("8u32f", "32f") for operation in OPERATIONS]
FUNCTIONS += ["FilterBorder_8u_C1R", "FilterBorder32f_8u_C1R", "FilterBorder_32f_C1R"]
REPLICATE = 2
Pair = record_type(np.dtype("i4"), 2)


class Workload:
    """Noise, and a square of it as the template or the taps."""

    def __init__(self, name: str, size: tuple[int, int], side: int) -> None:
        self.name, self.size, self.function = name, size, functions()[f"nppi{name}_Ctx"]
        shape, self.is_filter = (size[1], size[0], int(re.search(r"C(\d)", name)[1])), "Filter" in name
        self.src = np.random.default_rng(1).integers(0, 256, shape, "u1").astype(self.type_of("pSrc"))
        self.side = side - self.is_filter
        self.window = self.src[: self.side, : self.side].copy()
        if self.is_filter:
            self.window = self.window[..., 0].astype(self.type_of("pKernel"))
            self.window = self.window // 16 if self.window.dtype.kind == "i" else self.window / self.window.sum()
        self.dst = np.zeros(shape, self.type_of("pDst"))

    def type_of(self, parameter: str) -> np.dtype:
        return next(p.layout[0] for p in self.function.parameters if p.name == parameter)

    def call(self, library: Library, memory: Memory) -> Callable[[], int]:
        src, window, dst = (C.c_void_p(memory.upload(a.view("u1"))) for a in (self.src, self.window, self.dst))
        size, square, buffer = Pair(*self.size), Pair(self.side, self.side), C.c_void_p(memory.reserve(1 << 20))
        values = {
            "pSrc": src, "nSrcStep": self.src.strides[0], "oSrcRoiSize": size, "oSrcSize": size, "oSizeROI": size,
            "pTpl": window, "nTplStep": self.window.strides[0], "oTplRoiSize": square, "pDeviceBuffer": buffer,
            "pKernel": window, "oKernelSize": square, "oAnchor": Pair(self.side // 2, self.side // 2),
            "nDivisor": int(self.window.sum()), "oSrcOffset": Pair(0, 0), "eBorderType": REPLICATE, "nScaleFactor": 0,
            "pDst": dst, "nDstStep": self.dst.strides[0], "nppStreamCtx": memory.context,
        }  # fmt: skip
        symbol, arguments = library.symbol(self.function), [values[p.name] for p in self.function.parameters]
        assert symbol(*arguments) == 0
        return lambda: symbol(*arguments)

    def in_opencv(self) -> Callable[[], object]:
        import cv2

        cv2.setNumThreads(1)
        if self.is_filter:
            taps = (self.window / self.window.sum()).astype("f4")
            return lambda: cv2.filter2D(self.src, -1, taps, self.dst, borderType=cv2.BORDER_REPLICATE)
        method = getattr(cv2, OPERATIONS[self.name.rsplit("_", 2)[0]])
        scores = cv2.matchTemplate(self.src, self.window, method)
        return lambda: cv2.matchTemplate(self.src, self.window, method, scores)


def on_cpu(calls: list[Callable[[], object]], turns: int) -> list[float]:
    """The best of some turns of each, in microseconds of this thread's time."""

    def once(call: Callable[[], object]) -> float:
        start = time.thread_time()
        call()
        return (time.thread_time() - start) * 1e6

    return np.min([[once(call) for call in calls] for _ in range(turns)], axis=0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("memory", choices=("host", "cuda"))
    parser.add_argument("--functions", nargs="+", default=FUNCTIONS, help="names without nppi and _Ctx")
    parser.add_argument("--size", nargs=2, type=int, default=(1920, 1080))
    parser.add_argument("--sides", nargs="+", type=int, default=(8, 16, 32, 64, 128), help="a filter's are 1 less")
    parser.add_argument("--turns", type=int, default=4)
    args = parser.parse_args()
    library, memory = Library(args.library), CudaMemory(4 << 30) if args.memory == "cuda" else HostMemory()
    C.CDLL(args.library).oxppSetNumThreads(1)
    print("function", *(f"side {side}: peer us / ours" for side in args.sides), "geometric mean", sep="\t")
    for name in args.functions:
        times = []
        for side in args.sides:
            memory.reset()
            workload = Workload(name, tuple(args.size), side)
            ours = workload.call(library, memory)
            if args.memory == "cuda":
                npp = workload.call(Library("npp"), memory)
                times.append([microseconds(memory, calls, args.turns, 2000) for calls in ([npp] * 2, [ours] * 8)])
            else:
                times.append(on_cpu([workload.in_opencv(), ours], args.turns))
        mean = statistics.geometric_mean(peer / ours for peer, ours in times)
        print(name, *(f"{peer:.0f} / {ours:.1f}" for peer, ours in times), f"{mean:.2f}", sep="\t", flush=True)


if __name__ == "__main__":
    main()
