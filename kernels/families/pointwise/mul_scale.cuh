// Products of fractions, in which a type's maximum stands for one.
#pragma once

#include <declared/pointwise/mul_scale.cuh>
#include <loops/map/map.cuh>

template <class T>
struct MulScale {
    static DEVICE void run(const MulScaleSettings& settings, auto& apply) {
        const u32 one_more = settings.truncates ? 1 : 1 + highest<T> / 2;
        if constexpr (sizeof(T) == 1) {
            apply.packed([&](u32 a, u32 b) {
                // A product over 255 is the third byte of 257 times one more than it.
                const auto at = [&](int i) { return __dp4a(a, b & 0xffu << 8 * i, one_more) * 257; };
                return __byte_perm(__byte_perm(at(0), at(1), 0x62), __byte_perm(at(2), at(3), 0x62), 0x5410);
            });
        } else {
            apply([&](T a, T b) {
                // The same with 65537, and the third short.
                const u32 raised = u32(a) * b + one_more;
                return T((raised + (raised >> 16)) >> 16);
            });
        }
    }
};
