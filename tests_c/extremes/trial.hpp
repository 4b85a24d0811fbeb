// One operation at one size: its images, what its call cost, and the check of its result.
#pragma once

#include <cmath>
#include <cstring>
#include <ctime>
#include <list>

#include "heap.hpp"
#include "image.hpp"

class Trial {
public:
    static constexpr int THREADS = 3;
    // No source has a greater value, and outputs start with one.
    static constexpr int BRIGHTEST = 250, UNWRITTEN = 253;

    static inline bool on_gpu = false;

    const NppiSize size;
    long heap_bytes = 0;
    double seconds = INFINITY;

    Trial(NppiSize size, Storage storage, int timings = 0) : size(size), storage(storage), timings(timings) {}

    static unsigned noise(unsigned x, unsigned y) { return ((x * 0x9e3779b1U ^ y * 0x85ebca6bU) * 0xc2b2ae35U) >> 8; }

    template <class T, class Value>
    const Image &source_of(NppiSize extent, int channels, Value value) {
        const Image &image = sources.emplace_back(extent, channels * sizeof(T), storage);
        image.each_distinct_row([&](int y, int) {
            T *row = image.row<T>(y);
            for (int x = 0; x < extent.width * channels; ++x) row[x] = static_cast<T>(value(x, y));
        });
        return image;
    }

    template <class T = Npp8u>
    const Image &source(NppiSize extent, int channels = 1) {
        const unsigned seed = 7919 * static_cast<unsigned>(sources.size() + 1);
        return source_of<T>(extent, channels, [=](int x, int y) { return noise(x, y + seed) * (BRIGHTEST + 1) >> 24; });
    }

    template <class T = Npp8u>
    const Image &output(NppiSize extent, int channels = 1) {
        return outputs.emplace_back(extent, channels * sizeof(T), storage);
    }

    // Taps, scratch memory or results, where the images are.
    template <class T>
    const Image &table(const std::vector<T> &values) {
        const Image &image = tables.emplace_back(NppiSize{static_cast<int>(values.size()), 1}, sizeof(T), Storage::tight);
        std::copy(values.begin(), values.end(), image.row<T>());
        return image;
    }

    // Timed on one thread, by the processor time that it gets. The result that stays is that of several threads.
    template <class Call>
    void run(Call call) {
        const auto succeed = [&] {
            const NppStatus status = call();
            if (status != NPP_SUCCESS) fprintf(stderr, "status %d: %s\n", status, oxppGetLastErrorMessage());
            CHECK(status == NPP_SUCCESS);
        };
        blank_outputs();
        if (on_gpu) return run_on_gpu(succeed);
        CHECK(oxppSetNumThreads(1) == NPP_SUCCESS);
        for (int i = 0; i < timings; ++i) {
            empty_caches();
            const double start = seconds_by(CLOCK_THREAD_CPUTIME_ID);
            succeed();
            seconds = std::min(seconds, seconds_by(CLOCK_THREAD_CPUTIME_ID) - start);
        }
        blank_outputs();
        CHECK(oxppSetNumThreads(THREADS) == NPP_SUCCESS);
        heap_bytes = heap::peak_during(succeed);
    }

    // `wanted(x, y)` counts x in elements. Rows come in order: all of a small image, and a sample of a large one.
    template <class T = Npp8u, class Wanted>
    void expect(const Image &image, Wanted wanted, double tolerance = 0) const {
        const int elements = image.row_bytes / sizeof(T), last = image.size.height - 1;
        const int stride = 1LL * image.size.width * image.size.height > FULLY_CHECKED_PIXELS ? SAMPLE_STRIDE : 1;
        for (int y = 0; y <= last; ++y) {
            if (!image.has_own_memory(y) || (y % stride && y != last)) continue;
            for (int x = 0; x < elements; ++x) {
                const double got = image.row<T>(y)[x], want = wanted(x, y);
                if (std::abs(got - want) <= tolerance) continue;
                fprintf(stderr, "element %d of row %d is %.1f, and should be %.1f\n", x, y, got, want);
                exit(1);
            }
        }
    }

private:
    static constexpr int FULLY_CHECKED_PIXELS = 1 << 23, SAMPLE_STRIDE = 23;

    const Storage storage;
    const int timings;
    std::list<Image> sources, outputs, tables;

    template <class Call>
    void run_on_gpu(Call call) {
        for (auto *images : {&sources, &outputs, &tables})
            for (Image &image : *images) image.enter_gpu();
        for (int i = 0; i <= timings; ++i) {
            const double start = seconds_by(CLOCK_MONOTONIC);
            call();
            CHECK(oxppSynchronize({}) == NPP_SUCCESS);
            seconds = std::min(seconds, seconds_by(CLOCK_MONOTONIC) - start);
        }
        for (auto *images : {&sources, &outputs, &tables})
            for (Image &image : *images) image.leave_gpu(images != &sources);
    }

    void blank_outputs() const {
        for (const Image &image : outputs)
            image.each_distinct_row([&](int y, int) { memset(image.row(y), UNWRITTEN, image.row_bytes); });
    }

    static double seconds_by(clockid_t clock) {
        timespec now;
        clock_gettime(clock, &now);
        return now.tv_sec + now.tv_nsec * 1e-9;
    }

    // Otherwise only the smaller image would be cached.
    static void empty_caches() {
        static std::vector<Npp8u> other(96 << 20);
        for (size_t line = 0; line < other.size(); line += 64) ++static_cast<volatile Npp8u *>(other.data())[line];
    }
};
