#!/usr/bin/env python3
"""Runs every exported function on the CPU, with inaccessible pages against all that it is given. See README.md."""

import argparse
import ctypes as C
import itertools
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agree import EVEN_SIZES, in_batch, step_name, valid_variants
from api import Function, Parameter, StreamContext, extensions, functions
from bounds_by_hand import Statuses, call_for
from cases import SPECIAL, Builder, Case, NoCase
from fences import Fences
from footprints import Footprint, Footprints, size_query
from runner import run_all
from values import Buffer, Records, Scratch
from workloads import resize, taps, window

KNOWN = functions() | extensions()
# Any other export that has no case is a failure.
LEFT_OUT = {
    "they touch no memory of the caller's": (
        r"nppGet(LibVersion|Gpu(Name|NumSMs)|MaxThreadsPer(Block|SM)|Stream(NumSMs|MaxThreadsPerSM)?)|nppSetStream"
        r"|oxppGet(Version|LastErrorMessage|GpuName|DefaultMemory)|oxpp[GS]et(NumThreads|CpuLevel)|oxppSynchronize"
        r"|nppsMalloc_\w+|npp[is]Free|oxppFree2D"
    ),
    "it reads a short string, and tests_c/dropin calls it": "oxppSetNppRelease",
    "they work on a handle, and have a test of their own": r"oxpp(Pipeline|Stream|Event)\w+",
    "they are the entries that NPP's names go through, and tests_c/operations calls each": (
        r"oxpp(?!Copy2D|Malloc2D|Preprocess|GetPreprocess)[A-Za-z0-9]+"
    ),
}
BORDERS = {"eBorderType": (1, 2, 3, 4, 5), "eBorder": (1, 2, 3, 4, 5)}
# Large windows and full masks have algorithms of their own.
LARGE_WINDOW = window(11) | taps(37) | {"oAnchor": (7, 2), "nAnchor": 30}
WINDOW_SIZES = ("oMaskSize", "oKernelSize", "nMaskSize", "nFilterTaps", "nRowTaps")
# So have these, which the cases give to few types or to none: the functions, the size and the settings.
RARE_SETTINGS = [
    *((r"nppiFilterMedian\w*_C[13]R", (37, 5), window(side)) for side in (2, 5, 7, 8, 9, 11, 13, 15, 17, 21, 23, 67)),
    (r"nppiFilterMedian_\w+_C1R", (37, 5), {"oMaskSize": (4, 6)}),
    *((r"nppiFilterBoxBorder_", (37, 5), window(side)) for side in (45, 301)),
    *((r"nppiFilterBilateral", (137, 9), {"nRadius": radius}) for radius in (3, 4, 5)),
    (r"nppiFilter(GaussAdvanced|Max)Border_\w+_C1R", (37, 5), taps(45) | window(45)),
    (r"nppiFilterRow32f_16[us]_C1R", (37, 10000), taps(31)),
    (r"nppiFilter(Row|Column)(Border)?(32f)?_\w+_C1R", (37, 5), taps(257)),
    (r"nppiFilter(32f)?_\w+_C1R", (37, 5), window(27)),
    *(
        (r"nppiCrossCorr(Valid_NormLevel|Same_NormLevelAdvanced)_\w+_C[13]R", (150, 45), {"oTplRoiSize": template})
        for template in ((40, 40), (140, 5))
    ),
    (r"nppiFilterThresholdAdaptive", (37, 5), window(5)),
    (r"nppiFilterRow(Border)?32f_\w+_C1R", (37, 5), taps(5)),
    (r"nppiFilter(Canny|Harris\w+)Border_", (37, 5), {"eMaskSize": 201}),
    *(
        (r"nppiFilterCannyBorder_8u_C1", size, {"eMaskSize": mask, "nLowThreshold": 100, "nHighThreshold": high})
        for size in ((261, 70), (1301, 900))
        for mask, high in ((200, 700), (201, 7000))
    ),
    (r"nppi(LabelMarkersUF|CompressMarkerLabelsUF|FloodFillBoundary)_", (261, 131), {}),
    (r"nppsZeroCrossing_", (37, 5), {"tZCType": 0}),
    (r"nppi(Sqr)?Integral_", (37, 1000), {}),
    (r"nppi(Sqr)?Integral_", (37, 150), {}),
    # A reduction has a second kernel only beyond 64 KiB.
    (r"nppi(MinMax(Indx)?|NormRel_\w+|QualityIndex|MSE)_\d\w+_C1R", (531, 150), {}),
    (r"npps(MinMax(Indx)?|MeanStdDev|DotProd|CountInRange|MaximumError|Integral)_", (600, 8), {"nLength": 70001}),
    *((r"nppiResize_\w+_C[13]R", (132, 40), resize(50, 17, mode)) for mode in (1, 4, 8)),
    (r"nppiResize_(?!16f)\w+_C[13]R", (132, 40), resize(50, 17, 16)),
    (r"nppiResize_\w+_C[13]R", (1061, 9), resize(3, 2, 2)),
    (r"(nppi|oxpp)Resize_16[us]_C\dR", (1061, 9), resize(3, 2, 8)),
    (r"(nppi|oxpp)Resize_8u_C\dR", (50001, 2), resize(1, 1, 8) | {"eConvention": 303}),
    *((r"nppiResize(SqrPixel_64f|Batch_\w+)_C1R", (37, 5), {"eInterpolation": mode}) for mode in (1, 4)),
    (r"nppiWarpAffine_64f_C\dR", (37, 5), {"eInterpolation": 2}),
    (r"nppi(WarpAffine|Remap)_\w+_C\dR", (37, 5), {"eInterpolation": 4}),
]


@dataclass(frozen=True)
class Probe:
    case: Case
    overrides: tuple[tuple[str, Any], ...] = ()
    lacking_bytes: int = 0  # in each row, to show that the fences work


class Placement:
    """One call's arguments, each in a room of its own. `tight` images have no gaps between their rows."""

    def __init__(self, footprints: Footprints, images: dict[str, Footprint], fences: Fences, tight: bool) -> None:
        self.footprints, self.images, self.fences, self.tight = footprints, images, fences, tight
        self.steps: dict[str, int] = {}

    def image(self, buffer: Buffer, least_step: int = 0) -> int:
        area = self.images[buffer.name]
        if self.tight:
            step = max(area.least_step, least_step)
            # A pointer outside its allocation would not be known as the GPU's.
            lead = max(0, -area.top * step - area.left) * self.fences.on_gpu
            room = self.fences.block(lead + (area.rows - 1) * step + area.row_bytes)
        else:
            room = self.fences.rows(area.rows, area.row_bytes)
            step, lead = room.strides[0], 0
        content = buffer.content.ravel()
        room[:] = (content[: room.size] if room.size <= content.size else np.resize(content, room.size)).reshape(
            room.shape
        )
        self.steps[buffer.name] = step
        return self.fences.address(room) + lead + area.top * step + area.left

    def pointers(self, p: Parameter, buffers: list[Buffer], values: dict[str, Any]) -> list[int]:
        if buffers[0].name not in self.images:
            tables = (b.content.ravel()[b.origin :][: self.footprints.table_bytes(p, i)] for i, b in enumerate(buffers))
            return [self.fences.hold(table.tobytes(), buffers[0].on_host).value for table in tables]
        step = step_name(self.footprints.call, p.name)
        shared = 0 if isinstance(values[step], C.Array) else max(self.images[b.name].least_step for b in buffers)
        addresses, steps = [self.image(b, shared) for b in buffers], [self.steps[b.name] for b in buffers]
        values[step] = C.c_int(steps[0]) if shared else (C.c_int * len(steps))(*steps)
        return addresses

    def records(self, records: Records, scratch_bytes: int) -> int:
        def fields(item: tuple) -> Iterator[Any]:
            for before, field in zip((None, *item), item):
                if isinstance(before, Buffer) and before.name in self.images:
                    yield self.steps[before.name]
                elif isinstance(before, Scratch):
                    yield scratch_bytes
                elif isinstance(field, Scratch):
                    yield self.fences.address(self.fences.block(scratch_bytes))
                elif isinstance(field, Buffer):
                    yield (
                        self.image(field)
                        if field.name in self.images
                        else self.fences.hold(field.content.tobytes()).value
                    )
                else:
                    yield field

        return self.fences.hold(
            np.array([tuple(fields(item)) for item in records.items], records.dtype).tobytes()
        ).value

    def arguments(self, scratch_bytes: int) -> dict[str, Any]:
        values = dict(self.footprints.call.values)
        for p in self.footprints.builder.function.parameters:
            value = values[p.name]
            parts = value if isinstance(value, list) else [value]
            if isinstance(parts[0], Buffer | Records):
                listed = isinstance(parts[0], Records)
                addresses = (
                    [self.records(part, scratch_bytes) for part in parts] if listed else self.pointers(p, parts, values)
                )
                array = np.array(addresses, "u8").tobytes()
                values[p.name] = self.fences.hold(array, on_host=True) if parts is value else C.c_void_p(addresses[0])
            elif isinstance(value, Scratch):
                values[p.name] = C.c_void_p(self.fences.address(self.fences.block(scratch_bytes)))
            elif isinstance(value, C.Array):
                values[p.name] = self.fences.hold(bytes(value)[: self.footprints.table_bytes(p)], on_host=True)
            elif isinstance(value, str):
                values[p.name] = StreamContext()
        return values


class Runner:
    def __init__(self, path: str, fences: Fences) -> None:
        os.environ["OXPP_BACKEND"] = "cpu"
        self.library, self.fences = C.CDLL(os.path.abspath(path)), fences
        self.levels = [level for level in range(1 if fences.on_gpu else 3) if self.library.oxppSetCpuLevel(level) == 0]
        # An allocation on the GPU has both its ends watched at once, and no gaps.
        self.choices = (True,) if fences.on_gpu else (False, True)

    def scratch_bytes(self, builder: Builder, values: dict[str, Any]) -> int:
        """Exactly what the function's query asks for."""
        if not any(isinstance(value, Scratch) for value in values.values()) and "pDeviceBufferList" not in values:
            return 0
        query, answer = size_query(builder.function, KNOWN), C.c_size_t()
        made_up = Builder(query, replace(builder.case, function=query.name), builder.overrides).build().values
        given = {name: values[name] for name in made_up if type(values.get(name)) is type(made_up[name])}
        own = {"hpBufferSize": C.byref(answer), "nBufferSize": C.byref(answer), "nppStreamCtx": StreamContext()}
        if status := getattr(self.library, query.name)(
            *(own.get(name) or value for name, value in (made_up | given).items())
        ):
            raise NoCase(f"{query.name} gave status {status}")
        return answer.value

    def calls(self, function: Function, arguments: dict[str, Any]) -> Statuses:
        """At each level and with each border, and once by the name without _Ctx."""
        if warp := re.match(r"nppiWarp\w+Batch(?=_)", function.name):
            batch = [arguments["pBatchList"], arguments["nBatchSize"]]
            yield getattr(self.library, f"{warp[0]}Init_Ctx")(*batch, StreamContext())
            yield getattr(self.library, f"{warp[0]}Init")(*batch)
        borders = [{name: kind} for name in BORDERS if name in arguments for kind in BORDERS[name]] or [{}]
        for level, border in itertools.product(self.levels, borders):
            self.library.oxppSetCpuLevel(level)
            yield getattr(self.library, function.name)(*(arguments | border).values())
        for twin in names_run(function.name)[1:2]:
            yield getattr(self.library, twin)(*list(arguments.values())[:-1])

    def statuses(self, probe: Probe) -> Statuses:
        name = probe.case.function
        if by_hand := call_for(name):
            for last in self.choices:
                self.fences.start(last)
                yield from by_hand(self.library, name, self.fences)
            return
        builder = Builder(KNOWN[name], probe.case, dict(probe.overrides))
        call = builder.build()
        footprints, scratch_bytes = Footprints(builder, call), self.scratch_bytes(builder, call.values)
        is_image = lambda b: len(b.content) > 1 and (in_batch(call, b) or step_name(call, b.name))  # noqa: E731
        images = {b.name: footprints.image(b) for b in call.buffers if is_image(b)}
        images = {name: replace(area, row_bytes=area.row_bytes - probe.lacking_bytes) for name, area in images.items()}
        if probe.overrides and "pMask" in call.values:
            call.values["pMask"].content = np.maximum(call.values["pMask"].content, 1)
        for last, tight in itertools.product(self.choices, repeat=2):
            self.fences.start(last)
            arguments = Placement(footprints, images, self.fences, tight).arguments(scratch_bytes)
            yield from self.calls(KNOWN[name], arguments)

    def check(self, probe: Probe) -> str:
        """What is wrong, or nothing. A stray access ends the process."""
        try:
            lowest = min(self.statuses(probe))
        except NoCase as reason:
            return f"is not covered: {reason}"
        return f"gave status {lowest}" if lowest < 0 else ""


def names_run(name: str) -> list[str]:
    """The exports that one function's probes call."""
    if call_for(name) or not re.fullmatch(r"npp\w+_Ctx", name):
        return [name]
    warp = re.match(r"nppiWarp\w+Batch(?=_)", name)
    return [name, name.removesuffix("_Ctx"), *([f"{warp[0]}Init_Ctx", f"{warp[0]}Init"] if warp else [])]


def probes_of(name: str) -> list[Probe]:
    if call_for(name):
        return [Probe(Case(name, 0))]
    if name not in KNOWN or "BatchInit" in name or re.search("Malloc|Free|LibVersion", name):
        return []
    function, even = KNOWN[name], bool(re.search(EVEN_SIZES, name))
    # MS-SSIM needs room for five scales, and SSIM shrinks images into its scratch memory from 384 pixels on.
    if re.search("SSIM(Batch)?_", name):
        return [Probe(Case(name, 0, "", *size)) for size in ((179, 181), (391, 387))]
    sizes = [(37 + even, 5 + even), (132, 8)]
    modes = [variant for variant in valid_variants(function) if variant != SPECIAL]
    probes = [Probe(Case(name, variant, "", *sizes[variant % 2])) for variant in modes]
    if any(p.name in WINDOW_SIZES for p in function.parameters) and "Buffer" not in name:
        probes.append(Probe(Case(name, 0, "", 1061, 3), tuple(LARGE_WINDOW.items())))
    for pattern, size, overrides in RARE_SETTINGS:
        if re.match(pattern, name):
            probes.append(Probe(Case(name, 0, "", *size), tuple(overrides.items())))
    return probes


def exports(path: str) -> list[str]:
    lines = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True).splitlines()
    return [line.split()[2] for line in lines if line.split()[1] == "T"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="", help="regex over function names")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    names = [name for name in exports(args.library) if re.search(args.only, name)]
    probes = [probe for name in names for probe in probes_of(name)]
    trespass = Probe(Case("nppiNot_8u_C1R_Ctx", 0), lacking_bytes=1)
    verdicts = run_all([*probes, trespass], lambda: Runner(args.library, Fences()).check, args.jobs)

    faults = [] if verdicts.pop(trespass) is None else ["an access one byte past a row went unnoticed"]
    for probe, verdict in verdicts.items():
        if verdict != "":
            case, note = probe.case, f" with {dict(probe.overrides)}" * bool(probe.overrides)
            faults.append(f"{case.function}:{case.variant} at {case.width}x{case.height}{note} {verdict or 'crashed'}")
    rest = set(names) - {name for probe in probes for name in names_run(probe.case.function)}
    print(f"{len(names) - len(rest)} of {len(names)} exports ran, in {len(probes)} cases")
    for reason, pattern in LEFT_OUT.items():
        if excused := {name for name in rest if re.fullmatch(pattern, name)}:
            print(f"{len(excused)} are left out: {reason}")
            rest -= excused
    faults += [f"{name} is not covered" for name in sorted(rest)]
    print("\n".join(faults) or "all stay inside")
    return int(bool(faults) or not probes)


if __name__ == "__main__":
    sys.exit(main())
