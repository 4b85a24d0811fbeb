// oxpp, by its C interface. It is loaded by its path, so that two builds can be timed in one run.

#include <dlfcn.h>
#include <oxpp.h>

#include <stdexcept>

#include "library.hpp"

namespace bench {
namespace {

// A call of the function, which owns copies of the variables that its arguments name.
#define BIND(function, ...) bind<decltype(function)>(#function, [=](auto *call) mutable { return call(__VA_ARGS__); })
#define NPP(function, ...) BIND(nppi##function##_Ctx, __VA_ARGS__, NppStreamContext{})

class Oxpp {
public:
    explicit Oxpp(const std::string &path) : library(dlopen(path.c_str(), RTLD_NOW)) {
        if (!library) throw std::runtime_error(dlerror());
    }

    void set_threads(int count) const {
        if (Call set = BIND(oxppSetNumThreads, count)) set();
    }

    Call prepare(const Job &job) const {
        for (auto family : {&Oxpp::pointwise, &Oxpp::colour, &Oxpp::filter, &Oxpp::geometry, &Oxpp::statistics})
            if (Call call = (this->*family)(job)) return call;
        return {};
    }

private:
    using enum Operation;

    // An image as NPP's arguments.
    struct View {
        Npp8u *u8;
        Npp16u *u16;
        Npp32f *f32;
        int step;
        NppiSize size;
        NppiRect all;

        explicit View(const Image &image)
            : u8(image.row()),
              u16(image.row<Npp16u>()),
              f32(image.row<Npp32f>()),
              step(image.step),
              size{image.width, image.height},
              all{0, 0, image.width, image.height} {}
    };

    template <class Function, class Caller>
    Call bind(const char *name, Caller caller) const {
        auto *function = reinterpret_cast<Function *>(dlsym(library, name));
        if (!function) return {};
        return [=]() mutable {
            if (int status = caller(function); status < 0)
                throw std::runtime_error(name + std::string(" returned ") + std::to_string(status));
        };
    }

    Call pointwise(const Job &job) const {
        View a(job.src), b(job.other), d(job.dst);
        Planes planes = Planes::full(job.dst);
        std::array order{2, 1, 0};
        switch (job.operation) {
        case Sqrt: return NPP(Sqrt_32f_C1R, a.f32, a.step, d.f32, d.step, a.size);
        case Add: return NPP(Add_8u_C3RSfs, a.u8, a.step, b.u8, b.step, d.u8, d.step, a.size, 0);
        case Mul: return NPP(Mul_16u_C1RSfs, a.u16, a.step, b.u16, b.step, d.u16, d.step, a.size, 16);
        case Div: return NPP(Div_8u_C1RSfs, b.u8, b.step, a.u8, a.step, d.u8, d.step, a.size, 0);
        case Exp: return NPP(Exp_32f_C1R, a.f32, a.step, d.f32, d.step, a.size);
        case AbsDiff: return NPP(AbsDiff_8u_C3R, a.u8, a.step, b.u8, b.step, d.u8, d.step, a.size);
        case Compare: return NPP(Compare_32f_C1R, a.f32, a.step, b.f32, b.step, d.u8, d.step, a.size, NPP_CMP_LESS);
        case Convert: return NPP(Convert_32f8u_C3R, a.f32, a.step, d.u8, d.step, a.size, NPP_RND_NEAR);
        case Split: return NPP(Copy_8u_C3P3R, a.u8, a.step, planes.data, d.step, a.size);
        case Swap: return NPP(SwapChannels_8u_C3R, a.u8, a.step, d.u8, d.step, a.size, order.data());
        default: return {};
        }
    }

    Call colour(const Job &job) const {
        View a(job.src), d(job.dst);
        Planes nv12 = Planes::nv12(job.src), from = Planes::i420(job.src), to = Planes::i420(job.dst);
        switch (job.operation) {
        case Nv12ToRgb: return NPP(NV12ToRGB_709CSC_8u_P2C3R, nv12.data, a.step, d.u8, d.step, d.size);
        case I420ToRgb: return NPP(YCbCr420ToRGB_8u_P3C3R, from.data, from.step, d.u8, d.step, d.size);
        case RgbToI420: return NPP(RGBToYCbCr420_8u_C3P3R, a.u8, a.step, to.data, to.step, a.size);
        case RgbToAnalogueYuv: return NPP(RGBToYUV420_8u_C3P3R, a.u8, a.step, to.data, to.step, a.size);
        case Grey: return NPP(RGBToGray_8u_C3C1R, a.u8, a.step, d.u8, d.step, a.size);
        case Hsv: return NPP(RGBToHSV_8u_C3R, a.u8, a.step, d.u8, d.step, a.size);
        case Lookup: {
            const int count = job.side;
            std::vector<float> levels, values;
            for (int i = 0; i < count; i++) levels.push_back(4.f * i / (count - 1)), values.push_back(i * i);
            return NPP(LUT_Linear_32f_C1R, a.f32, a.step, d.f32, d.step, a.size, values.data(), levels.data(), count);
        }
        default: return {};
        }
    }

    Call filter(const Job &job) const {
        View a(job.src), d(job.dst);
        const bool real = job.source.type == Type::F32;
        const int side = job.side, divisor = job.divisor();
        const float sigma = float(job.sigma());
        const NppiSize window{side, side};
        const NppiPoint origin{0, 0}, centre{side / 2, side / 2};
        const auto gauss = job.gauss_taps(), taps = job.real_taps();
        const auto whole = job.whole_taps();
        const auto disc = job.disc();
        std::array noise{WIENER_NOISE};
        const Image scratch({4096, 256}, U8C1);
        constexpr NppiBorderType edge = NPP_BORDER_REPLICATE;
#define IMAGES(type) a.type, a.step, a.size, origin, d.type, d.step, d.size
        switch (job.operation) {
        case RowFilter: return NPP(FilterRowBorder_32f_C1R, IMAGES(f32), gauss.data(), side, side / 2, edge);
        case Gauss:
            return real ? NPP(FilterGaussAdvancedBorder_32f_C1R, IMAGES(f32), side, gauss.data(), edge)
                        : NPP(FilterGaussAdvancedBorder_8u_C3R, IMAGES(u8), side, gauss.data(), edge);
        case FixedGauss: return NPP(FilterGaussBorder_8u_C3R, IMAGES(u8), NPP_MASK_SIZE_5_X_5, edge);
        case Binomial:
        case Convolve:
            return real ? NPP(FilterBorder_32f_C1R, IMAGES(f32), taps.data(), window, centre, edge)
                        : NPP(FilterBorder_8u_C3R, IMAGES(u8), whole.data(), window, centre, divisor, edge);
        case Box:
            return real ? NPP(FilterBoxBorder_32f_C1R, IMAGES(f32), window, centre, edge)
                        : NPP(FilterBoxBorder_8u_C1R, IMAGES(u8), window, centre, edge);
        case Sobel:
            return NPP(FilterSobelHorizBorder_8u16s_C1R, a.u8, a.step, a.size, origin,
                       reinterpret_cast<Npp16s *>(d.u16), d.step, d.size, NPP_MASK_SIZE_3_X_3, edge);
        case Median:
            return real ? NPP(FilterMedianBorder_32f_C1R, IMAGES(f32), window, centre, scratch.data, edge)
                        : NPP(FilterMedianBorder_8u_C1R, IMAGES(u8), window, centre, scratch.data, edge);
        case Max: return NPP(FilterMaxBorder_8u_C1R, IMAGES(u8), window, centre, edge);
        case ErodeDisc: return NPP(ErodeBorder_8u_C1R, IMAGES(u8), disc.data(), window, centre, edge);
        case Unsharp:
            return NPP(FilterUnsharpBorder_8u_C1R, a.u8, a.step, origin, d.u8, d.step, d.size, side / 2, sigma,
                       UNSHARP_WEIGHT, 0, edge, scratch.data);
        case Wiener: return NPP(FilterWienerBorder_8u_C1R, IMAGES(u8), window, centre, noise.data(), edge);
        case Bilateral:
            return NPP(FilterBilateralGaussBorder_8u_C3R, IMAGES(u8), side / 2, 1,
                       BILATERAL_RANGE_SIGMA * BILATERAL_RANGE_SIGMA, sigma * sigma, edge);
        case AdaptiveThreshold:
            return NPP(FilterThresholdAdaptiveBoxBorder_8u_C1R, IMAGES(u8), window, ADAPTIVE_DELTA, 255, 0, edge);
        case PyramidUp: return NPP(FilterGaussPyramidLayerUpBorder_8u_C3R, IMAGES(u8), 2, side, gauss.data(), edge);
        case PyramidDown: return NPP(FilterGaussPyramidLayerDownBorder_8u_C3R, IMAGES(u8), 2, side, gauss.data(), edge);
        default: return {};
        }
#undef IMAGES
    }

    Call geometry(const Job &job) const {
        View a(job.src), d(job.dst);
        const int filter = int(job.filter);
        const int mode = std::array{NPPI_INTER_LINEAR, NPPI_INTER_CUBIC, NPPI_INTER_LANCZOS, NPPI_INTER_SUPER}[filter];
        switch (job.operation) {
        case Transpose: return NPP(Transpose_8u_C1R, a.u8, a.step, d.u8, d.step, a.size);
        case Resize:
            return job.source.type == Type::F32
                       ? NPP(Resize_32f_C1R, a.f32, a.step, a.size, a.all, d.f32, d.step, d.size, d.all, mode)
                       : NPP(Resize_8u_C3R, a.u8, a.step, a.size, a.all, d.u8, d.step, d.size, d.all, mode);
        case ResizeAsOpenCv:
        case ResizeAntialiased: {
            auto channels = OxppChannels(job.source.channels);
            OxppImage src{a.u8, a.step, a.size.width, a.size.height, OXPP_ELEMENT_U8, channels};
            OxppImage dst{d.u8, d.step, d.size.width, d.size.height, OXPP_ELEMENT_U8, channels};
            OxppResizeAsSettings settings{
                job.operation == ResizeAsOpenCv ? OXPP_CONVENTION_OPENCV : OXPP_CONVENTION_PILLOW,
                std::array{OXPP_INTERPOLATION_LINEAR, OXPP_INTERPOLATION_CUBIC, OXPP_INTERPOLATION_LANCZOS,
                           OXPP_INTERPOLATION_AREA}[filter]};
            return BIND(oxppResizeAs, &src, &dst, &settings, nullptr);
        }
        case Warp: {
            auto m = job.turn();
            const double matrix[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
            return NPP(WarpAffine_8u_C3R, a.u8, a.size, a.step, a.all, d.u8, d.step, d.all, matrix, mode);
        }
        case Remap: {
            auto maps = job.barrel_maps();
            return NPP(Remap_8u_C3R, a.u8, a.size, a.step, a.all, maps[0].row<float>(), maps[0].step,
                       maps[1].row<float>(), maps[1].step, d.u8, d.step, d.size, mode);
        }
        default: return {};
        }
    }

    Call statistics(const Job &job) const {
        View a(job.src), b(job.other), d(job.dst);
        auto *reals = job.dst.row<Npp64f>();
        auto *counts = job.dst.row<Npp32s>();
        const Image scratch({4096, 256}, U8C1);
        NppiPoint lowest{}, highest{};
        switch (job.operation) {
        case Sum: return NPP(Sum_8u_C1R, a.u8, a.step, a.size, scratch.data, reals);
        case MeanStdDev:
            return job.source.type == Type::F32
                       ? NPP(Mean_StdDev_32f_C1R, a.f32, a.step, a.size, scratch.data, reals, reals + 1)
                       : NPP(Mean_StdDev_8u_C1R, a.u8, a.step, a.size, scratch.data, reals, reals + 1);
        case MinMax: return NPP(MinMax_8u_C1R, a.u8, a.step, a.size, d.u8, d.u8 + 1, scratch.data);
        case MinMaxIndex:
            return NPP(MinMaxIndx_32f_C1R, a.f32, a.step, a.size, d.f32, d.f32 + 1, &lowest, &highest, scratch.data);
        case L2: return NPP(NormDiff_L2_8u_C1R, a.u8, a.step, b.u8, b.step, a.size, reals, scratch.data);
        case Histogram: return NPP(HistogramEven_8u_C1R, a.u8, a.step, a.size, counts, 257, 0, 256, scratch.data);
        case Integral: return NPP(Integral_8u32s_C1R, a.u8, a.step, counts, d.step, a.size, 0);
        default: return {};
        }
    }

    void *library;
};

}  // namespace

Library load_oxpp(const std::string &name, const std::string &path) {
    auto oxpp = std::make_shared<Oxpp>(path);
    return {name, [=](const Job &job) { return oxpp->prepare(job); }, [=](int count) { oxpp->set_threads(count); }};
}

}  // namespace bench
