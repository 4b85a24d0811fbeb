// Grey, channel order and colour spaces. A call's images are Images or Views of one size.
#ifndef OXPP_COLOUR_HPP
#define OXPP_COLOUR_HPP

#include "dispatch.hpp"

namespace oxpp {

// 0.299 R + 0.587 G + 0.114 B, rounded. A fourth channel has no weight.
template <class Src, auto function = detail::ColorToGray(detail::format_of<Src>{})>
void rgb_to_gray(const Src& src, View<detail::element_of<Src>> dst, Stream stream = {}) {
    const float weights[4] = {0.299f, 0.587f, 0.114f, 0};
    detail::unary("rgb_to_gray", function, detail::Input<Src>(src), dst, stream, weights);
}

template <class Src, auto function = detail::ColorToGray(detail::format_of<Src>{})>
void bgr_to_gray(const Src& src, View<detail::element_of<Src>> dst, Stream stream = {}) {
    const float weights[4] = {0.114f, 0.587f, 0.299f, 0};
    detail::unary("bgr_to_gray", function, detail::Input<Src>(src), dst, stream, weights);
}

// Channel i of dst is channel order[i] of src, so {2, 1, 0} turns BGR into RGB.
template <class Dst, std::size_t N, auto function = detail::SwapChannels(detail::output_format<Dst>{}),
          std::enable_if_t<N == detail::channels_of<Dst>, int> = 0>
void swap_channels(detail::Input<Dst> src, Dst&& dst, const int (&order)[N], Stream stream = {}) {
    detail::unary("swap_channels", function, src, detail::as_view(dst), stream, order);
}

// Each of H, S and V spans 0 to 255.
inline void rgb_to_hsv(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::unary("rgb_to_hsv", nppiRGBToHSV_8u_C3R_Ctx, src, dst, stream);
}

inline void hsv_to_rgb(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::unary("hsv_to_rgb", nppiHSVToRGB_8u_C3R_Ctx, src, dst, stream);
}

// BT.601, with luma from 16 to 235.
inline void rgb_to_ycbcr(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::unary("rgb_to_ycbcr", nppiRGBToYCbCr_8u_C3R_Ctx, src, dst, stream);
}

inline void ycbcr_to_rgb(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::unary("ycbcr_to_rgb", nppiYCbCrToRGB_8u_C3R_Ctx, src, dst, stream);
}

}  // namespace oxpp

#endif
