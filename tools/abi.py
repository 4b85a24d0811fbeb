#!/usr/bin/env python3
"""Checks oxpp's headers against NVIDIA's by compiling both. It prints only what differs.

usage: abi.py [--npp-only] PREFIX NVIDIA_INCLUDE...
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Up to CUDA 12.1, NVIDIA declares these with other parameters than their _Ctx twins, and does not export them.
MISDECLARED = {"nppiFloodFillBoundary_8u_C3IR", "nppiFloodFillBoundary_16u_C3IR"}


def compile_c(source: str, folders: list[Path], *options: str) -> str:
    command = [os.environ.get("CC", "cc"), "-x", "c", "-", *(f"-I{folder}" for folder in folders), *options]
    done = subprocess.run(command, input=source, text=True, capture_output=True)
    if done.returncode:
        raise SystemExit("\n".join(line for line in done.stderr.splitlines() if "error" in line))
    return done.stdout


def without_comments(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(errors="replace"), flags=re.DOTALL)


def facts(text: str, constants: str) -> list[str]:
    """C expressions for the constants that match, and for the layout of each enum and struct in `text`."""
    found = re.findall(rf"#define +({constants}) +[-(\dN]", text)
    # The members of a nameless union are its struct's.
    text = re.sub(r"\bunion\s*\{([^{}]*)\}\s*;", r"\1", text)
    for kind, tag, body, alias in re.findall(r"\b(enum|struct)\s*(\w*)\s*\{(.*?)\}\s*(\w*)\s*;", text, re.DOTALL):
        name = alias or f"{kind} {tag}"
        found += [f"sizeof({name})", f"_Alignof({name})"]
        if kind == "enum":
            found += re.findall(r"(?:^|,)\s*([A-Za-z_]\w*)", body)
            continue
        for field in re.findall(r"(\w+)\s*(?:\[[^;]*\])?\s*;", body):
            if not field.startswith("unnamed"):
                found += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
    return found


def values(header: str, expressions: list[str], folders: list[Path], *options: str) -> list[str]:
    lines = "".join(f'printf("%s = %.20Lg\\n", "{text}", (long double)({text}));\n' for text in expressions)
    source = f"#include <stddef.h>\n#include <stdio.h>\n#include <{header}>\nint main(void) {{\n{lines}}}\n"
    with tempfile.TemporaryDirectory() as scratch:
        compile_c(source, folders, *options, "-o", f"{scratch}/values")
        return subprocess.run(f"{scratch}/values", text=True, capture_output=True, check=True).stdout.splitlines()


def compare(header: str, expressions: list[str], ours: Path, theirs: list[Path], *options: str) -> list[str]:
    if len(expressions) < 100:
        raise SystemExit(f"too little of {header} was understood")
    both = values(header, expressions, theirs), values(header, expressions, [ours], *options)
    return list(difflib.unified_diff(*both, "NVIDIA", "oxpp", n=0, lineterm=""))


def redeclare(header: str, ours: list[Path], theirs: list[Path], macros: str = "") -> None:
    """C refuses a second prototype that differs from the first."""
    prototypes = [
        found for path in ours for found in re.findall(r"^\w[\w *]*\w\([^;{]*\);", without_comments(path), re.MULTILINE)
    ]
    # One that their release lacks may name a type that it lacks too.
    declared = set(re.findall(r"\w+", compile_c(f"#include <{header}>", theirs, "-E", "-P", "-dD"))) - MISDECLARED
    prototypes = [text for text in prototypes if re.findall(r"(\w+)\(", text)[0] in declared]
    if len(prototypes) < 50:
        raise SystemExit(f"too few prototypes were found for {header}")
    compile_c(f"#include <{header}>\n{macros}\n" + "\n".join(prototypes), theirs, "-fsyntax-only")


def release_of(ours: Path, theirs: list[Path]) -> Path:
    """Our header for the release whose headers they are."""
    version = compile_c("#include <npp.h>\nNPP_VER_MAJOR NPP_VER_MINOR NPP_VER_PATCH", theirs, "-E", "-P").split()[-3:]
    releases = ours.glob("oxpp/releases/*.h")
    return next(path for path in releases if re.findall(r"NPP_VER_\w+ (\d+)", path.read_text())[:3] == version)


def npp_differences(ours: Path, theirs: list[Path]) -> list[str]:
    release = release_of(ours, theirs)
    redeclare("npp.h", sorted(ours.glob("npp*.h")), theirs, re.sub("#define NPP_VER.*", "", release.read_text()))
    definitions = next(folder / "nppdefs.h" for folder in theirs if (folder / "nppdefs.h").exists())
    expressions = facts(without_comments(definitions), r"NPP_(?!ALIGN)\w+")
    return compare("npp.h", expressions, ours, theirs, f"-DOXPP_NPP_RELEASE={release.stem}")


def runtime_differences(ours: Path, theirs: list[Path]) -> list[str]:
    redeclare("cuda_runtime.h", [ours / "cuda_runtime_api.h"], theirs, "#define OXPP_DEFAULT(value)")
    number = compile_c("#include <cuda_runtime.h>\nCUDART_VERSION", theirs, "-E", "-P").split()[-1]
    version = f"-DCUDART_VERSION={number}"
    types = compile_c("#include <driver_types.h>", [ours], version, "-E", "-P", "-dD").split("cudaHostAllocDefault")[1]
    return compare("cuda_runtime.h", facts(types, r"cuda(?!Stream[LP])\w+"), ours, theirs, version)


def main() -> int:
    prefix, *theirs = (Path(argument) for argument in sys.argv[1:] if argument != "--npp-only")
    differences = npp_differences(prefix / "include", theirs)
    if "--npp-only" not in sys.argv:
        differences += runtime_differences(prefix / "lib/oxpp/host-cudart/include", theirs)
    sys.stdout.writelines(line + "\n" for line in differences)
    return int(bool(differences))


if __name__ == "__main__":
    sys.exit(main())
