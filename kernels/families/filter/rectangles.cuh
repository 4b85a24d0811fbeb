// Extremes and sums of rectangles, in the two-pass loop.
#pragma once

#include <loops/window/two_pass.cuh>

template <class T, class A, class C, class D, int N>
struct RectangleOperation {
    using Source = T;
    using Unit = A;
    using Cell = C;
    using Output = D;
    static constexpr int COLUMNS = N;

    static DEVICE A identity() { return 0; }
    static DEVICE A add(A sum, A value) { return sum + value; }
    static DEVICE auto cells(const auto& units) { return units; }

    // Bytes with 16-bit column sums stay in pairs.
    static DEVICE auto expand(const WindowParams&, Word<T> word) {
        if constexpr (sizeof(C) == 2) return Many<A, 2>{A(__byte_perm(word, 0, 0x4140)), A(__byte_perm(word, 0, 0x4342))};
        else if constexpr (std::is_integral_v<A>) return many<N>([&](int i) { return integer_at<T>(word, i); });
        else return many<N>([&](int i) { return A(real_at<T>(word, i)); });
    }

    static DEVICE void each(const Many<A, 1> (&sums)[TWO_PASS_RUN], auto store, auto finish) {
#pragma unroll
        for (int r = 0; r < TWO_PASS_RUN; ++r) store(r, finish(sums[r][0]));
    }
};

template <class T>
struct LargestOfRectangle : RectangleOperation<T, typename Ordered<T>::Unit, T, T, PACK<T>> {
    using Order = Ordered<T>;
    using Unit = typename Order::Unit;

    static DEVICE Unit identity() { return Order::least(); }
    static DEVICE Unit add(Unit most, Unit value) { return Order::larger(most, value); }
    static DEVICE auto expand(const WindowParams& params, u32 word) { return Order::expand(word ^ params.settings.flip); }
    static DEVICE u32 cells(const typename Order::Units& units) { return Order::join(units); }

    static DEVICE void finish(const WindowParams& params, const auto& most, auto store) {
        LargestOfRectangle::each(most, store, [&](Unit unit) { return bit_cast<T>(Bits<sizeof(T)>(bit_cast<u32>(unit) ^ params.settings.flip)); });
    }
};

template <class T>
using RectangleMaximum = TwoPassLoop<LargestOfRectangle<T>>;

// `C` holds a column's sum. Integers get `bias` and are divided, and floats are multiplied by `scale`.
template <class T, class C>
struct MeanOfRectangle : RectangleOperation<T, std::conditional_t<sizeof(C) == 2, u32, C>, C, T, sizeof(C) == 8 ? 1 : PACK<T>> {
    static DEVICE void finish(const WindowParams& params, const auto& sums, auto store) {
        const WindowSettings& settings = params.settings;
        const Real<T> scale = settings.scale;
        if constexpr (sizeof(C) == 2) {
            if (settings.bias == 0) return MeanOfRectangle::each(sums, store, [&](u32 sum) -> T { return divided_as_float(__uint_as_float(sum), settings); });
        }
        MeanOfRectangle::each(sums, store, [&](auto sum) -> T {
            if constexpr (std::is_floating_point_v<T>) return sum * scale;
            else if constexpr (sizeof(C) == 8) return saturate_cast<T>(__double2int_rz((sum + settings.bias) * settings.reciprocal));
            else if constexpr (sizeof(T) == 1) return min(divided_as_float(__int_as_float(max(i32(sum) + settings.bias, 0)), settings), 255);
            else return divided<std::is_signed_v<T>>(sum, settings.divisor);
        });
    }
};

template <class T, class C>
using Mean = TwoPassLoop<MeanOfRectangle<T, C>>;

template <class T>
struct TotalOfRectangle : RectangleOperation<T, f32, f32, f32, sizeof(T) == 1 ? 1 : 2> {
    static DEVICE void finish(const WindowParams&, const auto& sums, auto store) {
        TotalOfRectangle::each(sums, store, [](f32 sum) { return sum; });
    }
};

template <class T>
using Total = TwoPassLoop<TotalOfRectangle<T>>;
