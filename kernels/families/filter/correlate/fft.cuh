// Fourier transforms of the lines that a block holds. A spectrum stays in bit-reversed order, which is all the same
// to a product of two, so nothing is ever sorted.
#pragma once

#include <declared/filter/correlate.cuh>
#include <loops/window/words.cuh>

// Points of each thread.
constexpr int RADIX = FFT_POINTS / FFT_THREADS;
static_assert(RADIX == 8);

using Points = Many<double2, RADIX>;

DEVICE double2 times(double2 a, double2 b) { return {fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x)}; }

DEVICE double2 conjugate(double2 a) { return {a.x, -a.y}; }

// `a` turned clockwise by that many eighths of a circle, or back.
template <bool BACK>
DEVICE double2 turned(double2 a, int eighths) {
    constexpr f64 ROOT = 0.70710678118654752440;
    if (BACK) a = conjugate(a);
    if (eighths & 1) a = {(a.x + a.y) * ROOT, (a.y - a.x) * ROOT};
    if (eighths & 2) a = {a.y, -a.x};
    return BACK ? conjugate(a) : a;
}

// The last `stages` of the three of an 8-point transform, or their inverse.
template <bool BACK>
DEVICE void butterflies(Points& points, int stages) {
#pragma unroll
    for (int turn = 0; turn < 3; ++turn) {
        const int stage = BACK ? turn : 2 - turn, half = 1 << stage;
        if (stage >= stages) continue;
#pragma unroll
        for (int i = 0; i < RADIX; ++i) {
            if (i & half) continue;
            const int eighths = i % half * (4 / half);
            const double2 a = points[i], b = BACK ? turned<true>(points[i + half], eighths) : points[i + half];
            const double2 difference = {a.x - b.x, a.y - b.y};
            points[i] = {a.x + b.x, a.y + b.y};
            points[i + half] = BACK ? difference : turned<false>(difference, eighths);
        }
    }
}

// Lines of `2^bits` points, one after another.
struct Lines {
    double2 cells[FFT_POINTS + FFT_POINTS / 8 + FFT_POINTS / 256];
    double2 roots[FFT_THREADS];

    // The gaps spread every stride over the banks.
    DEVICE double2& operator[](int i) { return cells[i + (i >> 3) + (i >> 8)]; }

    DEVICE void prepare() {
        double2& root = roots[threadIdx.x];
        sincospi(-2.0 / FFT_POINTS * threadIdx.x, &root.y, &root.x);
    }

    // Gives the thread's eight neighbouring points of the spectra.
    DEVICE Points forward(int bits) {
        __syncthreads();
        for (; bits > 3; bits -= 3) pass<false>(bits);
        Points points = many<RADIX>([&](int i) { return (*this)[RADIX * threadIdx.x + i]; });
        butterflies<false>(points, bits);
        return points;
    }

    // From such points, and without dividing by the length.
    DEVICE void backward(Points points, int bits) {
        const int first = (bits - 1) % 3 + 1;
        butterflies<true>(points, first);
        put(points);
        for (int span = first + 3; span <= bits; span += 3) pass<true>(span);
    }

    DEVICE void put(const Points& points) {
#pragma unroll
        for (int i = 0; i < RADIX; ++i) (*this)[RADIX * threadIdx.x + i] = points[i];
        __syncthreads();
    }

  private:
    // Three stages, within spans of `2^bits` points.
    template <bool BACK>
    DEVICE void pass(int bits) {
        const int stride = 1 << (bits - 3), place = threadIdx.x & (stride - 1), first = RADIX * (threadIdx.x - place) + place;
        Points points = many<RADIX>([&](int i) { return (*this)[first + i * stride]; }), powers;
        powers[1] = roots[place * (FFT_POINTS >> bits)];
        if (BACK) powers[1] = conjugate(powers[1]);
#pragma unroll
        for (int i = 2; i < RADIX; ++i) powers[i] = times(powers[i / 2], powers[i - i / 2]);
        if (!BACK) butterflies<false>(points, 3);
#pragma unroll
        for (int i = 1; i < RADIX; ++i) points[i] = times(points[i], powers[(i & 1) << 2 | (i & 2) | i >> 2]);
        if (BACK) butterflies<true>(points, 3);
#pragma unroll
        for (int i = 0; i < RADIX; ++i) (*this)[first + i * stride] = points[i];
        __syncthreads();
    }
};
