// Twin of every.rs.
#pragma once

#include <loops/map/map.cuh>

template <class T>
struct MinEvery {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](T a, T b) { return a < b ? a : b; });
    }
};

template <class T>
struct MaxEvery {
    static DEVICE void run(NoSettings, auto& apply) {
        apply([](T a, T b) { return a > b ? a : b; });
    }
};
