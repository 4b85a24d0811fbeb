// Float sums without an f64 instruction for each element, for GPUs on which those are slow.
//
// A reducer offers this by `static terms(a, b, origins)`, which gives an element's `Terms`, and by `take(slot)`, which
// widens their sums. A thread whose sums might miss f64's bound on the error walks again with the reducer's own `add`.
#pragma once

#include <base/compensated.cuh>

#include "totals.cuh"
#include "walk.cuh"

// A term, or a sum of them.
struct Term {
    Compensated value;
    // Among products, the greatest of their lesser factors. It tells whether what underflowed could matter.
    f32 factor = 0;

    static DEVICE Term product(f32 a, f32 b) { return {Compensated::product(a, b), fminf(fabsf(a), fabsf(b))}; }
    static DEVICE Term square(Compensated a) { return {a * a, fabsf(a.high)}; }

    DEVICE Term operator+(const Term& other) const { return {value + other.value, fmaxf(factor, other.factor)}; }
    DEVICE Term normalised() const { return {value.normalised(), factor}; }
    DEVICE bool is_sound() const { return isfinite(value.high) && (factor == 0 || factor >= 0x1p-40f); }
};

template <int N>
struct Terms {
    static constexpr int COUNT = N;
    Term fields[N];
};

// Elements whose terms are all zero. For a reducer with `HAS_PIVOTS` they are the slot's first, and otherwise zeros.
template <class T, class Second>
struct Origins {
    T a = {};
    Second b = {};
};

template <class Reducer, class T, class Second>
concept HasTerms = requires { Reducer::terms(T{}, Second{}, Origins<T, Second>{}); };

template <class Reducer, class T, class Second>
struct CompensatedSlot {
    using Chunks = Walk<T, Second>;
    Origins<T, Second> origins;
    using Sums = decltype(Reducer::terms(T{}, Second{}, origins));
    Sums sums;
    u32 count = 0;

    DEVICE void add(T a, Second b) {
        if (Reducer::HAS_PIVOTS && count == 0) origins = {a, b};
        include(Reducer::terms(a, b, origins), 1);
    }

    // For one channel. The chunk is summed apart, so that the running sums are rounded less often.
    DEVICE void add_chunk(const auto& first, const auto& second, u32 chosen) {
        Origins<T, Second> elements[Chunks::N];
#pragma unroll
        for (int i = 0; i < Chunks::N; ++i) elements[i] = {bit_cast<T>(first[i]), bit_cast<Second>(second[i])};
        if (chosen != Chunks::WHOLE || (Reducer::HAS_PIVOTS && count == 0)) {
#pragma unroll
            for (int i = 0; i < Chunks::N; ++i)
                if (Reducer::HAS_PIVOTS && count == 0 && chosen & 1u << i) origins = elements[i];
#pragma unroll
            for (int i = 0; i < Chunks::N; ++i)
                if (!(chosen & 1u << i)) elements[i] = origins;
        }
        Sums own = Reducer::terms(elements[0].a, elements[0].b, origins);
#pragma unroll
        for (int i = 1; i < Chunks::N; ++i) {
            const Sums next = Reducer::terms(elements[i].a, elements[i].b, origins);
#pragma unroll
            for (int k = 0; k < Sums::COUNT; ++k) own.fields[k] = own.fields[k] + next.fields[k];
        }
        include(own, __popc(chosen));
    }

    DEVICE bool is_sound() const {
        bool is_sound = true;
#pragma unroll
        for (const Term& sum : sums.fields) is_sound &= sum.is_sound();
        return is_sound;
    }

    DEVICE f64 operator[](int field) const { return sums.fields[field].value.widened(); }

  private:
    DEVICE void include(const Sums& terms, u32 elements) {
#pragma unroll
        for (int k = 0; k < Sums::COUNT; ++k) sums.fields[k] = (sums.fields[k] + terms.fields[k]).normalised();
        count += elements;
    }
};

// The call sums at least this many elements. Under a mask only the block's are known, so all its threads must ask.
DEVICE u64 fewest_elements(const WalkParams& params, u32 own) {
    if (!params.mask.data) return u64(params.elements) * (params.height - 1) + params.last_elements;
    __shared__ u32 of_warps[WALK_THREADS / WARP];
    own = merge_warp(Sums<u32, 1>{{own}}).fields[0];
    if (lane_id() == 0) of_warps[threadIdx.x / WARP] = own;
    __syncthreads();
    u32 elements = 0;
#pragma unroll
    for (u32 of_warp : of_warps) elements += of_warp;
    return elements;
}

// Walks, and fills `slots` unless it returns false.
template <class T, class Second, int OPERANDS, bool MASKED, bool FLAT, class Reducer, int USED>
DEVICE bool sum_compensated(Walk<T, Second> walk, Reducer (&slots)[USED]) {
    CompensatedSlot<Reducer, T, Second> own[USED];
    const u32 channels = FLAT ? 1 : walk.params.channels.value;
    u32 chunks = 0, elements = 0;
    walk.template run_chunks<OPERANDS, MASKED, FLAT>([&]<int PERIOD>(const auto& first, const auto& second, u32 chosen, u32 x, u32 y) {
        ++chunks, elements += __popc(chosen);
        if (PERIOD != 3 && channels == 1) own[0].add_chunk(first, second, chosen);
        else walk.template each<PERIOD>(first, second, chosen, x, y, [&](int slot, T a, Second b, u32, u32) { own[slot].add(a, b); });
    });
    // The error is at most this many times 2^-53 of the terms' magnitudes, and each term of the channel allows one.
    // With three channels a slot may take two elements of a chunk. The terms of a FLAT walk may be roots of quotients.
    const u32 error = 128 * (channels == 3 ? 2 : 1) * chunks + 512 * (walk.N + (FLAT ? 4 : 1));
    bool is_sound = fewest_elements(walk.params, elements) >= error * channels || chunks == 0;
#pragma unroll
    for (const auto& slot : own) is_sound &= slot.is_sound();
    if (!is_sound) return false;
#pragma unroll
    for (int slot = 0; slot < USED; ++slot)
        if (slot == 0 || channels > 1) slots[slot].take(own[slot]);
    return true;
}
