"""Arguments that are drawn from a seed, for the variants from FIRST on."""

import math
import random
import re
from typing import Any

from api import Function

FIRST = 100
# A function is worth drawing for if it has one of these.
PARAMETERS = r"Mask(Size)?$|KernelSize|Taps$|Radius|Rate|eInterpolation|Op(eration)?$|Mode$|nScaleFactor|eGrid|flip|nDx"


def is_drawn_for(function: Function) -> bool:
    return any(re.search(PARAMETERS, p.name) and p.name != "pMask" for p in function.parameters) or (
        "RadialProfile" in function.name
    )


class Dice:
    """Python promises the same sequence only of `random()`, so everything comes from that."""

    def __init__(self, seed: str) -> None:
        self.unit = random.Random(seed).random

    def real(self, low: float, high: float) -> float:
        return low + (high - low) * self.unit()

    def whole(self, low: int, high: int) -> int:
        return low + int((high + 1 - low) * self.unit())

    def one_of(self, *options: Any) -> Any:
        return options[self.whole(0, len(options) - 1)]

    def rectangle(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The whole image, or at least a third of each side."""
        if self.unit() < 0.25:
            return 0, 0, width, height
        x, y = self.whole(0, width // 3), self.whole(0, height // 3)
        return x, y, width - x - self.whole(0, width // 3), height - y - self.whole(0, height // 3)


def windows(dice: Dice, name: str, width: int, height: int) -> dict[str, Any]:
    side = dice.one_of(3, 5, 7)
    window = dice.one_of((side, side), (dice.whole(1, 9), dice.whole(1, 9)))
    anchor = dice.one_of([n // 2 for n in window], [dice.whole(0, n - 1) for n in window])
    line, offset = dice.whole(1, 11), (dice.whole(0, 4), dice.whole(0, 3))
    table = {
        "oMaskSize": window, "oKernelSize": window, "oAnchor": tuple(anchor),
        "nMaskSize": line, "nAnchor": dice.whole(0, line - 1), "nDivisor": dice.whole(1, 40),
        "nFilterTaps": 2 * dice.whole(1, 5) + 1, "nRadius": dice.whole(1, 4), "nSigma": dice.real(0.6, 2.5),
        "nRate": dice.one_of(2, 3, dice.real(1.1, 3)), "eAvgWindowSize": dice.one_of(200, 201),
        "eMaskSize": dice.one_of(200, 201, *((400, 500, 600, 700, 800) if "Gauss" in name else ())),
    }  # fmt: skip
    if "Border" in name:
        offset = dice.one_of((0, 0), offset)
        beyond = dice.one_of((0, 0), (dice.whole(0, 4), dice.whole(0, 3)))
        table |= {"oSrcOffset": offset, "oSrcSize": (width + offset[0] + beyond[0], height + offset[1] + beyond[1])}
    return table


def geometry(dice: Dice, name: str, width: int, height: int) -> dict[str, Any]:
    factors = [dice.real(0.3, 1.25) for _ in "xy"]
    resized = tuple(max(round(side * factor), 1) for side, factor in zip((width, height), factors))
    source, degrees, zoom = dice.rectangle(width, height), dice.real(-180, 180), dice.real(0.7, 1.4)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = width / 2, height / 2
    corners = ((0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1))
    quads = [[at + dice.real(-0.2, 0.2) * side for corner in corners for at, side in zip(corner, (width, height))]
             for _ in "sd"]  # fmt: skip
    table = {
        "oSrcROI": source, "oSrcRectROI": source, "oDstROI": dice.rectangle(width, height), "oDstSize": resized,
        "oDstRectROI": dice.rectangle(*resized), "oSmallestDstSize": resized, "nMaxWidth": resized[0],
        "nMaxHeight": resized[1], "nXFactor": factors[0], "nYFactor": factors[1], "nXShift": dice.real(-2, 2),
        "nYShift": dice.real(-2, 2), "nAngle": degrees, "nShiftX": x - cos * x - sin * y,
        "nShiftY": y + sin * x - cos * y, "aSrcQuad": quads[0], "aDstQuad": quads[1],
    }  # fmt: skip
    if "Warp" in name:
        a, b, bend = zoom * cos, zoom * sin, [dice.real(-0.1, 0.1) / side for side in (width, height)]
        table["aCoeffs"] = (a, b, x - a * x - b * y, -b, a, y + b * x - a * y, *bend, 1)
    return table


def values(dice: Dice, function: Function, width: int, height: int) -> dict[str, Any]:
    """They replace those of `Builder.plain_values`."""
    table = {"nScaleFactor": dice.one_of(0, dice.whole(-3, 12)), "nDx": dice.unit(), "nDy": dice.unit()}
    if function.library in ("nppif", "nppim"):
        table |= windows(dice, function.name, width, height)
    if "RadialProfile" in function.name:
        table |= {
            "oCenter": (dice.real(-9, width + 9), dice.real(-9, height + 9)),
            "nProfileSamples": dice.whole(1, width),
        }
        table |= {"nAstigmatismRatio": 2 ** dice.real(0, 2), "nOrientationRadians": dice.real(-7, 7)}
    if function.library == "nppig":
        table |= geometry(dice, function.name, width, height)
    return table
