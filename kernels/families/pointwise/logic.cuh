// Twin of core's ops/logic.rs.
#pragma once

#include <loops/map/map.cuh>

#define BITWISE(Name, op)                                      \
    template <class T>                                         \
    struct Name {                                              \
        static DEVICE void run(const MapArgs&, auto& apply) {  \
            apply.packed([](u32 a, u32 b) { return a op b; }); \
        }                                                      \
    };
BITWISE(And, &)
BITWISE(Or, |)
BITWISE(Xor, ^)
#undef BITWISE

// The host limits counts to the type's width.
template <class T>
struct ShiftLeft {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](T x, T count) { return T(__funnelshift_lc(0, x, count)); });
    }
};

template <class T>
struct ShiftRight {
    static DEVICE void run(const MapArgs&, auto& apply) {
        apply([](T x, T count) { return T(i32(x) >> (sizeof(T) < 4 ? count : min(count, 31))); });
    }
};
