// Intel IPP's form of each workload. NPP follows IPP's interface, so most arguments carry over.

#include <ipp.h>

#include <stdexcept>

#include "library.hpp"

namespace bench {
namespace {

using enum Operation;

void check(IppStatus status) {
    if (status < 0) throw std::runtime_error(std::string("IPP: ") + ippGetStatusString(status));
}

#define IPP(function, ...) Call([=]() mutable { check(ippi##function(__VA_ARGS__)); })

// A table or work space. It becomes whichever pointer IPP asks for.
struct Memory {
    std::shared_ptr<void> bytes;

    explicit Memory(int size) : bytes(ippMalloc(size + 1), ippFree) {}
    template <class T>
    operator T *() const {
        return static_cast<T *>(bytes.get());
    }
};

// The same for an image's first pixel.
struct Pixels {
    void *data;

    template <class T>
    operator T *() const {
        return static_cast<T *>(data);
    }
};

Call prepare(const Job &job) {
    if (job.set != Set::Workloads) return {};
    const Pixels a{job.src.data}, b{job.other.data}, d{job.dst.data};
    const int from = job.src.step, to = job.dst.step, side = job.side;
    const IppiSize size{job.size.width, job.size.height}, result{job.dst.width, job.dst.height}, window{side, side};
    const IppiPoint origin{0, 0};
    const IppiRect all{0, 0, size.width, size.height};
    const Ipp8u black[3] = {};
    const Ipp32f zero[1] = {};
    const auto gauss = job.gauss_taps();
    constexpr IppiBorderType edge = ippBorderRepl;
    int spec_bytes = 0, work_bytes = 0;
    switch (job.operation) {
    case Sqrt: return IPP(Sqrt_32f_C1R, a, from, d, to, size);
    case Add: return IPP(Add_8u_C3RSfs, a, from, b, from, d, to, size, 0);
    case Mul: return IPP(Mul_16u_C1RSfs, a, from, b, from, d, to, size, 16);
    case Div: return IPP(Div_8u_C1RSfs, b, from, a, from, d, to, size, 0);
    case Exp: return IPP(Exp_32f_C1R, a, from, d, to, size);
    case AbsDiff: return IPP(AbsDiff_8u_C3R, a, from, b, from, d, to, size);
    case Compare: return IPP(Compare_32f_C1R, a, from, b, from, d, to, size, ippCmpLess);
    case Convert: return IPP(Convert_32f8u_C3R, a, from, d, to, size, ippRndNear);
    case Split: {
        Planes planes = Planes::full(job.dst);
        return IPP(Copy_8u_C3P3R, a, from, planes.data, to, size);
    }
    case Swap: return IPP(SwapChannels_8u_C3R, a, from, d, to, size, std::array{2, 1, 0}.data());
    case Transpose: return IPP(Transpose_8u_C1R, a, from, d, to, size);
    case RowFilter: {
        std::vector<float *> rows;
        for (int y = 0; y < size.height; y++) rows.push_back(job.dst.row<float>(y));
        check(ippiFilterRowBorderPipelineGetBufferSize_32f_C1R(size, side, &work_bytes));
        Memory work(work_bytes);
        return IPP(FilterRowBorderPipeline_32f_C1R, a, from, rows.data(), size, gauss.data(), side, side / 2, edge, 0,
                   work);
    }
    case Gauss: {
        check(ippiFilterSeparableGetSpecSize(window, ipp32f, 1, &spec_bytes));
        check(ippiFilterSeparableGetBufferSize(size, window, ipp32f, ipp32f, 1, &work_bytes));
        Memory spec(spec_bytes), work(work_bytes);
        check(ippiFilterSeparableInit_32f(gauss.data(), gauss.data(), window, ipp32f, 1, spec));
        return IPP(FilterSeparable_32f_C1R, a, from, d, to, size, edge, 0, spec, work);
    }
    case FixedGauss: {
        check(ippiFilterGaussianGetBufferSize(size, side, ipp8u, 3, &spec_bytes, &work_bytes));
        Memory spec(spec_bytes), work(work_bytes);
        check(ippiFilterGaussianInit(size, side, float(job.sigma()), edge, ipp8u, 3, spec, work));
        return IPP(FilterGaussianBorder_8u_C3R, a, from, d, to, size, const_cast<Ipp8u *>(black), spec, work);
    }
    case Convolve: {
        const bool real = job.source.type == Type::F32;
        check(ippiFilterBorderGetSize(window, size, real ? ipp32f : ipp8u, real ? ipp32f : ipp16s, job.source.channels,
                                      &spec_bytes, &work_bytes));
        Memory spec(spec_bytes), work(work_bytes);
        if (real) {
            check(ippiFilterBorderInit_32f(job.real_taps().data(), window, ipp32f, 1, ippRndZero, spec));
            return IPP(FilterBorder_32f_C1R, a, from, d, to, size, edge, zero, spec, work);
        }
        auto whole = job.whole_taps();
        std::vector<Ipp16s> taps(whole.begin(), whole.end());
        check(ippiFilterBorderInit_16s(taps.data(), window, job.divisor(), ipp8u, 3, ippRndZero, spec));
        return IPP(FilterBorder_8u_C3R, a, from, d, to, size, edge, black, spec, work);
    }
    case Box: {
        check(ippiFilterBoxBorderGetBufferSize(size, window, ipp8u, 1, &work_bytes));
        Memory work(work_bytes);
        return IPP(FilterBoxBorder_8u_C1R, a, from, d, to, size, window, edge, black, work);
    }
    case Sobel: {
        check(ippiFilterSobelHorizBorderGetBufferSize(size, ippMskSize3x3, ipp8u, ipp16s, 1, &work_bytes));
        Memory work(work_bytes);
        return IPP(FilterSobelHorizBorder_8u16s_C1R, a, from, d, to, size, ippMskSize3x3, edge, 0, work);
    }
    case Median: {
        check(ippiFilterMedianBorderGetBufferSize(size, window, ipp8u, 1, &work_bytes));
        Memory work(work_bytes);
        return IPP(FilterMedianBorder_8u_C1R, a, from, d, to, size, window, edge, 0, work);
    }
    case Max: {
        check(ippiFilterMaxBorderGetBufferSize(size, window, ipp8u, 1, &work_bytes));
        Memory work(work_bytes);
        return IPP(FilterMaxBorder_8u_C1R, a, from, d, to, size, window, edge, 0, work);
    }
    case Nv12ToRgb: {
        // It has only BT.601's weights, which are as much work.
        Planes planes = Planes::nv12(job.src);
        return IPP(YCbCr420ToRGB_8u_P2C3R, planes.data[0], from, planes.data[1], from, d, to, size);
    }
    case RgbToAnalogueYuv: {
        Planes planes = Planes::i420(job.dst);
        return IPP(RGBToYUV420_8u_C3P3R, a, from, planes.data, planes.step, size);
    }
    case Grey: return IPP(RGBToGray_8u_C3C1R, a, from, d, to, size);
    case Hsv: return IPP(RGBToHSV_8u_C3R, a, from, d, to, size);
    case Resize: {
        const bool real = job.source.type == Type::F32;
        const auto mode = real ? ippLinear : job.filter == Filter::Cubic ? ippCubic : ippSuper;
        check((real ? ippiResizeGetSize_32f : ippiResizeGetSize_8u)(size, result, mode, 0, &spec_bytes, &work_bytes));
        Memory spec(spec_bytes);
        check(real               ? ippiResizeLinearInit_32f(size, result, spec)
              : mode == ippCubic ? ippiResizeCubicInit_8u(size, result, 0, 0.5f, spec, Memory(work_bytes))
                                 : ippiResizeSuperInit_8u(size, result, spec));
        check((real ? ippiResizeGetBufferSize_32f : ippiResizeGetBufferSize_8u)(spec, result, job.source.channels,
                                                                                &work_bytes));
        Memory work(work_bytes);
        return real               ? IPP(ResizeLinear_32f_C1R, a, from, d, to, origin, result, edge, zero, spec, work)
               : mode == ippCubic ? IPP(ResizeCubic_8u_C3R, a, from, d, to, origin, result, edge, black, spec, work)
                                  : IPP(ResizeSuper_8u_C3R, a, from, d, to, origin, result, spec, work);
    }
    case Warp: {
        auto m = job.turn();
        const double matrix[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}}, outside[3] = {};
        check(ippiWarpAffineGetSize(size, size, ipp8u, matrix, ippLinear, ippWarpForward, ippBorderTransp, &spec_bytes,
                                    &work_bytes));
        Memory spec(spec_bytes);
        check(
            ippiWarpAffineLinearInit(size, size, ipp8u, matrix, ippWarpForward, 3, ippBorderTransp, outside, 0, spec));
        check(ippiWarpGetBufferSize(spec, size, &work_bytes));
        Memory work(work_bytes);
        return IPP(WarpAffineLinear_8u_C3R, a, from, d, to, origin, size, spec, work);
    }
    case Remap: {
        auto maps = job.barrel_maps();
        return IPP(Remap_8u_C3R, a, size, from, all, maps[0].row<float>(), maps[0].step, maps[1].row<float>(),
                   maps[1].step, d, to, size, IPPI_INTER_LINEAR);
    }
    case MeanStdDev: return IPP(Mean_StdDev_32f_C1R, a, from, size, d, static_cast<double *>(d) + 1);
    case MinMaxIndex: {
        IppiPoint lowest{}, highest{};
        return IPP(MinMaxIndx_32f_C1R, a, from, size, d, static_cast<float *>(d) + 1, &lowest, &highest);
    }
    case Histogram: {
        int levels = 257;
        float low = 0, high = 256;
        check(ippiHistogramGetBufferSize(ipp8u, size, &levels, 1, 1, &spec_bytes, &work_bytes));
        Memory spec(spec_bytes), work(work_bytes);
        check(ippiHistogramUniformInit(ipp8u, &low, &high, &levels, 1, spec));
        return IPP(Histogram_8u_C1R, a, from, size, d, spec, work);
    }
    case Integral: return IPP(Integral_8u32s_C1R, a, from, d, to, size, 0);
    default: return {};
    }
}

const Listing listing(general_peers, {"IPP " IPP_VERSION_STR, prepare});

}  // namespace
}  // namespace bench
