// Sums, norms, extremes and counts of whole images.
#include <algorithm>
#include <cstring>
#include <opencv2/cudaarithm/reductions.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace reductions {
namespace {

bool holds_integers(const Image& image) { return image.depth() <= CV_32S; }

// Narrow integers are reported as ints.
int reported_depth(const Image& image) { return holds_integers(image) ? CV_32S : image.depth(); }

Image one_channel(const Image& image) {
    CV_CheckEQ(image.channels(), 1, "the image must have one channel");
    return image;
}

// One result of a row or a column of them.
Image result(const Image& results, int index) {
    return results.empty() ? results : results.part({results.size().width > 1 ? Point(index, 0) : Point(0, index), Size(1, 1)});
}

// Runs `work(call, results)` in the null stream, and waits for `count` doubles.
template <class Work>
void fetch(double* values, int count, Work work) {
    Call call(Stream::Null());
    Mat on_host(1, count, CV_64F, values);
    call.finish(work(call, call.output(on_host, on_host.size(), CV_64F)));
}

OxppNormSettings norm_settings(OxppNorm norm) {
    OxppNormSettings settings = oxppNormDefaults();
    settings.norm = norm;
    return settings;
}

OxppNormSettings norm_settings_of(int type) {
    CV_Check(type, type == NORM_INF || type == NORM_L1 || type == NORM_L2, "the norm must be NORM_INF, NORM_L1 or NORM_L2");
    return norm_settings(type == NORM_INF ? OXPP_NORM_INF : type == NORM_L1 ? OXPP_NORM_L1 : OXPP_NORM_L2);
}

enum class Terms { values, magnitudes, squares };

void add_up(Terms terms, InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), chosen = call.mask(mask, from.size());
    CV_CheckLE(from.channels(), 4, "a sum takes at most four channels");
    const Image to = call.output(dst, {1, 1}, CV_64FC(from.channels())).flat();
    if (terms == Terms::values) return call.finish(oxppSumMasked(from, chosen, to, nullptr, 0, call.stream()));
    const auto settings = norm_settings(terms == Terms::magnitudes ? OXPP_NORM_L1 : OXPP_NORM_L2_SQUARED);
    call.finish(oxppNorm(from, chosen, to, &settings, nullptr, 0, call.stream()));
}

Scalar added_up(Terms terms, InputArray src, InputArray mask) {
    Scalar sums;
    // More channels are refused before anything is written.
    Mat on_host(1, 1, CV_64FC(src.channels()), sums.val);
    add_up(terms, src, on_host, mask, Stream::Null());
    return sums;
}

NppStatus find_extremes(Call& call, const Image& from, const Image& chosen, const Image& values, const Image& places) {
    return oxppMinMaxIndicesMasked(one_channel(from), chosen, result(values, 0), result(places, 0), result(values, 1),
                                   result(places, 1), nullptr, 0, call.stream());
}

}  // namespace
}  // namespace reductions

double norm(InputArray src, int type, InputArray mask) {
    const auto settings = reductions::norm_settings_of(type);
    double value;
    reductions::fetch(&value, 1, [&](Call& call, const Image& to) {
        const Image from = call.input(src).flat();
        return oxppNorm(from, call.mask(mask, from.size()), to, &settings, nullptr, 0, call.stream());
    });
    return value;
}

void calcNorm(InputArray src, OutputArray dst, int type, InputArray mask, Stream& stream) {
    const auto settings = reductions::norm_settings_of(type);
    Call call(stream);
    const Image from = call.input(src).flat(), chosen = call.mask(mask, from.size());
    const Image to = call.output(dst, {1, 1}, type == NORM_INF ? reductions::reported_depth(from) : CV_64F);
    call.finish(oxppNorm(from, chosen, to, &settings, nullptr, 0, call.stream()));
}

double norm(InputArray src1, InputArray src2, int type) {
    const auto settings = reductions::norm_settings_of(type);
    double value;
    reductions::fetch(&value, 1, [&](Call& call, const Image& to) {
        const Image a = call.input(src1), b = call.input(src2);
        CV_CheckTypeEQ(a.type(), b.type(), "the images must have one type");
        return oxppNormDiff(a.flat(), b.flat(), nullptr, to, &settings, nullptr, 0, call.stream());
    });
    return value;
}

void calcNormDiff(InputArray src1, InputArray src2, OutputArray dst, int type, Stream& stream) {
    const auto settings = reductions::norm_settings_of(type);
    Call call(stream);
    const Image a = call.input(src1), b = call.input(src2);
    CV_CheckTypeEQ(a.type(), b.type(), "the images must have one type");
    const Image to = call.output(dst, {1, 1}, type != NORM_L2 && reductions::holds_integers(a) ? CV_32S : CV_64F);
    call.finish(oxppNormDiff(a.flat(), b.flat(), nullptr, to, &settings, nullptr, 0, call.stream()));
}

Scalar sum(InputArray src, InputArray mask) { return reductions::added_up(reductions::Terms::values, src, mask); }
Scalar absSum(InputArray src, InputArray mask) { return reductions::added_up(reductions::Terms::magnitudes, src, mask); }
Scalar sqrSum(InputArray src, InputArray mask) { return reductions::added_up(reductions::Terms::squares, src, mask); }

void calcSum(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    reductions::add_up(reductions::Terms::values, src, dst, mask, stream);
}

void calcAbsSum(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    reductions::add_up(reductions::Terms::magnitudes, src, dst, mask, stream);
}

void calcSqrSum(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    reductions::add_up(reductions::Terms::squares, src, dst, mask, stream);
}

void minMax(InputArray src, double* least, double* greatest, InputArray mask) {
    cuda::minMaxLoc(src, least, greatest, nullptr, nullptr, mask);
}

void findMinMax(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), chosen = call.mask(mask, from.size());
    call.finish(reductions::find_extremes(call, from, chosen, call.output(dst, {2, 1}, reductions::reported_depth(from)), {}));
}

void minMaxLoc(InputArray src, double* least, double* greatest, Point* least_place, Point* greatest_place, InputArray mask) {
    // The values, and then their indices as 64-bit integers, come in one transfer.
    double found[4];
    reductions::fetch(found, 4, [&](Call& call, const Image& to) {
        const Image from = reductions::one_channel(call.input(src));
        const auto row = [&](int index, OxppElement element) {
            return OxppImage{to.data() + index * sizeof(double), sizeof(double), 1, 1, element, OXPP_CHANNELS_C1};
        };
        const OxppImage values[] = {row(0, OXPP_ELEMENT_F64), row(1, OXPP_ELEMENT_F64)};
        const OxppImage indices[] = {row(2, OXPP_ELEMENT_I64), row(3, OXPP_ELEMENT_I64)};
        return oxppMinMaxIndicesMasked(from, call.mask(mask, from.size()), &values[0], least_place ? &indices[0] : nullptr,
                                       &values[1], greatest_place ? &indices[1] : nullptr, nullptr, 0, call.stream());
    });
    const auto place = [&](const double& bits) {
        int64 index;
        std::memcpy(&index, &bits, sizeof index);
        return index < 0 ? Point(-1, -1) : Point(int(index % src.cols()), int(index / src.cols()));
    };
    if (least) *least = found[0];
    if (greatest) *greatest = found[1];
    if (least_place) *least_place = place(found[2]);
    if (greatest_place) *greatest_place = place(found[3]);
}

void findMinMaxLoc(InputArray src, OutputArray values, OutputArray places, InputArray mask, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), chosen = call.mask(mask, from.size());
    const Image extremes = call.output(values, {1, 2}, reductions::reported_depth(from));
    call.finish(reductions::find_extremes(call, from, chosen, extremes, call.output(places, {1, 2}, CV_32S)));
}

int countNonZero(InputArray src) {
    int count;
    Mat on_host(1, 1, CV_32S, &count);
    cuda::countNonZero(src, on_host, Stream::Null());
    return count;
}

void countNonZero(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = reductions::one_channel(call.input(src));
    call.finish(oxppCountNonZero(from, call.output(dst, {1, 1}, CV_32S), nullptr, 0, call.stream()));
}

void meanStdDev(InputArray src, OutputArray dst, InputArray mask, Stream& stream) {
    Call call(stream);
    const Image from = reductions::one_channel(call.input(src)), chosen = call.mask(mask, from.size());
    const Image to = call.output(dst, {2, 1}, CV_64F), mean = reductions::result(to, 0), deviation = reductions::result(to, 1);
    call.finish(oxppMeanStdDev(from, chosen, mean, deviation, nullptr, nullptr, 0, call.stream()));
}

void meanStdDev(InputArray src, OutputArray dst, Stream& stream) { cuda::meanStdDev(src, dst, noArray(), stream); }

void meanStdDev(InputArray src, Scalar& mean, Scalar& deviation, InputArray mask) {
    const int channels = src.channels();
    CV_CheckLE(channels, 4, "meanStdDev takes at most four channels");
    double found[8];
    reductions::fetch(found, 2 * channels, [&](Call& call, const Image& to) {
        const Image from = call.input(src), means = to.part({0, 0, channels, 1}), deviations = to.part({channels, 0, channels, 1});
        return oxppMeanStdDev(from, call.mask(mask, from.size()), means, deviations, nullptr, nullptr, 0, call.stream());
    });
    mean = deviation = Scalar();
    std::copy_n(found, channels, mean.val);
    std::copy_n(found + channels, channels, deviation.val);
}

void meanStdDev(InputArray src, Scalar& mean, Scalar& deviation) { cuda::meanStdDev(src, mean, deviation, noArray()); }

}  // namespace cv::cuda
