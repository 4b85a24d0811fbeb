"""Calls a function as an awkward program would: on a small stack, flushing denormals, and trapping on NaN."""

import ctypes as C
import os
import platform
import threading
from collections.abc import Callable
from typing import Any

LIBM = C.CDLL("libm.so.6")
STACK_BYTES = max(64 << 10, os.sysconf("SC_THREAD_STACK_MIN"))
# The word of fenv_t that holds the control register, its bits that flush denormals, and those that mask the traps on
# invalid operations, division by zero and overflow. Few Arm processors can trap.
WORD, FLUSH, MASKS = {"x86_64": (7, 0x8040, 0x0680), "aarch64": (0, 1 << 24, 0)}[platform.machine()]


def in_odd_float_mode(work: Callable[[list[Any]], int], arguments: list[Any]) -> int | str:
    usual, odd, after = (C.c_uint * 8)(), (C.c_uint * 8)(), (C.c_uint * 8)()
    LIBM.fegetenv(usual)
    odd[:] = usual
    odd[WORD] = odd[WORD] & ~MASKS | FLUSH
    tiny = float.fromhex("0x1p-1022")
    LIBM.fesetenv(odd)
    flushed = tiny / 2 == 0
    LIBM.fegetenv(odd)
    status = work(arguments)
    LIBM.fegetenv(after)
    LIBM.fesetenv(usual)
    if not flushed:
        return "the float mode could not be set"
    return status if after[WORD] == odd[WORD] else "it changes the caller's float mode or flags"


def as_hostile_caller(work: Callable[[list[Any]], int], arguments: list[Any]) -> int:
    outcome: list[int | str] = []
    usual = threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=lambda: outcome.append(in_odd_float_mode(work, arguments)))
    thread.start()
    threading.stack_size(usual)
    thread.join()
    if isinstance(outcome[0], str):
        raise RuntimeError(outcome[0])
    return outcome[0]
