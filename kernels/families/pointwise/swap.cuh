// Reordering the channels of each pixel.
#pragma once

#include <declared/pointwise/swap.cuh>
#include <loops/map/map.cuh>

// A second input has the channels that are kept.
template <class T, int FROM, int TO>
struct Swap {
    static DEVICE void run(const SwapTerms& terms, auto& apply) {
        apply([&](Vec<T, FROM> in, auto... kept) {
            Vec<T, 4> choices;
#pragma unroll
            for (int c = 0; c < 4; ++c) choices[c] = c < FROM ? in[c] : T(terms.fill);
            Vec<T, TO> out;
#pragma unroll
            for (int c = 0; c < TO; ++c) {
                const Take take = terms.takes[c];
                out[c] = take == Take::First ? choices[0] : take == Take::Second ? choices[1] : take == Take::Third || (FROM == 3 && TO == 3) ? choices[2] : choices[3];
                ((out[c] = take == Take::Nothing ? kept[c] : out[c]), ...);
            }
            return out;
        });
    }
};

template <class T>
using SwapAndKeep = Swap<T, 3, 4>;
