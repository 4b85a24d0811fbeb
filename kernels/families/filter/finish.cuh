// The pointwise step that ends an adaptive threshold.
#pragma once

#include <loops/map/map.cuh>

// A nonzero `mode` counts the level itself as above it.
template <class T>
struct ChooseByLevel {
    static DEVICE void run(const MapArgs& args, auto& apply) {
        apply([&](T x, T level, T above, T rest) { return x + args.mode > level ? above : rest; });
    }
};
