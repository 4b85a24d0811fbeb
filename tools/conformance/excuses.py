"""The listed differences from NPP, and the functions that other tests cover in place of a recording.

Run in a checkout, it checks that each of those tests still has the text that unrecorded.tsv quotes.
"""

import csv
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from api import functions
from cases import MARGIN_ROWS, Builder, Case

HERE = Path(__file__).parent


def rows(paths: Iterable[str | Path]) -> list[dict[str, str]]:
    lines = (Path(path).read_text(encoding="utf-8-sig").splitlines() for path in paths)
    return [row for table in lines for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)]


def settings(case: Case) -> dict[str, Any]:
    """A case's numbers, structs and arrays of numbers, by parameter name."""
    found = {}
    for name, value in Builder(functions()[case.function], case).build().values.items():
        if hasattr(value, "_fields_"):
            found[name] = tuple(getattr(value, field) for field, _ in value._fields_)
        elif hasattr(value, "_type_") and not name.endswith("Step"):
            found[name] = tuple(value) if hasattr(value, "_length_") else value.value
    return found


def seed_is_in_range(case: Case) -> bool:
    """Of a flood fill that takes a range."""
    given, image = settings(case), Builder(functions()[case.function], case).build().values["pSrcDst"]
    low, high = (np.ravel(given.get(f"a{end}", given.get(f"n{end}"))) for end in ("Min", "Max"))
    x, y = given["oSeed"]
    seed = image.content.view(image.dtype)[MARGIN_ROWS + y, x * len(low) :][: len(low)]
    return bool(np.all((low <= seed) & (seed <= high)))


def divides_by_zero(case: Case) -> bool:
    """Of a division of signals."""
    values = Builder(functions()[case.function], case).build().values
    divisors = values.get("pSrc1") or values["pSrc"]
    return 0 in divisors.content.ravel()[divisors.origin :].view(divisors.dtype)[: settings(case)["nLength"]]


def is_excused(case: Case, measures: dict[str, float], excuses: list[dict[str, str]]) -> bool:
    """A row names functions by a regex, and may narrow their cases by an expression of the arguments and the measures."""
    matching = [row for row in excuses if re.fullmatch(row["functions"], case.function)]
    release = os.environ.get("OXPP_NPP_RELEASE", "13.0")
    names = settings(case) | measures | {"case": case, "release": release} if matching else {}
    names |= {"seed_is_in_range": seed_is_in_range, "divides_by_zero": divides_by_zero}
    return any(eval(row["when"] or "True", names) for row in matching)


def is_covered_elsewhere(function: str) -> bool:
    return any(re.fullmatch(row["functions"], function) for row in rows([HERE / "unrecorded.tsv"]))


def main() -> int:
    listed = rows([HERE / "unrecorded.tsv"])
    stale = [row for row in listed if row["text"] not in (HERE / "../.." / row["test"]).read_text()]
    for row in stale:
        print(f"{row['test']} lacks `{row['text']}`, so {row['functions']} has no test")
    return int(bool(stale))


if __name__ == "__main__":
    sys.exit(main())
