// Extremes of rectangles of narrow integers, in the turning loop.
#pragma once

#include <loops/window/runs.cuh>
#include <loops/window/turned.cuh>
#include "gate.cuh"

template <class T>
struct LargestOfLines {
    using Params = ExtremeParams;
    using Source = T;
    using Cell = T;
    using Order = Ordered<T>;
    using Unit = u32;
    using Units = Many<Unit, 2>;
    static constexpr int RUN = TWO_PASS_RUN;

    static DEVICE bool is_wanted(const Params& params) { return passes_gate(params); }
    static DEVICE void prepare(const Params&) {}
    static DEVICE Unit identity() { return Order::least(); }
    static DEVICE Unit add(Unit most, Unit value) { return Order::larger(most, value); }
    static DEVICE auto down(const Params& params, auto line) { return largest(line, params.y.window, params.settings.flip, 0); }
    static DEVICE auto across(const Params& params, auto line) { return largest(line, params.x.window, 0, params.settings.flip); }

    static DEVICE Many<Four<T>, RUN> largest(auto line, int window, u32 flip_before, u32 flip_after) {
        const auto expand = [&](Four<T> four) -> Units {
            if constexpr (sizeof(T) == 1) return Order::expand(four.words[0] ^ flip_before);
            else return {four.words[0] ^ flip_before, four.words[1] ^ flip_before};
        };
        const auto fetch = [&](int first, int, Four<T> (&raw)[RUN]) {
            const auto rest = line.from(first);
#pragma unroll
            for (int j = 0; j < RUN; ++j) raw[j] = rest[j];
        };
        Units most[RUN] = {};
        if (window < SHARING_WINDOW) take_in_pairs(most, line, window, expand);
        else share_middle<LargestOfLines, Four<T>>(most, window, fetch, expand);
        return many<RUN>([&](int r) -> Four<T> {
            if constexpr (sizeof(T) == 1) return {Order::join(most[r]) ^ flip_after};
            else return {most[r][0] ^ flip_after, most[r][1] ^ flip_after};
        });
    }

    // One instruction takes the largest of three.
    static DEVICE void take_in_pairs(Units (&most)[RUN], auto line, int window, auto expand) {
        const auto larger = [](const Units& a, const Units& b) { return combine<LargestOfLines>(a, b); };
        Units values[RUN + SHARING_WINDOW - 3];
#pragma unroll
        for (int r = 0; r < RUN; ++r) most[r] = values[r] = expand(line[r]);
#pragma unroll
        for (int k = 2; k < SHARING_WINDOW - 1; k += 2) {
            if (k >= window) break;
            values[RUN - 2 + k] = expand(line[RUN - 2 + k]), values[RUN - 1 + k] = expand(line[RUN - 1 + k]);
#pragma unroll
            for (int r = 0; r < RUN; ++r) most[r] = larger(larger(most[r], values[r + k - 1]), values[r + k]);
        }
        if (window % 2) return;
        const auto last = line.from(window - 1);
#pragma unroll
        for (int r = 0; r < RUN; ++r) most[r] = larger(most[r], expand(last[r]));
    }
};

template <class T>
using TurnedMaximum = TurningLoop<LargestOfLines<T>>;
