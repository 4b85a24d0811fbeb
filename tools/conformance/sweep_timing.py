"""Times one draw: on the GPU beside NPP, or on the CPU."""

import ctypes as C
import math
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from cases import samples
from runner import CudaMemory, HostMemory
from sweep_calls import Placed, copy

Work = Callable[[], Any]
ARENA_BYTES = 24 << 30
COLD_BYTES = 200 << 20  # cycled through, several times the L2 cache
MOST_COPIES = 12
BALLAST_BYTES = 1 << 30
LONG_MICROSECONDS = 1000


class Timer:
    memory: HostMemory | CudaMemory

    def copies(self, traffic: int) -> int:
        return 1

    def microseconds(self, calls: list[Work], first: float) -> float:
        """A call's least time. `first` is a rough one."""
        raise NotImplementedError

    @cache
    def copy_at(self, rung: int) -> float:
        self.memory.reset()
        size = round(2 ** (rung / 2)) // 1024 * 512
        pairs = [[self.memory.reserve(size, fill) for fill in (1, 2)] for _ in range(self.copies(2 * size))]
        calls = [partial(copy, self.memory, *pair, size) for pair in pairs]
        copy(self.memory, *pairs[0][::-1], size)  # maps a host's pages
        self.memory.finish()
        return self.microseconds(calls, 0)

    def copy_microseconds(self, traffic: int) -> float:
        """Of a copy that moves as many bytes, between two sizes that are timed once."""
        rung, share = divmod(2 * math.log2(traffic), 1)
        return self.copy_at(int(rung)) ** (1 - share) * self.copy_at(int(rung) + 1) ** share


class HostTimer(Timer):
    def __init__(self) -> None:
        self.memory = HostMemory()

    def microseconds(self, calls: list[Work], first: float) -> float:
        times = []
        for _ in range(1 if first > 20 * LONG_MICROSECONDS else 3 if first > LONG_MICROSECONDS else 6):
            start = time.perf_counter()
            calls[0]()
            times.append((time.perf_counter() - start) * 1e6)
        return min(times)


class GpuTimer(Timer):
    """Calls queue up behind long memsets, which hides Python's overhead."""

    def __init__(self) -> None:
        self.memory, self.ballast = CudaMemory(ARENA_BYTES), C.c_void_p()
        self.stream, self.events = C.c_void_p(self.memory.context.stream), [C.c_void_p() for _ in range(4)]
        self.memory.call("cudaMalloc", C.byref(self.ballast), C.c_size_t(BALLAST_BYTES))
        for event in self.events:
            self.memory.call("cudaEventCreate", C.byref(event))

    def copies(self, traffic: int) -> int:
        return min(max(COLD_BYTES // traffic, 2), MOST_COPIES)

    def elapsed(self, lap: int) -> float:
        milliseconds = C.c_float()
        self.memory.call("cudaEventElapsedTime", C.byref(milliseconds), *self.events[lap : lap + 2])
        return milliseconds.value * 1000

    def microseconds(self, calls: list[Work], first: float) -> float:
        calls, laps = (calls[:1], 1) if first > LONG_MICROSECONDS else (calls, 3)
        # A call that waits for the stream outlasts any hold, so the last try stands.
        for holds in (1 + len(calls) // 5, 12):
            for _ in range(holds):
                self.memory.call("cudaMemsetAsync", self.ballast, 0, C.c_size_t(BALLAST_BYTES), self.stream)
            self.memory.call("cudaEventRecord", self.events[0], self.stream)
            for lap in range(laps):
                for call in calls:
                    call()
                self.memory.call("cudaEventRecord", self.events[lap + 1], self.stream)
            # The last lap is whole if it was queued before the one before it ended.
            queued_in_time = laps == 1 or self.memory.cuda.cudaEventQuery(self.events[laps - 1]) != 0
            self.memory.call("cudaEventSynchronize", self.events[laps])
            if queued_in_time:
                break
        return min(map(self.elapsed, range(laps))) / len(calls)


@cache
def pattern(dtype: np.dtype) -> np.ndarray:
    return samples(dtype, "unit", 7, (1 << 16) // dtype.itemsize).view("u1")


def first_call(placed: Placed, call: Work) -> tuple[int, int, float]:
    """Its status, how many of the watched bytes it changed to other than 0, and roughly its microseconds."""
    memory, (address, size) = placed.memory, placed.watched()
    before = np.resize(pattern(next(b for b in placed.call.buffers if b.output).dtype), size)
    after = np.empty_like(before)
    copy(memory, address, before.ctypes.data, size)
    memory.finish()
    called = time.perf_counter()
    status = call()
    # On the GPU the call itself loads a module.
    start = time.perf_counter() if isinstance(memory, CudaMemory) else called
    if not memory.finish():
        raise RuntimeError("a kernel faulted")
    microseconds = (time.perf_counter() - start) * 1e6
    copy(memory, after.ctypes.data, address, size)
    memory.finish()
    return status, int(np.count_nonzero((before != after) & (after != 0))), microseconds
