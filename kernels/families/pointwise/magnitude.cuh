// The magnitudes of complex elements.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct MagnitudeSqr {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](cf32 z) { return fmaf(z[0], z[0], z[1] * z[1]); });
    }
};

template <class T>
struct Magnitude {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](cf32 z) { return sqrtf(fmaf(z[0], z[0], z[1] * z[1])); });
    }
};
