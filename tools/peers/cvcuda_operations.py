"""The operations that serve cv::cuda and that CV-CUDA has too. oxpp is called as dropin/opencv calls it."""

import ctypes as C
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import descriptors as ox
import numpy as np
from bindings import Size
from cvcuda_work import FULL_HD, Bench, Call, Shape, Sides, Tensor, Way, Work, cv_way, images, nv12_frames, regions
from descriptors import Border, BorderFill, Described, Frame, Interpolation, Layout, Order, Space, ThresholdRule
from scenes import barrel, bell, turn

DEPTHS = {"8u": "u1", "16u": "u2", "16s": "i2", "32s": "i4", "16f": "f2", "32f": "f4"}
CV_NAMES = {"MIRROR": "REFLECT101", "CATMULL_ROM": "CUBIC", "TRUNCATE": "TRUNC"}
ORIGIN = Size(0, 0)


def fixed_point(weights: list[list[float]], input_zeros: list[int], output_zeros: list[int]) -> ox.FixedMatrix:
    """Each row has the weights of the three inputs, and of the first output."""
    matrix = ox.FixedMatrix(least_first=input_zeros[0])
    for c, row in enumerate(weights):
        matrix.shifts[c] = 14 if max(row) < 2 else 13
        one = 1 << matrix.shifts[c]
        matrix.weights[c] = tuple(round(weight * one) for weight in row)
        matrix.constants[c] = int((output_zeros[c] + 0.5) * one - np.dot(matrix.weights[c][:3], input_zeros))
    return matrix


# The matrices of dropin/opencv/src/cudaimgproc/colour_matrices.hpp.
TO_GREY = ox.FixedMatrix(((9798, 19235, 3735),), (1 << 14,), (15,))
TO_YUV = fixed_point([[0.299, 0.587, 0.114], [0, 0, 0.492, -0.492], [0.877, 0, 0, -0.877]], [0, 0, 0], [0, 128, 128])
FROM_YUV = fixed_point([[1, 0, 1.140], [1, -0.395, -0.581], [1, 2.032, 0]], [0, 128, 128], [0, 0, 0])
FROM_VIDEO = fixed_point([[1.164, 0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0]], [16, 128, 128], [0, 0, 0])


def shape_of(kind: str, sides: Sides = FULL_HD) -> Shape:
    """A kind is a depth and channels, such as "8u C3"."""
    depth, channels = kind.split(" C")
    return images(sides, int(channels), dtype=DEPTHS[depth])


def cv_name(value: Border | Interpolation | ThresholdRule) -> str:
    return CV_NAMES.get(value.name, value.name)


def to_unit(pixels: np.ndarray) -> np.ndarray:
    return pixels / np.float32(255)


def ox_way(name: str, *arguments: object, flat: bool = False) -> Way:
    """Of a function whose first parameters are the source and the destination."""
    return lambda b, *pair: [b.typed(name, *(each.flat if flat else each.described for each in pair), *arguments)]


def one_kind(name: str, kind: str, ours: Way, *theirs: Way) -> Work:
    return Work(f"{name} {kind}", shape_of(kind), shape_of(kind), [ours], list(theirs))


def convert(kind: str, result: str, scale: float, shift: float) -> Work:
    ours = ox_way("oxppConvertScaled", None, ox.ConvertScaledSettings(scale, shift), flat=True)
    theirs = cv_way("convertto", lambda _: (scale, shift))
    return Work(f"convert scaled {kind} to {result}", shape_of(kind), shape_of(result), [ours], [theirs])


def threshold(kind: str, rule: ThresholdRule) -> Work:
    level, value = 110, 255

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        numbers = (b.upload(np.array([number], "f8"), "N").theirs for number in (level, value))
        return [b.theirs("threshold", src, dst, *numbers, getattr(b.cv.ThresholdType, cv_name(rule)))]

    ours = ox_way("oxppApplyThreshold", ox.ApplyThresholdSettings(rule, level, value), flat=True)
    return one_kind(f"threshold {rule.name.lower()}", kind, ours, theirs)


def subtraction(constants: list[float], is_reversed: bool) -> Way:
    numbers, settings = ox.doubles(*constants), ox.ArithmeticSettings(ox.SUBTRACT, 1, is_reversed)
    return lambda b, src, dst: [b.typed("oxppArithmetic", src.described, None, numbers, dst.described, None, settings)]


def subtract_means() -> Work:
    means = [104.0, 117.0, 123.0]
    theirs = cv_way("normalize", lambda _: (means, [1.0] * 3))
    return one_kind("subtract means", "32f C3", subtraction(means, False), theirs)


def invert() -> Work:
    return one_kind("subtract from 255", "8u C3", subtraction([255] * 3, True), cv_way("invert"))


def power(exponent: float) -> Work:
    ours = ox_way("oxppPow", ox.PowSettings(exponent, True), flat=True)
    return replace(one_kind("power", "32f C3", ours, cv_way("gamma_contrast", lambda _: (exponent,))), content=to_unit)


def planes_of(tensor: Tensor) -> list[Tensor]:
    """Takes a tensor's bytes as a plane for each channel."""
    plane = replace(tensor.shape, sides=(*tensor.shape.sides[:3], 1))
    return [tensor.part(c * plane.bytes, plane) for c in range(tensor.shape.sides[3])]


def listed(planes: list[Tensor]) -> C.Array:
    return (Described * len(planes))(*(plane.described for plane in planes))


def split(kind: str) -> Work:
    return one_kind(
        "split",
        kind,
        lambda b, src, dst: [b.typed("oxppSplit", src.described, listed(planes_of(dst)))],
        lambda b, src, dst: [b.into("split", [plane.theirs for plane in planes_of(dst)], src.theirs)],
    )


def merge(kind: str) -> Work:
    return one_kind(
        "merge",
        kind,
        lambda b, src, dst: [b.typed("oxppMerge", listed(planes_of(src)), dst.described)],
        lambda b, src, dst: [b.into("merge", dst.theirs, [plane.theirs for plane in planes_of(src)])],
    )


def colour(
    code: str, source: Shape, result: str, name: str, settings: C.Structure, frame: Callable[[Tensor], Frame]
) -> Work:
    """`frame` describes the side that is not BGR."""

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        if code.startswith("BGR"):
            return [b.typed(name, ox.frame(src.described, order=Order.BGR), frame(dst), settings)]
        layout = Layout.INTERLEAVED if "_" in code else Layout.INTERLEAVED_OPAQUE
        return [b.typed(name, frame(src), ox.frame(dst.described, layout=layout, order=Order.BGR), settings)]

    theirs = cv_way("cvtcolor", lambda cv: (getattr(cv.ColorConversion, code),))
    return Work(f"colour {code} {result}", source, shape_of(result), [ours], [theirs])


def interleaved(tensor: Tensor) -> Frame:
    return ox.frame(tensor.described)


def nv12(tensor: Tensor) -> Frame:
    width, height = tensor.size.width, tensor.size.height // 3 * 2
    luma, chroma = images((width, height), 1), images((width // 2, height // 2), 2)
    planes = tensor.part(0, luma), tensor.part(luma.bytes, chroma)
    return ox.frame(*(plane.described for plane in planes), layout=Layout.SEMIPLANAR_420)


def yuyv(tensor: Tensor) -> Frame:
    """CV-CUDA takes it as one channel of twice the width."""
    pairs = tensor.part(0, images((tensor.size.width // 2, tensor.size.height), 2))
    return ox.frame(pairs.described, layout=Layout.YUYV)


def linear_colours() -> list[Work]:
    bgr = shape_of("8u C3")
    return [
        colour(code, source, result, "oxppTwistFixed", matrix, frame)
        for code, source, result, matrix, frame in (
            ("BGR2GRAY", bgr, "8u C1", TO_GREY, interleaved),
            ("BGRA2GRAY", shape_of("8u C4"), "8u C1", TO_GREY, interleaved),
            ("BGR2GRAY", shape_of("16u C3"), "16u C1", TO_GREY, interleaved),
            ("BGR2YUV", bgr, "8u C3", TO_YUV, interleaved),
            ("YUV2BGR", bgr, "8u C3", FROM_YUV, interleaved),
            ("YUV2BGR_NV12", nv12_frames(FULL_HD), "8u C3", FROM_VIDEO, nv12),
            ("YUV2BGR_YUY2", images((2 * FULL_HD[0], FULL_HD[1]), 1), "8u C3", FROM_VIDEO, yuyv),
        )
    ]


def perceptual(code: str, kind: str) -> Work:
    space, is_float = Space[code.replace("BGR", "").strip("2").upper()], kind.startswith("32f")
    settings = ox.PerceptualSettings(space, 0 if space == Space.LAB else 360 if is_float else 180)
    name = "oxppRgbToPerceptual" if code.startswith("BGR") else "oxppPerceptualToRgb"
    work = colour(code, shape_of(kind), kind, name, settings, interleaved)
    if code == "HSV2BGR":
        return replace(work, content=lambda pixels: pixels * np.array([179 / 255, 1, 1], "f4"))
    return replace(work, content=to_unit) if is_float else work


def resample(kind: str, result: Sides, filter: Interpolation) -> Work:
    """The grid is centred, as CV-CUDA's is and cv::cuda's is not. CV-CUDA's cubic is sharper than Catmull-Rom."""
    spacing = np.divide(FULL_HD, result)
    start = (0, 0) if filter == Interpolation.AREA else (spacing - 1) / 2
    ours = ox_way("oxppResample", ox.ResampleSettings(tuple(spacing), tuple(start), filter))
    theirs = cv_way("resize", lambda cv: (getattr(cv.Interp, cv_name(filter)),))
    name = f"resample {cv_name(filter).lower()} {kind} to {result[0]}x{result[1]}"
    return Work(name, shape_of(kind), shape_of(kind, result), [ours], [theirs])


def warping(filter: Interpolation, border: Border) -> ox.WarpBorderedSettings:
    """The nearest filter rounds, as CV-CUDA's does. cv::cuda's truncates."""
    return ox.WarpBorderedSettings(filter, BorderFill(border), filter != Interpolation.NEAREST)


def warp(form: str, kind: str, filter: Interpolation, border: Border) -> Work:
    matrix = turn(FULL_HD, form).astype("f4")

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        flags = int(getattr(b.cv.Interp, cv_name(filter))) | int(b.cv.Interp.WARP_INVERSE_MAP)
        named = {"border_mode": getattr(b.cv.Border, cv_name(border)), "border_value": np.zeros(4, "f4")}
        return [b.theirs(f"warp_{form}", src, dst, matrix, flags, **named)]

    ours = ox_way("oxppWarpBackBordered", ox.doubles(*[*matrix.flat, 0, 0, 1][:9]), warping(filter, border))
    return one_kind(f"warp {form} {cv_name(filter).lower()} {border.name.lower()}", kind, ours, theirs)


def remap(kind: str, filter: Interpolation, border: Border) -> Work:
    """The calls share the maps, as a program's would. oxpp has one for each axis, and CV-CUDA one for both."""
    maps = cache(lambda b: [b.upload(values) for values in barrel(FULL_HD, -0.1)])
    settings = ox.RemapBorderedSettings(False, warping(filter, border))

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.typed("oxppRemapBordered", *(each.described for each in (src, dst, *maps(b)[:2])), settings)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how = getattr(b.cv.Interp, cv_name(filter)), b.cv.Interp.NEAREST, b.cv.Remap.ABSOLUTE, False
        return [b.theirs("remap", src, dst, maps(b)[2].theirs, *how, getattr(b.cv.Border, cv_name(border)))]

    return one_kind(f"remap {cv_name(filter).lower()} {border.name.lower()}", kind, ours, theirs)


def pad(kind: str, border: Border, margin: int) -> Work:
    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how = getattr(b.cv.Border, cv_name(border)), [114.0] * src.shape.sides[3]
        return [b.theirs("copymakeborder", src, dst, *how, top=margin, left=margin)]

    ours = ox_way("oxppCopyPadded", ox.doubles(*[114] * 4), ox.PadSettings(margin, margin, border))
    padded = shape_of(kind, (FULL_HD[0] + 2 * margin, FULL_HD[1] + 2 * margin))
    return Work(f"pad {border.name.lower()} by {margin} {kind}", shape_of(kind), padded, [ours], [theirs])


def window_way(name: str, *arguments: object) -> Way:
    return lambda b, src, dst: [b.typed(name, src.described, ORIGIN, dst.described, *arguments)]


def filtered(name: str, kind: str, result: str, ours: Way, theirs: Way) -> Work:
    """CV-CUDA's filters keep their source's type, so it converts first."""
    if result == kind:
        return one_kind(name, kind, ours, theirs)
    between = cache(lambda b: b.tensor(shape_of(result)))

    def in_two_calls(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.theirs("convertto", src, between(b)), *theirs(b, between(b), dst)]

    return Work(f"{name} {kind} to {result}", shape_of(kind), shape_of(result), [ours], [in_two_calls])


def laplacian(kind: str, result: str) -> Work:
    taps = ox.host_row(np.array([0, 1, 0, 1, -4, 1, 0, 1, 0], "i4" if kind.startswith("8u") else "f4"))
    ours = window_way("oxppConvolve", taps, Size(3, 3), Size(1, 1), 1, ox.ConvolveSettings(BorderFill(Border.MIRROR)))
    return filtered("laplacian", kind, result, ours, cv_way("laplacian", lambda cv: (1, 1.0, cv.Border.REFLECT101)))


def gaussian(kind: str, result: str, side: int, sigma: float) -> Work:
    line = ox.host_row(bell(side, sigma)), side // 2
    ours = window_way("oxppFilterSeparable", *line, *line, ox.ConvolveSettings(BorderFill(Border.MIRROR)))
    theirs = cv_way("gaussian", lambda cv: ((side, side), (sigma, sigma), cv.Border.REFLECT101))
    return filtered(f"gaussian {side}x{side}", kind, result, ours, theirs)


def bilateral(kind: str, radius: int) -> Work:
    settings = ox.ColourBilateralSettings(radius, 30**2, 3**2, BorderFill(Border.MIRROR))
    theirs = cv_way("bilateral_filter", lambda cv: (2 * radius + 1, 30.0, 3.0, cv.Border.REFLECT101))
    return one_kind(
        f"colour bilateral radius {radius}", kind, window_way("oxppFilterColourBilateral", settings), theirs
    )


def masked_histogram() -> Work:
    y, x = np.ogrid[: FULL_HD[1], : FULL_HD[0]]
    mask = cache(lambda b: b.upload(((x // 100 + y // 100) % 2 * 255).astype("u1")[..., None]))

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        levels = ox.doubles(0), ox.doubles(256)
        return [b.typed("oxppHistogramEvenMasked", src.described, mask(b).described, *levels, dst.described, None)]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.theirs("histogram", src, dst, mask(b).theirs)]

    return Work("masked histogram 8u C1", shape_of("8u C1"), Shape((1, 1, 256, 1), "i4", "HWC"), [ours], [theirs])


def equalise() -> Work:
    return one_kind("equalise histogram", "8u C1", ox_way("oxppEqualizeHistogram"), cv_way("histogrameq"))


def clahe(limit: float, tiles: int) -> Work:
    ours = ox_way("oxppClahe", ox.ClaheSettings(limit, (tiles, tiles), (FULL_HD[0] // tiles, FULL_HD[1] // tiles)))
    theirs = cv_way("clahe", lambda _: (limit, (tiles, tiles)))
    return one_kind(f"CLAHE limit {limit:g} {tiles}x{tiles}", "8u C1", ours, theirs)


def normalise(kind: str) -> Work:
    """From half of the type's usual range to all of it."""
    high = 255 if kind.startswith("8u") else 1
    settings = ox.NormalizeToSettings(ox.TO_RANGE, 0, high)

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        return [b.typed("oxppNormalizeTo", src.described, None, dst.described, settings)]

    work = one_kind("normalise to a range", kind, ours, cv_way("autocontrast"))
    return replace(work, content=lambda pixels: (to_unit(pixels) / 2 + 0.25) * high)


def extremes(kind: str) -> Work:
    """The source has one least and one greatest pixel, since CV-CUDA lists all equal ones in any order.

    For each, the result has four words: the value, CV-CUDA's count, and its x and y. oxpp's index goes in x.
    """
    is_float = kind.startswith("32f")

    def words(dst: Tensor, first: int, count: int, dtype: str, layout: str) -> list[Tensor]:
        return [dst.part(4 * (start + first), Shape((1, 1, 1, count), dtype, layout)) for start in (0, 4)]

    def ours(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        pairs = zip(words(dst, 0, 1, "f4" if is_float else "i4", "NC"), words(dst, 2, 1, "i4", "NC"))
        found = (each.described for pair in pairs for each in pair)
        return [b.typed("oxppMinMaxIndicesMasked", src.described, None, *found, None, C.c_size_t(0))]

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        values = words(dst, 0, 1, "f4" if is_float else "u4", "NC")
        triples = zip(values, words(dst, 2, 2, "i4", "NMC"), words(dst, 1, 1, "i4", "NC"))
        return [b.into("min_max_loc", *(each.theirs for triple in triples for each in triple), src.theirs)]

    def content(pixels: np.ndarray) -> np.ndarray:
        pixels = pixels.clip(2, 254)
        pixels[700, 300], pixels[200, 1500] = 1, 255
        return pixels

    def meaning(result: np.ndarray) -> np.ndarray:
        values, _, x, y = result.reshape(2, 4).T
        return np.concatenate([values.view("f4" if is_float else "i4"), y * FULL_HD[0] + x])

    result = Shape((1, 1, 8, 1), "i4")
    return Work(f"min-max location {kind}", shape_of(kind), result, [ours], [theirs], content, meaning)


def label(scene: str) -> Work:
    """CV-CUDA refuses eight neighbours."""

    def theirs(b: Bench, src: Tensor, dst: Tensor) -> list[Call]:
        how, zero = b.cv.ConnectivityType.CONNECTIVITY_4_2D, b.upload(np.zeros(1, "u1"), "N")
        labels = dst.part(0, replace(dst.shape, dtype="i4"))
        return [b.into("label", labels.theirs, None, None, src.theirs, how, bg_label=zero.theirs)]

    ours, bit = ox_way("oxppLabelMask", ox.LabelSettings(4)), 7 if scene == "blobs" else 0
    name, labels = f"label mask of {scene} 4-connected", images(FULL_HD, 1, dtype="u4")
    return Work(name, shape_of("8u C1"), labels, [ours], [theirs], lambda pixels: (pixels >> bit & 1) * 255, regions)


def rows() -> list[Work]:
    nearest, linear, cubic, area = Interpolation
    constant, replicate, _, mirror, reflect = Border
    grey, bgr, bgra, floats, float_bgr, hd = "8u C1", "8u C3", "8u C4", "32f C1", "32f C3", (1280, 720)
    return [
        convert(bgr, float_bgr, 1 / 255, 0),
        convert(float_bgr, bgr, 0.9, 3),
        convert(grey, grey, 1.25, -10),
        convert("16u C1", grey, 0.75, 0),
        convert(floats, floats, 0.5, 1),
        *(threshold(kind, ThresholdRule.BINARY) for kind in (grey, floats)),
        threshold(bgr, ThresholdRule.TRUNCATE),
        subtract_means(),
        invert(),
        power(2.2),
        *(work(kind) for work in (split, merge) for kind in (bgr, float_bgr)),
        *linear_colours(),
        *(perceptual(code, bgr) for code in ("BGR2HSV", "HSV2BGR", "BGR2Lab", "Lab2BGR")),
        *(perceptual(code, float_bgr) for code in ("BGR2HSV", "BGR2Lab")),
        *(resample(bgr, hd, filter) for filter in Interpolation),
        *(resample(kind, hd, linear) for kind in (grey, bgra, floats)),
        resample(bgr, (640, 360), area),
        *(resample(bgr, (3840, 2160), filter) for filter in (linear, cubic)),
        *(warp("affine", bgr, filter, constant) for filter in (nearest, linear, cubic)),
        warp("affine", grey, linear, replicate),
        warp("affine", floats, linear, mirror),
        *(warp("perspective", *how) for how in ((bgr, linear, constant), (bgra, linear, reflect))),
        *(remap(kind, linear, constant) for kind in (grey, bgr)),
        remap(floats, linear, replicate),
        remap(bgr, cubic, mirror),
        *(pad(*how) for how in ((bgr, constant, 32), (bgr, mirror, 32), (grey, reflect, 5), (float_bgr, mirror, 32))),
        *(laplacian(*kinds) for kinds in ((grey, grey), (floats, floats))),
        *(gaussian(*how) for how in ((bgr, bgr, 7, 1.5), (floats, floats, 7, 1.5), (grey, floats, 5, 1.1))),
        *(bilateral(*how) for how in ((grey, 2), (bgr, 2), (bgr, 4), (float_bgr, 2))),
        masked_histogram(),
        equalise(),
        *(clahe(limit, 8) for limit in (2.0, 40.0)),
        *(work(kind) for work in (normalise, extremes) for kind in (grey, floats)),
        *map(label, ("blobs", "noise")),
    ]
