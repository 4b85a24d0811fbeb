#include "colour_conversion.hpp"

namespace cv::cuda::colour {

namespace {

OxppFrame frame_of(const Image& image, OxppFrameOrder order) { return {{image}, OXPP_FRAME_INTERLEAVED, order}; }

// A source and an output, of which one is RGB. An RGB output is opaque, since other spaces have no alpha.
std::pair<OxppFrame, OxppFrame> frames_of(const Image& from, const Image& to, Direction direction, OxppFrameOrder order) {
    if (direction == Direction::from_rgb) return {frame_of(from, order), oxppFrameOf(to)};
    return {oxppFrameOf(from), {{to}, OXPP_FRAME_INTERLEAVED_OPAQUE, order}};
}

double opaque_alpha(int depth) { return depth == CV_8U ? UCHAR_MAX : depth == CV_16U ? USHRT_MAX : 1; }

// A matrix of 4:2:0 has its luma above its chroma.
struct Planes420 {
    Planes420(const Image& whole, Size size)
        : luma(whole.part({{}, size})), chroma(whole.part({0, size.height, size.width, size.height / 2})) {}

    // Separate planes of chroma have two of their rows in each of the matrix's, so those must have no gaps.
    bool has_gaps() const { return chroma.size().height > 1 && chroma.step() != size_t(chroma.size().width); }

    Image without_gaps(bridge::Call& call) const {
        const size_t step = chroma.size().width;
        return {call.scratch(step * chroma.size().height), step, chroma.size(), CV_8U};
    }

    static Image plane(const Image& both, size_t index) {
        const Size size(both.size().width / 2, both.size().height);
        return {both.data() + index * size.width * size.height, size_t(size.width), size, CV_8U};
    }

    const Image luma, chroma;
};

}  // namespace

void Conversion::expect_channels(int least, int most) const {
    if (from_.channels() < least || from_.channels() > most)
        CV_Error(Error::BadNumChannels, format("this colour code does not take %d channels", from_.channels()));
}

void Conversion::expect_depth(bool takes_shorts, bool takes_floats) const {
    const int depth = from_.depth();
    CV_CheckDepth(depth, depth == CV_8U || (takes_shorts && depth == CV_16U) || (takes_floats && depth == CV_32F),
                  "this colour code does not take the source's depth");
}

int Conversion::asked_channels() const {
    CV_Check(dcn_, dcn_ <= 0 || dcn_ == 3 || dcn_ == 4, "the output must have three or four channels");
    return dcn_ <= 0 ? 3 : dcn_;
}

void Conversion::reorder(int channels, bool exchanges_red_and_blue) {
    expect_channels(3, 4);
    expect_depth(true, true);
    const Image to = output(channels);
    if (channels <= from_.channels()) {
        OxppSwapChannelsSettings settings = oxppSwapChannelsDefaults();
        if (exchanges_red_and_blue) std::swap(settings.order[0], settings.order[2]);
        return call_.finish(oxppSwapChannels(from_, to, &settings, call_.stream()));
    }
    OxppSwapAndFillSettings settings = oxppSwapAndFillDefaults();
    if (exchanges_red_and_blue) std::swap(settings.takes[0], settings.takes[2]);
    call_.finish(oxppSwapAndFill(from_, to, opaque_alpha(from_.depth()), &settings, call_.stream()));
}

void Conversion::to_grey(OxppFrameOrder order) {
    expect_channels(3, 4);
    expect_depth(true, true);
    const Image to = output(1);
    const auto [source, grey] = frames_of(from_, to, Direction::from_rgb, order);
    call_.finish(from_.depth() == CV_32F ? oxppWeighToGrey(&source, &grey, nullptr, call_.stream())
                                         : oxppTwistFixed(&source, &grey, &colour::to_grey, call_.stream()));
}

void Conversion::from_grey(int channels) {
    expect_channels(1, 1);
    expect_depth(true, true);
    const Image to = output(channels);
    const OxppSwapAndFillSettings settings{{OXPP_TAKE_FIRST, OXPP_TAKE_FIRST, OXPP_TAKE_FIRST, OXPP_TAKE_FILL}};
    call_.finish(channels == 3 ? oxppDuplicate(from_, to, call_.stream())
                               : oxppSwapAndFill(from_, to, opaque_alpha(from_.depth()), &settings, call_.stream()));
}

void Conversion::pack(OxppPackedRgb format, OxppFrameOrder order, bool is_grey) {
    expect_channels(is_grey ? 1 : 3, is_grey ? 1 : 4);
    expect_depth(false, false);
    const OxppFrame source = frame_of(from_, order);
    const OxppPackedRgbSettings settings{format, true};
    call_.finish(oxppPackRgb(&source, output(2).as(CV_16U), &settings, call_.stream()));
}

void Conversion::unpack(OxppPackedRgb format, OxppFrameOrder order, int channels) {
    expect_channels(2, 2);
    expect_depth(false, false);
    const Image to = output(channels);
    const OxppFrame colours = frame_of(to, order);
    const OxppPackedRgbSettings settings{format, true};
    call_.finish(oxppUnpackRgb(from_.as(CV_16U), &colours, &settings, call_.stream()));
}

void Conversion::multiply(const Matrix& matrix, Direction direction, OxppFrameOrder order) {
    expect_channels(3, 4);
    expect_depth(true, true);
    const Image to = output(asked_channels());
    const auto [source, result] = frames_of(from_, to, direction, order);
    if (from_.depth() == CV_32F) {
        const OxppTwistMatrix floats = in_floats(matrix);
        return call_.finish(oxppTwist(&source, &result, &floats, nullptr, call_.stream()));
    }
    const OxppFixedMatrix fixed = in_fixed_point(matrix, int(opaque_alpha(from_.depth())) + 1);
    call_.finish(oxppTwistFixed(&source, &result, &fixed, call_.stream()));
}

void Conversion::to_or_from(const OxppPerceptualSettings& settings, Direction direction, OxppFrameOrder order) {
    expect_channels(3, 4);
    expect_depth(false, true);
    const Image to = output(asked_channels());
    const auto [source, result] = frames_of(from_, to, direction, order);
    const auto convert = direction == Direction::from_rgb ? oxppRgbToPerceptual : oxppPerceptualToRgb;
    call_.finish(convert(&source, &result, &settings, call_.stream()));
}

void Conversion::by_hue(OxppPerceptualSpace space, Direction direction, OxppFrameOrder order, bool fills_byte) {
    // OpenCV's two directions do not agree on a full byte's turn.
    const unsigned byte_turn = !fills_byte ? 180 : direction == Direction::from_rgb ? 256 : 255;
    to_or_from({space, from_.depth() == CV_8U ? byte_turn : 360, false}, direction, order);
}

void Conversion::by_lightness(OxppPerceptualSpace space, Direction direction, OxppFrameOrder order, bool is_linear) {
    to_or_from({space, 0, is_linear}, direction, order);
}

void Conversion::demosaic(OxppBayer grid, OxppMosaicFilter filter, bool is_grey) {
    expect_channels(1, 1);
    expect_depth(true, false);
    const Image to = output(is_grey ? 1 : asked_channels());
    const OxppFrame result = frame_of(to, is_grey ? rgb : bgr);
    OxppDemosaicLinearSettings settings = oxppDemosaicLinearDefaults();
    settings.grid = grid;
    settings.filter = filter;
    call_.finish(oxppDemosaicLinear(from_, &result, &settings, call_.stream()));
}

void Conversion::premultiply() {
    expect_channels(4, 4);
    expect_depth(true, false);
    call_.finish(oxppPremultiply(from_, output(4), call_.stream()));
}

Size Conversion::size_of_420() const {
    expect_channels(1, 1);
    expect_depth(false, false);
    const Size whole = from_.size();
    if (whole.width % 2 != 0 || whole.height % 3 != 0)
        CV_Error(Error::StsBadSize, "a matrix of 4:2:0 has an even width, and three rows for each two of the picture");
    return {whole.width, whole.height / 3 * 2};
}

void Conversion::decode(OxppFrameLayout layout, OxppFrameOrder chroma, OxppFrameOrder order, int channels) {
    Image planes[3];
    if (layout == OXPP_FRAME_YUYV || layout == OXPP_FRAME_UYVY) {
        expect_channels(2, 2);
        expect_depth(false, false);
        if (from_.size().width % 2 != 0) CV_Error(Error::StsBadSize, "a matrix of 4:2:2 has an even width");
        planes[0] = from_;
    } else if (const Planes420 parts(from_, size_of_420()); layout == OXPP_FRAME_SEMIPLANAR_420) {
        planes[0] = parts.luma;
        planes[1] = parts.chroma.as(CV_8UC2);
    } else {
        const Image both = parts.has_gaps() ? parts.without_gaps(call_) : parts.chroma;
        if (parts.has_gaps()) bridge::check(oxppCopy(parts.chroma, both, call_.stream()));
        planes[0] = parts.luma;
        for (int index : {0, 1}) planes[1 + index] = Planes420::plane(both, index);
    }
    const Image to = call_.output(dst_, planes[0].size(), CV_8UC(dcn_ > 0 ? asked_channels() : channels));
    const OxppFrame source{{planes[0], planes[1], planes[2]}, layout, chroma}, result = frame_of(to, order);
    const OxppFixedMatrix fixed = in_fixed_point(from_video, UCHAR_MAX + 1);
    call_.finish(oxppTwistFixed(&source, &result, &fixed, call_.stream()));
}

void Conversion::encode_420(OxppFrameOrder chroma, OxppFrameOrder order) {
    expect_channels(3, 4);
    expect_depth(false, false);
    const Size size = from_.size();
    if (size.width % 2 != 0 || size.height % 2 != 0) CV_Error(Error::StsBadSize, "4:2:0 needs an even width and height");
    const Planes420 parts(call_.output(dst_, {size.width, size.height / 2 * 3}, CV_8U), size);
    const Image both = parts.has_gaps() ? parts.without_gaps(call_) : parts.chroma;
    const Image first = Planes420::plane(both, 0), second = Planes420::plane(both, 1);
    const OxppFrame source = frame_of(from_, order), result{{parts.luma, first, second}, OXPP_FRAME_PLANAR_420, chroma};
    OxppYuvSettings settings = oxppYuvDefaults();
    settings.chroma = OXPP_CHROMA_FIRST;
    bridge::check(oxppRgbToYuv(&source, &result, &settings, call_.stream()));
    call_.finish(parts.has_gaps() ? oxppCopy(both, parts.chroma, call_.stream()) : NPP_SUCCESS);
}

void Conversion::luma_of_420() {
    const Size size = size_of_420();
    call_.finish(oxppCopy(from_.part({{}, size}), call_.output(dst_, size, CV_8U), call_.stream()));
}

void Conversion::luma_of_422(int channel) {
    expect_channels(2, 2);
    expect_depth(false, false);
    OxppCopyChannelSettings settings = oxppCopyChannelDefaults();
    settings.from = channel;
    call_.finish(oxppCopyChannel(from_, output(1), &settings, call_.stream()));
}

}  // namespace cv::cuda::colour
