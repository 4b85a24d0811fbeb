// A function or two for each loop, with a plain reference.
#pragma once

#include "trial.hpp"

namespace operations {

constexpr NppStreamContext ctx{};
constexpr NppiPoint corner{};
constexpr NppiBorderType border = NPP_BORDER_REPLICATE;

template <class Visit>
void each_in_window(const Image &src, int x, int y, NppiSize window, NppiPoint anchor, Visit visit) {
    for (int j = 0; j < window.height; ++j)
        for (int i = 0; i < window.width; ++i) visit(src.at(x + i - anchor.x, y + j - anchor.y), j * window.width + i);
}

template <class T>
double linear_sample(const Image &src, double x, double y) {
    const int left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
    const auto between = [](double from, double to, double share) { return from + share * (to - from); };
    const auto along = [&](int row) { return between(src.at<T>(left, row), src.at<T>(left + 1, row), x - left); };
    return between(along(top), along(top + 1), y - top);
}

inline int rounded_sample(const Image &src, double x, double y) {
    return static_cast<int>(linear_sample<Npp8u>(src, x, y) + 0.5);
}

inline NppiSize halved(NppiSize size) { return {(size.width + 1) / 2, (size.height + 1) / 2}; }
// As in NPP, a source that is sampled has at least 2 x 2 pixels.
inline NppiSize samplable(NppiSize size) { return {std::max(size.width, 2), std::max(size.height, 2)}; }
inline NppiSize doubled(NppiSize size) { return {2 * size.width, 2 * size.height}; }

inline const Image &reduction_scratch(Trial &trial) {
    size_t bytes;
    CHECK(nppiSumGetBufferHostSize_8u_C1R_Ctx(trial.size, &bytes, ctx) == NPP_SUCCESS);
    return trial.table(std::vector<Npp8u>(bytes));
}

inline std::vector<Npp64u> counts_of_values(const Image &src) {
    std::vector<Npp64u> counts(256);
    src.each_distinct_row([&](int y, int copies) {
        std::for_each_n(src.row(y), src.size.width, [&](Npp8u value) { counts[value] += copies; });
    });
    return counts;
}

inline void map(Trial &trial) {
    const Image &a = trial.source(trial.size), &b = trial.source(trial.size), &dst = trial.output(trial.size);
    trial.run(
        [&] { return nppiAbsDiff_8u_C1R_Ctx(a.row(), a.step, b.row(), b.step, dst.row(), dst.step, dst.size, ctx); });
    trial.expect(dst, [&](int x, int y) { return std::abs(a.at(x, y) - b.at(x, y)); });
}

inline void separable(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    // Powers of two keep the float sums exact.
    const std::vector<Npp32f> taps{0.125f, 0.5f, 0.25f};
    const Image &kernel = trial.table(taps);
    trial.run([&] {
        return nppiFilterGaussAdvancedBorder_8u_C1R_Ctx(src.row(), src.step, src.size, corner, dst.row(), dst.step,
                                                        dst.size, 3, kernel.row<Npp32f>(), border, ctx);
    });
    trial.expect(dst, [&](int x, int y) {
        float sum = 0;
        each_in_window(src, x, y, {3, 3}, {1, 1}, [&](int value, int i) { sum += value * taps[i / 3] * taps[i % 3]; });
        return static_cast<int>(sum);
    });
}

inline void convolution(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    const std::vector<Npp32s> taps{1, 2, 3, 4, 5, 6, 7, 8, 9};
    const Image &kernel = trial.table(taps);
    const int divisor = 47;
    trial.run([&] {
        return nppiFilterBorder_8u_C1R_Ctx(src.row(), src.step, src.size, corner, dst.row(), dst.step, dst.size,
                                           kernel.row<Npp32s>(), {3, 3}, {1, 1}, divisor, border, ctx);
    });
    trial.expect(dst, [&](int x, int y) {
        int sum = 0;
        each_in_window(src, x, y, {3, 3}, {1, 1}, [&](int value, int i) { sum += value * taps[8 - i]; });
        return sum / divisor;
    });
}

inline void box(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    const NppiSize window{4, 5};
    const NppiPoint anchor{1, 3};
    trial.run([&] {
        return nppiFilterBoxBorder_8u_C1R_Ctx(src.row(), src.step, src.size, corner, dst.row(), dst.step, dst.size,
                                              window, anchor, border, ctx);
    });
    trial.expect(dst, [&](int x, int y) {
        int sum = 0;
        each_in_window(src, x, y, window, anchor, [&](int value, int) { sum += value; });
        return sum / (window.width * window.height);
    });
}

template <int WIDTH, int HEIGHT>
void median(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    const NppiPoint anchor{WIDTH / 2, HEIGHT / 2};
    trial.run([&] {
        return nppiFilterMedianBorder_8u_C1R_Ctx(src.row(), src.step, src.size, corner, dst.row(), dst.step, dst.size,
                                                 {WIDTH, HEIGHT}, anchor, nullptr, border, ctx);
    });
    // Counting shows whether the result is the median, far sooner than sorting would find it.
    trial.expect(dst, [&](int x, int y) {
        const int got = dst.at(x, y);
        int below = 0, above = 0;
        each_in_window(src, x, y, {WIDTH, HEIGHT}, anchor,
                       [&](int value, int) { below += value<got, above += value> got; });
        return std::max(below, above) <= WIDTH * HEIGHT / 2 ? got : -1;
    });
}

inline void morphology(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    const Image &mask = trial.table<Npp8u>({1, 0, 0, 0, 1, 1, 0, 1, 0});
    trial.run([&] {
        return nppiErodeBorder_8u_C1R_Ctx(src.row(), src.step, src.size, corner, dst.row(), dst.step, dst.size,
                                          mask.row(), {3, 3}, {1, 1}, border, ctx);
    });
    trial.expect(dst, [&](int x, int y) {
        int least = 255;
        each_in_window(src, x, y, {3, 3}, {1, 1},
                       [&](int value, int i) { least = std::min(least, mask.row()[i] ? value : 255); });
        return least;
    });
}

inline void transpose(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output({trial.size.height, trial.size.width});
    trial.run([&] { return nppiTranspose_8u_C1R_Ctx(src.row(), src.step, dst.row(), dst.step, src.size, ctx); });
    trial.expect(dst, [&](int x, int y) { return src.at(y, x); });
}

inline void mirror(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    trial.run(
        [&] { return nppiMirror_8u_C1R_Ctx(src.row(), src.step, dst.row(), dst.step, src.size, NPP_BOTH_AXIS, ctx); });
    trial.expect(dst, [&](int x, int y) { return src.at(src.size.width - 1 - x, src.size.height - 1 - y); });
}

inline void colour_frame(Trial &trial) {
    const Image &luma = trial.source(trial.size), &dst = trial.output(trial.size, 4);
    const Image &u = trial.source(halved(trial.size)), &v = trial.source(halved(trial.size));
    int steps[] = {luma.step, u.step, v.step};
    trial.run([&] {
        const Npp8u *planes[] = {luma.row(), u.row(), v.row()};
        return nppiYUV420ToBGR_8u_P3C4R_Ctx(planes, steps, dst.row(), dst.step, dst.size, ctx);
    });
    // It truncates a sum of floats, so it is within a half of this.
    const auto wanted = [&](int x, int y) {
        const double of_u[] = {2.03211, -0.39465, 0}, of_v[] = {0, -0.5806, 1.13983};
        if (x % 4 == 3) return 255.0;
        const double chroma = of_u[x % 4] * (u.at(x / 8, y / 2) - 128) + of_v[x % 4] * (v.at(x / 8, y / 2) - 128);
        return std::clamp(luma.at(x / 4, y) + chroma, 0.0, 255.0) - 0.5;
    };
    trial.expect(dst, wanted, 0.501);
}

inline void enlarge(Trial &trial) {
    const Image &src = trial.source(samplable(halved(trial.size))), &dst = trial.output(doubled(src.size));
    trial.run([&] {
        return nppiResize_8u_C1R_Ctx(src.row(), src.step, src.size, src.whole(), dst.row(), dst.step, dst.size,
                                     dst.whole(), NPPI_INTER_LINEAR, ctx);
    });
    trial.expect(dst, [&](int x, int y) { return rounded_sample(src, x * 0.5 - 0.25, y * 0.5 - 0.25); });
}

inline void shrink(Trial &trial) {
    const Image &dst = trial.output(halved(trial.size)), &src = trial.source(doubled(dst.size));
    trial.run([&] {
        return nppiResize_8u_C1R_Ctx(src.row(), src.step, src.size, src.whole(), dst.row(), dst.step, dst.size,
                                     dst.whole(), NPPI_INTER_SUPER, ctx);
    });
    trial.expect(dst, [&](int x, int y) { return rounded_sample(src, 2 * x + 0.5, 2 * y + 0.5); });
}

// Two steps of a pipeline.
inline void fused(Trial &trial) {
    const Image &src = trial.source(trial.size), &dst = trial.output(trial.size);
    const Npp64f addend = 9;
    OxppPipeline *pipeline;
    CHECK(oxppPipelineCreate(&pipeline, src.size, NPP_8U, NPP_CH_1) == NPP_SUCCESS);
    CHECK(oxppPipelineConstant(pipeline, OXPP_ADD, &addend, 0) == NPP_SUCCESS);
    CHECK(oxppPipelineUnary(pipeline, OXPP_NOT, 0) == NPP_SUCCESS);
    CHECK(oxppPipelinePlan(pipeline, Trial::on_gpu ? OXPP_MEMORY_DEVICE : OXPP_MEMORY_HOST) == NPP_SUCCESS);
    trial.run([&] { return oxppPipelineRun_Ctx(pipeline, src.row(), src.step, dst.row(), dst.step, ctx); });
    CHECK(oxppPipelineDestroy(pipeline) == NPP_SUCCESS);
    trial.expect(dst, [&](int x, int y) { return 255 - std::min(src.at(x, y) + 9, 255); });
}

// Either filter halves an image by the mean of four pixels. Pillow rounds twice.
template <OxppConvention CONVENTION, int FILTER>
void halve_as(Trial &trial) {
    const Image &dst = trial.output(halved(trial.size)), &src = trial.source(doubled(dst.size));
    trial.run([&] {
        return oxppResize_8u_C1R_Ctx(src.row(), src.step, src.size, dst.row(), dst.step, dst.size, CONVENTION, FILTER, ctx);
    });
    const auto wanted = [&](int x, int y) { return linear_sample<Npp8u>(src, 2 * x + 0.5, 2 * y + 0.5); };
    trial.expect(dst, wanted, CONVENTION == OXPP_CONVENTION_OPENCV ? 0.5 : 1);
}

// Upside down, and half a pixel to the side.
inline void warp(Trial &trial) {
    const Image &src = trial.source<Npp32f>(samplable({trial.size.width + 1, trial.size.height}));
    const Image &dst = trial.output<Npp32f>(trial.size);
    const double bottom = src.size.height - 1, back[2][3] = {{1, 0, 0.5}, {0, -1, bottom}};
    trial.run([&] {
        return nppiWarpAffineBack_32f_C1R_Ctx(src.row<Npp32f>(), src.size, src.step, src.whole(), dst.row<Npp32f>(),
                                              dst.step, dst.whole(), back, NPPI_INTER_LINEAR, ctx);
    });
    trial.expect<Npp32f>(dst, [&](int x, int y) { return linear_sample<Npp32f>(src, x + 0.5, bottom - y); });
}

inline void remap(Trial &trial) {
    const NppiSize size = trial.size;
    const Image &src = trial.source(samplable(size)), &dst = trial.output(size);
    const Image &xs = trial.source_of<Npp32f>(size, 1, [&](int x, int) { return size.width - 1 - x; });
    const Image &ys = trial.source_of<Npp32f>(size, 1, [&](int, int y) { return size.height - 0.5 - y; });
    trial.run([&] {
        return nppiRemap_8u_C1R_Ctx(src.row(), src.size, src.step, src.whole(), xs.row<Npp32f>(), xs.step,
                                    ys.row<Npp32f>(), ys.step, dst.row(), dst.step, size, NPPI_INTER_LINEAR, ctx);
    });
    trial.expect(dst, [&](int x, int y) { return rounded_sample(src, xs.at<Npp32f>(x, y), ys.at<Npp32f>(x, y)); });
}

inline void sum(Trial &trial) {
    const Image &src = trial.source(trial.size), &scratch = reduction_scratch(trial), &got = trial.table<Npp64f>({-1});
    trial.run([&] { return nppiSum_8u_C1R_Ctx(src.row(), src.step, src.size, scratch.row(), got.row<Npp64f>(), ctx); });
    const std::vector<Npp64u> counts = counts_of_values(src);
    Npp64f wanted = 0;
    for (int value = 0; value < 256; ++value) wanted += static_cast<double>(value * counts[value]);
    CHECK(*got.row<Npp64f>() == wanted);
}

inline void place_of_maximum(Trial &trial) {
    const Image &src = trial.source(trial.size), &scratch = reduction_scratch(trial);
    const Image &maximum = trial.table<Npp8u>({0}), &place = trial.table<int>({-1, -1});
    const NppiPoint last{src.size.width - 1, src.size.height - 1};
    src.row(last.y)[last.x] = Trial::BRIGHTEST + 1;
    trial.run([&] {
        return nppiMaxIndx_8u_C1R_Ctx(src.row(), src.step, src.size, scratch.row(), maximum.row(), place.row<int>(),
                                      place.row<int>() + 1, ctx);
    });
    CHECK(*maximum.row() == Trial::BRIGHTEST + 1 && place.row<int>()[0] == last.x && place.row<int>()[1] == last.y);
}

inline void histogram(Trial &trial) {
    const Image &src = trial.source(trial.size), &got = trial.table(std::vector<Npp32s>(256, -1));
    size_t bytes;
    CHECK(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(src.size, 257, &bytes, ctx) == NPP_SUCCESS);
    const Image &scratch = trial.table(std::vector<Npp8u>(bytes));
    trial.run([&] {
        return nppiHistogramEven_8u_C1R_Ctx(src.row(), src.step, src.size, got.row<Npp32s>(), 257, 0, 256,
                                            scratch.row(), ctx);
    });
    const std::vector<Npp64u> wanted = counts_of_values(src);
    for (int value = 0; value < 256; ++value) CHECK(got.row<Npp32u>()[value] == wanted[value]);
}

inline void integral(Trial &trial) {
    const Image &src = trial.source(trial.size),
                &dst = trial.output<Npp32s>({trial.size.width + 1, trial.size.height + 1});
    trial.run(
        [&] { return nppiIntegral_8u32s_C1R_Ctx(src.row(), src.step, dst.row<Npp32s>(), dst.step, src.size, 0, ctx); });
    // Unsigned sums wrap as the result does.
    std::vector<Npp32u> columns(src.size.width);
    Npp32u along = 0;
    int rows_summed = 0;
    trial.expect<Npp32u>(dst, [&](int x, int y) {
        for (; rows_summed < y; ++rows_summed)
            std::transform(columns.begin(), columns.end(), src.row(rows_summed), columns.begin(), std::plus<Npp32u>());
        return along = x ? along + columns[x - 1] : 0;
    });
}

}  // namespace operations
