"""How much of each argument a function may touch, by NPP's manual and oxpp's docs."""

import ctypes as C
import re
from dataclasses import dataclass
from math import ceil, floor, prod
from typing import Any

import batches
from api import Function, Parameter
from cases import Builder, NoCase
from values import Buffer, Call

MASK_SIDES = {200: 3, 201: 5, 400: 7, 500: 9, 600: 11, 700: 13, 800: 15}
WINDOW_FILTERS = r"nppi(Filter|Dilate|Erode|SumWindow)"
CONVOLUTIONS = r"nppiFilter(Row|Column)?(32f)?_"
# The rows of "Odd sizes" in docs/colour.md that leave out a partial group of pixels, and those that leave out a row.
WHOLE_GROUPS = (
    r"(RGB|BGR)To(?!\w+411_JPEG_8u_P3R)\w+4(20|22|11)\w+P3R|(RGB|BGR)\w+(P3C2|C2P3)R|411To(RGB|BGR)\w+P3(C3)?R"
)
BETWEEN_YUV = r"nppi(Y|Cb)[A-Za-z]+\d+(_8u|To(Y|Cb))|NV12ToYUV"
WHOLE_ROWS = r"42[02]To(RGB|BGR)_(?!\w+(P3C4|C2\w+)R)|420To(RGB|BGR)Batch(?!\w+Advanced)"
ONE_RESULT = r"p(Min|Max|Mean|Sum|Norm|StdDev|Index|Counts|Dp|Error|DstRect|DstSizeROI|NewSrcRectOffset|Constant$)"
SIGNAL_STATISTICS = r"npps(Sum|Min|Max|Mean|StdDev|Norm(?!alize)|Dot|Count|ZeroCrossing|Average|Integral)"
ONE_PER_CHANNEL = r"p(Constants|MSE|PSNR|SSIM|MSSSIM)$"


@dataclass(frozen=True)
class Footprint:
    """An image's readable or writable bytes. The function's pointer is `top` rows and `left` bytes into them."""

    rows: int
    row_bytes: int
    least_step: int
    top: int = 0
    left: int = 0
    pixel_bytes: int = 1


def numbers(value: Any) -> tuple[int, ...]:
    if isinstance(value, C.Structure):
        return tuple(getattr(value, name) for name, _ in value._fields_)
    return tuple(value) if isinstance(value, C.Array) else (value.value,)


def group_of(colour_format: str) -> tuple[int, int]:
    """The pixels that share their chroma."""
    sampling = re.search(r"420|422|411|NV\d\d|P01\d|UYV|$", colour_format)[0]
    return {"": (1, 1), "422": (2, 1), "UYV": (2, 1), "411": (4, 1)}.get(sampling, (2, 2))


class Footprints:
    """Those of one call. An argument that no rule knows raises NoCase."""

    def __init__(self, builder: Builder, call: Call) -> None:
        self.builder, self.call, self.name = builder, call, builder.function.name
        self.size = (builder.case.width, builder.case.height)
        self.parameters = {p.name: p for p in builder.function.parameters}
        self.layouts = re.findall(r"A?[CP]\d", self.name.partition("_")[2]) or ["C1"]

    def given(self, *names: str) -> tuple[int, ...] | None:
        """The first of those arguments that the function takes."""
        return next((numbers(self.call.values[name]) for name in names if name in self.call.values), None)

    def colour_channels(self) -> int:
        return 3 if self.layouts[0] == "AC4" else int(self.layouts[0][-1])

    def window(self) -> tuple[int, int, int, int]:
        """A filter's width and height, and how far it reaches to the left and up."""
        if size := self.given("oKernelSize", "oMaskSize"):
            (width, height), (x, y) = size, self.given("oAnchor")
        elif length := self.given("nMaskSize"):
            along = (*length, 1), (*self.given("nAnchor"), 0)
            (width, height), (x, y) = along if "Row" in self.name else (pair[::-1] for pair in along)
        else:
            side = MASK_SIDES[self.given("eMaskSize")[0]] if self.given("eMaskSize") else 3
            (side,) = self.given("nFilterTaps") or (side,)
            width, height, x, y = side, side, side // 2, side // 2
        mirrored = re.match(CONVOLUTIONS, self.name)
        return (width, height, width - 1 - x, height - 1 - y) if mirrored else (width, height, x, y)

    def source_area(self) -> tuple[int, int, int, int]:
        """Its width and height, and the pointer's place in it."""
        (width, height), (x, y) = self.size, self.given("oSrcOffset") or (0, 0)
        if whole := self.given("oSrcSize"):
            return *whole, x, y
        if "RectStdDev" in self.name:
            x, y, more_columns, more_rows = self.given("oRect")
            return width + more_columns, height + more_rows, -x, -y
        if re.match(WINDOW_FILTERS, self.name) and "Border" not in self.name:
            columns, rows, x, y = self.window()
            return width + columns - 1, height + rows - 1, x, y
        return width + x, height + y, x, y

    def destination_size(self) -> tuple[int, int]:
        if size := self.given("oDstSize", "oDstSizeROI"):
            return size
        if rectangle := self.given("oDstRectROI", "oDstROI"):
            return rectangle[0] + rectangle[2], rectangle[1] + rectangle[3]
        if template := self.given("oTplRoiSize"):
            sign = ("Full" in self.name) - ("Valid" in self.name)
            return tuple(side + sign * (other - 1) for side, other in zip(self.size, template))
        if "Integral" in self.name:
            return self.size[0] + 1, self.size[1] + 1
        return self.size[::-1] if "Transpose" in self.name else self.size

    def converted_size(self, width: int, height: int) -> tuple[int, int]:
        """The part of a colour frame that is not left out."""
        if re.search(WHOLE_GROUPS, self.name):
            across, down = map(max, zip(*map(group_of, self.name.split("To"))))
            return width // across * across, height // down * down
        return width, height // 2 * 2 if re.search(WHOLE_ROWS, self.name) else height

    def image(self, buffer: Buffer) -> Footprint:
        name = buffer.name.split("[")[0]
        is_source = not buffer.output or name.startswith("pSrc")
        width, height, x, y = (*self.size, 0, 0)
        if (listed := "Batch" in self.name) and "Advanced" in self.name:
            width, height = batches.sizes(self.builder, int(buffer.name[-1]), self.builder.plain_values())[
                not is_source
            ]
        elif not is_source:
            width, height = self.destination_size()
        elif name == "pTpl":
            width, height = self.given("oTplRoiSize")
        elif not re.search("Mask|Map", name):
            width, height, x, y = self.source_area()
        width, height = self.converted_size(width, height)

        layout = self.layouts[0 if is_source else -1]
        if re.search("Mask|Map", name) or not is_source and "Compare" in self.name:
            layout = "C1"
        if not is_source and "24u" in self.name:
            layout = "C3"
        channels = 1 if layout[0] == "P" else 2 if layout == "AC1" else int(layout[-1])
        if layout[0] == "P" and re.search(r"\[[12]\]|CbCr|[12]\.\d", buffer.name):
            across, down = group_of(self.name.split("To")[0 if is_source else -1])
            rounded = floor if re.search(BETWEEN_YUV, self.name) else ceil
            if is_source and re.search(r"411ToYC\w+42", self.name):
                width = 4 * ceil(width // 2 / 2)
            width, height = rounded(width / across), rounded(height / down)
            channels = 2 if layout == "P2" else 1
        if layout == "C3" and (packed := re.search("UYV.", self.name.split("To")[0 if is_source else -1])):
            width, channels = (width // 2, 5) if packed[0] == "UYVP" else (width, 2)
        element = buffer.dtype.itemsize * (1 if listed else self.parameters[name].layout[1])
        # A channel's pointer is at that channel, so the row ends there.
        unreached = channels - 1 if re.search(r"nppi(Copy|Set)_\w+_(C[34]CR|C[34]C1R|C1C[34]R)", self.name) else 0
        pixel = channels * element
        row_bytes, least_step = width * pixel - unreached * element, (width - min(x, 0)) * pixel
        return Footprint(height, row_bytes, least_step, y, x * pixel, pixel)

    def entries(self, p: Parameter, plane: int) -> int:
        """How many values there are in a table, a mask, a list of taps or a result."""
        if p.count and not p.pointer:
            return p.count
        if p.name in ("pKernel", "pMask"):
            return prod(self.given("oKernelSize", "oMaskSize", "nMaskSize", "nFilterTaps"))
        if re.match(SIGNAL_STATISTICS, self.name):
            return self.given("nLength")[0] if "Src" in p.name or "Integral_" in self.name else 1
        if self.name.startswith("npps") and (length := self.given("nLength")):
            return length[0]
        if p.name in ("pRowKernel", "pColumnKernel"):
            return self.given(f"n{p.name[1:-6]}Taps")[0]
        if p.name == "pValues" and "Trilinear" in self.name:
            return prod(self.given("aLevels"))
        if p.name in ("pValues", "pLevels", "hpLevels", "pHist"):
            return self.given("nLevels", "aLevels")[plane] - (p.name == "pHist")
        if p.name in ("pTable", "pTables"):
            return (3 if "24u" in self.name else 1) << self.given("nBitSize")[0]
        if p.name == "pProfileData":
            return self.given("nProfileSamples")[0]
        if re.fullmatch(r"p(MSE|PSNR|SSIM|WMSSSIM)", p.name) and "Batch" in self.name:
            return batches.BATCH * self.colour_channels()
        if re.match(ONE_PER_CHANNEL, p.name) or p.name == "pDst" and "QualityIndex" in self.name:
            return self.colour_channels()
        if p.name == "pNewNumber":
            return 1
        if re.match(ONE_RESULT, p.name) or p.name in ("hpBufferSize", "nBufferSize"):
            return 1
        raise NoCase(f"no footprint is known for {p.name}")

    def table_bytes(self, p: Parameter, plane: int = 0) -> int:
        dtype, parts = p.layout
        return self.entries(p, plane) * parts * dtype.itemsize


def size_query(function: Function, known: dict[str, Function]) -> Function:
    """The function that says how large this one's scratch memory must be."""
    if stem := re.match(r"nppi(FloodFill|LabelMarkersUF|CompressMarkerLabels)", function.name):
        return known[f"{stem[0]}GetBufferSize" + "_32u_C1R" * (stem[1] != "FloodFill")]
    if signal := re.match(r"(npps\w+?)_(\d\w*)_Ctx", function.name):
        name = f"{signal[1].replace('_', '')}GetBufferSize_{signal[2]}"
        return known.get(f"{name}_Ctx") or known[name]
    if matching := re.match(r"nppiCrossCorr(\w+)_NormLevel(Advanced)?(_\w+)", function.name):
        extent, advanced, form = matching.groups()
        if advanced:
            return known[f"nppiCrossCorr{extent}_NormLevel_GetAdvancedScratchBufferSize"]
        return known[f"nppi{extent}NormLevelGetBufferHostSize{form}"]
    operation, types, layout = re.match(r"nppi(\w+?)_(\d\w*?)_(A?C\d[A-Z\d]*R)", function.name).groups()
    operation = re.sub(r"^Morph\w+", "Morph", operation.replace("_", "")).replace("SqrPixel", "Advanced")
    if "Advanced" in operation and "Box" in operation:
        return known[f"nppi{operation}GetDeviceBufferSize" + "_64" * (types == "64f")]
    stems = (f"nppi{name}Get{kind}" for name in (operation, operation.removesuffix("Border"))
             for kind in ("BufferHostSize", "BufferSize"))  # fmt: skip
    names = (stem + form for stem in stems for form in (f"_{types}_{layout}_Ctx", f"_{types}_{layout}", ""))
    if query := next((known[name] for name in names if name in known), None):
        return query
    raise NoCase("it has no buffer-size query")
