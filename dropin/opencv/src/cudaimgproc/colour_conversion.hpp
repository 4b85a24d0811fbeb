// One call of cvtColor or demosaicing, with a method for each kind of code.
#pragma once

#include "colour_matrices.hpp"

namespace cv::cuda::colour {

using bridge::Image;

constexpr OxppFrameOrder rgb = OXPP_ORDER_NATURAL, bgr = OXPP_ORDER_BGR;
constexpr OxppFrameOrder cb_first = OXPP_ORDER_NATURAL, cr_first = OXPP_ORDER_CR_FIRST;

enum class Direction { from_rgb, to_rgb };

// Each method finishes the call. An `order` is that of the side which is RGB.
class Conversion {
public:
    Conversion(InputArray src, OutputArray dst, int dcn, Stream& stream)
        : call_(stream), from_(call_.input(src)), dst_(dst), dcn_(dcn) {}

    void reorder(int channels, bool exchanges_red_and_blue);
    void to_grey(OxppFrameOrder order);
    void from_grey(int channels);
    void pack(OxppPackedRgb format, OxppFrameOrder order, bool is_grey = false);
    void unpack(OxppPackedRgb format, OxppFrameOrder order, int channels);
    void multiply(const Matrix& matrix, Direction direction, OxppFrameOrder order);
    void by_hue(OxppPerceptualSpace space, Direction direction, OxppFrameOrder order, bool fills_byte = false);
    void by_lightness(OxppPerceptualSpace space, Direction direction, OxppFrameOrder order, bool is_linear = false);
    void demosaic(OxppBayer grid, OxppMosaicFilter filter, bool is_grey);
    void premultiply();

    void decode(OxppFrameLayout layout, OxppFrameOrder chroma, OxppFrameOrder order, int channels);
    void encode_420(OxppFrameOrder chroma, OxppFrameOrder order);
    void luma_of_420();
    void luma_of_422(int channel);

private:
    void expect_channels(int least, int most) const;
    void expect_depth(bool takes_shorts, bool takes_floats) const;
    int asked_channels() const;
    Image output(int channels) { return call_.output(dst_, from_.size(), CV_MAKETYPE(from_.depth(), channels)); }
    void to_or_from(const OxppPerceptualSettings& settings, Direction direction, OxppFrameOrder order);
    Size size_of_420() const;

    bridge::Call call_;
    const Image from_;
    OutputArray dst_;
    const int dcn_;
};

}  // namespace cv::cuda::colour
