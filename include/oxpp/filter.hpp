// Separable filters. The source and the destination have one size.
#ifndef OXPP_FILTER_HPP
#define OXPP_FILTER_HPP

#include "border.hpp"
#include "dispatch.hpp"

namespace oxpp {

// On each axis, dst[x] = sum of taps[i] * src[x + count / 2 - i], rounded once. The border starts at src's
// edge, and a constant one is zero. Each list of taps is one row, in the same kind of memory as the images.
template <class Dst, detail::if_writable<Dst> = 0>
void convolve_separable(detail::Input<Dst> src, Dst&& dst, View<const float> row_taps, View<const float> column_taps,
                        Border border = Border::mirror, Stream stream = {}) {
    detail::require_types<supported::Filter<detail::element<Dst>, OXPP_ELEMENT_F32>>();
    using detail::Described;
    const int across = row_taps.width(), down = column_taps.width();
    detail::require_size("convolve_separable", src.size(), dst.size());
    detail::require_size("convolve_separable", row_taps.size(), {across, 1});
    detail::require_size("convolve_separable", column_taps.size(), {down, 1});
    OxppConvolveSettings settings = oxppConvolveDefaults();
    settings.border.rule = OxppBorder(border);
    check(oxppFilterSeparable(Described(src), {0, 0}, Described(dst), Described(row_taps), across / 2,
                              Described(column_taps), down / 2, &settings, stream.handle()));
}

}  // namespace oxpp

#endif
