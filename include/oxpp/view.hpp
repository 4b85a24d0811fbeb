// A pitched view of an image that something else owns. C++17, host and device.
#ifndef OXPP_VIEW_HPP
#define OXPP_VIEW_HPP

#include <cstddef>

#include "error.hpp"
#include "vector.hpp"

namespace oxpp {

using Size = NppiSize;
using Rect = NppiRect;

namespace detail {

template <class T, class Model>
using const_like_t = std::conditional_t<std::is_const_v<Model>, const T, T>;

// cv::Size, cv::Rect and cv::Scalar are known by their members, so that OpenCV's headers are not needed.
template <class S>
using if_foreign_size = decltype(int{std::declval<S>().width} + int(std::declval<S>().aspectRatio()));
template <class R>
using if_foreign_rect = decltype(int{std::declval<R>().x} + int(std::declval<R>().area()));
template <class S, class = void>
constexpr bool is_cv_scalar = false;
template <class S>
constexpr bool is_cv_scalar<S, std::void_t<decltype(std::declval<S>().isReal() + std::declval<S>().val[3])>> = true;

inline std::string to_string(Size size) { return std::to_string(size.width) + " x " + std::to_string(size.height); }

}  // namespace detail

// Rows of pixels of C interleaved Ts. A const T makes it read-only. Pass it by value, to kernels too.
template <class T, int C = 1>
class View {
public:
    static_assert(C >= 1 && C <= 4);
    using Element = T;
    using Pixel = std::conditional_t<C == 1, T, detail::const_like_t<Vec<std::remove_const_t<T>, C>, T>>;
    static constexpr int channels = C;

    View() = default;

    // The step is the bytes from one row to the next, and may be negative.
    OXPP_INLINE View(T* data, Size size, int step) : data_(data), size_(size), step_(step) {}

    // Rows with no gap between them.
    OXPP_INLINE View(T* data, Size size) : View(data, size, int(size.width * sizeof(Pixel))) {}

    template <class S, detail::if_foreign_size<S> = 0>
    View(T* data, const S& size, int step) : View(data, Size{size.width, size.height}, step) {}
    template <class S, detail::if_foreign_size<S> = 0>
    View(T* data, const S& size) : View(data, Size{size.width, size.height}) {}

    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    OXPP_INLINE View(const View<U, C>& other) : View(other.data(), other.size(), other.step()) {}

    OXPP_INLINE T* data() const { return data_; }
    OXPP_INLINE Size size() const { return size_; }
    OXPP_INLINE int width() const { return size_.width; }
    OXPP_INLINE int height() const { return size_.height; }
    OXPP_INLINE int step() const { return step_; }

    OXPP_INLINE bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width() && y < height(); }

    // Neither this nor operator() checks its position, or that the caller can reach the memory.
    OXPP_INLINE Pixel* row(int y) const {
        using Byte = detail::const_like_t<char, T>;
        return reinterpret_cast<Pixel*>(reinterpret_cast<Byte*>(data_) + std::ptrdiff_t(y) * step_);
    }

    OXPP_INLINE Pixel& operator()(int x, int y) const { return row(y)[x]; }

    // Host only. Throws unless the rectangle lies inside.
    View roi(Rect rect) const {
        const auto fits = [](int start, int length, int limit) {
            return start >= 0 && length >= 0 && start <= limit && length <= limit - start;
        };
        if (!fits(rect.x, rect.width, width()) || !fits(rect.y, rect.height, height()))
            throw Error(NPP_RECTANGLE_ERROR, "oxpp::View::roi: the rectangle leaves " + detail::to_string(size_));
        return View(reinterpret_cast<T*>(row(rect.y) + rect.x), {rect.width, rect.height}, step_);
    }
    template <class R, detail::if_foreign_rect<R> = 0>
    View roi(const R& rect) const { return roi(Rect{rect.x, rect.y, rect.width, rect.height}); }

private:
    T* data_ = nullptr;
    Size size_ = {0, 0};
    int step_ = 0;
};

namespace detail {

// OpenCV's number for an element type, CV_8U to CV_16F.
template <class T>
constexpr int opencv_depth = std::is_same_v<T, std::uint8_t>    ? 0
                             : std::is_same_v<T, std::int8_t>   ? 1
                             : std::is_same_v<T, std::uint16_t> ? 2
                             : std::is_same_v<T, std::int16_t>  ? 3
                             : std::is_same_v<T, std::int32_t>  ? 4
                             : std::is_same_v<T, float>         ? 5
                             : std::is_same_v<T, double>        ? 6
                             : is_half<T>                       ? 7
                                                                : -1;

template <class Mat>
int step_of(const Mat& mat) {
    if (mat.rows < 0) throw Error(NPP_SIZE_ERROR, "oxpp: the matrix has more than two dimensions");
    const std::size_t step = mat.step;
    if (step > NPP_MAX_32S) throw Error(NPP_STEP_ERROR, "oxpp: the matrix's step does not fit in an int");
    return int(step);
}

}  // namespace detail

// The pixels of a cv::Mat or cv::cuda::GpuMat, not copied, and read-only if the matrix is const.
// Throws unless they are C channels of T.
template <class T, int C = 1, class Mat>
auto view_of(Mat&& mat) {
    using Element = detail::const_like_t<T, std::remove_reference_t<Mat>>;
    constexpr int depth = detail::opencv_depth<std::remove_const_t<T>>;
    static_assert(depth >= 0, "OpenCV has no such element type");
    const auto refuse = [](NppStatus status, const char* what, int has, int wanted) {
        throw Error(status, std::string("oxpp::view_of: the matrix's ") + what + " is " + std::to_string(has) +
                                ", not " + std::to_string(wanted));
    };
    if (mat.depth() != depth) refuse(NPP_DATA_TYPE_ERROR, "depth", mat.depth(), depth);
    if (mat.channels() != C) refuse(NPP_NUMBER_OF_CHANNELS_ERROR, "channel count", mat.channels(), C);
    return View<Element, C>(reinterpret_cast<Element*>(mat.data), {mat.cols, mat.rows}, detail::step_of(mat));
}

}  // namespace oxpp

#endif
