// Least and greatest values. Twin of core's ops/statistics/extremes.rs.
#pragma once

#include <loops/reduce/reduce.cuh>

template <class T>
using Compared = std::conditional_t<std::is_integral_v<T>, i32, T>;

template <class T>
struct ReduceRange : Reducer<ReduceRange<T>, T, 1, Reach::CHANNELS> {
    Range<Compared<T>> range = {greatest_value<T>(), least_value<T>()};

    DEVICE void add(T a, T, u32, u32) { range.merge({a, a}); }
    DEVICE Range<T> total(const ReduceParams&) const { return {T(range.low), T(range.high)}; }
};

template <class T>
struct ReducePlaces : Reducer<ReducePlaces<T>, T, 1, Reach::MASKED> {
    Places places = Places::none();

    DEVICE void add(T a, T, u32 x, u32 y) {
        const f32 value = as_f32(a);
        places.merge({{value, x, y}, {value, x, y}});
    }

    DEVICE Places total(const ReduceParams&) const { return places; }
};
