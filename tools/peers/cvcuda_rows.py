"""The resizes, preprocessing and functions of NPP's that `bench_cvcuda.py` times, as oxpp's calls and as CV-CUDA's."""

import ctypes as C
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from bindings import (
    BT601,
    LIMITED,
    NV12,
    PLANAR_RGB,
    RGB,
    TENSOR_16F,
    Convention,
    Filter,
    ModelInput,
    Picture,
    Size,
)
from cvcuda_work import FULL_HD, UHD, Bench, Call, Shape, Sides, Tensor, Way, Work, cv_way, images, nv12_frames, regions
from scenes import barrel, bell, turn

TENSOR_8U, INTERLEAVED_RGB, STRETCH, REPLICATE, NORM_INF, NORM_L1 = 801, 903, 1001, 2, 0, 1


def cv_filter(cv: Any, filter: Filter) -> Any:
    return getattr(cv.Interp, filter.name)


def antialiasing_ways(filter: Filter) -> list[Way]:
    ways = [
        cv_way("pillowresize", lambda cv: (cv.Format.RGB8, cv_filter(cv, filter))),
        lambda b, src, dst: [b.theirs("hq_resize", src, dst, antialias=True, interpolation=cv_filter(b.cv, filter))],
    ]
    return ways + [cv_way("tvresize", lambda cv: (cv_filter(cv, filter), True))] * (filter != Filter.LANCZOS)


def batch_way(input: ModelInput) -> Way:
    def calls(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        def picture(at: int) -> Picture:
            if src.shape.sides[3] == 3:
                return Picture((at,), src.image[1:], src.size, RGB)
            size = Size(src.size.width, src.size.height // 3 * 2)
            return Picture((at, at + size.width * size.height), (size.width,) * 2, size, NV12, BT601, LIMITED)

        pictures = (Picture * len(src.starts))(*map(picture, src.starts))
        return [b.ours("oxppPreprocess", pictures, len(pictures), dst.image[0], C.byref(input))]

    return calls


def title(start: str, count: int, source: Sides, result: Sides) -> str:
    return f"{start} {count}x {source[0]}x{source[1]}>{result[0]}x{result[1]}"


def resize(source: Sides, result: Sides, filter: Filter, antialiased: bool = False, count: int = 1) -> Work:
    how = Convention.PILLOW if antialiased else Convention.OPENCV, filter

    def named(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.ours("oxppResize_8u_C3R", *src.image, src.size, *dst.image, dst.size, *how)]

    def centred(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        numbers = map(C.c_double, (result[0] / source[0], result[1] / source[1], 0, 0))
        images = src.image[0], src.size, src.image[1], src.whole, *dst.image, dst.whole
        return [b.ours("nppiResizeSqrPixel_8u_C3R", *images, *numbers, filter)]

    batch = batch_way(ModelInput(Size(*result), TENSOR_8U, INTERLEAVED_RGB, STRETCH, 0, *how, (1,) * 3))
    return Work(
        title(f"resize {filter.name.lower()}{' antialiased' * antialiased} C3", count, source, result),
        images(source, 3, count),
        images(result, 3, count),
        [batch] if count > 1 else [named] if antialiased else [named, centred],
        antialiasing_ways(filter) if antialiased else [cv_way("resize", lambda cv: (cv_filter(cv, filter),))],
    )


CV_NV12_TO_RGB = cv_way("cvtcolor", lambda cv: (cv.ColorConversion.YUV2RGB_NV12,))


def preprocess(source: Sides, result: Sides, yuv: bool, antialiased: bool, count: int = 32) -> Work:
    """To planar float16 of 0 to 1. CV-CUDA fuses only a resize that is not antialiased."""

    def steps(shrink: Way | None) -> Way:
        # The calls of all images share these, as a program's would.
        between = cache(lambda b, shape: b.tensor(shape))

        def calls(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
            queued = []
            for way, sides in (CV_NV12_TO_RGB if yuv else None, source), (shrink, result):
                if way:
                    rgb = between(b, images(sides, 3, count))
                    queued, src = queued + way(b, src, rgb), rgb
            last = result, b.cv.Interp.NEAREST if shrink else b.cv.Interp.LINEAR, (0, 0)
            return [*queued, b.theirs("resize_crop_convert_reformat", src, dst, *last, scale=1 / 255)]

        return calls

    how = Convention.PILLOW if antialiased else Convention.OPENCV, Filter.LINEAR
    return Work(
        title(f"preprocess{' antialiased' * antialiased} {'NV12' if yuv else 'RGB'}", count, source, result),
        nv12_frames(source, count) if yuv else images(source, 3, count),
        Shape((count, 3, result[1], result[0]), "f2", "NCHW"),
        [batch_way(ModelInput(Size(*result), TENSOR_16F, PLANAR_RGB, STRETCH, 0, *how, (1 / 255,) * 3))],
        [steps(way) for way in (antialiasing_ways(Filter.LINEAR) if antialiased else [None])],
    )


def nv12_to_rgb(sides: Sides = UHD) -> Work:
    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        planes = (C.c_void_p * 2)(src.address, src.address + sides[0] * sides[1])
        return [b.ours("nppiNV12ToRGB_709CSC_8u_P2C3R", planes, sides[0], *dst.image, dst.size)]

    by_709 = cv_way("advcvtcolor", lambda cv: (cv.ColorConversion.YUV2RGB_NV12, cv.ColorSpec.BT709))
    return Work("NV12 to RGB", nv12_frames(sides), images(sides, 3), [ours], [CV_NV12_TO_RGB, by_709])


def filtered(name: str, shape: Shape, function: str, arguments: Callable[[Bench], tuple], theirs: Way) -> Work:
    """A filter whose edge repeats."""
    kind = f"{'8u' if shape.dtype == 'u1' else '32f'}_C{shape.sides[3]}"

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        images = *src.image, src.size, Size(0, 0), *dst.image, dst.size
        return [b.ours(f"nppi{function}Border_{kind}R", *images, *arguments(b), REPLICATE)]

    return Work(f"{name} {kind.replace('_', ' ')}", shape, shape, [ours], [theirs])


def window(side: int) -> tuple[Size, Size]:
    return Size(side, side), Size(side // 2, side // 2)


def gaussian(shape: Shape, side: int, sigma: float) -> Work:
    theirs = cv_way("gaussian", lambda cv: ((side, side), (sigma, sigma), cv.Border.REPLICATE))
    arguments = lambda b: (side, b.upload(bell(side, sigma)).image[0])  # noqa: E731
    return filtered(f"gaussian {side}x{side}", shape, "FilterGaussAdvanced", arguments, theirs)


def box(shape: Shape, side: int) -> Work:
    theirs = cv_way("averageblur", lambda cv: ((side, side), (-1, -1), cv.Border.REPLICATE))
    return filtered(f"box {side}x{side}", shape, "FilterBox", lambda _: window(side), theirs)


def median(shape: Shape, side: int) -> Work:
    arguments = lambda b: (*window(side), C.c_void_p(b.memory.reserve(1 << 20)))  # noqa: E731
    theirs = cv_way("median_blur", lambda _: ((side, side),))
    return filtered(f"median {side}x{side}", shape, "FilterMedian", arguments, theirs)


def dilate(shape: Shape, side: int) -> Work:
    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how = b.cv.MorphologyType.DILATE, (side, side), (-1, -1)
        return [b.theirs("morphology", src, dst, *how, border=b.cv.Border.REPLICATE)]

    return filtered(f"dilate {side}x{side}", shape, "FilterMax", lambda _: window(side), theirs)


def bilateral(shape: Shape, radius: int) -> Work:
    """NPP's window is a square with a weight for each channel, and CV-CUDA's a disc with one weight."""
    theirs = cv_way("bilateral_filter", lambda cv: (2 * radius + 1, 30.0, 3.0, cv.Border.REPLICATE))
    arguments = radius, 1, C.c_float(30**2), C.c_float(3**2)
    return filtered(f"bilateral radius {radius}", shape, "FilterBilateralGauss", lambda _: arguments, theirs)


def warp(kind: str) -> Work:
    """15 degrees about the centre. oxpp leaves the tenth of the outputs that lie off the source, and CV-CUDA zeroes them."""
    matrix = turn(UHD, kind)

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        images = src.image[0], src.size, src.image[1], src.whole, *dst.image, dst.whole
        coefficients = (C.c_double * matrix.size)(*matrix.flat)
        return [b.ours(f"nppiWarp{kind.title()}Back_8u_C3R", *images, coefficients, Filter.LINEAR)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        border = {"border_mode": b.cv.Border.CONSTANT, "border_value": np.zeros(3, "f4")}
        flags = int(b.cv.Interp.LINEAR) | int(b.cv.Interp.WARP_INVERSE_MAP)
        return [b.theirs(f"warp_{kind}", src, dst, matrix.astype("f4"), flags, **border)]

    return Work(f"warp {kind} linear C3", images(UHD, 3), images(UHD, 3), [ours], [theirs])


def remap() -> Work:
    """A mild barrel distortion. The calls share the maps, which are larger than the cache."""

    @cache
    def maps(b: Bench) -> list[Tensor]:
        return [b.upload(values) for values in barrel(UHD, 0.05)]

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        source, (x, y, _) = (src.image[0], src.size, src.image[1], src.whole), maps(b)
        return [b.ours("nppiRemap_8u_C3R", *source, *x.image, *y.image, *dst.image, dst.size, Filter.LINEAR)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how = b.cv.Interp.LINEAR, b.cv.Interp.NEAREST, b.cv.Remap.ABSOLUTE, False, b.cv.Border.REPLICATE
        return [b.theirs("remap", src, dst, maps(b)[2].theirs, *how)]

    return Work("remap linear C3", images(UHD, 3), images(UHD, 3), [ours], [theirs])


def histogram() -> Work:
    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        needed = C.c_size_t()
        b.ours("nppiHistogramEvenGetBufferSize_8u_C1R", src.size, 257, C.byref(needed))()
        scratch = C.c_void_p(b.memory.reserve(needed.value))
        return [b.ours("nppiHistogramEven_8u_C1R", *src.image, src.size, dst.image[0], 257, 0, 256, scratch)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.theirs("histogram", src, dst)]

    return Work("histogram 8u C1", images(UHD, 1), Shape((1, 1, 256, 1), "i4", "HWC"), [ours], [theirs])


def label(kind: str, neighbours: int) -> Work:
    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        needed = C.c_int()
        b.library.nppiLabelMarkersUFGetBufferSize_32u_C1R(src.size, C.byref(needed))
        how = NORM_L1 if neighbours == 4 else NORM_INF, C.c_void_p(b.memory.reserve(needed.value))
        return [b.ours("nppiLabelMarkersUF_8u32u_C1R", *src.image, *dst.image, src.size, *how)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how = getattr(b.cv.ConnectivityType, f"CONNECTIVITY_{neighbours}_2D")
        return [b.into("label", dst.theirs, None, None, src.theirs, how)]

    content = (lambda pixels: pixels >> 7) if kind == "blobs" else (lambda pixels: pixels & 1)
    name = f"label {kind} {neighbours}-connected"
    return Work(name, images(UHD, 1), images(UHD, 1, dtype="i4"), [ours], [theirs], content, regions)


def rows() -> list[Work]:
    linear, cubic, lanczos = Filter.LINEAR, Filter.CUBIC, Filter.LANCZOS
    grey, rgb, floats, small = images(UHD, 1), images(UHD, 3), images(UHD, 1, dtype="f4"), (640, 360)
    return [
        resize(UHD, FULL_HD, linear),
        *(resize(UHD, (2560, 1440), filter) for filter in (linear, cubic)),
        *(resize(FULL_HD, UHD, filter) for filter in (linear, cubic)),
        resize(UHD, small, Filter.AREA),
        *(resize(UHD, (1280, 720), filter, antialiased=True) for filter in (linear, cubic, lanczos)),
        *(resize(FULL_HD, small, *how, count=32) for how in ((linear, False), (cubic, False), (linear, True))),
        resize((500, 376), (224, 224), cubic, antialiased=True, count=128),
        *(preprocess(FULL_HD, small, yuv=True, antialiased=antialiased) for antialiased in (False, True)),
        preprocess(FULL_HD, (640, 640), yuv=False, antialiased=False),
        preprocess(FULL_HD, (224, 224), yuv=False, antialiased=True),
        nv12_to_rgb(),
        *(gaussian(*how) for how in ((grey, 5, 1.1), (rgb, 5, 1.1), (rgb, 15, 2.6), (floats, 17, 3.0))),
        box(grey, 5),
        *(median(*how) for how in ((grey, 3), (rgb, 3), (grey, 5), (grey, 7), (grey, 11), (floats, 5))),
        *(dilate(grey, side) for side in (3, 15)),
        *map(warp, ("affine", "perspective")),
        remap(),
        *(bilateral(*how) for how in ((rgb, 3), (rgb, 2), (grey, 3))),
        histogram(),
        *(label(kind, neighbours) for kind in ("blobs", "noise") for neighbours in (4, 8)),
    ]


def chains() -> dict[str, list[Work]]:
    """Each link reads what the one before wrote."""
    hd, linear, cubic = (1280, 720), Filter.LINEAR, Filter.CUBIC
    return {
        "decode, shrink, blur and normalise a frame": [
            nv12_to_rgb(FULL_HD),
            resize(FULL_HD, hd, linear),
            gaussian(images(hd, 3), 5, 1.1),
            preprocess(hd, (640, 384), yuv=False, antialiased=False, count=1),
        ],
        "halve four times, antialiased": [
            resize((3840 >> i, 2160 >> i), (1920 >> i, 1080 >> i), linear, antialiased=True) for i in range(4)
        ],
        "grow and shrink, cubic": [resize(hd, FULL_HD, cubic), resize(FULL_HD, hd, cubic)],
        "median, box and dilate": [median(images(hd, 1), 3), box(images(hd, 1), 5), dilate(images(hd, 1), 3)],
    }
