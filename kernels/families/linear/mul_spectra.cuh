// Products of spectra.
#pragma once

#include <declared/linear/mul_spectra.cuh>
#include <loops/map/map.cuh>

template <class T>
struct MulSpectra {
    using C = Vec<T, 2>;

    static DEVICE void run(const MulSpectraSettings& settings, auto& apply) {
        apply([&](C a, C b) {
            const T im = settings.conjugates ? -b[1] : b[1];
            return C{{fma(a[0], b[0], -(a[1] * im)) * settings.scale, fma(a[1], b[0], a[0] * im) * settings.scale}};
        });
    }
};
