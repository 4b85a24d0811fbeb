#!/usr/bin/env python3
"""Draws what each function of segmentation gives, for docs/segmentation.md. usage: pictures.py LIBRARY OUTPUT.png"""

import ctypes as C
import sys

import cv2
import numpy as np

from contours import WATERSHED, watershed_values
from detection import Detector
from regions import Placed, Regions, photograph
from right_contours import Calls, contour_finder
from runner import HostMemory, Library

SIDE, CELL, BINS = 224, 16, 9
RED, BLACK_BOUNDARIES = (40, 40, 230), 1


def coloured(labels: np.ndarray) -> np.ndarray:
    return np.random.default_rng(3).integers(40, 256, (labels.max() + 1, 3), "u1")[labels]


def dimmed(grey: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(grey // 3 + 150, cv2.COLOR_GRAY2BGR)


def regions(path: str, mask: np.ndarray) -> dict[str, np.ndarray]:
    memory = HostMemory()
    calls, src, labels = Regions(path, memory), Placed(memory, mask * 255), Placed(memory, mask.astype("u4"))
    assert calls.label(src, labels, 8)() == 0 and calls.compress(labels, C.c_int())() == 0
    y, x = np.argwhere(labels.read() == np.bincount(labels.read()[mask == 0]).argmax())[0].tolist()
    assert calls.fill("", src, (x, y), [1], 4)() == 0
    filled, outlines = cv2.cvtColor(src.read(), cv2.COLOR_GRAY2BGR), dimmed(mask * 255)
    filled[src.read() == 1] = RED
    points = contour_finder(path, memory, mask)()[1]
    outlines[points[:, 1], points[:, 0]] = RED
    return {"Labels": coloured(labels.read()), "Flood fill": filled, "Contours": outlines}


def basins(path: str, smooth: np.ndarray) -> np.ndarray:
    calls = Calls(Library(path), HostMemory(), lambda c: watershed_values(c.symbol, smooth, 0, BLACK_BOUNDARIES))
    assert calls(WATERSHED.format(8)) == 0
    return coloured(calls["pMarkerLabels"]) * (calls["pSrcDst"] > 0)[..., None]


def lines(detector: Detector, edges: np.ndarray) -> np.ndarray:
    picture = dimmed(255 - edges)
    for rho, theta in detector.result(detector.hough(edges, (1, 1), 30, most=6)).tolist():
        normal = np.array([np.cos(np.radians(theta)), np.sin(np.radians(theta))])
        foot = SIDE // 2 + normal * (rho - np.ceil(SIDE * 2**0.5) // 2)
        ends = [(foot + side * SIDE * normal[::-1] * (1, -1)).astype(int).tolist() for side in (-1, 1)]
        cv2.line(picture, *ends, RED)
    return picture


def gradients(detector: Detector, grey: np.ndarray) -> np.ndarray:
    cells, picture = detector.result(detector.hog(grey, [(0, 0)], (SIDE, SIDE), CELL, BINS))[0, ::2, ::2], dimmed(grey)
    for (row, column, direction), weight in np.ndenumerate(cells):
        centre, angle = (np.array([column, row]) + 0.5) * CELL, np.pi * (direction / BINS + 0.5)
        arm = weight * CELL * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(picture, *[(centre + side * arm).astype(int).tolist() for side in (-1, 1)], RED)
    return picture


def main(path: str, output: str) -> None:
    grey, detector = (
        cv2.resize(photograph(512, 512), (SIDE, SIDE), None, 0, 0, cv2.INTER_AREA),
        Detector(path, HostMemory()),
    )
    mask = (cv2.GaussianBlur(grey, None, 1.5) > 127).astype("u1")
    distances = detector.result(detector.distance(mask, "f4", (0, 0)))
    panels = {"Source": cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)} | regions(path, mask)
    panels["Distance"] = cv2.applyColorMap((distances * 255 / distances.max()).astype("u1"), cv2.COLORMAP_VIRIDIS)
    panels["Watershed"] = basins(path, cv2.GaussianBlur(grey, None, 4).clip(1))
    panels["Hough lines"], panels["HOG"] = lines(detector, cv2.Canny(grey, 200, 400)), gradients(detector, grey)
    framed = [np.pad(panel, ((26, 4), (4, 4), (0, 0)), constant_values=255) for panel in panels.values()]
    for title, panel in zip(panels, framed):
        cv2.putText(panel, title, (4, 19), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA)
    cv2.imwrite(output, np.vstack([np.hstack(framed[:4]), np.hstack(framed[4:])]), [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main(*sys.argv[1:])
