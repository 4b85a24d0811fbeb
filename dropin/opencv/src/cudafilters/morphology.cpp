// Erosions, dilations, and the operations that are made of them.
#include <algorithm>
#include <optional>

#include "filter.hpp"

namespace cv::cuda::filters {

// A kernel, and how often it is applied.
class StructuringElement {
public:
    StructuringElement(InputArray kernel, Point anchor, int iterations) : passes_(iterations) {
        const Mat mask = kernel.empty() ? Mat(Mat::ones(3, 3, CV_8U)) : values_of(kernel, CV_8U);
        size_ = {mask.cols, mask.rows};
        anchor_ = anchor_in(size_, anchor);
        if (kernel.empty()) anchor_ = {1, 1};
        if (iterations > 0 && std::count(mask.data, mask.data + mask.total(), 0) > 0) {
            mask_.emplace(mask);
        } else {
            // A rectangle's passes are one pass of a larger one, whose time hardly grows with its size.
            const auto repeated = [&](int pixels) { return saturate_cast<int>(int64(pixels) * iterations + 1); };
            size_ = {repeated(size_.width - 1), repeated(size_.height - 1)};
            anchor_ = {repeated(anchor_.x) - 1, repeated(anchor_.y) - 1};
            passes_ = 1;
        }
        settings_ = window_settings(size_, anchor_, border_fill(BORDER_REFLECT_101));
    }

    Image erode(Call& call, const Image& from, const Image& to) const { return repeat(false, call, from, to); }
    Image dilate(Call& call, const Image& from, const Image& to) const { return repeat(true, call, from, to); }

private:
    // Passes take turns between `to` and a temporary, so that the last fills `to`. Only the first reads `from`.
    Image repeat(bool dilates, Call& call, Image from, const Image& to) const {
        const Image spare = passes_ > 1 ? call.temporary(to.size(), to.type()) : Image();
        const OxppMorphologySettings masked{settings_.border};
        for (int left = passes_; left > 0; --left) {
            const Image& next = left % 2 ? to : spare;
            bridge::check(mask_ ? (dilates ? oxppDilate : oxppErode)(from, {}, next, *mask_, {size_.width, size_.height},
                                                                     {anchor_.x, anchor_.y}, &masked, call.stream())
                                : (dilates ? oxppFilterMax : oxppFilterMin)(from, {}, next, &settings_, call.stream()));
            from = next;
        }
        return to;
    }

    int passes_;
    Size size_;
    Point anchor_;
    OxppWindowSettings settings_;
    // A rectangle has none.
    std::optional<Table> mask_;
};

static NppStatus morph(int op, const StructuringElement& element, Call& call, const Image& from, const Image& to) {
    const auto spare = [&] { return call.temporary(from.size(), from.type()); };
    const auto opened = [&](const Image& into) { return element.dilate(call, element.erode(call, from, spare()), into); };
    const auto closed = [&](const Image& into) { return element.erode(call, element.dilate(call, from, spare()), into); };
    const auto subtract = [&](const Image& a, const Image& b) {
        return oxppSub(a.flat(), b.flat(), nullptr, to.flat(), nullptr, call.stream());
    };
    switch (op) {
        case MORPH_ERODE: element.erode(call, from, to); break;
        case MORPH_DILATE: element.dilate(call, from, to); break;
        case MORPH_OPEN: opened(to); break;
        case MORPH_CLOSE: closed(to); break;
        case MORPH_TOPHAT: return subtract(from, opened(spare()));
        case MORPH_BLACKHAT: return subtract(closed(spare()), from);
        default:
            // The erosion comes first, since `to` may be `from`.
            const Image eroded = element.erode(call, from, spare());
            return subtract(element.dilate(call, from, to), eroded);
    }
    return NPP_SUCCESS;
}

}  // namespace cv::cuda::filters

namespace cv::cuda {

Ptr<Filter> createMorphologyFilter(int op, int srcType, InputArray kernel, Point anchor, int iterations) {
    using namespace filters;
    require_type(srcType, {CV_8U, CV_16U, CV_16S, CV_32F, CV_64F});
    CV_Check(op, op >= MORPH_ERODE && op <= MORPH_BLACKHAT, "the operation must be from MORPH_ERODE to MORPH_BLACKHAT");
    CV_CheckGE(iterations, 0, "iterations must not be negative");
    const StructuringElement element(kernel, anchor, iterations);
    return make_filter(srcType, srcType, [=](Call& call, const Image& from, const Image& to) {
        return filters::morph(op, element, call, from, to);
    });
}

}  // namespace cv::cuda
