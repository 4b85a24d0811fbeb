#include <nppi_statistics_functions.h>

#include <opencv2/cudaimgproc/histograms.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace histograms {
namespace {

OxppImage described(const Image& image) { return *static_cast<const OxppImage*>(image); }

OxppImage counts(Call& call, OutputArray array, int bins) {
    CV_CheckGT(bins, 0, "a histogram needs at least one bin");
    return described(call.output(array, {bins, 1}, CV_32SC1));
}

OxppImage levels(Call& call, InputArray array) {
    const Image row = call.input(array);
    CV_CheckEQ(row.size().height, 1, "the levels must be one row");
    return described(row);
}

Image source(Call& call, InputArray array, int channels) {
    const Image image = call.input(array);
    CV_CheckEQ(image.channels(), channels, "there must be a histogram for each channel");
    return image;
}

class TileEqualizer final : public CLAHE {
public:
    TileEqualizer(double clip_limit, Size grid) : clip_limit_(clip_limit), grid_(grid) {}

    void apply(InputArray src, OutputArray dst) override { apply(src, dst, Stream::Null()); }

    void apply(InputArray src, OutputArray dst, Stream& stream) override {
        if (grid_.empty()) CV_Error(Error::StsBadArg, "the grid needs at least one tile");
        Call call(stream);
        const Image from = call.input(src);
        const Size size = from.size();
        // If either side is no multiple of the grid, both grow.
        const size_t growth = size.width % grid_.width != 0 || size.height % grid_.height != 0;
        const OxppClaheSettings settings{std::max(clip_limit_, 0.0), {size_t(grid_.width), size_t(grid_.height)},
                                         {size.width / grid_.width + growth, size.height / grid_.height + growth}};
        call.finish(oxppClahe(from, call.output(dst, size, from.type()), &settings, call.stream()));
    }

    void setClipLimit(double clip_limit) override { clip_limit_ = clip_limit; }
    double getClipLimit() const override { return clip_limit_; }
    void setTilesGridSize(Size grid) override { grid_ = grid; }
    Size getTilesGridSize() const override { return grid_; }
    // Each call has tables of its own.
    void collectGarbage() override {}

#if CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 13
    void setBitShift(int shift) override { CV_CheckEQ(shift, 0, "cv::cuda's CLAHE has no bit shift"); }
    int getBitShift() const override { return 0; }
#endif

private:
    double clip_limit_;
    Size grid_;
};

}  // namespace
}  // namespace histograms

void calcHist(InputArray src, OutputArray hist, Stream& stream) { cuda::calcHist(src, noArray(), hist, stream); }

void calcHist(InputArray src, InputArray mask, OutputArray hist, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), chosen = call.mask(mask, from.size());
    CV_CheckTypeEQ(from.type(), CV_8UC1, "calcHist takes one channel of bytes");
    const double lower = 0, upper = 256;
    const OxppImage counts = histograms::counts(call, hist, 256);
    call.finish(oxppHistogramEvenMasked(from, chosen, &lower, &upper, &counts, nullptr, call.stream()));
}

void equalizeHist(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    call.finish(oxppEqualizeHistogram(from, call.output(dst, from.size(), from.type()), call.stream()));
}

Ptr<cuda::CLAHE> createCLAHE(double clip_limit, Size grid) { return makePtr<histograms::TileEqualizer>(clip_limit, grid); }

void evenLevels(OutputArray levels, int count, int lower, int upper, Stream& stream) {
    CV_CheckGE(count, 2, "a bin needs two levels");
    Mat values(1, count, CV_32SC1);
    check(nppiEvenLevelsHost_32s(values.ptr<int>(), count, lower, upper));
    Call call(stream);
    transfer(image_of(values), call.output(levels, values.size(), CV_32SC1), call.stream());
    call.finish();
}

void histEven(InputArray src, OutputArray hist, int bins, int lower_level, int upper_level, Stream& stream) {
    Call call(stream);
    const Image from = histograms::source(call, src, 1);
    const OxppImage counts = histograms::counts(call, hist, bins);
    double lower = lower_level, upper = upper_level;
    const OxppHistogramEvenSettings settings{from.depth() == CV_8U ? OXPP_BIN_SPACING_ROUNDED_UP : OXPP_BIN_SPACING_WIDER_FIRST};
    // cv::cuda counts the upper level of bytes too. Where no bin reaches it, it writes beyond the last.
    if (from.depth() == CV_8U && upper_level <= UCHAR_MAX && int64(upper - lower) % bins != 0) ++upper;
    call.finish(oxppHistogramEven(from, &lower, &upper, &counts, &settings, call.stream()));
}

void histEven(InputArray src, GpuMat hist[4], int bins[4], int lower_levels[4], int upper_levels[4], Stream& stream) {
    Call call(stream);
    const Image from = histograms::source(call, src, 4);
    OxppImage counts[4];
    for (int c = 0; c < 4; ++c) counts[c] = histograms::counts(call, hist[c], bins[c]);
    const Vec4d lower = Vec4i(lower_levels), upper = Vec4i(upper_levels);
    const OxppHistogramEvenSettings settings{OXPP_BIN_SPACING_WIDER_FIRST};
    call.finish(oxppHistogramEven(from, lower.val, upper.val, counts, &settings, call.stream()));
}

void histRange(InputArray src, OutputArray hist, InputArray given_levels, Stream& stream) {
    Call call(stream);
    const Image from = histograms::source(call, src, 1);
    const OxppImage levels = histograms::levels(call, given_levels), counts = histograms::counts(call, hist, levels.width - 1);
    call.finish(oxppHistogramRange(from, &levels, &counts, call.stream()));
}

void histRange(InputArray src, GpuMat hist[4], const GpuMat given_levels[4], Stream& stream) {
    Call call(stream);
    const Image from = histograms::source(call, src, 4);
    OxppImage levels[4], counts[4];
    for (int c = 0; c < 4; ++c) levels[c] = histograms::levels(call, given_levels[c]);
    for (int c = 0; c < 4; ++c) counts[c] = histograms::counts(call, hist[c], levels[c].width - 1);
    call.finish(oxppHistogramRange(from, levels, counts, call.stream()));
}

}  // namespace cv::cuda
