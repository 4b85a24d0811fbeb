// Grey, channel order and colour spaces. A call's images are Images or Views of one size.
#ifndef OXPP_COLOUR_HPP
#define OXPP_COLOUR_HPP

#include "dispatch.hpp"

namespace oxpp {

namespace detail {

template <class Src, class Dst>
void to_gray(const char* operation, const Src& src, Dst dst, OxppFrameOrder order, Stream stream) {
    require_types<supported::WeighToGrey<element<Src>> && (layout<Src> >= 3)>();
    require_size(operation, src.size(), dst.size());
    const Described colours(src), grey(dst);
    const OxppFrame from = oxppFrameOf(colours), to = oxppFrameOf(grey);
    OxppGreySettings settings = oxppGreyDefaults();
    if (order == OXPP_ORDER_BGR) std::swap(settings.weights[0], settings.weights[2]);
    check(oxppWeighToGrey(&from, &to, &settings, stream.handle()));
}

// These colour spaces are NPP's, to the bit, so they are its functions.
template <class Function>
void in_colours(const char* operation, Function function, View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst,
                Stream stream) {
    require_size(operation, src.size(), dst.size());
    check(function(src.data(), src.step(), dst.data(), dst.step(), dst.size(), stream.context()));
}

}  // namespace detail

// 0.299 R + 0.587 G + 0.114 B, rounded. A fourth channel has no weight.
template <class Src>
void rgb_to_gray(const Src& src, View<detail::element_of<Src>> dst, Stream stream = {}) {
    detail::to_gray("rgb_to_gray", src, dst, OXPP_ORDER_NATURAL, stream);
}

template <class Src>
void bgr_to_gray(const Src& src, View<detail::element_of<Src>> dst, Stream stream = {}) {
    detail::to_gray("bgr_to_gray", src, dst, OXPP_ORDER_BGR, stream);
}

// Channel i of dst is channel order[i] of src, so {2, 1, 0} turns BGR into RGB.
template <class Dst, std::size_t N, detail::if_writable<Dst> = 0>
void swap_channels(detail::Input<Dst> src, Dst&& dst, const int (&order)[N], Stream stream = {}) {
    detail::require_types<supported::Swap<detail::element<Dst>, detail::layout<Dst>, detail::layout<Dst>> &&
                          N == detail::layout<Dst>>();
    OxppSwapChannelsSettings settings = oxppSwapChannelsDefaults();
    for (std::size_t i = 0; i < N; ++i) settings.order[i] = std::size_t(order[i]);
    detail::unary("swap_channels", oxppSwapChannels, src, dst, stream, &settings);
}

// Each of H, S and V spans 0 to 255.
inline void rgb_to_hsv(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::in_colours("rgb_to_hsv", nppiRGBToHSV_8u_C3R_Ctx, src, dst, stream);
}

inline void hsv_to_rgb(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::in_colours("hsv_to_rgb", nppiHSVToRGB_8u_C3R_Ctx, src, dst, stream);
}

// BT.601, with luma from 16 to 235.
inline void rgb_to_ycbcr(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::in_colours("rgb_to_ycbcr", nppiRGBToYCbCr_8u_C3R_Ctx, src, dst, stream);
}

inline void ycbcr_to_rgb(View<const std::uint8_t, 3> src, View<std::uint8_t, 3> dst, Stream stream = {}) {
    detail::in_colours("ycbcr_to_rgb", nppiYCbCrToRGB_8u_C3R_Ctx, src, dst, stream);
}

}  // namespace oxpp

#endif
