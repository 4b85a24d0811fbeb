#include "../image.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace cv::cuda::bridge {

OxppElement element_of(int depth) {
    switch (depth) {
        case CV_8U: return OXPP_ELEMENT_U8;
        case CV_8S: return OXPP_ELEMENT_I8;
        case CV_16U: return OXPP_ELEMENT_U16;
        case CV_16S: return OXPP_ELEMENT_I16;
        case CV_32S: return OXPP_ELEMENT_I32;
        case CV_32F: return OXPP_ELEMENT_F32;
        case CV_64F: return OXPP_ELEMENT_F64;
        case CV_16F: return OXPP_ELEMENT_F16;
#if CV_VERSION_MAJOR >= 5
        case CV_16BF: return OXPP_ELEMENT_BF16;
        case CV_Bool: return OXPP_ELEMENT_U8;
        case CV_32U: return OXPP_ELEMENT_U32;
        case CV_64S: return OXPP_ELEMENT_I64;
#endif
    }
    CV_Error(Error::StsUnsupportedFormat, "oxpp has no element type for this depth");
}

double saturated_to_depth(double value, int depth) {
    switch (element_of(depth)) {
        case OXPP_ELEMENT_F64: return value;
        case OXPP_ELEMENT_F32:
        case OXPP_ELEMENT_BF16: return float(value);
        case OXPP_ELEMENT_F16: return std::abs(value) >= 65520 ? value * HUGE_VAL : value;
        case OXPP_ELEMENT_U8:
        case OXPP_ELEMENT_U16:
        case OXPP_ELEMENT_U32: value = std::clamp(value, 0.0, std::ldexp(1.0, 8 * CV_ELEM_SIZE1(depth)) - 1); break;
        default:
            const double limit = std::ldexp(1.0, 8 * CV_ELEM_SIZE1(depth) - 1);
            value = std::clamp(value, -limit, limit - 1);
    }
    return std::isnan(value) ? 0 : std::nearbyint(value);
}

Image::Image(void* data, size_t step, Size size, int type) : type_(CV_MAT_TYPE(type)) {
    if (!data || size.empty()) return;
    CV_Check(step, step <= INT_MAX, "a step must be below 2 GiB");
    // No layout has the number 0, so oxpp refuses more than four channels.
    const auto layout = OxppChannels(channels() <= 4 ? channels() : 0);
    image_ = {data, int(step), size.width, size.height, element_of(depth()), layout};
}

Image Image::as(int type) const {
    const size_t row_bytes = size_t(image_.width) * CV_ELEM_SIZE(type_);
    CV_Assert(row_bytes % CV_ELEM_SIZE(type) == 0);
    return {image_.data, step(), {int(row_bytes / CV_ELEM_SIZE(type)), image_.height}, type};
}

Image Image::complex() const {
    CV_CheckType(type_, type_ == CV_32FC2 || type_ == CV_64FC2, "complex numbers are two channels of floats");
    Image result = *this;
    result.image_.element = depth() == CV_32F ? OXPP_ELEMENT_COMPLEX_F32 : OXPP_ELEMENT_COMPLEX_F64;
    result.image_.channels = OXPP_CHANNELS_C1;
    return result;
}

Image Image::part(Rect rect) const {
    CV_Assert(rect.empty() || (rect & Rect({}, size())) == rect);
    return {data() + rect.y * step() + size_t(rect.x) * CV_ELEM_SIZE(type_), step(), rect.size(), type_};
}

}  // namespace cv::cuda::bridge
