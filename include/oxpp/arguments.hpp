// The kinds of parameter in ops.hpp. A caller seldom names one, since each converts from what it takes.
#ifndef OXPP_ARGUMENTS_HPP
#define OXPP_ARGUMENTS_HPP

#include <vector>

#include "image.hpp"
#include "type_codes.hpp"

namespace oxpp {

// A filter's source, and the place in it of the first output. The pixels around that region are read.
template <class I>
struct Placed {
    const I& image;
    NppiPoint offset;
};

namespace detail {

template <class I, class = void>
constexpr bool is_typed = false;
template <class I>
constexpr bool is_typed<I, std::void_t<view_t<I>>> = true;

template <class I, class = void>
constexpr bool is_matrix = false;
template <class I>
constexpr bool is_matrix<I, std::void_t<decltype(std::declval<I&>().depth() + std::declval<I&>().cols)>> = true;

template <class I>
constexpr bool is_image = is_typed<I> || is_matrix<I> || std::is_same_v<std::decay_t<I>, OxppImage>;

template <class I, class = void>
struct Key {
    static constexpr int element = any_code, layout = any_code;
};
template <class I>
struct Key<I, std::enable_if_t<is_typed<I>>> {
    static constexpr int element = element_code<element_of<I>>, layout = channels_of<I>;
};
template <class I>
struct Key<Placed<I>> : Key<I> {};

// An argument's element type and layout, as the lists of types have them.
template <class I>
constexpr int element_key = Key<std::decay_t<I>>::element;
template <class I>
constexpr int layout_key = Key<std::decay_t<I>>::layout;

template <class I>
OxppImage describe(I& image) {
    if constexpr (is_typed<I>) {
        const auto view = as_view(image);
        return {const_cast<element_of<I>*>(view.data()), view.step(), view.width(), view.height(),
                OxppElement(element_key<I>), OxppChannels(layout_key<I>)};
    } else if constexpr (is_matrix<I>) {
        constexpr OxppElement by_depth[] = {OXPP_ELEMENT_U8,  OXPP_ELEMENT_I8,  OXPP_ELEMENT_U16, OXPP_ELEMENT_I16,
                                            OXPP_ELEMENT_I32, OXPP_ELEMENT_F32, OXPP_ELEMENT_F64, OXPP_ELEMENT_F16};
        if (image.depth() > 7) throw Error(NPP_DATA_TYPE_ERROR, "oxpp: the matrix's depth is beyond CV_16F");
        if (image.channels() > 4) throw Error(NPP_NUMBER_OF_CHANNELS_ERROR, "oxpp: the matrix has over four channels");
        return {image.data, step_of(image), image.cols, image.rows, by_depth[image.depth()], OxppChannels(image.channels())};
    } else {
        return image;
    }
}

template <class I>
constexpr bool is_writable() {
    if constexpr (is_typed<I>) return !std::is_const_v<typename view_t<I>::Element>;
    return !is_matrix<I> || !std::is_const_v<std::remove_reference_t<I>>;
}

}  // namespace detail

namespace ops {

// An Image, a View, a cv::Mat, a cv::cuda::GpuMat or an OxppImage, or nullptr for one that is left out.
// The types of the last three are checked at run time.
class Source {
public:
    Source(std::nullptr_t = nullptr) {}
    template <class I, std::enable_if_t<detail::is_image<const I>, int> = 0>
    Source(const I& image) : image_(detail::describe(image)), is_given_(true) {}

    operator const OxppImage*() const { return is_given_ ? &image_ : nullptr; }

    // The numbers in a pixel, but for an alpha that is left alone.
    int scalars() const {
        const int channels = image_.channels == OXPP_CHANNELS_AC4 ? 3 : int(image_.channels);
        return image_.element >= OXPP_ELEMENT_COMPLEX_I16 ? 2 * channels : channels;
    }

private:
    OxppImage image_ = {};
    bool is_given_ = false;
};

// The same, but writable. It is never allocated or resized.
struct Destination : Source {
    Destination(std::nullptr_t = nullptr) {}
    template <class I, std::enable_if_t<detail::is_image<I>, int> = 0>
    Destination(I&& image) : Source(image) {
        static_assert(detail::is_writable<I>(), "oxpp: a destination must not be const");
    }
};

// {a, b, c} or a std::vector<Source>: an image for each channel, or for each level of a pyramid.
class Images {
public:
    Images(std::initializer_list<Source> images) : Images(images.begin(), images.size()) {}
    Images(const std::vector<Source>& images) : Images(images.data(), images.size()) {}

    operator const OxppImage*() const { return images_; }

private:
    static constexpr std::size_t most = 32;

    Images(const Source* images, std::size_t count) {
        if (count > most) throw Error(NPP_SIZE_ERROR, "oxpp: a list has over 32 images");
        for (std::size_t i = 0; i < count; ++i)
            if (const OxppImage* image = images[i]) images_[i] = *image;
    }

    // A call that wants more than were given finds empty ones, and refuses them.
    OxppImage images_[most] = {};
};

// An image whose channels are in their natural order, or an OxppFrame for any other format.
template <class Plane>
class Frame {
public:
    Frame(const OxppFrame& frame) : frame_(frame) {}
    template <class I, std::enable_if_t<detail::is_image<I>, int> = 0>
    Frame(I&& image) : plane_(image), frame_(oxppFrameOf(plane_)) {}
    // The frame points into this object.
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    operator const OxppFrame*() const { return &frame_; }

private:
    Plane plane_;
    OxppFrame frame_;
};
using SourceFrame = Frame<Source>;
using DestinationFrame = Frame<Destination>;

// {x, y}, an NppiPoint or a cv::Point.
struct AnyPoint : NppiPoint {
    AnyPoint(int column, int row) : NppiPoint{column, row} {}
    template <class P, class = decltype(int{std::declval<P>().x})>
    AnyPoint(const P& point) : NppiPoint{point.x, point.y} {}
};

// {width, height}, a Size or a cv::Size.
struct AnySize : Size {
    AnySize(int across, int down) : Size{across, down} {}
    template <class S, class = decltype(int{std::declval<S>().width})>
    AnySize(const S& size) : Size{size.width, size.height} {}
};

// An image, whose edge is where the border starts, or `at(image, offset)`.
class FilterSource : public Source {
public:
    template <class I, std::enable_if_t<detail::is_image<const I>, int> = 0>
    FilterSource(const I& image) : Source(image) {}
    template <class I>
    FilterSource(const Placed<I>& placed) : Source(placed.image), offset_(placed.offset) {}

    NppiPoint offset() const { return offset_; }

private:
    NppiPoint offset_ = {0, 0};
};

template <class I>
Placed<I> at(const I& image, AnyPoint offset) {
    return {image, offset};
}

// One number for every channel, {one, for, each}, a cv::Scalar, or nullptr for values that are left out.
class Values {
public:
    Values(std::nullptr_t = nullptr) {}
    template <class... N, std::enable_if_t<(sizeof...(N) >= 1) && (std::is_arithmetic_v<N> && ...), int> = 0>
    Values(N... numbers) : values_{double(numbers)...}, count_(sizeof...(N)) {
        if (count_ == 1)
            for (double& value : values_) value = values_[0];
    }
    template <class S, std::enable_if_t<detail::is_cv_scalar<S>, int> = 0>
    Values(const S& scalar) : Values(scalar.val[0], scalar.val[1], scalar.val[2], scalar.val[3]) {}

    const double* for_each_of(int scalars) const {
        if (count_ > 1 && count_ < scalars)
            throw Error(NPP_NUMBER_OF_CHANNELS_ERROR, "oxpp: there are " + std::to_string(count_) + " values, and a pixel has " +
                                                          std::to_string(scalars));
        return count_ == 0 ? nullptr : values_;
    }

private:
    // Four complex numbers.
    double values_[8] = {};
    int count_ = 0;
};

// An image, or Values.
class Operand {
public:
    template <class I, std::enable_if_t<detail::is_image<const I>, int> = 0>
    Operand(const I& image) : image_(image) {}
    template <class... V, std::enable_if_t<(sizeof...(V) >= 1) && std::is_constructible_v<Values, const V&...>, int> = 0>
    Operand(const V&... values) : values_(values...) {}

    const OxppImage* image() const { return image_; }
    const double* constants(int scalars) const { return values_.for_each_of(scalars); }

private:
    Source image_;
    Values values_;
};

// A struct that began as the operation's defaults, such as oxppBoxDefaults(), or {} for those.
template <class S>
class Settings {
public:
    Settings() = default;
    template <class Given, std::enable_if_t<std::is_same_v<Given, S>, int> = 0>
    Settings(const Given& settings) : settings_(&settings) {}

    operator const S*() const { return settings_; }

private:
    const S* settings_ = nullptr;
};

// Working memory where the images are. Without it, a call allocates what it needs.
struct Scratch {
    void* data = nullptr;
    std::size_t bytes = 0;
};

// Decodes, resizes and normalises a batch of pictures into a tensor.
inline void preprocess(const OxppPicture* pictures, int count, void* tensor, const OxppModelInput& input,
                       Stream stream = {}) {
    check(oxppPreprocess_Ctx(pictures, count, tensor, &input, stream.context()));
}

}  // namespace ops
}  // namespace oxpp

#endif
