"""The lists of structs that batch functions take. Each image of a list has its own content and settings."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from api import Parameter
from values import Buffer, Records, Scratch

if TYPE_CHECKING:
    from cases import Builder

BATCH = 3
PAIR = [("src", "u8"), ("src_step", "i4"), ("dst", "u8"), ("dst_step", "i4")]
STRUCTS = {
    "NppiImageDescriptor": [("data", "u8"), ("step", "i4"), ("size", "i4", 2)],
    "NppiBufferDescriptor": [("data", "u8"), ("bytes", "i4")],
    "NppiResizeBatchROI_Advanced": [("src", "i4", 4), ("dst", "i4", 4)],
    "NppiResizeBatchCXR": PAIR,
    "NppiMirrorBatchCXR": PAIR,
    "NppiColorTwistBatchCXR": [*PAIR, ("twist", "u8")],
    "NppiWarpAffineBatchCXR": [*PAIR, ("coefficients", "u8"), ("internal", "f8", 6)],
    "NppiWarpPerspectiveBatchCXR": [*PAIR, ("coefficients", "u8"), ("internal", "f8", 9)],
}


def records(builder: "Builder", p: Parameter, plane: int, table: dict[str, Any]) -> Records:
    items = [fields(builder, p, plane, index, table) for index in range(BATCH)]
    return Records(np.dtype(STRUCTS[p.type], align=True), items)


def image(builder: "Builder", name: str, is_input: bool) -> tuple[Buffer, int]:
    element = "Npp" + re.search(r"_(\d+[usf])", builder.function.name)[1]
    element = "Npp32u" if builder.named("LabelMarkers") and not is_input else element
    return builder.buffer(Parameter(name, element, is_input, True, 0, ""), 0), builder.pitch


def likeness(builder: "Builder", name: str, index: int) -> tuple[Buffer, int]:
    """One image of a pair. Both share most of their noise, since NPP's SSIM is at fault for unlike images."""
    buffer, pitch = image(builder, name, True)
    shared = np.cumsum(np.arange(buffer.content.size, dtype="u4") * np.uint32(2654435761), dtype="u4") >> 11
    buffer.content = (shared % 192).astype("u1").reshape(buffer.content.shape) + (buffer.content >> 2 + index % 3)
    return buffer, pitch


def small_table(name: str, numbers: np.ndarray) -> Buffer:
    return Buffer(name, numbers.dtype, np.ascontiguousarray(numbers).reshape(1, -1).view("u1"), 0, False)


def sizes(builder: "Builder", index: int, table: dict[str, Any]) -> list[tuple[int, int]]:
    """One image's source and destination size. Only the Advanced forms let them vary."""
    whole = (builder.case.width, builder.case.height)
    both = [whole, table["oDstSize"] if builder.named("Resize") else whole]
    less = index % 3 * builder.named("Advanced")
    return [(w - min(w // 8 * 2 * less, w - 1), h - min(2 * (less % 2), h - 1)) for w, h in both]


def fields(builder: "Builder", p: Parameter, plane: int, index: int, table: dict[str, Any]) -> tuple:
    source, destination = sizes(builder, index, table)
    if p.type == "NppiBufferDescriptor":
        scratch = Scratch(max(1 << 20, 64 * builder.case.width * builder.case.height))
        return scratch, scratch.size
    if p.name in ("pSrc1BatchList", "pSrc2BatchList"):
        return *likeness(builder, f"{p.name}.{index}", index), source
    if p.type == "NppiImageDescriptor":
        is_input = "Src" in p.name
        # NPP takes the frame's width from a chroma plane's descriptor, so those have the frame's size too.
        return *image(builder, f"{p.name}{plane}.{index}", is_input), source if is_input else destination
    if p.type == "NppiResizeBatchROI_Advanced":
        return (index, 0, source[0] - index, source[1]), (0, 0, *destination)
    if builder.named("IR_Ctx"):
        pair = image(builder, f"pSrcDst{index}", False) * 2
    else:
        pair = image(builder, f"pSrc{index}", True) + image(builder, f"pDst{index}", False)
    if p.type == "NppiColorTwistBatchCXR":
        twist = np.roll(table["aTwist"], index, axis=0)
        twist = np.insert(twist, 3, [0.11, -0.07, 0.05, 0.83], axis=1) if builder.named("32fC") else twist[:3]
        return *pair, small_table(f"pTwist{index}", twist.astype("f4"))
    if "Warp" in p.type:
        coefficients = np.array(table["aCoeffs"], "f8") + np.array([0, 0.013, 0.41, 0, 0, -0.17, 0, 0, 0]) * index
        return *pair, small_table(f"pCoeffs{index}", coefficients), 0
    return pair
