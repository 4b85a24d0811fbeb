"""oxpp's pipelines, named resizes and preprocessing, by its C interface."""

import ctypes as C
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from functools import partial

import numpy as np

Convention = IntEnum("Convention", "PILLOW PILLOW_12 OPENCV", start=301)
Filter = IntEnum("Filter", {"NEAREST": 1, "LINEAR": 2, "CUBIC": 4, "LANCZOS": 16, "AREA": 8})
NV12, RGB, BT601, LIMITED, TENSOR_16F, PLANAR_RGB, LETTERBOX, SHORTER_SIDE = 401, 404, 601, 501, 802, 901, 1002, 1004
MEMORY_DEVICE, LETTERBOX_GREY = 4, 114
# NPP's name, the pipeline's code, and the constant.
FIVE_STEPS = [("Sqr", 1, None), ("Sqrt", 2, None), ("MulC", 103, 1.5), ("AddC", 101, -3), ("Abs", 5, None)]

# An address and a step.
Image = tuple[C.c_void_p, int]


def ints(names: str) -> list[tuple[str, type]]:
    return [(name, C.c_int) for name in names.split()]


class Size(C.Structure):
    _fields_ = ints("width height")


class Rect(C.Structure):
    _fields_ = ints("x y width height")


class Context(C.Structure):
    _fields_ = [("words", C.c_uint64 * 6)]


class Picture(C.Structure):
    _fields_ = [("planes", C.c_void_p * 3), ("steps", C.c_int * 3), ("size", Size)]
    _fields_ += [*ints("format standard range"), ("crop", Rect)]


class ModelInput(C.Structure):
    _fields_ = [("size", Size), *ints("type layout fit shorter_side convention filter")]
    _fields_ += [("scale", C.c_float * 3), ("offset", C.c_float * 3), ("fill", C.c_ubyte * 3)]


def nv12(address: int, size: Size) -> Picture:
    return Picture((address, address + size.width * size.height), (size.width,) * 2, size, NV12, BT601, LIMITED)


def model_input(side: int, convention: Convention, filter: Filter, shorter_side: int = 0) -> ModelInput:
    """Square, planar float16 images of 0 to 1. Without a shorter side, they are letterboxed in grey."""
    settings = TENSOR_16F, PLANAR_RGB, SHORTER_SIDE if shorter_side else LETTERBOX, shorter_side, convention, filter
    return ModelInput(Size(side, side), *settings, (1 / 255,) * 3, (0,) * 3, (LETTERBOX_GREY,) * 3)


class Oxpp:
    """With `on_gpu`, the methods that take arrays copy them there and back."""

    def __init__(self, path: str, context: C.Structure | None = None, on_gpu: bool = False) -> None:
        self.library, self.context, self.on_gpu = C.CDLL(path), context or Context(), on_gpu

    def call(self, name: str, *arguments: object) -> None:
        assert self.library[name](*arguments) == 0, name

    @contextmanager
    def placed(self, array: np.ndarray) -> Iterator[C.c_void_p]:
        assert array.flags.c_contiguous
        host, device, size = C.c_void_p(array.ctypes.data), C.c_void_p(), array.nbytes
        if not self.on_gpu:
            yield host
            return
        self.call("oxppMalloc2D", C.byref(device), C.byref(C.c_int()), size, 1, 1, MEMORY_DEVICE)
        self.call("oxppCopy2D", host, size, device, size, size, 1, self.context)
        yield device
        self.call("oxppCopy2D", device, size, host, size, size, 1, self.context)
        self.call("oxppFree2D", device)

    def resize(self, src: np.ndarray, dst: np.ndarray, convention: Convention, filter: Filter) -> np.ndarray:
        name = f"oxppResize_{8 * src.itemsize}{src.dtype.kind}_C{src.shape[2]}R_Ctx"
        with self.placed(src) as source, self.placed(dst) as result:
            images = [(at, a[0].nbytes, Size(*a.shape[1::-1])) for at, a in ((source, src), (result, dst))]
            self.call(name, *images[0], *images[1], convention, filter, self.context)
        return dst

    def batch_call(self, pictures: list[Picture], tensor: C.c_void_p, input: ModelInput) -> Callable[[], int]:
        listed = (Picture * len(pictures))(*pictures)
        return partial(self.library.oxppPreprocess_Ctx, listed, len(listed), tensor, C.byref(input), self.context)

    def preprocess(
        self, frames: list[np.ndarray], batch: np.ndarray, convention: Convention, filter: Filter, shorter_side: int = 0
    ) -> np.ndarray:
        """A frame is RGB, or NV12 if it has one channel."""

        def picture(frame: np.ndarray, address: int) -> Picture:
            rows, width, channels = frame.shape
            if channels == 1:
                return nv12(address, Size(width, rows // 3 * 2))
            return Picture((address,), (3 * width,), Size(width, rows), RGB)

        with ExitStack() as stack:
            pictures = [picture(frame, stack.enter_context(self.placed(frame)).value) for frame in frames]
            input = model_input(batch.shape[-1], convention, filter, shorter_side)
            assert self.batch_call(pictures, stack.enter_context(self.placed(batch)), input)() == 0
        return batch

    def pipeline(self, size: Size, data_type: int, memory: int) -> C.c_void_p:
        """The five steps, planned."""
        handle = C.c_void_p()
        self.call("oxppPipelineCreate", C.byref(handle), size, data_type, 0)
        for _, code, constant in FIVE_STEPS:
            if constant is None:
                self.call("oxppPipelineUnary", handle, code, 0)
            else:
                self.call("oxppPipelineConstant", handle, code, C.byref(C.c_double(constant)), 0)
        self.call("oxppPipelinePlan", handle, memory)
        return handle

    def separate_steps(self, data_type: str, src: Image, dst: Image, size: Size) -> list[Callable[[], int]]:
        """The same as five calls, all but the first in place."""
        calls = []
        for name, _, constant in FIVE_STEPS:
            form, images = ("IR", dst) if calls else ("R", (*src, *dst))
            constants = [] if constant is None else [C.c_float(constant)]
            function = self.library[f"nppi{name}_{data_type}_C1{form}_Ctx"]
            calls.append(partial(function, *constants, *images, size, self.context))
        return calls
