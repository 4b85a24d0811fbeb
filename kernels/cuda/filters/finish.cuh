// The pointwise steps that end some filters.
#pragma once

#include "../loops/map.cuh"

template <class T>
struct WrappingSub {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](T a, T b) { return T(a - b); });
    }
};

// A nonzero `mode` counts the level itself as above it.
template <class T>
struct ChooseByLevel {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply([&](T x, T level, T above, T rest) { return x + args.mode > level ? above : rest; });
    }
};
