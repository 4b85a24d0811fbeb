// Copying and filling whole pixels.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct Move {
    static DEVICE void run(NoSettings, auto& apply) {
        apply.packed([](u32 word) { return word; });
    }
};

template <class T>
using Fill = Move<T>;

template <class T, int C>
struct Select {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](Vec<T, C> pixel, u8 mask) { return typename Sparse<Vec<T, C>>::Result{pixel, mask}; });
    }
};
