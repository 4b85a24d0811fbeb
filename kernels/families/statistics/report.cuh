// Turns totals into results of the type that the caller's row has. Twin of report.rs.
#pragma once

#include <declared/statistics/report.cuh>
#include <loops/reduce/reduce.cuh>

DEVICE void write_saturated(const NumberRow& row, u32 index, i64 value) {
    if (row.element == ElementType::I16) reinterpret_cast<i16*>(row.data)[index] = min(max(value, i64(lowest<i16>)), i64(highest<i16>));
    else if (row.element == ElementType::I32) reinterpret_cast<i32*>(row.data)[index] = min(max(value, i64(lowest<i32>)), i64(highest<i32>));
    else reinterpret_cast<i64*>(row.data)[index] = value;
}

DEVICE bool holds_floats(const NumberRow& row) { return row.element == ElementType::F32 || row.element == ElementType::F64; }

DEVICE void write_number(const NumberRow& row, u32 index, f64 value) {
    if (!row.data) return;
    const f64 scaled = (row.rounds_first ? rint(value) : value) * __hiloint2double((1023 - row.scale) << 20, 0);
    if (row.element == ElementType::F32) reinterpret_cast<f32*>(row.data)[index] = scaled;
    else if (row.element == ElementType::F64) reinterpret_cast<f64*>(row.data)[index] = scaled;
    else write_saturated(row, index, __double2ll_rn(scaled));
}

DEVICE i64 clamped(i128 value) { return value == i64(value) ? i64(value) : i64(value >> 127) ^ 0x7fffffffffffffff; }

// Times 2 to the minus `scale`, rounded to even.
DEVICE i64 shifted(i128 value, int scale) {
    if (scale <= 0) return clamped(i128(clamped(value)) << min(-scale, 63));
    scale = min(scale, 126);
    return clamped((value + (i128(1) << (scale - 1)) - 1 + (value >> scale & 1)) >> scale);
}

template <class Total>
DEVICE void write_total(const TotalReport& report, u32 index, Total total) {
    if constexpr (!std::is_floating_point_v<Total>)
        if (!holds_floats(report.results) && !report.takes_root && report.divisor == 1)
            return write_saturated(report.results, index, shifted(total, report.results.scale));
    f64 value = total;
    if (report.takes_root) value = sqrt(value);
    if (report.divisor != 1) value /= report.divisor;
    write_number(report.results, index, value);
}

// Each channel's result has PARTS numbers, and each of those WORDS fields. Two are the upper and the lower halves.
template <class Field, int PARTS, int WORDS>
struct ReportSums {
    static DEVICE void run(const WithSettings<BlockTotals, TotalReport>& params) {
        with_sums<Field, PARTS * WORDS>(params, [&](const auto& total) {
#pragma unroll
            for (int part = 0; part < PARTS; ++part) {
                auto sum = total.fields[part * WORDS];
                if constexpr (WORDS == 2) sum = sum * (1LL << 32) + total.fields[2 * part + 1];
                write_total(params.settings, result_index() * PARTS + part, sum);
            }
        });
    }
};

template <class Field>
struct ReportPeak {
    static DEVICE void run(const WithSettings<BlockTotals, TotalReport>& params) {
        with_total<Peaks<Field, 1>>(params, [&](const auto& total) { write_total(params.settings, result_index(), total.fields[0]); });
    }
};
