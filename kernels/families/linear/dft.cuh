// Scales a Fourier transform's source on its way to cuFFT.
#pragma once

#include <declared/linear/dft.cuh>
#include <loops/map/map.cuh>

template <class T>
struct ScaleSamples {
    static DEVICE void run(const DftSettings& settings, auto& apply) {
        apply([&](T x) { return x * settings.scale; });
    }
};
