#!/usr/bin/env python3
"""Draws the output of bench.py and `cargo xtask bench` as an SVG chart, with a panel for each run and peer."""

import argparse
import csv
import math
import re
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from workloads import WORKLOADS

FAMILIES = {
    "pointwise": "Arithmetic and copies",
    "colour": "Colour",
    "geometry": "Geometry",
    "filter": "Filters and morphology",
    "statistics": "Statistics",
}
WIDTH, LEFT, RIGHT, LINE, HEADING, FOOT = 760, 180, 690, 24, 40, 28
INK, FAINT, GRID, BAR, DOT = "#1f2328", "#59636e", "#d8dee4", "#9ecbf5", "#0b4f8f"


@dataclass
class Panel:
    title: str
    ratios: dict[str, list[float]]  # the peer's time over oxpp's, by family


def ratios_in(path: Path) -> Iterator[tuple[str, str, float]]:
    """Each peer, the function, and the peer's time over oxpp's."""
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    for row in csv.DictReader(lines, delimiter="\t"):
        if float(row.get("npp/ours") or "nan") > 0:
            yield "NPP", row["function"], float(row["npp/ours"])
        elif row.get("set") == "workloads":
            for peer, ratio in re.findall(r"(OpenCV|IPP)[^:]*: ([\d.]+)x", str(list(row.values()))):
                yield peer, row["case"], float(ratio)


def panels_of(title: str, path: Path) -> Iterator[Panel]:
    def operation(function: str) -> str:
        return function.removeprefix("nppi").split("_")[0].removesuffix("Border")

    families = {operation(workload.function): workload.group for workload in WORKLOADS}
    peers: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for peer, function, ratio in ratios_in(path):
        peers[peer][families[operation(function)]].append(ratio)
    if not peers:
        raise SystemExit(f"{path} has no benchmark rows")
    for peer, ratios in peers.items():
        yield Panel(f"Beside {peer}: {title}", {name: ratios[key] for key, name in FAMILIES.items() if key in ratios})


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" {style}>{escape(words)}</text>'


def draw(panels: list[Panel]) -> str:
    """All panels share a logarithmic axis, so that twice as fast and half as fast look alike."""
    powers = [math.log2(ratio) for panel in panels for family in panel.ratios.values() for ratio in family]
    low, high = min(math.floor(min(powers)), 0), max(math.ceil(max(powers)), 1)

    def x_of(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - low) / (high - low) * (RIGHT - LEFT)

    parts, y = [], 0
    for panel in panels:
        parts.append(text(12, y + HEADING / 2, panel.title, 'font-weight="bold"'))
        top, bottom = y + HEADING, y + HEADING + LINE * len(panel.ratios)
        for tick in (2.0**power for power in range(low, high + 1)):
            parts.append(f'<path d="M{x_of(tick):.1f} {top}V{bottom}" stroke="{INK if tick == 1 else GRID}"/>')
            parts.append(text(x_of(tick), bottom + 12, f"{tick:g}×", f'text-anchor="middle" fill="{FAINT}"'))
        for row, (family, ratios) in enumerate(panel.ratios.items()):
            middle, mean = top + (row + 0.5) * LINE, statistics.geometric_mean(ratios)
            parts.append(text(LEFT - 10, middle, family, 'text-anchor="end"'))
            parts.append(f'<path d="M{x_of(1):.1f} {middle}H{x_of(mean):.1f}" stroke="{BAR}" stroke-width="16"/>')
            parts += [f'<circle cx="{x_of(r):.1f}" cy="{middle}" r="2.5" fill="{DOT}" opacity="0.6"/>' for r in ratios]
            parts.append(text(WIDTH - 16, middle, f"{mean:.2f}×", 'text-anchor="end" font-weight="bold"'))
        y = bottom + FOOT
    legend = (
        "The other library's time over oxpp's, so more is faster. A dot is one workload, and a bar the geometric mean."
    )
    parts.append(text(12, y + 10, legend, f'fill="{FAINT}"'))
    size = f'width="{WIDTH}" height="{y + FOOT}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", nargs=2, action="append", required=True, metavar=("TITLE", "FILE"))
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    panels = [panel for title, path in args.run for panel in panels_of(title, Path(path))]
    args.output.write_text(draw(panels))
    return 0


if __name__ == "__main__":
    sys.exit(main())
