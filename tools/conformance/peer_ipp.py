"""Loads Intel IPP from its PyPI package."""

import ctypes as C
import importlib.metadata
import tempfile
from pathlib import Path


class Ipp:
    def __init__(self) -> None:
        try:
            wheel = importlib.metadata.distribution("ipp")
        except importlib.metadata.PackageNotFoundError:
            raise SystemExit("IPP is not installed: pip install ipp") from None
        # Each part looks beside itself for the processor's code, by a longer name than the wheel's file has.
        self.folder, minor = tempfile.TemporaryDirectory(), wheel.version.split(".")[1]
        for file in (file for file in wheel.files if file.name.startswith("libipp")):
            for name in (file.name, f"{file.name}.{minor}"):
                Path(self.folder.name, name).symlink_to(file.locate())
        self.parts = [C.CDLL(str(min(Path(self.folder.name).glob(f"libipp{part}.so*")))) for part in ("core", "s")]
