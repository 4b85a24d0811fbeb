// Takes scalars into the type that sums are kept in, and back.
#pragma once

#include <base/numeric.cuh>

template <class T>
struct Samples {
    using Real = std::conditional_t<std::is_same_v<T, f64> || std::is_same_v<T, i32>, f64, f32>;

    // An unsigned integer's bits are already a subnormal float, 2^-149 times its value, so it needs no
    // conversion. Powers of two in the first weights and in `finish` undo that, and change no rounding.
    static constexpr bool SUBNORMAL = std::is_same_v<T, u8> || std::is_same_v<T, u16>;

    static DEVICE Real load(T value) {
        if constexpr (SUBNORMAL) return __uint_as_float(value);
        else if constexpr (std::is_same_v<T, i16>) return to_f32(value);
        else return saturate_cast<Real>(value);
    }

    // For a weight that multiplies what `load` gave.
    static DEVICE f32 first_weight(f32 weight) { return SUBNORMAL ? weight * 0x1p100f : weight; }

    // An unsigned integer's sum at its true scale, plus a half.
    static DEVICE f32 raised(f32 sum) { return fmaf(sum, 0x1p49f, 0.5f); }

    // To an unsigned integer, saturating.
    static DEVICE T truncated(f32 value) {
        u32 result;
        if constexpr (sizeof(T) == 1) asm("cvt.rzi.sat.u8.f32 %0, %1;" : "=r"(result) : "f"(value));
        else asm("cvt.rzi.sat.u16.f32 %0, %1;" : "=r"(result) : "f"(value));
        __builtin_assume(result <= highest<T>);
        return T(result);
    }

    // Ties go away from zero, and integers saturate.
    static DEVICE T finish(Real sum) {
        if constexpr (SUBNORMAL) {
            return truncated(raised(sum));
        } else if constexpr (std::is_same_v<T, i32>) {
            return __double2int_rz(sum + copysign(0.5, sum));
        } else if constexpr (std::is_integral_v<T>) {
            return saturate_cast<T>(__float2int_rz(sum + copysignf(0.5f, sum)));
        } else {
            return saturate_cast<T>(sum);
        }
    }

    // Adding to it changes nothing, not even a zero's sign.
    static constexpr Real NOTHING = -0.0;
};

// A narrow integer whose sums are kept in f64. nvcc 13.0 cannot compile a pointer to a struct of one byte in `advanced`.
template <class T>
struct LevelOf {
    enum class Type : T {};
};
template <class T>
using InDoubles = typename LevelOf<T>::Type;

template <class Level>
    requires std::is_enum_v<Level>
struct Samples<Level> : Samples<f64> {
    using T = std::underlying_type_t<Level>;

    static DEVICE f64 load(Level scalar) { return T(scalar); }
    static DEVICE Level finish(f64 sum) { return Level(saturate_cast<T>(Samples<i32>::finish(sum))); }
};
