#include <Simd/SimdLib.h>

#include <cmath>

#include "library.hpp"

namespace bench {
namespace {

using enum Operation;

std::shared_ptr<void> owned(void *plan) { return {plan, SimdRelease}; }

Call resize(const Job &job, SimdResizeMethodType method) {
    auto &a = job.src, &d = job.dst;
    auto plan =
        owned(SimdResizerInit(a.width, a.height, d.width, d.height, a.format.channels, SimdResizeChannelByte, method));
    return [&, plan] { SimdResizerRun(plan.get(), a.data, a.step, d.data, d.step); };
}

Call prepare(const Job &job) {
    auto &a = job.src, &b = job.other, &d = job.dst;
    auto &[w, h] = job.size;
    const int channels = a.format.channels;
    auto filter = [&](auto function) {
        return [&, function, channels] { function(a.data, a.step, w, h, channels, d.data, d.step); };
    };
    switch (job.operation) {
    case I420ToRgb:
        return [&, p = Planes::i420(a)] {
            SimdYuv420pToRgbV2(p.data[0], p.step[0], p.data[1], p.step[1], p.data[2], p.step[2], w, h, d.data, d.step,
                               SimdYuvBt601);
        };
    case RgbToI420:
        // It has this only for BGR, which is as much work.
        return [&, p = Planes::i420(d)] {
            SimdBgrToYuv420pV2(a.data, a.step, w, h, p.data[0], p.step[0], p.data[1], p.step[1], p.data[2], p.step[2],
                               SimdYuvBt601);
        };
    case Grey: return [&] { SimdRgbToGray(a.data, w, h, a.step, d.data, d.step); };
    case Swap: return [&] { SimdBgrToRgb(a.data, w, h, a.step, d.data, d.step); };
    case Split:
        return [&, p = Planes::full(d)] {
            SimdDeinterleaveBgr(a.data, a.step, w, h, p.data[0], d.step, p.data[1], d.step, p.data[2], d.step);
        };
    case Transpose:
        return [&] { SimdTransformImage(a.data, a.step, w, h, 1, SimdTransformTransposeRotate0, d.data, d.step); };
    case ResizeAsOpenCv:
        if (job.filter == Filter::Linear) return resize(job, SimdResizeMethodBilinear);
        return resize(job, job.filter == Filter::Cubic ? SimdResizeMethodBicubic : SimdResizeMethodArea);
    case Warp: {
        float matrix[6];
        std::ranges::copy(job.turn(), matrix);
        auto flags = SimdWarpAffineFlags(SimdWarpAffineInterpBilinear | SimdWarpAffineBorderTransparent);
        auto plan = owned(SimdWarpAffineInit(w, h, a.step, w, h, d.step, channels, matrix, flags, nullptr));
        return [&, plan] { SimdWarpAffineRun(plan.get(), a.data, d.data); };
    }
    case Binomial: return filter(SimdGaussianBlur3x3);
    case Gauss: {
        // It drops the taps below epsilon, so this gives it the case's number of them.
        float sigma = float(job.sigma()), epsilon = std::exp(-std::pow((job.side / 2 + 0.5f) / sigma, 2.f));
        auto plan = owned(SimdGaussianBlurInit(w, h, channels, &sigma, &epsilon));
        return [&, plan] { SimdGaussianBlurRun(plan.get(), a.data, a.step, d.data, d.step); };
    }
    case Box: return job.side == 3 ? filter(SimdMeanFilter3x3) : Call();
    case Median:
        return job.side > 5 ? Call() : filter(job.side == 3 ? SimdMedianFilterSquare3x3 : SimdMedianFilterSquare5x5);
    case Max: return [&] { SimdMaxFilterSquare3x3(a.data, a.step, w, h, 1, d.data, d.step, 1); };
    case Sobel: return [&] { SimdSobelDy(a.data, a.step, w, h, d.data, d.step); };
    case Sum:
        return [&] {
            std::uint64_t sum;
            SimdValueSum(a.data, a.step, w, h, &sum);
            *d.row<double>() = double(sum);
        };
    case MeanStdDev:
        return [&] {
            std::uint64_t sum, squares;
            SimdValueSquareSum(a.data, a.step, w, h, &sum, &squares);
            double count = double(w) * h, mean = d.row<double>()[0] = sum / count;
            d.row<double>()[1] = std::sqrt(squares / count - mean * mean);
        };
    case MinMax:
        return
            [&, mean = std::uint8_t()]() mutable { SimdGetStatistic(a.data, a.step, w, h, d.data, d.data + 1, &mean); };
    case L2:
        return [&] {
            std::uint64_t sum;
            SimdSquaredDifferenceSum(a.data, a.step, b.data, b.step, w, h, &sum);
            *d.row<double>() = std::sqrt(double(sum));
        };
    case Histogram: return [&] { SimdHistogram(a.data, w, h, a.step, d.row<std::uint32_t>()); };
    case Integral:
        return [&] {
            SimdIntegral(a.data, a.step, w, h, d.data, d.step, nullptr, 0, nullptr, 0, SimdPixelFormatInt32,
                         SimdPixelFormatNone);
        };
    default: return {};
    }
}

Call prepare_as_opencv(const Job &job) {
    bool linear = job.operation == ResizeAsOpenCv && job.filter == Filter::Linear;
    return linear ? resize(job, SimdResizeMethodBilinearOpenCv) : Call();
}

const Listing own(special_peers, {"Simd", prepare}), as_opencv(special_peers, {"Simd-OpenCv", prepare_as_opencv});

}  // namespace
}  // namespace bench
