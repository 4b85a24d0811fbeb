#!/usr/bin/env python3
"""Times pipelines, preprocessing and the named resizes on the GPU, each beside what it replaces.

usage: bench_gpu.py LIBRARY [REGEX]
"""

import ctypes as C
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from bindings import FIVE_STEPS, LETTERBOX_GREY, Convention, Filter, Oxpp, Rect, Size, model_input, nv12

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
from bench import microseconds  # noqa: E402
from runner import CudaMemory  # noqa: E402

Calls = list[Callable[[], int]]
# A name, the calls that are replaced, oxpp's, and how many images either list does.
Row = tuple[str, Calls, Calls, int]
FRAMES, HOLD_MICROSECONDS = 32, 20_000
NPP_16F, NPP_32F, OXPP_MEMORY_DEVICE = 8, 9, 4
random = np.random.default_rng(1)


class Gpu:
    def __init__(self, path: str) -> None:
        self.memory = CudaMemory(4 << 30)
        self.oxpp = Oxpp(path, self.memory.context)
        self.npp = [C.CDLL(f"libnppi{name}.so.13") for name in ("cc", "g", "dei", "al")]

    def image(self, row_bytes: int, rows: int) -> tuple[C.c_void_p, int]:
        return C.c_void_p(self.memory.reserve(row_bytes * rows)), row_bytes

    def upload(self, pixels: np.ndarray) -> tuple[C.c_void_p, int]:
        return C.c_void_p(self.memory.upload(pixels.view("u1"))), pixels.strides[0]

    def npp_call(self, name: str, *arguments: object) -> Callable[[], int]:
        function = next(getattr(library, name) for library in self.npp if hasattr(library, name))
        return partial(function, *arguments, self.memory.context)


def pipelines(gpu: Gpu) -> Iterator[Row]:
    """Eight images take turns, so that each starts outside the cache."""
    size, oxpp = Size(3840, 2160), gpu.oxpp
    for dtype, code in (np.float16, NPP_16F), (np.float32, NPP_32F):
        pixels = random.normal(0, 10, (size.height, size.width)).astype(dtype)
        pairs = [(gpu.upload(pixels), gpu.upload(pixels)) for _ in range(8)]
        handle, suffix = oxpp.pipeline(size, code, OXPP_MEMORY_DEVICE), f"{8 * pixels.itemsize}f"
        separate = [call for pair in pairs for call in oxpp.separate_steps(suffix, *pair, size)]
        fused = [partial(oxpp.library.oxppPipelineRun_Ctx, handle, *src, *dst, oxpp.context) for src, dst in pairs]
        yield f"pipeline of {len(FIVE_STEPS)} {suffix} steps, 3840x2160", separate, fused, len(pairs)


def npp_chain(gpu: Gpu, frames: list[C.c_void_p], size: Size, side: int, tensor: C.c_void_p) -> Calls:
    """The frames share the images between the calls, which so stay in the cache. The padding is written once."""
    small, square = Size(side, side * size.height // size.width), Size(side, side)
    rgb, padded, floats = gpu.image(3 * size.width, size.height), gpu.image(3 * side, side), gpu.image(12 * side, side)
    planes, whole = gpu.image(4 * side, 3 * side), Rect(0, 0, size.width, size.height)
    each_plane = (C.c_void_p * 3)(*(planes[0].value + 4 * side * side * c for c in range(3)))
    place = Rect(0, (side - small.height) // 2, small.width, small.height)
    calls = [gpu.npp_call("nppiSet_8u_C3R_Ctx", (C.c_ubyte * 3)(*[LETTERBOX_GREY] * 3), *padded, square)]
    for i, frame in enumerate(frames):
        yuv = (C.c_void_p * 2)(frame.value, frame.value + size.width * size.height)
        result = C.c_void_p(tensor.value + 6 * side * side * i), 2 * side
        calls += [
            gpu.npp_call("nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx", yuv, size.width, *rgb, size),
            gpu.npp_call("nppiResize_8u_C3R_Ctx", *rgb, size, whole, *padded, square, place, Filter.LINEAR),
            gpu.npp_call("nppiConvert_8u32f_C3R_Ctx", *padded, *floats, square),
            gpu.npp_call("nppiMulC_32f_C3IR_Ctx", (C.c_float * 3)(*[1 / 255] * 3), *floats, square),
            gpu.npp_call("nppiCopy_32f_C3P3R_Ctx", *floats, each_plane, planes[1], square),
            gpu.npp_call("nppiConvert_32f16f_C1R_Ctx", *planes, *result, Size(side, 3 * side), 0),
        ]
    return calls


def batches(gpu: Gpu) -> Iterator[Row]:
    for size in Size(1920, 1080), Size(1280, 720), Size(1600, 1200), Size(3840, 2160):
        gpu.memory.reset()
        pixels = random.integers(0, 256, (size.height * 3 // 2, size.width), np.uint8)
        frames, (tensor, _) = [gpu.upload(pixels)[0] for _ in range(FRAMES)], gpu.image(2 * 640, 3 * 640 * FRAMES)
        pictures = [nv12(frame.value, size) for frame in frames]
        for convention in Convention.OPENCV, Convention.PILLOW:
            ours = gpu.oxpp.batch_call(pictures, tensor, model_input(640, convention, Filter.LINEAR))
            name = f"preprocess NV12 {size.width}x{size.height} as {convention.name.lower()}"
            yield name, npp_chain(gpu, frames, size, 640, tensor), [ours], FRAMES


def resizes(gpu: Gpu) -> Iterator[Row]:
    """NPP's resize is not antialiased, and samples elsewhere."""
    for source, size in (Size(1920, 1080), Size(640, 360)), (Size(640, 480), Size(1600, 1200)):
        gpu.memory.reset()
        pixels = random.integers(0, 256, (source.height, 3 * source.width), np.uint8)
        pairs = [(gpu.upload(pixels), gpu.image(3 * size.width, size.height)) for _ in range(FRAMES)]
        whole = [Rect(0, 0, side.width, side.height) for side in (source, size)]
        for convention in Convention.OPENCV, Convention.PILLOW:
            for filter in Filter.LINEAR, Filter.CUBIC, Filter.LANCZOS:
                ours, theirs = gpu.oxpp.library.oxppResize_8u_C3R_Ctx, partial(gpu.npp_call, "nppiResize_8u_C3R_Ctx")
                yield (
                    f"resize {convention.name.lower()} {filter.name.lower()} C3 {source.width} to {size.width}",
                    [theirs(*src, source, whole[0], *dst, size, whole[1], filter) for src, dst in pairs],
                    [partial(ours, *a, source, *b, size, convention, filter, gpu.oxpp.context) for a, b in pairs],
                    FRAMES,
                )


def main() -> None:
    gpu, only = Gpu(sys.argv[1]), "".join(sys.argv[2:])
    print("case\ttheirs_us\tours_us\ttheirs/ours")
    for rows in pipelines(gpu), batches(gpu), resizes(gpu):
        for name, *lists, images in rows:
            if re.search(only, name):
                theirs, ours = (microseconds(gpu.memory, c, hold=HOLD_MICROSECONDS) * len(c) / images for c in lists)
                print(f"{name}\t{theirs:.2f}\t{ours:.2f}\t{theirs / ours:.2f}", flush=True)


if __name__ == "__main__":
    main()
