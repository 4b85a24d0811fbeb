// Least and greatest values. Twin of extremes/.
#pragma once

#include <declared/statistics/extremes.cuh>
#include <loops/reduce/reduce.cuh>

#include "terms.cuh"

template <class T>
DEVICE T greatest_value() {
    if constexpr (std::is_integral_v<T>) return highest<T>;
    else return __int_as_float(0x7f800000);
}

template <class T>
DEVICE T least_value() {
    if constexpr (std::is_integral_v<T>) return lowest<T>;
    else return -greatest_value<T>();
}

// `low` is above `high` until a number has been seen.
template <class T>
struct Range {
    T low, high;

    static DEVICE Range none() { return {greatest_value<T>(), least_value<T>()}; }

    DEVICE void merge(const Range& other) { low = min(low, other.low), high = max(high, other.high); }
};

// An extreme, and the first pixel in reading order that holds it.
template <bool GREATEST>
struct Place {
    static constexpr u32 NOWHERE = ~0u;

    f32 value;
    u32 x, y;

    static DEVICE Place none() { return {GREATEST ? least_value<f32>() : greatest_value<f32>(), NOWHERE, NOWHERE}; }

    DEVICE void merge(const Place& other) {
        const bool is_earlier = (u64(other.y) << 32 | other.x) < (u64(y) << 32 | x);
        if ((GREATEST ? other.value > value : other.value < value) | ((other.value == value) & is_earlier)) *this = other;
    }
};

// Every element type that has places is exact in an f32.
struct Places {
    Place<false> low;
    Place<true> high;

    static DEVICE Places none() { return {Place<false>::none(), Place<true>::none()}; }

    DEVICE void merge(const Places& other) { low.merge(other.low), high.merge(other.high); }
};

template <class T>
using Compared = std::conditional_t<std::is_integral_v<T>, i32, T>;

template <class T>
struct ReduceRange : Reducer<ReduceRange<T>, T, 1, Reach::CHANNELS> {
    Range<Compared<T>> range = {greatest_value<T>(), least_value<T>()};

    DEVICE void add(T a, T, u32, u32) { range.merge({a, a}); }
    DEVICE Range<T> total() const { return {T(range.low), T(range.high)}; }
};

template <class T>
struct ReducePlaces : Reducer<ReducePlaces<T>, T, 1, Reach::MASKED> {
    Places places = Places::none();

    DEVICE void add(T a, T, u32 x, u32 y) {
        const f32 value = as_f32(a);
        places.merge({{value, x, y}, {value, x, y}});
    }

    DEVICE Places total() const { return places; }
};

// Adding zero makes both of a float's zeros one, whichever was met first.
template <class T>
DEVICE T extreme(auto value) {
    return T(value + 0);
}

template <class T>
struct ReportRange {
    static DEVICE void run(const WithSettings<BlockTotals, RangeReport>& params) {
        with_total<Range<T>>(params, [&](Range<T> total) {
            if constexpr (!std::is_integral_v<T>)
                if (total.low > total.high) total.low = total.high = __int_as_float(0x7fc00000);
            write_result(params.settings.least, extreme<T>(total.low));
            write_result(params.settings.greatest, extreme<T>(total.high));
        });
    }
};

template <class T>
struct ReportPlaces {
    static DEVICE void run(const WithSettings<BlockTotals, PlacesReport>& params) {
        const auto write = [&](const PlaceResults& results, const auto& place) {
            const bool found = place.x != place.NOWHERE;
            write_result(results.values, extreme<T>(found ? place.value : 0));
            write_result(results.columns, found ? quotient(place.x, params.settings.channels) : 0);
            write_result(results.rows, found ? place.y : 0);
        };
        with_total<Places>(params, [&](const Places& total) { write(params.settings.least, total.low), write(params.settings.greatest, total.high); });
    }
};
