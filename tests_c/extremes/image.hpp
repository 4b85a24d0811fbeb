// Images that may span far more addresses than they take memory. An inaccessible page lies at either end.
#pragma once

#include <oxpp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>
#include <vector>

#include "../check.h"

enum class Storage {
    tight,
    // Nearly 2 GiB from each row to the next, with nothing accessible between.
    distant_rows,
    // Bands of rows share one band's memory. Only the first and last, and those at 2 and 4 GiB, have their own.
    shared_bands,
};

class Image {
public:
    const NppiSize size;
    const int row_bytes, step;

    Image(NppiSize size, int pixel_bytes, Storage storage)
        : size(size), row_bytes(size.width * pixel_bytes), step(step_for(storage)), storage(storage) {
        const size_t bytes = offset(size.height - 1) + row_bytes;
        reserved = whole_pages(offset(size.height)) + 2 * page();
        base = map(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
        first = base + page();
        if (storage == Storage::tight) {
            open(first, bytes);
            first += whole_pages(bytes) - bytes;
        } else if (storage == Storage::distant_rows) {
            for (int y = 0; y < size.height; ++y) open(first + offset(y), row_bytes);
        } else {
            map_bands();
        }
    }
    Image(const Image &) = delete;
    ~Image() {
        munmap(base, reserved);
        CHECK(oxppFree2D(twin) == NPP_SUCCESS);
    }

    // Until `leave_gpu`, the rows are those of a copy on the GPU, with the same step.
    void enter_gpu() {
        int pitch;
        const int chunk = 1 << 20, chunks = static_cast<int>((offset(size.height - 1) + row_bytes) / chunk + 1);
        if (!twin) CHECK(oxppMalloc2D(&twin, &pitch, chunk, chunks, 1, OXPP_MEMORY_DEVICE) == NPP_SUCCESS && pitch == chunk);
        CHECK(oxppCopy2D(first, step, twin, step, row_bytes, size.height, {}) == NPP_SUCCESS);
        on_host = std::exchange(first, static_cast<Npp8u *>(twin));
    }

    void leave_gpu(bool written) {
        first = on_host;
        if (written) CHECK(oxppCopy2D(twin, step, first, step, row_bytes, size.height, {}) == NPP_SUCCESS);
    }

    template <class T = Npp8u>
    T *row(int y = 0) const {
        return reinterpret_cast<T *>(first + offset(y));
    }

    // Beyond the image, its edge repeats.
    template <class T = Npp8u>
    T at(int x, int y) const {
        return row<T>(std::clamp(y, 0, size.height - 1))[std::clamp(x, 0, size.width - 1)];
    }

    NppiRect whole() const { return {0, 0, size.width, size.height}; }

    bool has_own_memory(int y) const {
        const auto is_at = [&](size_t byte) { return byte / offset(BAND) == static_cast<size_t>(y / BAND); };
        return storage != Storage::shared_bands || is_at(0) || is_at(offset(size.height - 1)) || is_at(1ULL << 31) ||
               is_at(1ULL << 32);
    }

    // Calls `visit(y, copies)` once for each row of real memory, with the number of rows that it stands for.
    template <class Visit>
    void each_distinct_row(Visit visit) const {
        int shared[BAND] = {}, copies[BAND] = {};
        for (int y = 0; y < size.height; ++y) {
            if (has_own_memory(y)) {
                visit(y, 1);
            } else {
                shared[y % BAND] = y;
                ++copies[y % BAND];
            }
        }
        for (int i = 0; i < BAND; ++i)
            if (copies[i]) visit(shared[i], copies[i]);
    }

private:
    // A prime, so that an offset which wraps at 32 bits lands on other contents.
    static constexpr int BAND = 61;

    const Storage storage;
    Npp8u *base, *first, *on_host = nullptr;
    void *twin = nullptr;
    size_t reserved;

    static size_t page() { return sysconf(_SC_PAGESIZE); }
    static size_t whole_pages(size_t bytes) { return (bytes + page() - 1) / page() * page(); }
    size_t offset(int y) const { return static_cast<size_t>(y) * step; }

    int step_for(Storage kind) const {
        if (kind == Storage::tight) return row_bytes;
        return static_cast<int>(kind == Storage::distant_rows ? INT_MAX / page() * page()
                                                              : whole_pages(row_bytes) | page());
    }

    static Npp8u *map(void *address, size_t bytes, int access, int flags, int file = -1) {
        void *mapped = mmap(address, bytes, access, flags, file, 0);
        CHECK(mapped != MAP_FAILED);
        return static_cast<Npp8u *>(mapped);
    }

    static void open(Npp8u *address, size_t bytes) {
        CHECK(mprotect(address, whole_pages(bytes), PROT_READ | PROT_WRITE) == 0);
        madvise(address, whole_pages(bytes), MADV_HUGEPAGE);
    }

    void map_bands() {
        const int band = memfd_create("band", 0);
        CHECK(band >= 0 && ftruncate(band, offset(BAND)) == 0);
        for (int y = 0; y < size.height; y += BAND) {
            if (has_own_memory(y))
                open(row(y), offset(std::min(BAND, size.height - y)));
            else
                map(row(y), offset(BAND), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, band);
        }
        close(band);
    }
};
