"""Calls a function as a program built with -ffast-math would."""

import ctypes as C
import platform
from collections.abc import Callable
from typing import Any

LIBM = C.CDLL("libm.so.6")
# The word of fenv_t that holds the control register, and its bits that flush denormals.
WORD, BITS = {"x86_64": (7, 0x8040), "aarch64": (0, 1 << 24)}[platform.machine()]


def in_odd_float_mode(work: Callable[[list[Any]], int], arguments: list[Any]) -> int:
    usual, odd = (C.c_uint * 8)(), (C.c_uint * 8)()
    LIBM.fegetenv(usual)
    odd[:] = usual
    odd[WORD] |= BITS
    tiny = float.fromhex("0x1p-1022")
    LIBM.fesetenv(odd)
    flushed, status = tiny / 2 == 0, work(arguments)
    LIBM.fesetenv(usual)
    if not flushed:
        raise RuntimeError("the float mode could not be set")
    return status
