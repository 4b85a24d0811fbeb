"""The structures and constants of oxpp.h that the calls typed at run time take."""

import ctypes as C
from enum import IntEnum

import numpy as np
from bindings import Size, ints

ELEMENTS = {
    np.dtype(name): code for name, code in {"u1": 1, "u2": 3, "i2": 4, "u4": 5, "i4": 6, "f2": 8, "f4": 10}.items()
}
Border = IntEnum("Border", "CONSTANT REPLICATE WRAP MIRROR REFLECT")
Interpolation = IntEnum("Interpolation", {"NEAREST": 1101, "LINEAR": 1102, "CATMULL_ROM": 1105, "AREA": 1108})
Layout = IntEnum("Layout", {"INTERLEAVED": 0, "SEMIPLANAR_420": 6, "YUYV": 8, "INTERLEAVED_OPAQUE": 12})
Order = IntEnum("Order", "NATURAL BGR", start=0)
Space = IntEnum("Space", "HSV HLS LAB", start=0)
ThresholdRule = IntEnum("ThresholdRule", "BINARY BINARY_INVERTED TRUNCATE", start=0)
SUBTRACT, TO_RANGE = 1, 0


def fields(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


def doubles(*values: float) -> C.Array:
    return (C.c_double * len(values))(*values)


class Described(C.Structure):
    """An OxppImage."""

    _fields_ = [("data", C.c_void_p), ("step", C.c_int), ("size", Size), *ints("element channels")]


def host_row(values: np.ndarray) -> Described:
    row = Described(values.ctypes.data, values.nbytes, Size(values.size, 1), ELEMENTS[values.dtype], 1)
    # The row keeps its memory alive.
    row.values = values
    return row


class Frame(C.Structure):
    _fields_ = [("planes", C.POINTER(Described) * 4), *ints("layout order")]


def frame(*planes: Described, layout: Layout = Layout.INTERLEAVED, order: Order = Order.NATURAL) -> Frame:
    return Frame(tuple(map(C.pointer, planes)), layout, order)


class BorderFill(C.Structure):
    _fields_ = [("rule", C.c_int), ("value", C.c_float * 4)]


class FixedMatrix(C.Structure):
    _fields_ = [("weights", C.c_int16 * 4 * 3), *fields(C.c_int * 3, "constants shifts"), ("least_first", C.c_uint16)]


class ArithmeticSettings(C.Structure):
    _fields_ = [("operation", C.c_int), ("scale", C.c_double)]
    _fields_ += fields(C.c_bool, "is_reversed zero_divisor_gives_zero truncates")


class ConvertScaledSettings(C.Structure):
    _fields_ = fields(C.c_double, "scale shift")


class PowSettings(C.Structure):
    _fields_ = [("exponent", C.c_double), ("of_magnitude", C.c_bool)]


class ApplyThresholdSettings(C.Structure):
    _fields_ = [("rule", C.c_int), *fields(C.c_double, "level value")]


class PerceptualSettings(C.Structure):
    _fields_ = [*ints("space hue_turn"), ("is_linear", C.c_bool)]


class ResampleSettings(C.Structure):
    _fields_ = [*fields(C.c_float * 2, "spacing start"), ("interpolation", C.c_int)]


class WarpBorderedSettings(C.Structure):
    _fields_ = [("interpolation", C.c_int), ("border", BorderFill), ("truncates", C.c_bool)]


class RemapBorderedSettings(C.Structure):
    _fields_ = [("relative", C.c_bool), ("warp", WarpBorderedSettings)]


class PadSettings(C.Structure):
    _fields_ = ints("left top border")


class ConvolveSettings(C.Structure):
    _fields_ = [("border", BorderFill), ("truncates", C.c_bool)]


class ColourBilateralSettings(C.Structure):
    _fields_ = [("radius", C.c_size_t), *fields(C.c_float, "value_variance distance_variance"), ("border", BorderFill)]


class NormalizeToSettings(C.Structure):
    _fields_ = [("target", C.c_int), *fields(C.c_double, "low high negligible")]


class ClaheSettings(C.Structure):
    _fields_ = [("clip_limit", C.c_double), *fields(C.c_size_t * 2, "grid tile")]


class LabelSettings(C.Structure):
    _fields_ = ints("connectivity")
