"""Memory in which a stray access is noticed: by inaccessible pages, or on the GPU by compute-sanitizer."""

import ctypes as C
import mmap

import numpy as np

ROW_BYTES = 256 << 10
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

    on_gpu = False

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

    def address(self, room: np.ndarray) -> int:
        """Of a room that has been filled, in the memory where the call runs."""
        return room.ctypes.data

    def hold(self, content: bytes, on_host: bool = False) -> C.c_void_p:
        block = self.block(len(content))
        block[:] = np.frombuffer(content, "u1")
        return C.c_void_p(block.ctypes.data if on_host else self.address(block))


class DeviceFences(Fences):
    """Each room is an allocation of exactly its size. Images have no gaps between their rows."""

    on_gpu = True

    def __init__(self) -> None:
        self.cuda, self.allocations = C.CDLL("libcudart.so.13"), []
        # While one small allocation lives, the driver keeps their pages mapped.
        self.cuda.cudaMalloc(C.byref(C.c_void_p()), C.c_size_t(1))
        super().__init__()

    def start(self, last: bool) -> None:
        while self.allocations:
            self.cuda.cudaFree(self.allocations.pop())
        super().start(last)

    def rows(self, rows: int, row_bytes: int) -> np.ndarray:
        return self.block(rows * row_bytes).reshape(rows, row_bytes)

    def address(self, room: np.ndarray) -> int:
        data, size = C.c_void_p(), C.c_size_t(room.size)
        if self.cuda.cudaMalloc(C.byref(data), size) or self.cuda.cudaMemcpy(data, room.ctypes, size, 1):
            raise OSError("cannot copy to the GPU")
        self.allocations.append(data)
        return data.value
