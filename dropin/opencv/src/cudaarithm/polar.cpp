#include <opencv2/cudaarithm/polar.hpp>

#include "../call.hpp"

namespace cv::cuda {

using bridge::Call;
using bridge::Image;

namespace {

// A call's vectors: two matrices whose channels are alike, or one of two channels.
class CartesianSource {
public:
    CartesianSource(InputArray x, InputArray y, Stream& stream) : call_(stream) {
        const Image first = call_.input(x), second = call_.input(y);
        CV_CheckDepthEQ(first.depth(), CV_32F, "coordinates must be CV_32F");
        CV_CheckTypeEQ(second.type(), first.type(), "x and y must have one type");
        x_ = first.flat(), y_ = second.flat(), size_ = first.size(), type_ = first.type();
    }

    CartesianSource(InputArray xy, Stream& stream) : call_(stream) {
        const Image pairs = call_.input(xy);
        CV_CheckTypeEQ(pairs.type(), CV_32FC2, "interleaved coordinates must be CV_32FC2");
        x_ = pairs.complex(), size_ = pairs.size(), type_ = CV_32FC1;
    }

    void to_magnitudes(OutputArray magnitudes, bool squared) { convert(plane(magnitudes), {}, false, squared); }
    void to_angles(OutputArray angles, bool degrees) { convert({}, plane(angles), degrees); }
    void to_planes(OutputArray magnitudes, OutputArray angles, bool degrees) { convert(plane(magnitudes), plane(angles), degrees); }
    void to_pairs(OutputArray pairs, bool degrees) { convert(call_.output(pairs, size_, CV_32FC2).complex(), {}, degrees); }

private:
    Image plane(OutputArray array) { return call_.output(array, size_, type_).flat(); }

    void convert(const Image& magnitudes, const Image& angles, bool degrees, bool squared = false) {
        OxppCartToPolarSettings settings = oxppCartToPolarDefaults();
        settings.degrees = degrees;
        settings.positive_angles = true;
        settings.squares_magnitudes = squared;
        call_.finish(oxppCartToPolar(x_, y_, magnitudes, angles, &settings, call_.stream()));
    }

    Call call_;
    Image x_, y_;
    Size size_;
    int type_;
};

void finish_polar_to_cart(Call& call, const Image& magnitudes, const Image& angles, const Image& x, const Image& y, bool degrees) {
    OxppPolarToCartSettings settings = oxppPolarToCartDefaults();
    settings.degrees = degrees;
    call.finish(oxppPolarToCart(magnitudes, angles, x, y, &settings, call.stream()));
}

void check_polar_planes(const Image& magnitudes, const Image& angles) {
    CV_CheckDepth(angles.depth(), angles.depth() == CV_32F || angles.depth() == CV_64F, "angles must be CV_32F or CV_64F");
    if (!magnitudes.empty()) CV_CheckTypeEQ(magnitudes.type(), angles.type(), "magnitudes and angles must have one type");
}

}  // namespace

void magnitude(InputArray x, InputArray y, OutputArray magnitude, Stream& stream) {
    CartesianSource(x, y, stream).to_magnitudes(magnitude, false);
}

void magnitude(InputArray xy, OutputArray magnitude, Stream& stream) { CartesianSource(xy, stream).to_magnitudes(magnitude, false); }

void magnitudeSqr(InputArray x, InputArray y, OutputArray magnitude, Stream& stream) {
    CartesianSource(x, y, stream).to_magnitudes(magnitude, true);
}

void magnitudeSqr(InputArray xy, OutputArray magnitude, Stream& stream) {
    CartesianSource(xy, stream).to_magnitudes(magnitude, true);
}

void phase(InputArray x, InputArray y, OutputArray angle, bool angleInDegrees, Stream& stream) {
    CartesianSource(x, y, stream).to_angles(angle, angleInDegrees);
}

void phase(InputArray xy, OutputArray angle, bool angleInDegrees, Stream& stream) {
    CartesianSource(xy, stream).to_angles(angle, angleInDegrees);
}

void cartToPolar(InputArray x, InputArray y, OutputArray magnitude, OutputArray angle, bool angleInDegrees, Stream& stream) {
    CartesianSource(x, y, stream).to_planes(magnitude, angle, angleInDegrees);
}

void cartToPolar(InputArray xy, OutputArray magnitude, OutputArray angle, bool angleInDegrees, Stream& stream) {
    CartesianSource(xy, stream).to_planes(magnitude, angle, angleInDegrees);
}

void cartToPolar(InputArray xy, OutputArray magnitudeAngle, bool angleInDegrees, Stream& stream) {
    CartesianSource(xy, stream).to_pairs(magnitudeAngle, angleInDegrees);
}

void polarToCart(InputArray magnitude, InputArray angle, OutputArray x, OutputArray y, bool angleInDegrees, Stream& stream) {
    Call call(stream);
    const Image magnitudes = call.optional_input(magnitude), angles = call.input(angle);
    check_polar_planes(magnitudes, angles);
    const Image across = call.output(x, angles.size(), angles.type()), down = call.output(y, angles.size(), angles.type());
    finish_polar_to_cart(call, magnitudes.flat(), angles.flat(), across.flat(), down.flat(), angleInDegrees);
}

void polarToCart(InputArray magnitude, InputArray angle, OutputArray xy, bool angleInDegrees, Stream& stream) {
    Call call(stream);
    const Image magnitudes = call.optional_input(magnitude), angles = call.input(angle);
    check_polar_planes(magnitudes, angles);
    CV_CheckEQ(angles.channels(), 1, "interleaved coordinates come from angles of one channel");
    const Image pairs = call.output(xy, angles.size(), CV_MAKETYPE(angles.depth(), 2));
    finish_polar_to_cart(call, magnitudes, angles, pairs.complex(), {}, angleInDegrees);
}

void polarToCart(InputArray magnitudeAngle, OutputArray xy, bool angleInDegrees, Stream& stream) {
    Call call(stream);
    const Image from = call.input(magnitudeAngle).complex(), to = call.output(xy, from.size(), from.type());
    finish_polar_to_cart(call, from, {}, to.complex(), {}, angleInDegrees);
}

}  // namespace cv::cuda
