#!/usr/bin/env python3
"""Checks the results in which NPP is at fault against NumPy and OpenCV, in every exported type and layout.

usage: right_values.py LIBRARY host|cuda [TEST...]
"""

import ctypes as C
import itertools
import math
import sys
import traceback

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from cases import record_type
from direct import Caller, Form
from right_formats import profiles_count_every_pixel, video_follows_its_standard

NEAREST, LINEAR, CUBIC, CATMULL_ROM, SUPER, LANCZOS = 1, 2, 4, 6, 8, 16
MIRROR, SOBEL, SCHARR, L1, L2, MASK_3X3, MASK_5X5 = 4, 0, 1, 1, 2, 200, 201
DOUBLE_SIZE_WARNING, PILLOW, OPENCV = 35, 301, 303
WARPS = r"nppiWarp(Affine|Perspective)_\w+"
random = np.random.default_rng(1)


def same(got: np.ndarray, want: np.ndarray | float, *context: object, within: float = 0) -> None:
    want = np.asarray(want, "f8")
    want = want[..., None] if 0 < want.ndim < got.ndim else want
    assert_allclose(got.astype("f8"), np.broadcast_to(want, got.shape), 0, within, err_msg=" ".join(map(str, context)))


def limited(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return values if dtype.kind == "f" else np.clip(values, np.iinfo(dtype).min, np.iinfo(dtype).max)


def noise(shape: tuple[int, ...], dtype: np.dtype | str) -> np.ndarray:
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return random.random(shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def edges_of(image: np.ndarray, kind: int, norm: int, low: int, high: int) -> np.ndarray:
    """OpenCV's gradients and labelling, with NPP's rule that a tie is a peak."""
    x, y = (cv2.Sobel(image, cv2.CV_64F, *order, ksize=-1 if kind == SCHARR else 3, borderType=cv2.BORDER_REPLICATE)
            for order in ((1, 0), (0, 1)))  # fmt: skip
    strength = np.abs(x) + np.abs(y) if norm == L1 else np.floor(np.sqrt((x * x + y * y).astype("f4")))
    padded, (height, width) = np.pad(strength, 1, "edge"), image.shape
    sector, peaks = np.round(np.arctan2(y, x) / (np.pi / 4)) % 4, np.zeros(image.shape, bool)
    for index, (dx, dy) in enumerate(((1, 0), (1, 1), (0, 1), (-1, 1))):
        sides = [padded[1 + s * dy :, 1 + s * dx :][:height, :width] for s in (1, -1)]
        peaks |= (sector == index) & (strength >= np.maximum(*sides)) & (strength >= max(low, 1))
    _, labels = cv2.connectedComponents(peaks.astype("u1"), connectivity=8)
    return np.isin(labels, labels[peaks & (strength >= high)]) * 255


def canny_follows_edges(call: Caller) -> None:
    def check(image: np.ndarray, low: int, high: int, kind: int = SOBEL, norm: int = L2) -> np.ndarray:
        size, needed, want = image.shape[::-1], C.c_int(), edges_of(image, kind, norm, low, high)
        query = call.library.symbol(call.known["nppiFilterCannyBorderGetBufferSize"])
        assert query(record_type(np.dtype("i4"), 2)(*size), C.byref(needed)) == 0
        for form, buffer in zip(call.forms(r"nppiFilterCannyBorder_\w+"), (None, noise((needed.value,), "u1"))):
            got = noise(image.shape, "u1")
            call(form.name, size, pSrc=form.image(image), pDst=got, eFilterType=kind, eNorm=norm, nLowThreshold=low,
                 nHighThreshold=high, pDeviceBuffer=buffer)  # fmt: skip
            same(got, want, form.name, size, low, high, kind)
        return want

    assert not check(np.tile(np.repeat(np.array([0, 10, 20], "u1"), [7, 1, 8]), (16, 1)), 50, 150).any()
    for shape in (1, 1), (1, 200), (300, 1), (31, 63), (61, 125), (257, 2051), (1003, 1201):
        rough, smooth = noise(shape, "u1"), cv2.GaussianBlur(noise(shape, "f4") * 1500 - 620, (0, 0), 2).clip(0, 255)
        for low, high in (0, 120), (30, 150), (60, 60):
            check(smooth.astype("u1"), low, high)
        check(smooth.astype("u1"), 100, 700, SCHARR, L1)
        check(rough, 100, 1100, SOBEL, L1)
    # One faint line winds through the whole image, and is strong only at its end.
    winding = np.zeros((1500, 1300), "u1")
    for turn, y in enumerate(range(8, 1480, 12)):
        winding[y : y + 6, 8:-8] = winding[y : y + 12, slice(8, 14) if turn % 2 else slice(-14, -8)] = 20
    assert not check(winding, 40, 300).any()
    winding[1472:1478, 600:640] = np.minimum(np.arange(20, 220, 5), 200)
    assert check(winding, 40, 300)[:20].any()


def ties_give_the_first_pixel(call: Caller) -> None:
    for form, shape in itertools.product(call.forms(r"nppi(Min|Max)Indx_\w+"), ((8, 8), (700, 1500))):
        src, sign = random.integers(1, 100, (*shape, form.channels)), 1 if "Max" in form.name else -1
        src[random.random(src.shape) < 6 / src[..., 0].size] = 50 + 50 * sign
        x, y = np.zeros((2, form.written), "i4")
        call(form.name, shape[::-1], pSrc=src.astype(form.dtype), pIndexX=x, pIndexY=y, aIndexX=x, aIndexY=y)
        assert_array_equal(
            y * shape[1] + x, (sign * src).reshape(-1, form.channels).argmax(0)[: form.written], form.name
        )


def a_negative_is_not_similar(call: Caller) -> None:
    image = noise((200, 230), "u1")
    a, b = image.astype("f8"), 255.0 - image
    mean = lambda values: cv2.GaussianBlur(values, (11, 11), 1.5, borderType=cv2.BORDER_REPLICATE)  # noqa: E731
    structure = (2 * (mean(a * b) - mean(a) * mean(b)) + 58.5225) / (mean(a * a + b * b) - mean(a) ** 2 - mean(b) ** 2 + 58.5225)  # fmt: skip
    want = np.mean(structure * (2 * mean(a) * mean(b) + 6.5025) / (mean(a) ** 2 + mean(b) ** 2 + 6.5025))
    for form in call.forms(r"nppi(W?MS)?SSIM_\w+"):
        got = np.zeros(form.channels, "f4")
        call(form.name, (230, 200), pSrc1=form.image(image), pSrc2=form.image(255 - image), pSSIM=got, pMSSSIM=got)
        assert (got < 0).all() and ("MSSSIM" in form.name or np.allclose(got, want, 0, 1e-5)), f"{form.name} {got}"


def equal_flat_images_have_full_quality(call: Caller) -> None:
    for form in call.forms(r"nppiQualityIndex_\w+"):
        for a, b, want in (0, 0, 1), (9, 9, 1), (10, 30, 0.6):
            got, flat = np.zeros(form.written, "f4"), np.ones((9, 20))
            call(form.name, (20, 9), pSrc1=form.image(a * flat), pSrc2=form.image(b * flat), pDst=got)
            same(got, want, form.name, within=1e-7)


def quarter_turns_lose_no_pixel(call: Caller) -> None:
    for form, turns in itertools.product(call.forms(r"nppiWarp(Affine|Perspective)(Back)?_\w+"), (1, 2, 3)):
        src, sign = noise((64, 64), "u1"), -1 if "Back" in form.name else 1
        cos, sin = math.cos(turns * math.pi / 2), math.sin(sign * turns * math.pi / 2)
        matrix = (cos, sin, round(31.5 * (1 - cos - sin)), -sin, cos, round(31.5 * (1 + sin - cos)), 0, 0, 1)
        got = call.filtered(form, form.image(src), aCoeffs=matrix, eInterpolation=(NEAREST, LINEAR, CUBIC)[turns - 1])
        same(got, np.rot90(src, turns), form.name, turns, within=1e-3)


def quads_cover_their_destinations(call: Caller) -> None:
    def corners(width: int, height: int) -> tuple[int, ...]:
        return 0, 0, width - 1, 0, width - 1, height - 1, 0, height - 1

    def check(form: Form, size: tuple[int, int], out: tuple[int, int], quad: tuple[float, ...]) -> None:
        got = call.filtered(form, form.image(np.full(size[::-1], 99)), out[::-1], aSrcQuad=quad, aDstQuad=corners(*out))
        same(got, 99, form.name, size, out, quad, within=1e-3)

    for form in call.forms(r"nppiWarp\w+Quad_\w+"):
        sizes = [(tuple(random.integers(2, 300, 2)), tuple(random.integers(2, 300, 2))) for _ in range(6)]
        for size, out in sizes + [((1920, 1080), (1280, 720)), ((641, 4001), (3001, 333))] * ("8u_C1" in form.name):
            check(form, size, out, corners(*size))
            if "Perspective" in form.name:
                inwards = random.uniform(0, 0.2, 8) * np.tile(np.subtract(size, 1), 4) * (1, 1, -1, 1, -1, -1, 1, -1)
                check(form, size, out, tuple(corners(*size) + inwards))


def levels_of(form: Form) -> list[float]:
    if form.dtype.kind == "f":
        return [-1000]
    info = np.iinfo(form.dtype)
    return [info.max, info.max // 3 * 2 + 1, *([info.min, -100, -1] if info.min else [1])]


def check_flat(call: Caller, form: Form, shape: tuple[int, int], out: tuple[int, int] | None, **given: object) -> None:
    for level in levels_of(form):
        got = call.filtered(form, form.image(np.full(shape, level)), out, **given)
        # A float sum rounds once for each term.
        terms = 300 + np.divide(shape, out or shape).sum()
        same(got, level, form.name, shape, out, given, within=terms * 2**-24 * abs(level) * (form.dtype.kind == "f"))


def filters_keep_flat_images(call: Caller) -> None:
    kinds = "LowPass|Sharpen|Gauss|Box|Median|Min|Max|BilateralGauss|Unsharp|Wiener"
    for form, larger in itertools.product(call.forms(rf"nppiFilter({kinds})Border_\d+[usf]_\w+"), (0, 1)):
        check_flat(call, form, (9, 70), None, eMaskSize=MASK_3X3 + larger, oMaskSize=(3 + larger, 3), nThreshold=0)
    for form, rate in itertools.product(call.forms(r"nppiFilterGaussPyramid\w+"), (1.3, 2, 3, 4.7, 10)):
        for taps in np.array([1, 4, 6, 4, 1], "f4") / 16, np.array([0, 1, 0], "f4"):
            check_flat(call, form, (40, 45), (23, 37), nRate=rate, nFilterTaps=len(taps), pKernel=taps)


def geometry_keeps_flat_images(call: Caller) -> None:
    for form in call.forms(r"nppiResize(SqrPixel)?_\w+R|oxppResize_\w+"):
        ratios = [((21, 33), (50, 47), mode) for mode in (LINEAR, CUBIC, *[LANCZOS] * ("16f" not in form.name))]
        ratios += [((46, 77), (40, 74), SUPER), ((1, 100), (1, 30), SUPER), ((1, 9), (4, 20), LINEAR)]
        if form.channels == 1:
            ratios += [((546, 1077), (520, 1024), SUPER), ((9, 9001), (3, 7), SUPER), ((7001, 5), (2, 3), SUPER)]
            ratios += [((2, width), (1, 1), SUPER) for width in (49001, 700001) if form.dtype == "u1"]
        for shape, out, mode in ratios:
            factors = {"nXFactor": out[1] / shape[1], "nYFactor": out[0] / shape[0]}
            check_flat(call, form, shape, out, eInterpolation=mode, eConvention=OPENCV, **factors)
            if "oxpp" in form.name and shape[1] < 10000:
                check_flat(call, form, shape, out, eInterpolation=mode, eConvention=PILLOW)
    # The last outputs' footprints reach beyond the source.
    for form in call.forms(r"nppiResizeSqrPixel_\w+R"):
        check_flat(call, form, (10, 10), (4, 4), eInterpolation=SUPER, nXFactor=0.33, nYFactor=0.31, nXShift=0.1)
    for form, mode in itertools.product(call.forms(WARPS), (LINEAR, CUBIC, CATMULL_ROM)):
        check_flat(call, form, (30, 90), (30, 90), eInterpolation=mode, aCoeffs=(1.37, 0, 0, 0, 1.21, 0, 0, 0, 1))
    for form in call.forms(r"nppiCopySubpix_\w+"):
        check_flat(call, form, (5, 70), None, nDx=0.013, nDy=0.7)


def one_row_or_column_is_a_source(call: Caller) -> None:
    for shape, mode in itertools.product(((1, 70), (70, 1), (1, 1)), (NEAREST, LINEAR, CUBIC)):
        src, (y, x) = noise(shape, "u1"), np.indices(shape)
        for form in call.forms(rf"nppi(Resize(SqrPixel)?|Remap|Rotate)_\w+R|{WARPS}"):
            maps = [axis.astype("f8" if form.dtype == "f8" else "f4") for axis in (x, y)]
            got = call.filtered(form, form.image(src), eInterpolation=mode, nXFactor=1, nYFactor=1, nAngle=0, nShiftX=0,
                                nShiftY=0, pXMap=maps[0], pYMap=maps[1], aCoeffs=(1, 0, 0, 0, 1, 0, 0, 0, 1))  # fmt: skip
            same(got, src, form.name, shape, mode)


def lookups_saturate(call: Caller) -> None:
    for form in call.forms(r"nppiLUT(_Linear|_Cubic)?_(8u|16u|16s)_\w+"):
        low, high = np.iinfo(form.dtype).min, np.iinfo(form.dtype).max
        src, span = np.linspace(low, high, 256).astype("i4")[None], high + 1 - low

        def mapped(levels: np.ndarray, values: np.ndarray, form: Form = form, src: np.ndarray = src) -> np.ndarray:
            tables = [
                t.astype("i4") if form.channels == 1 else [t.astype("i4")] * form.written for t in (levels, values)
            ]
            return call.filtered(form, form.image(src), pLevels=tables[0], pValues=tables[1], nLevels=len(levels))

        # Points on a line, which every interpolation follows. 256 of them are not the levels 0 to 255.
        for count in 5, 256:
            levels = low + np.arange(count) * (2 * span // 256 if count == 256 else span // 4)
            values, steps = 2 * levels - low - span // 2, levels[np.searchsorted(levels, src, "right") - 1]
            want = 2 * (src if "Linear" in form.name or "Cubic" in form.name else steps) - low - span // 2
            same(mapped(levels, values), limited(want, form.dtype), form.name, count, within=1)
        if "Cubic" in form.name:
            got = mapped(low + np.arange(6) * (span // 4), np.array([low] * 3 + [high] * 3))
            assert (got[0, :128] < low + span // 8).all() and (got[0, 192:] > high - span // 8).all(), form.name


def morphology_is_a_saturated_crop(call: Caller) -> None:
    kinds = {"Open": cv2.MORPH_OPEN, "Close": cv2.MORPH_CLOSE, "TopHat": cv2.MORPH_TOPHAT, "BlackHat": cv2.MORPH_BLACKHAT,
             "Gradient": cv2.MORPH_GRADIENT}  # fmt: skip
    borders = (2, cv2.BORDER_REPLICATE), (MIRROR, cv2.BORDER_REFLECT_101), (5, cv2.BORDER_REFLECT)
    for (kind, operation), (border, theirs), side in itertools.product(kinds.items(), borders, (4, 5, 37)):
        for form in call.forms(rf"nppiMorph{kind}Border_\w+"):
            src, mask = noise((60, 90, form.channels), form.dtype), np.ones((side, side), "u1")
            want = cv2.morphologyEx(src, operation, mask, borderType=theirs).reshape(src.shape)
            got = call.filtered(form, src, (20, 30), pMask=mask.ravel(), oMaskSize=(side, side), eBorderType=border,
                                oAnchor=(side // 2, side // 2))  # fmt: skip
            same(got, want[:20, :30], form.name, border, side)


def an_empty_mask_gives_the_limit(call: Caller) -> None:
    for form in call.forms(r"nppi(Dilate|Erode)Border_32f\w+"):
        sign, src = -1 if "Dilate" in form.name else 1, form.image(np.full((4, 9), np.inf))
        same(call.filtered(form, sign * src, pMask=np.zeros(9, "u1")), sign * np.finfo("f4").max, form.name)
        same(call.filtered(form, sign * src, pMask=np.ones(9, "u1")), sign * np.inf, form.name)


def wide_integers_keep_their_bits(call: Caller) -> None:
    src = noise((20, 150), "i4") // 4 * 4
    means = (src[:-1, :-1].astype("i8") + src[1:, :-1] + src[:-1, 1:] + src[1:, 1:]) // 4
    for form in call.forms(r"nppiWarp(Affine|Perspective)Back_32s\w+"):
        for mode in LINEAR, CUBIC, CATMULL_ROM:
            got = call.filtered(form, form.image(src + 1), aCoeffs=(1, 0, 0, 0, 1, 0, 0, 0, 1), eInterpolation=mode)
            same(got, src + 1, form.name, mode)
        same(
            call.filtered(form, form.image(src), means.shape, aCoeffs=(1, 0, 0.5, 0, 1, 0.5, 0, 0, 1)), means, form.name
        )
    for form in call.forms(r"nppi(CopySubpix|FilterBorder32f)_32s\w+"):
        got = call.filtered(form, form.image(src), nDx=0.5, nDy=0.5, pKernel=np.full(4, 0.25, "f4"), oKernelSize=(2, 2))
        same(got[:-1, :-1], means, form.name)


def pyramids_enlarge_smoothly(call: Caller) -> None:
    src, taps = noise((20, 45), "u1"), np.array([1, 4, 6, 4, 1], "f4") / 16
    for form in call.forms(r"nppiFilterGaussPyramidLayerUp\w+"):
        got = call.filtered(form, form.image(src), (40, 90), nRate=2, nFilterTaps=5, pKernel=taps, eBorderType=MIRROR)
        # OpenCV repeats the last pixel.
        want = cv2.pyrUp(src.astype("f8"))[:-2, :-2]
        same(got[:-2, :-2], want if form.dtype.kind == "f" else np.floor(want), form.name, within=1e-4)


def unsharp_has_a_threshold_in_floats(call: Caller) -> None:
    src = noise((20, 45), "f4")
    detail = src - cv2.GaussianBlur(src.astype("f8"), (5, 5), 1.3, borderType=cv2.BORDER_REPLICATE)
    for form in call.forms(r"nppiFilterUnsharpBorder_32f\w+"):
        got = call.filtered(form, form.image(src), nRadius=2, nSigma=1.3, nWeight=0.8, nThreshold=0.2)
        same(got, src + 0.8 * detail * (np.abs(detail) >= 0.2), form.name, within=1e-5)


def black_is_neutral(call: Caller) -> None:
    for form in call.forms(r"nppiRGBToLUV_\w+"):
        want = cv2.cvtColor(np.zeros((1, 1, 3), "u1"), cv2.COLOR_RGB2Luv)
        same(call.filtered(form, form.image(np.zeros((2, 9)))), want, form.name, within=1)


def planar_twists_keep_fractions(call: Caller) -> None:
    src = random.integers(0, 100, (3, 40))
    for form in call.forms(r"nppiColorTwist32f_(8|16)[us]_I?P3R"):
        got = call.filtered(form, form.image(src), aTwist=(0.5, 0, 0, 0.5) * 3)
        same(got, (src + 1) // 2, form.name)


def alpha_stays_in_its_channel(call: Caller) -> None:
    luma, chroma = noise((4, 10), "u1"), np.full((4, 5), 128, "u1")
    for form in call.forms(r"nppiYUV42[02]To(RGB|BGR)_8u_P3A?C4R"):
        got = np.full((4, 10, 4), 7, "u1")
        call(form.name, (10, 4), pSrc=[luma, chroma, chroma], pDst=got)
        same(got[..., :3], luma, form.name)
        same(got[..., 3], 7 if "AC4" in form.name else 255, form.name)


def odd_frames_lose_no_luma(call: Caller) -> None:
    luma = noise((5, 11), "u1")
    for form in call.forms(r"nppiYC(bCr|rCb)\d+ToYC(bCr|rCb)\d+_8u_P3R"):
        got = [np.zeros_like(luma) for _ in range(3)]
        call(form.name, (11, 5), pSrc=[luma, *np.full((2, 5, 11), 90, "u1")], pDst=got)
        same(got[0], luma, form.name)
        assert all(set(plane.ravel()) == {0, 90} and (plane[:2, :2] == 90).all() for plane in got[1:]), form.name
    for form in call.forms(r"nppiYCbCr411ToYCbCr422_8u_P3R"):
        got = [np.zeros_like(luma) for _ in range(3)]
        call(form.name, (11, 5), pSrc=[luma] * 3, pDst=got)
        same(got[1][:, :5], np.repeat(luma, 2, axis=1)[:, :5], form.name)
    for form in call.forms(r"nppiRGBToYUV420_(8|16)u_ColorTwist32f_C3P3R"):
        got = [np.zeros(luma.shape, form.dtype) for _ in range(3)]
        call(form.name, (11, 5), DOUBLE_SIZE_WARNING, pSrc=form.image(luma), pDst=got, aTwist=(1, 0, 0, 0) * 3)
        same(got[0][:4, :10], luma[:4, :10], form.name)


def compositing_saturates(call: Caller) -> None:
    for form, operator in itertools.product(call.forms(r"nppiAlphaComp_\d+[us]_\w+"), range(12)):
        info = np.iinfo(form.dtype)
        corners = np.array([info.min, info.min + 1, 0, 1, info.max - 1, info.max], form.dtype)
        a, b = (np.where(random.random(shape) < 0.5, random.choice(corners, shape), noise(shape, form.dtype))
                for shape in [(9, 300, form.channels)] * 2)  # fmt: skip
        call(form.name, (300, 9), pSrc1=a, pSrc2=b, pDst=(got := np.zeros_like(a)), eAlphaOp=operator)
        first, second = (np.maximum(image[..., -1:] / info.max, -1) for image in (a, b))
        shares = [(1, 1 - first), (second, 0), (1 - second, 0), (second, 1 - first), (1 - second, 1 - first), (1, 1)]
        (p, q), own = shares[operator % 6], (first, second) if operator < 6 else (1, 1)
        colours = a[..., :-1].astype("f8") * own[0] * p + b[..., :-1].astype("f8") * own[1] * q
        want = np.concatenate([colours, (first * p + second * q) * info.max], axis=2)
        same(got, limited(want, form.dtype), form.name, operator, within=6)


def complex_products_are_exact(call: Caller) -> None:
    a, b = noise((2, 40, 500, 2), "i2")
    a[0, 0] = b[0, 0] = -32768
    # Products that nearly cancel.
    b[20:] = a[20:, :, ::-1] // 2 * 2
    product = (a[..., 0] + 1j * a[..., 1].astype("f8")) * (b[..., 0] + 1j * b[..., 1].astype("f8"))
    for scale in -2, 1, 6, 15, 31, 40:
        call("nppiMul_16sc_C1RSfs_Ctx", (500, 40), pSrc1=a, pSrc2=b, pDst=(got := np.zeros_like(a)), nScaleFactor=scale)
        same(got, limited(np.rint(np.stack([product.real, product.imag], 2) / 2.0**scale), a.dtype), scale)


def what_npp_cannot_record(call: Caller) -> None:
    """NPP writes nothing for these conversions to JPEG's planes."""
    src = np.repeat(np.repeat(noise((3, 10, 3), "u1"), 2, 0), 2, 1)
    for form in call.forms(r"nppi(RGB|BGR)ToYCbCr42[02]_JPEG_8u_P3R"):
        want = cv2.cvtColor(src, cv2.COLOR_RGB2YCrCb if "RGB" in form.name else cv2.COLOR_BGR2YCrCb)
        want = [want[..., 0], *(want[:: 2 if "420" in form.name else 1, ::2, c] for c in (2, 1))]
        call(form.name, (20, 6), pSrc=src, pDst=(got := [np.zeros(plane.shape, "u1") for plane in want]))
        for plane, wanted in zip(got, want):
            same(plane, wanted, form.name, within=1)


TESTS = [canny_follows_edges, ties_give_the_first_pixel, a_negative_is_not_similar, equal_flat_images_have_full_quality,
         quarter_turns_lose_no_pixel, quads_cover_their_destinations, filters_keep_flat_images,
         geometry_keeps_flat_images, one_row_or_column_is_a_source, lookups_saturate, morphology_is_a_saturated_crop,
         an_empty_mask_gives_the_limit, wide_integers_keep_their_bits, pyramids_enlarge_smoothly,
         unsharp_has_a_threshold_in_floats, black_is_neutral, planar_twists_keep_fractions, alpha_stays_in_its_channel,
         odd_frames_lose_no_luma, compositing_saturates, complex_products_are_exact, what_npp_cannot_record]  # fmt: skip
TESTS += [video_follows_its_standard, profiles_count_every_pixel]


def main() -> int:
    global random
    call, failed = Caller(*sys.argv[1:3]), 0
    chosen = [test for test in TESTS if test.__name__ in sys.argv[3:] or not sys.argv[3:]]
    for test in chosen:
        random = np.random.default_rng(1)
        try:
            test(call)
        except AssertionError:
            failed += 1
            print(f"{test.__name__} FAILED\n{traceback.format_exc(limit=2)}")
    print(f"{len(chosen) - failed} of {len(chosen)} kinds of result are right")
    return int(failed > 0 or not chosen)


if __name__ == "__main__":
    sys.exit(main())
