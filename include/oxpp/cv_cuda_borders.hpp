// OpenCV's Brd* classes and BorderReader, for cv_cuda_device.hpp. C++17, host and device.
#ifndef OXPP_CV_CUDA_BORDERS_HPP
#define OXPP_CV_CUDA_BORDERS_HPP

#define OPENCV_CUDA_BORDER_INTERPOLATE_HPP

#include <cstddef>

#include "border.hpp"
#include "saturate_cast.hpp"

namespace oxpp::detail::opencv {

// One axis of a border that gives Ds. The _low and _high forms below are right on both sides.
template <Border border, class D>
struct Axis {
    int length;
    D outside;

    // The value is any type, and unused, unless the border is constant.
    template <class U>
    OXPP_INLINE Axis(int count, [[maybe_unused]] const U& value) : length(count), outside() {
        if constexpr (border == Border::constant) outside = oxpp::saturate_cast<D>(value);
    }

    OXPP_INLINE int index(int i) const { return border_index<border>(i, length); }
    OXPP_INLINE bool misses(int i) const { return border == Border::constant && index(i) < 0; }
};

template <class T>
OXPP_INLINE const T* row_of(const T* data, std::size_t step, int y) {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(data) + y * step);
}

template <Border border, class D>
class RowBorder {
public:
    using result_type = D;

    template <class U = D>
    OXPP_INLINE explicit RowBorder(int width, const U& value = U()) : x_(width, value) {}

    OXPP_INLINE int idx_col(int x) const { return x_.index(x); }
    OXPP_INLINE int idx_col_low(int x) const { return idx_col(x); }
    OXPP_INLINE int idx_col_high(int x) const { return idx_col(x); }

    template <class T>
    OXPP_INLINE D at(int x, const T* data) const {
        return x_.misses(x) ? x_.outside : oxpp::saturate_cast<D>(data[idx_col(x)]);
    }
    template <class T>
    OXPP_INLINE D at_low(int x, const T* data) const { return at(x, data); }
    template <class T>
    OXPP_INLINE D at_high(int x, const T* data) const { return at(x, data); }

private:
    Axis<border, D> x_;
};

template <Border border, class D>
class ColumnBorder {
public:
    using result_type = D;

    template <class U = D>
    OXPP_INLINE explicit ColumnBorder(int height, const U& value = U()) : y_(height, value) {}

    OXPP_INLINE int idx_row(int y) const { return y_.index(y); }
    OXPP_INLINE int idx_row_low(int y) const { return idx_row(y); }
    OXPP_INLINE int idx_row_high(int y) const { return idx_row(y); }

    template <class T>
    OXPP_INLINE D at(int y, const T* data, std::size_t step) const {
        return y_.misses(y) ? y_.outside : oxpp::saturate_cast<D>(*row_of(data, step, idx_row(y)));
    }
    template <class T>
    OXPP_INLINE D at_low(int y, const T* data, std::size_t step) const { return at(y, data, step); }
    template <class T>
    OXPP_INLINE D at_high(int y, const T* data, std::size_t step) const { return at(y, data, step); }

private:
    Axis<border, D> y_;
};

template <Border border, class D>
class PlaneBorder {
public:
    using result_type = D;

    template <class U = D>
    OXPP_INLINE PlaneBorder(int height, int width, const U& value = U()) : y_(height, value), x_(width, value) {}

    OXPP_INLINE int idx_row(int y) const { return y_.index(y); }
    OXPP_INLINE int idx_row_low(int y) const { return idx_row(y); }
    OXPP_INLINE int idx_row_high(int y) const { return idx_row(y); }
    OXPP_INLINE int idx_col(int x) const { return x_.index(x); }
    OXPP_INLINE int idx_col_low(int x) const { return idx_col(x); }
    OXPP_INLINE int idx_col_high(int x) const { return idx_col(x); }

    template <class T>
    OXPP_INLINE D at(int y, int x, const T* data, std::size_t step) const {
        return misses(y, x) ? x_.outside : oxpp::saturate_cast<D>(row_of(data, step, idx_row(y))[idx_col(x)]);
    }

    template <class Ptr2D>
    OXPP_INLINE D at(int y, int x, const Ptr2D& src) const {
        return misses(y, x) ? x_.outside : oxpp::saturate_cast<D>(src(idx_row(y), idx_col(x)));
    }

    OXPP_INLINE int rows() const { return y_.length; }
    OXPP_INLINE int cols() const { return x_.length; }

private:
    OXPP_INLINE bool misses(int y, int x) const { return y_.misses(y) || x_.misses(x); }

    Axis<border, D> y_, x_;
};

template <class D>
using ConstantPlane = PlaneBorder<Border::constant, D>;

}  // namespace oxpp::detail::opencv

namespace cv::cuda::device {

// Classes, not aliases, so that they can be specialised on and passed as template template arguments.
#define OXPP_BORDER_CLASS(Name, Base, border)                                         \
    template <class D>                                                                \
    struct Name : oxpp::detail::opencv::Base<oxpp::Border::border, D> {               \
        using oxpp::detail::opencv::Base<oxpp::Border::border, D>::Base;              \
    };
#define OXPP_BORDER_CLASSES(Kind, border)                 \
    OXPP_BORDER_CLASS(BrdRow##Kind, RowBorder, border)    \
    OXPP_BORDER_CLASS(BrdCol##Kind, ColumnBorder, border) \
    OXPP_BORDER_CLASS(Brd##Kind, PlaneBorder, border)
OXPP_BORDER_CLASSES(Constant, constant)
OXPP_BORDER_CLASSES(Replicate, replicate)
OXPP_BORDER_CLASSES(Reflect101, mirror)
OXPP_BORDER_CLASSES(Reflect, reflect)
OXPP_BORDER_CLASSES(Wrap, wrap)
#undef OXPP_BORDER_CLASSES
#undef OXPP_BORDER_CLASS

template <class Ptr2D, class B>
struct BorderReader {
    using elem_type = typename B::result_type;
    using index_type = typename Ptr2D::index_type;

    Ptr2D ptr;
    B b;

    OXPP_INLINE BorderReader(const Ptr2D& source, const B& border) : ptr(source), b(border) {}

    OXPP_INLINE elem_type operator()(index_type y, index_type x) const { return b.at(y, x, ptr); }
};

// With a constant border it has a size too, which OpenCV's AreaFilter reads.
template <class Ptr2D, class D>
struct BorderReader<Ptr2D, BrdConstant<D>> : BorderReader<Ptr2D, oxpp::detail::opencv::ConstantPlane<D>> {
    int height, width;

    OXPP_INLINE BorderReader(const Ptr2D& source, const BrdConstant<D>& border)
        : BorderReader<Ptr2D, oxpp::detail::opencv::ConstantPlane<D>>(source, border),
          height(border.rows()), width(border.cols()) {}
};

}  // namespace cv::cuda::device

#endif
