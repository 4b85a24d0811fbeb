// Least and greatest values. Twin of extremes/.
#pragma once

#include <declared/statistics/extremes.cuh>
#include <loops/reduce/reduce.cuh>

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

template <class T>
using Compared = std::conditional_t<sizeof(T) < 4, i32, T>;

// `low` is above `high` until a number has been seen.
template <class T>
struct Range {
    T low, high;

    static DEVICE Range none() { return {greatest_value<T>(), least_value<T>()}; }

    DEVICE void merge(const Range& other) { low = min(low, other.low), high = max(high, other.high); }
};

// Narrow integers are compared two at a time. Of a pair of bytes, the upper one decides.
template <class T>
DEVICE Range<Compared<T>> range_of(const ChunkOf<T>& chunk) {
    if constexpr (sizeof(T) < 4) {
        const auto lesser = [](u32 a, u32 b) { return std::is_signed_v<T> ? __vmins2(a, b) : __vminu2(a, b); };
        const auto greater = [](u32 a, u32 b) { return std::is_signed_v<T> ? __vmaxs2(a, b) : __vmaxu2(a, b); };
        u32 low = chunk.words[0], high = low;
#pragma unroll
        for (const u32 word : chunk.words) {
            low = lesser(low, word), high = greater(high, word);
            if constexpr (sizeof(T) == 1) low = lesser(low, word << 8), high = greater(high, word << 8);
        }
        constexpr int SHIFT = 32 - 8 * sizeof(T);
        return {T(lesser(low, low << 16) >> SHIFT), T(greater(high, high << 16) >> SHIFT)};
    } else {
        Range<T> range = {bit_cast<T>(chunk[0]), bit_cast<T>(chunk[0])};
#pragma unroll
        for (int i = 1; i < Walk<T>::N; ++i) range.merge({bit_cast<T>(chunk[i]), bit_cast<T>(chunk[i])});
        return range;
    }
}

// An extreme, and the first pixel in reading order that holds it.
template <class Value, bool GREATEST>
struct Place {
    static constexpr u32 NOWHERE = ~0u;

    Value value;
    u32 x, y;

    static DEVICE Place none() { return {GREATEST ? least_value<Value>() : greatest_value<Value>(), NOWHERE, NOWHERE}; }

    DEVICE bool is_beaten_by(Value other) const { return GREATEST ? other > value : other < value; }

    // The same for a value that comes later.
    DEVICE bool yields_to(Value later) const { return is_beaten_by(later) | ((later == value) & (x == NOWHERE)); }

    DEVICE void merge(const Place& other) {
        const bool is_earlier = (u64(other.y) << 32 | other.x) < (u64(y) << 32 | x);
        if (is_beaten_by(other.value) | ((other.value == value) & is_earlier)) *this = other;
    }
};

template <class Value>
struct Places {
    Place<Value, false> low;
    Place<Value, true> high;

    static DEVICE Places none() { return {Place<Value, false>::none(), Place<Value, true>::none()}; }

    DEVICE void merge(const Places& other) { low.merge(other.low), high.merge(other.high); }
};

// The first chunk that holds an extreme. It is searched only at the end.
template <class T, bool GREATEST>
struct BestChunk {
    Place<Compared<T>, GREATEST> place = Place<Compared<T>, GREATEST>::none();
    ChunkOf<T> chunk = {};

    DEVICE void consider(Compared<T> extreme, const ChunkOf<T>& later, u32 x, u32 y) {
        if (place.yields_to(extreme)) place = {extreme, x, y}, chunk = later;
    }

    DEVICE auto found() const {
        u32 first = 0;
#pragma unroll
        for (int i = Walk<T>::N - 1; i >= 0; --i) first = bit_cast<T>(chunk[i]) == place.value ? i : first;
        return decltype(place){place.value, place.x == place.NOWHERE ? place.x : place.x + first, place.y};
    }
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
            const u32 column = found ? quotient(place.x, params.settings.channels) : 0, row = found ? place.y : 0;
            const i64 index = found ? i64(row) * params.settings.width + column : params.settings.no_index;
            const T value = extreme<T>(found ? place.value : 0);
            if (results.element == ElementType::F64) write_result(results.values, f64(value));
            else if (results.element == ElementType::I32) write_result(results.values, i32(value));
            else write_result(results.values, value);
            write_result(results.columns, column);
            write_result(results.rows, row);
            if (results.has_long_indices) write_result(results.indices, index);
            else write_result(results.indices, index == i32(index) ? i32(index) : -1);
        };
        with_total<Places<Compared<T>>>(params, [&](const auto& total) { write(params.settings.least, total.low), write(params.settings.greatest, total.high); });
    }
};

template <class T>
struct ReduceRange : Reducer<ReduceRange<T>, T, 1, Reach::CHANNELS> {
    using Report = ReportRange<T>;
    Range<Compared<T>> range = {greatest_value<T>(), least_value<T>()};

    DEVICE void add(T a, T, u32, u32) { range.merge({a, a}); }
    DEVICE void add_chunk(const ChunkOf<T>& chunk, const ChunkOf<T>&, u32, u32) { range.merge(range_of<T>(chunk)); }
    DEVICE Range<T> total() const { return {T(range.low), T(range.high)}; }
};

template <class T, int OF>
struct ReducePlaces : Reducer<ReducePlaces<T, OF>, T, 1, OF == PLACES_UNDER_MASK ? Reach::MASKED : Reach::CHANNELS> {
    using Report = ReportPlaces<T>;
    Places<Compared<T>> places = Places<Compared<T>>::none();
    BestChunk<T, false> lowest_chunk;
    BestChunk<T, true> highest_chunk;

    static DEVICE Compared<T> compared(T a) {
        if constexpr (OF != PLACES_OF_MAGNITUDES) return a;
        else return abs(max(i32(a), -i32(highest<T>)));
    }

    DEVICE void add(T a, T, u32 x, u32 y) {
        const Compared<T> value = compared(a);
        if (places.low.yields_to(value)) places.low = {value, x, y};
        if (places.high.yields_to(value)) places.high = {value, x, y};
    }

    DEVICE void add_chunk(ChunkOf<T> chunk, const ChunkOf<T>&, u32 x, u32 y) requires(OF != PLACES_UNDER_MASK) {
        if constexpr (OF == PLACES_OF_MAGNITUDES) chunk = ChunkOf<T>::of_units([&](int i) { return T(compared(chunk[i])); });
        const auto range = range_of<T>(chunk);
        lowest_chunk.consider(range.low, chunk, x, y), highest_chunk.consider(range.high, chunk, x, y);
    }

    DEVICE auto total() const {
        auto total = places;
        total.merge({lowest_chunk.found(), highest_chunk.found()});
        return total;
    }
};
