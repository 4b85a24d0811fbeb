// The MSE and the PSNR, from norm.cuh's sums of squared differences. Twin of squared_error.rs.
#pragma once

#include <declared/statistics/squared_error.cuh>

#include "norm.cuh"

DEVICE f32 squared_error_of(f64 mean, bool in_decibels) { return in_decibels ? 10 * log10(65025 / mean) : mean; }

struct ReportSquaredError {
    static DEVICE void run(const WithSettings<BlockTotals, SquaredErrorReport>& params) {
        const SquaredErrorReport& report = params.settings;
        with_sums<i64, 1>(params, [&](const auto& total) {
            write_result(report.results, squared_error_of(f64(total.fields[0]) / report.pixels, report.in_decibels));
        });
    }
};

struct ReduceSquaredError {
    static DEVICE void run(const WithSettings<ReduceParams, SquaredErrorReport>& params) {
        ReduceNorm<u8, NORM_L2, NORM_OF_DIFFERENCE>::run_for<ReportSquaredError>(params);
    }
};
