// Merges the blocks' totals and writes the results. Twin of core's loops/reduce/report.rs.
#pragma once

#include <loops/reduce/totals.cuh>
#include <declared/loops/reduce.cuh>

template <class T>
DEVICE void write_result(const ReduceParams& params, int output, T value) {
    if (params.outputs[output]) reinterpret_cast<T*>(params.outputs[output])[threadIdx.x / WARP] = value;
}

// Gives `report` each channel's total, in one thread of the channel's warp.
template <class Stored, class Merged = Stored, class Report>
DEVICE void with_total(const ReduceParams& params, Report report) {
    // A lane's loads go out together, since nothing else hides their latency.
    constexpr int BATCH = 6;
    const u32 channel = threadIdx.x / WARP;
    const Stored* totals = reinterpret_cast<const Stored*>(global(params.totals)) + channel * params.blocks;
    await_previous_kernel();
    if (channel >= params.result_channels) return;
    Merged merged = Merged::none();
    for (u32 first = lane_id(); first < params.blocks; first += BATCH * WARP) {
        Stored batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; ++i) batch[i] = first + i * WARP < params.blocks ? totals[first + i * WARP] : Stored::none();
#pragma unroll
        for (const Stored& total : batch) merged.merge(total);
    }
    merged = merge_warp(merged);
    if (lane_id() == 0) report(merged);
}

DEVICE f64 ratio(f64 dividend, f64 divisor, f64 unbounded) {
    return divisor != 0 || isnan(dividend) ? dividend / divisor : dividend == 0 ? 0 : unbounded;
}

template <class Field, int N>
DEVICE void report_fields(const ReduceParams& params, const Field (&fields)[N]) {
    const f64 first = f64(fields[0]), second = f64(fields[N - 1]), count = params.count;
    switch (params.report) {
    case REPORT_TOTAL: return write_result(params, 0, first);
    case REPORT_EXACT: return write_result(params, 0, i64(fields[0]));
    case REPORT_COUNT: return write_result(params, 0, __double2int_rz(first));
    case REPORT_ROOT: return write_result(params, 0, sqrt(first));
    case REPORT_MEAN: return write_result(params, 0, first / count);
    case REPORT_MSE: return write_result(params, 0, f32(first / count));
    case REPORT_PSNR: return write_result(params, 0, f32(10 * log10(65025 / (first / count))));
    case REPORT_RATIO: return write_result(params, 0, ratio(first, second, params.unbounded));
    case REPORT_ROOT_RATIO: return write_result(params, 0, ratio(sqrt(first), sqrt(second), params.unbounded));
    case REPORT_HALVES: return write_result(params, 0, f64(fields[0] * (1LL << 32) + fields[N - 1]));
    }
}

// The count squared times the covariance. For integers it is exact until it is rounded.
template <class Field>
DEVICE f64 scatter(Field count, Field a, Field b, Field products) {
    return f64(count * products - a * b);
}

template <class Field>
DEVICE void report_spread(const ReduceParams& params, Field count, f64 pivot, Field sum, Field squares) {
    const f64 spread = scatter(count, sum, sum, squares);
    write_result(params, 0, count == 0 ? 0 : pivot + f64(sum) / f64(count));
    write_result(params, 1, count == 0 || spread < 0 ? 0 : sqrt(spread) / f64(count));
}

template <class Field>
DEVICE void report_quality(const ReduceParams& params, const f64* pivots, const Field* sums, const Field* products) {
    const Field count = params.count;
    const f64 a = pivots[0] + f64(sums[0]) / f64(count), b = pivots[1] + f64(sums[1]) / f64(count);
    const f64 spreads = scatter(count, sums[0], sums[0], products[0]) + scatter(count, sums[1], sums[1], products[1]);
    const auto agreement = [](f64 product, f64 squares) { return squares == 0 ? 1 : 2 * product / squares; };
    write_result(params, 0, f32(agreement(scatter(count, sums[0], sums[1], products[2]), spreads) * agreement(a * b, a * a + b * b)));
}

template <class Field, int N>
struct ReportSums {
    static DEVICE void run(const ReduceParams& params) {
        using Merged = Sums<std::conditional_t<std::is_integral_v<Field>, i128, f64>, N>;
        with_total<Sums<Field, N>, Merged>(params, [&](const Merged& total) {
            [[maybe_unused]] const f64 pivots[2] = {};
            if constexpr (N == 5) report_quality(params, pivots, total.fields, total.fields + 2);
            else if constexpr (N == 3) report_spread(params, total.fields[2], 0, total.fields[0], total.fields[1]);
            else report_fields(params, total.fields);
        });
    }
};

template <class Field, int N>
struct ReportPeaks {
    static DEVICE void run(const ReduceParams& params) {
        with_total<Peaks<Field, N>>(params, [&](const Peaks<Field, N>& total) { report_fields(params, total.fields); });
    }
};

template <int N>
struct ReportMoments {
    static DEVICE void run(const ReduceParams& params) {
        with_total<Moments<N>>(params, [&](const Moments<N>& total) {
            if constexpr (N == 2) report_quality(params, total.pivots, total.sums, total.products);
            else report_spread(params, total.count, total.pivots[0], total.sums[0], total.products[0]);
        });
    }
};

// Adding zero makes both of a float's zeros one, whichever was met first.
template <class T>
DEVICE T extreme(auto value) {
    return T(value + 0);
}

template <class T>
struct ReportRange {
    static DEVICE void run(const ReduceParams& params) {
        with_total<Range<T>>(params, [&](Range<T> total) {
            if constexpr (!std::is_integral_v<T>)
                if (total.low > total.high) total.low = total.high = __int_as_float(0x7fc00000);
            write_result(params, 0, extreme<T>(total.low));
            write_result(params, 3, extreme<T>(total.high));
        });
    }
};

template <class T>
struct ReportPlaces {
    static DEVICE void run(const ReduceParams& params) {
        const auto write = [&](int first, const auto& place) {
            const bool found = place.x != place.NOWHERE;
            write_result(params, first, extreme<T>(found ? place.value : 0));
            write_result(params, first + 1, found ? quotient(place.x, params.walk.channels) : 0);
            write_result(params, first + 2, found ? place.y : 0);
        };
        with_total<Places>(params, [&](const Places& total) { write(0, total.low), write(3, total.high); });
    }
};
