// Copying and setting single channels.
#pragma once

#include <loops/map/map.cuh>

template <class T, int C>
struct Extract {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](Vec<T, C> pixel) { return pixel[0]; });
    }
};

template <class T, int FROM, int TO>
using Insert = Extract<T, FROM>;

template <int C, class T>
DEVICE Vec<T, C> repeated(T value) {
    Vec<T, C> pixel;
#pragma unroll
    for (T& lane : pixel.lanes) lane = value;
    return pixel;
}

template <class T, int C>
struct Duplicate {
    static DEVICE void run(NoSettings, auto& apply) { apply(repeated<C, T>); }
};
