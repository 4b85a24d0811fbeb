// The weights of a pyramid's outputs. Twin of pyramid/cpu.rs, which explains them.
#pragma once

#include <base/numeric.cuh>
#include <loops/window/source.cuh>
#include <declared/filter/pyramid.cuh>
#include "../rounding.cuh"

// The source pixels of one output column or row.
template <int WEIGHTS>
struct alignas(16) TermsOf {
    i32 first, count;
    f32 weights[WEIGHTS];
};

// A thread's share of the taps, on their way to shared memory.
struct FetchedTap {
    f32 value;

    DEVICE explicit FetchedTap(const WindowParams& params) : value(threadIdx.x < u32(params.x.window) ? tap_at<f32>(params.taps[0], threadIdx.x, params.x.window) : 0) {}

    static DEVICE f32* all() {
        __shared__ f32 taps[TILE_THREADS];
        static_assert(PYRAMID_TAPS <= TILE_THREADS);
        return taps;
    }

    // The whole block calls it.
    DEVICE void share() const {
        all()[threadIdx.x] = value;
        __syncthreads();
    }
};

// One axis of a layer. It weighs outputs once the taps are shared.
struct Layer {
    const WindowAxis& axis;
    const PyramidTerms& step;

    // The first source pixel of an output, or its last. It counts from the axis's start.
    DEVICE i32 end_of(i32 output, bool last) const {
        const f64 rate = step.rate;
        if (!step.enlarges) return last ? i32(ceil(output * rate)) + axis.window - 1 : i32(output * rate);
        const f64 bound = (last ? output + reach() : output - reach()) / rate;
        return axis.centre + (last ? i32(ceil(bound)) - 1 : i32(floor(bound)) + 1);
    }

    DEVICE void weigh(i32 output, auto& terms) const {
        const i32 first = end_of(output, false);
        terms.first = axis.start + first, terms.count = end_of(output, true) - first + 1;
        if (step.enlarges) weigh_enlarging(output, first - axis.centre, terms.count, terms.weights);
        else weigh_shrinking(output * f64(step.rate) - first, terms.weights);
    }

private:
    DEVICE f64 reach() const { return fmaxf(axis.centre + 1, step.rate); }

    // It is zero outside the window.
    DEVICE f32 tap(int index) const { return is_inside(index, axis.window) ? FetchedTap::all()[index] : 0; }

    DEVICE void weigh_shrinking(f32 share, f32* weights) const {
        f32 carried = 0;
#pragma unroll 1
        for (int i = 0; i < axis.window; ++i) weights[i] = carried + tap(i) * (1 - share), carried = 0 + tap(i) * share;
        weights[axis.window] = carried;
    }

    DEVICE void weigh_enlarging(f64 output, i32 first, int count, f32* weights) const {
        const f64 places = axis.centre + 1, density = step.rate > f32(axis.centre + 1) ? places / reach() : 1;
        f64 total = 0, own = 0;
#pragma unroll 1
        for (int i = 0; i < axis.window; ++i) total += tap(i);
#pragma unroll 1
        for (int i = 0; i < count; ++i) {
            const f64 place = (f64(first + i) * step.rate - output) * density + places;
            const f32 share = place - floor(place);
            own += weights[i] = tap(i32(floor(place)) - 1) * (1 - share) + tap(i32(floor(place))) * share;
        }
        const f64 gain = total / (own == 0 ? count : own);
#pragma unroll 1
        for (int i = 0; i < count; ++i) weights[i] = own == 0 ? gain : weights[i] * gain;
    }
};
