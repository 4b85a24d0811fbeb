// Reading beyond an image's edges. C++17, host and device.
#ifndef OXPP_BORDER_HPP
#define OXPP_BORDER_HPP

#include "vector.hpp"

namespace oxpp {

// Beyond the row abc: replicate is aa|abc|cc, wrap bc|abc|ab, mirror cb|abc|ba and reflect ba|abc|cb.
// The values are OxppBorder's.
enum class Border { constant = 1, replicate, wrap, mirror, reflect };

// The index from 0 to length - 1 that stands for i, however far outside it is, or -1 in a constant border.
// The length is at least 1.
template <Border border>
OXPP_INLINE constexpr int border_index(int i, int length) {
    const unsigned count = unsigned(length);
    if (unsigned(i) < count) return i;
    if constexpr (border == Border::constant) {
        return -1;
    } else if constexpr (border == Border::replicate) {
        return i < 0 ? 0 : length - 1;
    } else if constexpr (border == Border::wrap) {
        return i < 0 ? length - 1 - ~i % length : i % length;
    } else {
        // Both are symmetric, reflect about -0.5 and mirror about 0.
        constexpr unsigned repeats_edge = border == Border::reflect;
        if (count == 1) return 0;
        const unsigned period = 2 * (count - 1 + repeats_edge);
        const unsigned phase = (i < 0 ? 0u - unsigned(i) - repeats_edge : unsigned(i)) % period;
        return int(phase < count ? phase : period - repeats_edge - phase);
    }
}

// Reads a View that is not empty at any position.
template <Border border, class V>
struct BorderReader {
    using Pixel = std::remove_const_t<typename V::Pixel>;

    V view;
    Pixel outside;

    OXPP_INLINE Pixel operator()(int x, int y) const {
        if constexpr (border == Border::constant) return view.contains(x, y) ? view(x, y) : outside;
        else return view(border_index<border>(x, view.width()), border_index<border>(y, view.height()));
    }
};

// with_border<Border::mirror>(view)(-1, 0) is view(1, 0). Only a constant border uses `outside`.
template <Border border, class V>
OXPP_INLINE BorderReader<border, V> with_border(const V& view, const typename V::Pixel& outside = {}) {
    return {view, outside};
}

}  // namespace oxpp

#endif
