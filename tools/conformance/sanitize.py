#!/usr/bin/env python3
"""Runs every GPU kernel under compute-sanitizer, with bounds.py's calls. See README.md."""

import argparse
import ctypes as C
import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bounds import Probe, Runner, exports, probes_of
from cases import Case
from fences import DeviceFences
from workloads import EXTENSIONS, WORKLOADS

TRESPASS = Probe(Case("nppiNot_8u_C1R_Ctx", 0), lacking_bytes=1)
# Blocks that walk down an image take several turns through their shared memory at this size.
TALL = 70, 6000
# Only frames of this many rows pass through the frame loop's stage. These functions have each format.
STAGED = 66, 7402
FORMATS = r"nppi(YUV42\dToRGB|RGBToYUV42\d|YCbCr4\d\d(ToYCbCr4\d\d)?|NV12ToRGB|ColorTwist32f)_(8|16)u"
# These return before they reach the GPU.
HOST_ONLY = r"Buffer|Get"


def is_slow(probe: Probe) -> bool:
    """These come first and one at a time, so that the workers end together."""
    return probe.case.height >= TALL[1] or bool(probe.overrides) and "Median" in probe.case.function


def plan(library: str, only: str) -> list[Probe]:
    names = [name for name in exports(library) if name.endswith("_Ctx") and not re.search(HOST_ONLY, name)]
    tall = (workload.at(*TALL) for workload in WORKLOADS + EXTENSIONS)
    probes = [Probe(Case(each.function, 0, "", *TALL), tuple(each.overrides.items())) for each in tall]
    probes += [Probe(Case(name, 0, "", *STAGED)) for name in names if re.match(FORMATS, name)]
    probes += [probe for name in names for probe in probes_of(name)]
    return sorted((probe for probe in probes if re.search(only, probe.case.function)), key=is_slow, reverse=True)


def claimed(probes: list[Probe], claims: str) -> Iterator[Probe]:
    """Those that no other worker has taken. A folder in `claims` marks each turn."""
    for turn, group in itertools.groupby(enumerate(probes), lambda each: turn_of(*each)):
        try:
            os.mkdir(f"{claims}/{turn}")
        except FileExistsError:
            continue
        yield from (probe for _, probe in group)


def turn_of(index: int, probe: Probe) -> str:
    """Neighbours share their kernels, which the tool is slow to load."""
    return f"slow-{index}" if is_slow(probe) else str(index // 64)


def work(library: str, probes: Iterable[Probe]) -> int:
    runner = Runner(library, DeviceFences())
    for probe in probes:
        verdict = runner.check(probe)
        if verdict or C.CDLL("libcudart.so.13").cudaDeviceSynchronize():
            print(f"{probe} {verdict or 'faulted'}")
            return 1
    return 0


def sanitized(tool: str, command: list[str]) -> tuple[str, set[str]]:
    """What the tool or the command complained of, and the kernels that ran."""
    # Asking about host pointers is an error that oxpp expects. Padding keeps an overrun out of the next allocation.
    options = ["--report-api-errors", "no", "--error-exitcode", "1"]
    options += ["--padding", "256"] if tool == "memcheck" else ["--racecheck-num-workers", "1"]
    result = subprocess.run(
        ["compute-sanitizer", "--tool", tool, *options, *command],
        env=os.environ | {"OXPP_LOG": "kernels"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    loaded = re.compile(r"oxpp: loaded (\w+)\n")
    complaint = f"{shlex.join(command)}\n{loaded.sub('', result.stdout)[:3000]}" if result.returncode else ""
    return complaint, set(loaded.findall(result.stdout))


def kernels_in(library: str) -> set[str]:
    return {name.decode() for name in re.findall(rb"(oxpp_[A-Z][A-Za-z0-9_]*)\0", Path(library).read_bytes())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--tool", choices=("memcheck", "racecheck"), default="memcheck")
    parser.add_argument("--only", default="", help="regex over function names; other kernels then need not run")
    parser.add_argument("--also", action="append", default=[], help="a command that runs kernels which C cannot reach")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--part", help=argparse.SUPPRESS)
    args = parser.parse_args()
    probes = plan(args.library, args.only)
    if args.part == "trespass":
        return work(args.library, [TRESPASS])
    if args.part:
        return work(args.library, claimed(probes, args.part))

    def part(name: str) -> list[str]:
        return [sys.executable, *sys.argv, "--part", name]

    with tempfile.TemporaryDirectory() as claims:
        commands = [part("trespass"), *map(shlex.split, args.also), *[part(claims)] * args.jobs]
        tools = ["memcheck"] + [args.tool] * (len(commands) - 1)
        with ThreadPoolExecutor(len(commands)) as pool:
            (control, _), *results = pool.map(sanitized, tools, commands)
    faults = [complaint for complaint, _ in results if complaint]
    faults += [] if "Invalid __global__" in control else [f"an access one byte past an image went unnoticed\n{control}"]
    kernels, ran = kernels_in(args.library), set().union(*(names for _, names in results))
    faults += [] if args.only else [f"{name} did not run" for name in sorted(kernels - ran)]
    print(f"{len(ran)} of {len(kernels)} kernels ran under {args.tool}, in {len(probes)} cases")
    print("\n".join(faults) or "it found nothing")
    return int(bool(faults) or not ran or not ran <= kernels)


if __name__ == "__main__":
    sys.exit(main())
