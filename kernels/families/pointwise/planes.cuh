// Between interleaved channels and planes.
#pragma once

#include <loops/map/map.cuh>

template <class T, int C>
struct Split {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](Vec<T, C> pixel) { return pixel; });
    }
};

template <class T, int C>
struct Merge {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](auto... planes) { return Vec<T, C>{{planes...}}; });
    }
};
