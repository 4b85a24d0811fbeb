// Column sums of a small window, and then their sum along the row.
#pragma once

#include <loops/window/strip.cuh>
#include <declared/filter/short_sums.cuh>

using ShortSumParams = WindowParamsWith<ShortSumTerms>;

template <class S, class D, int WIDTH, int HEIGHT>
struct SmallSeparable {
    const ShortSumParams& params;
    Many<f32, WIDTH> across;
    Many<f32, HEIGHT> down;

    static DEVICE void run(const ShortSumParams& params) {
        const Strip<S, D, WIDTH, HEIGHT> strip(params);
        const int axis = lane_id() >= WIDTH, count = axis ? params.y.window : params.x.window, index = lane_id() - WIDTH + (axis ? 0 : count);
        if (params.taps[0].table || params.taps[1].table) await_previous_kernel();
        const f32 own = is_inside(index, count) ? tap_at<f32>(params.taps[axis], index, count) : 0;
        const auto source = strip.load();
        const auto tap = [&](int lane) { return __shfl_sync(ALL_LANES, own, lane); };
        strip.filter(source, SmallSeparable{params, many<WIDTH>(tap), many<HEIGHT>([&](int row) { return tap(WIDTH + row); })});
    }

    DEVICE f32 expand(u32 word, int i) const { return real_at<S>(word, i); }
    DEVICE f32 start() const { return params.settings.start; }

    template <int N>
    DEVICE Many<f32, N> terms(const Many<Many<f32, N>, HEIGHT>& lines) const {
        Many<f32, N> columns{};
#pragma unroll
        for (int row = 0; row < HEIGHT; ++row) {
            // A tap of zero does no harm to an integer.
            if (std::is_integral_v<S> || row < params.y.window) columns = many<N>([&](int i) { return fmaf(lines[row][i], down[row], columns[i]); });
        }
        return columns;
    }

    template <int N>
    DEVICE void add(Many<f32, N>& sums, const Many<f32, N>& columns, int column) const {
        if (column + 1 == WIDTH || column >= WIDTH - params.x.window) sums = many<N>([&](int i) { return fmaf(columns[i], across[column], sums[i]); });
    }

    DEVICE auto finish(const Many<f32, PACK<S>>& sums, i32) const {
        const f32 scale = params.settings.scale, rounder = params.settings.rounder;
        if constexpr (std::is_floating_point_v<D>) return many<PACK<S>>([&](int i) { return sums[i] * scale; });
        else return pack<D>(many<PACK<S>>([&](int i) { return fmaf(sums[i], scale, rounder) - rounder; }));
    }
};
