// Separable filters. The source and the destination have one size.
#ifndef OXPP_FILTER_HPP
#define OXPP_FILTER_HPP

#include "border.hpp"
#include "dispatch.hpp"

namespace oxpp {

// On each axis, dst[x] = sum of taps[i] * src[x + count / 2 - i], rounded once. The border starts at src's
// edge, and a constant one is zero. Each list of taps is one row, in the same kind of memory as the images.
template <class Dst, auto function = detail::FilterSeparable(detail::output_format<Dst>{})>
void convolve_separable(detail::Input<Dst> src, Dst&& dst, View<const float> row_taps, View<const float> column_taps,
                        Border border = Border::mirror, Stream stream = {}) {
    const auto out = detail::as_view(dst);
    const int across = row_taps.width(), down = column_taps.width();
    detail::require_size("convolve_separable", src.size(), out.size());
    detail::require_size("convolve_separable", row_taps.size(), {across, 1});
    detail::require_size("convolve_separable", column_taps.size(), {down, 1});
    check(function(detail::pointer(src), src.step(), src.size(), {0, 0}, detail::pointer(out), out.step(), out.size(),
                   row_taps.data(), across, across / 2, column_taps.data(), down, down / 2, OxppBorder(border), nullptr,
                   stream.context()));
}

}  // namespace oxpp

#endif
