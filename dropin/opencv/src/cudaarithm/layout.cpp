#include <algorithm>
#include <climits>
#include <opencv2/cudaarithm/layout.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

// The same pixels in a type that oxpp moves: one, three or four channels of up to 32 bits.
static Image as_movable(const Image& image) {
    const int bytes = CV_ELEM_SIZE(image.type());
    if (CV_ELEM_SIZE1(image.type()) <= 4 && image.channels() != 2 && image.channels() <= 4) return image;
    switch (bytes) {
        case 2: return image.as(CV_16UC1);
        case 4: return image.as(CV_32SC1);
        case 6: return image.as(CV_16UC3);
        case 8: return image.as(CV_16UC4);
        case 12: return image.as(CV_32SC3);
        case 16: return image.as(CV_32SC4);
    }
    CV_Error(Error::StsUnsupportedFormat, "a pixel must have 1, 2, 3, 4, 6, 8, 12 or 16 bytes");
}

void transpose(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src), to = call.output(dst, {from.size().height, from.size().width}, from.type());
    call.finish(oxppTranspose(as_movable(from), as_movable(to), call.stream()));
}

void flip(InputArray src, OutputArray dst, int code, Stream& stream) {
    Call call(stream);
    const Image given = call.input(src), from = as_movable(given), to = as_movable(call.output(dst, given.size(), given.type()));
    const OxppMirrorSettings settings{code == 0 ? OXPP_FLIP_ROWS : code > 0 ? OXPP_FLIP_COLUMNS : OXPP_FLIP_BOTH};
    const bool is_in_place = from.data() == to.data() && from.step() == to.step();
    call.finish(is_in_place ? oxppMirrorInPlace(to, &settings, call.stream()) : oxppMirror(from, to, &settings, call.stream()));
}

void copyMakeBorder(InputArray src, OutputArray dst, int top, int bottom, int left, int right, int border_mode, Scalar value,
                    Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    const OxppPadSettings settings{left, top, border_of(border_mode)};
    // A negative width crops.
    const int64 width = int64(from.size().width) + left + right, height = int64(from.size().height) + top + bottom;
    if (std::min(width, height) < 1 || std::max(width, height) > INT_MAX)
        CV_Error(Error::StsBadSize, "with its border, each side must be from 1 to INT_MAX");
    for (double& channel : value.val) channel = saturated_to_depth(channel, from.depth());
    const Image to = call.output(dst, Size(int(width), int(height)), from.type());
    call.finish(oxppCopyPadded(from, to, value.val, &settings, call.stream()));
}

}  // namespace cv::cuda
