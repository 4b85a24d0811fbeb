#include <opencv2/cudaarithm/spectra.hpp>

#include "../call.hpp"

namespace cv::cuda {

using bridge::Call;
using bridge::Image;

namespace {

Image real_or_complex(const Image& image) { return image.channels() == 2 ? image.complex() : image; }

bool has_no_gaps(const Image& image) {
    return image.size().height == 1 || image.step() == size_t(image.size().width) * CV_ELEM_SIZE(image.type());
}

// The same pixels in that shape, which has their number. There must be no gaps between them.
Image with_shape(const Image& image, Size size) {
    return {image.data(), size_t(size.width) * CV_ELEM_SIZE(image.type()), size, image.type()};
}

// A temporary of that size and type without gaps.
Image gapless_like(const Image& image, Call& call) {
    return with_shape(call.temporary({image.size().area(), 1}, image.type()), image.size());
}

// All its pixels as one row, which is a copy if there are gaps between them.
Image in_one_row(const Image& image, Call& call) {
    const Image gapless = has_no_gaps(image) ? image : gapless_like(image, call);
    if (!has_no_gaps(image)) bridge::transfer(image, gapless, call.stream());
    return with_shape(gapless, {image.size().area(), 1});
}

class FourierTransform final : public DFT {
public:
    FourierTransform(Size size, int flags)
        : size_(size), from_real_(!(flags & DFT_COMPLEX_INPUT)), to_real_(flags & DFT_REAL_OUTPUT),
          is_column_(size.width == 1 && size.height > 1 && !(flags & DFT_ROWS)) {
        if (size.empty()) CV_Error(Error::StsBadSize, "a transform's size must be positive");
        if (flags & DFT_COMPLEX_OUTPUT) CV_Error(Error::StsBadFlag, "cv::cuda does not take DFT_COMPLEX_OUTPUT");
        if (from_real_ && to_real_) CV_Error(Error::StsBadFlag, "DFT_REAL_OUTPUT needs a complex source");
        settings_.inverse = to_real_ || (!from_real_ && (flags & DFT_INVERSE));
        settings_.each_row = (flags & DFT_ROWS) != 0;
        if (flags & DFT_SCALE) settings_.scale = float(1 / (double(size.width) * size.height));
    }

    void compute(InputArray image, OutputArray result, Stream& stream) override {
        Call call(stream);
        const Image from = source(call.input(image), call);
        const Size size = from_real_ ? half() : size_;
        const int type = to_real_ ? CV_32FC1 : CV_32FC2;
        // A temporary ROI cannot be made anew, so it is filled where it is.
        if (result.isGpuMat() && !result.fixedSize()) createContinuous(size, type, result);
        const Image to = call.output(result, size, type);
        // Such a ROI, or an array on the host, can have gaps.
        const Image gapless = !is_column_ || has_no_gaps(to) ? to : gapless_like(to, call);
        const Image rows = is_column_ ? with_shape(gapless, {size.height, 1}) : to;
        bridge::check(oxppDft(real_or_complex(from), real_or_complex(rows), &settings_, call.stream()));
        if (gapless.data() != to.data()) bridge::transfer(gapless, to, call.stream());
        call.finish();
    }

private:
    // The size of a real image's spectrum.
    Size half() const { return is_column_ ? Size(1, size_.height / 2 + 1) : Size(size_.width / 2 + 1, size_.height); }

    // The part that is transformed, with a column as a row.
    Image source(const Image& given, Call& call) const {
        CV_CheckTypeEQ(given.type(), from_real_ ? CV_32FC1 : CV_32FC2, "the source must be CV_32FC1, or complex CV_32FC2");
        const Size size = given.size(), wanted = to_real_ ? half() : size_;
        if (size != wanted && size != size_)
            CV_Error_(Error::StsUnmatchedSizes,
                      ("the source is %dx%d, and the transform takes %dx%d", size.width, size.height, wanted.width, wanted.height));
        const Image part = given.part({{}, wanted});
        return is_column_ ? in_one_row(part, call) : part;
    }

    const Size size_;
    const bool from_real_, to_real_, is_column_;
    OxppDftSettings settings_ = oxppDftDefaults();
};

class TemplateConvolution final : public Convolution {
public:
    void convolve(InputArray image, InputArray templ, OutputArray result, bool ccorr, Stream& stream) override {
        Call call(stream);
        const Image from = call.input(image), taps = call.input(templ);
        CV_CheckTypeEQ(from.type(), CV_32FC1, "the image must be CV_32FC1");
        CV_CheckTypeEQ(taps.type(), CV_32FC1, "the template must be CV_32FC1");
        const Size window = taps.size(), size = from.size() - window + Size(1, 1);
        if (size.empty()) CV_Error(Error::StsBadSize, "the template must not be larger than the image");
        const Image to = call.output(result, size, CV_32FC1);
        const NppiSize mask{window.width, window.height};
        const NppiPoint anchor = ccorr ? NppiPoint{window.width - 1, window.height - 1} : NppiPoint{0, 0};
        const Image row = in_one_row(ccorr ? turned_round(taps, call) : taps, call);
        OxppConvolveSettings settings = oxppConvolveDefaults();
        settings.border.rule = OXPP_BORDER_CONSTANT;
        call.finish(oxppConvolve(from, {0, 0}, to, row, mask, anchor, 1, &settings, call.stream()));
    }

private:
    // A correlation is the convolution with these.
    static Image turned_round(const Image& taps, Call& call) {
        const Image turned = gapless_like(taps, call);
        const OxppMirrorSettings settings{OXPP_FLIP_BOTH};
        bridge::check(oxppMirror(taps, turned, &settings, call.stream()));
        return turned;
    }
};

}  // namespace

void gemm(InputArray src1, InputArray src2, double alpha, InputArray src3, double beta, OutputArray dst, int flags, Stream& stream) {
    Call call(stream);
    const Image a = call.input(src1), b = call.input(src2), c = call.optional_input(src3);
    const bool is_float = a.depth() == CV_32F || a.depth() == CV_64F;
    CV_CheckType(a.type(), is_float && a.channels() <= 2, "matrices must be one or two channels of CV_32F or CV_64F");
    OxppGemmSettings settings = oxppGemmDefaults();
    settings.alpha = alpha;
    settings.beta = beta;
    settings.transposes_a = (flags & GEMM_1_T) != 0;
    settings.transposes_b = (flags & GEMM_2_T) != 0;
    settings.transposes_c = (flags & GEMM_3_T) != 0;
    const Size size(settings.transposes_b ? b.size().height : b.size().width, settings.transposes_a ? a.size().width : a.size().height);
    const Image to = real_or_complex(call.output(dst, size, a.type()));
    call.finish(oxppGemm(real_or_complex(a), real_or_complex(b), c.empty() ? c : real_or_complex(c), to, &settings, call.stream()));
}

void mulSpectrums(InputArray src1, InputArray src2, OutputArray dst, int flags, bool conjB, Stream& stream) {
    mulAndScaleSpectrums(src1, src2, dst, flags, 1, conjB, stream);
}

void mulAndScaleSpectrums(InputArray src1, InputArray src2, OutputArray dst, int, float scale, bool conjB, Stream& stream) {
    Call call(stream);
    const Image a = call.input(src1).complex(), b = call.input(src2).complex();
    CV_CheckTypeEQ(a.type(), CV_32FC2, "spectra must be CV_32FC2");
    OxppMulSpectraSettings settings = oxppMulSpectraDefaults();
    settings.conjugates = conjB;
    settings.scale = scale;
    call.finish(oxppMulSpectra(a, b, call.output(dst, a.size(), a.type()).complex(), &settings, call.stream()));
}

void dft(InputArray src, OutputArray dst, Size dft_size, int flags, Stream& stream) {
    FourierTransform(dft_size, src.channels() == 2 ? flags | DFT_COMPLEX_INPUT : flags).compute(src, dst, stream);
}

Ptr<DFT> createDFT(Size dft_size, int flags) { return makePtr<FourierTransform>(dft_size, flags); }

Ptr<Convolution> createConvolution(Size) { return makePtr<TemplateConvolution>(); }

}  // namespace cv::cuda
