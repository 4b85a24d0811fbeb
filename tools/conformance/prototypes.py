#!/usr/bin/env python3
"""Checks that the headers in a directory declare each function as api.tsv and extensions.tsv do.

A function without _Ctx must be its twin, less the context.
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

from api import extensions, functions, parse_parameter


def comparable(text: str) -> tuple[str, str, bool, bool, int]:
    """Npp32s is int, and a const on a parameter that is passed by value means nothing to callers."""
    p = parse_parameter(text.replace("Npp32s ", "int ").replace("Npp32s*", "int*"))
    return p.name, p.type, p.const and (p.pointer or p.count > 0), p.pointer, p.count


def main() -> int:
    known, compared, wrong = functions() | extensions(), 0, 0
    known |= {name[:-4]: replace(f, parameters=f.parameters[:-1]) for name, f in known.items() if name.endswith("_Ctx")}
    for header in Path(sys.argv[1]).glob("*.h"):
        # As the default release has them.
        text = header.read_text().replace("OxppCount", "size_t").replace("OxppWatershedCount", "size_t")
        text = text.replace(" OXPP_HISTOGRAM_CONTEXT", ", NppStreamContext nppStreamCtx")
        for name, parameters in re.findall(r"^\w[\w *]*?(\w+)\((.*)\);$", text, re.MULTILINE):
            if name not in known and not re.match("npp[is]", name):
                continue
            compared += 1
            want = [comparable(p.text) for p in known[name].parameters] if name in known else None
            if [comparable(p) for p in parameters.split(", ")] != want:
                wrong += 1
                print(f"{name}({parameters})\n    should be {want}")
    print(f"{compared} prototypes compared, {wrong} wrong")
    return int(wrong > 0 or compared == 0)


if __name__ == "__main__":
    sys.exit(main())
