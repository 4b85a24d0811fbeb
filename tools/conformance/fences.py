"""Host memory with inaccessible pages against it, so that a stray access ends the process."""

import ctypes as C
import mmap

import numpy as np

ROW_BYTES = 64 << 10
BLOCK_BYTES = 8 << 20


class Room:
    """Rows of `row_bytes`, each between two inaccessible pages."""

    def __init__(self, rows: int, row_bytes: int) -> None:
        self.step = row_bytes + mmap.PAGESIZE
        pages = np.frombuffer(mmap.mmap(-1, (rows + 2) * self.step, mmap.MAP_PRIVATE), "u1")
        self.rows = pages.reshape(-1, self.step)[1:-1, :row_bytes]
        protect(pages, 0)
        for row in self.rows:
            protect(row, mmap.PROT_READ | mmap.PROT_WRITE)

    def corner(self, rows: int, row_bytes: int, last: bool) -> np.ndarray:
        assert 0 < rows <= len(self.rows) and 0 < row_bytes <= self.rows.shape[1]
        return self.rows[-rows:, -row_bytes:] if last else self.rows[:rows, :row_bytes]


def protect(pages: np.ndarray, access: int, mprotect: "C._NamedFuncPointer" = C.CDLL(None).mprotect) -> None:
    if mprotect(C.c_void_p(pages.ctypes.data), C.c_size_t(pages.size), access):
        raise OSError("mprotect failed")


class Fences:
    """Gives one call's arguments a room each. They lie against the page after them if `last`, else the one before."""

    def __init__(self) -> None:
        self.rooms: dict[tuple[int, int], Room] = {}
        self.start(False)

    def start(self, last: bool) -> None:
        self.last, self.taken = last, {ROW_BYTES: 0, BLOCK_BYTES: 0}

    def take(self, rows: int, row_bytes: int, capacity: int) -> np.ndarray:
        key = (capacity, self.taken[capacity])
        self.taken[capacity] += 1
        if key not in self.rooms or len(self.rooms[key].rows) < rows:
            self.rooms[key] = Room(rows, capacity)
        return self.rooms[key].corner(rows, row_bytes, self.last)

    def rows(self, rows: int, row_bytes: int) -> np.ndarray:
        """An image with a page against every row."""
        return self.take(rows, row_bytes, ROW_BYTES)

    def block(self, size: int) -> np.ndarray:
        return self.take(1, size, BLOCK_BYTES)[0]

    def hold(self, content: bytes) -> C.c_void_p:
        block = self.block(len(content))
        block[:] = np.frombuffer(content, "u1")
        return C.c_void_p(block.ctypes.data)
