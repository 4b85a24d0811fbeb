// Bitwise operations.
#pragma once

#include <loops/map/map.cuh>

#define BITWISE(Name, op)                                      \
    template <class T>                                         \
    struct Name {                                              \
        static DEVICE void run(NoSettings, auto& apply) {      \
            apply.packed([](u32 a, u32 b) { return a op b; }); \
        }                                                      \
    };
BITWISE(And, &)
BITWISE(Or, |)
BITWISE(Xor, ^)
#undef BITWISE
