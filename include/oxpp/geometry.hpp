// Resizing, warping, mirroring and transposing.
#ifndef OXPP_GEOMETRY_HPP
#define OXPP_GEOMETRY_HPP

#include "dispatch.hpp"

namespace oxpp {

// `area` is for a resize that shrinks both sides, and `lanczos` for resize and remap.
enum class Interpolation {
    nearest = OXPP_INTERPOLATION_NEAREST,
    linear = OXPP_INTERPOLATION_LINEAR,
    cubic = OXPP_INTERPOLATION_CUBIC,
    area = OXPP_INTERPOLATION_AREA,
    lanczos = OXPP_INTERPOLATION_LANCZOS,
};

enum class Flip { top_bottom = OXPP_FLIP_ROWS, left_right = OXPP_FLIP_COLUMNS, both = OXPP_FLIP_BOTH };

namespace detail {

template <class Dst>
using Positions = View<const std::conditional_t<std::is_same_v<element_of<Dst>, double>, double, float>>;

// The margins are how far outside the centres of the source's outer pixels a position may be.
inline OxppWarpSettings warping(Interpolation interpolation, OxppMargins margins) {
    OxppWarpSettings settings = oxppWarpDefaults();
    settings.interpolation = OxppInterpolation(interpolation);
    settings.margins = margins;
    return settings;
}

}  // namespace detail

// Stretches src over dst, keeping it centred: output i is sampled at (i + 0.5) * src size / dst size - 0.5.
template <class Dst, detail::if_writable<Dst> = 0>
void resize(detail::Input<Dst> src, Dst&& dst, Interpolation interpolation = Interpolation::linear,
            Stream stream = {}) {
    detail::require_types<supported::Resize<detail::element<Dst>>>();
    if (src.width() < 1 || src.height() < 1) throw Error(NPP_SIZE_ERROR, "oxpp::resize: the source is empty");
    if (interpolation == Interpolation::area && (dst.width() > src.width() || dst.height() > src.height()))
        throw Error(NPP_RESIZE_FACTOR_ERROR, "oxpp::resize: Interpolation::area lets no side grow");
    OxppResizeSettings settings = oxppResizeDefaults();
    settings.interpolation = OxppInterpolation(interpolation);
    check(oxppResize(detail::Described(src), detail::Described(dst), &settings, stream.handle()));
}

// The matrix takes source positions to destination ones. Outputs that come from outside src keep their values.
template <class Dst, detail::if_writable<Dst> = 0>
void warp_perspective(detail::Input<Dst> src, Dst&& dst, const double (&matrix)[3][3],
                      Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    detail::require_types<supported::Warp<detail::element<Dst>>>();
    const OxppWarpSettings settings = detail::warping(interpolation, {0, 0});
    check(oxppWarp(detail::Described(src), detail::Described(dst), matrix, &settings, stream.handle()));
}

template <class Dst, detail::if_writable<Dst> = 0>
void warp_affine(detail::Input<Dst> src, Dst&& dst, const double (&matrix)[2][3],
                 Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    const auto &[x, y] = matrix;
    oxpp::warp_perspective(src, dst, {{x[0], x[1], x[2]}, {y[0], y[1], y[2]}, {0, 0, 1}}, interpolation, stream);
}

// Each output is sampled at the position in the two maps, which have dst's size.
template <class Dst, detail::if_writable<Dst> = 0>
void remap(detail::Input<Dst> src, Dst&& dst, detail::Positions<Dst> x_map, detail::Positions<Dst> y_map,
           Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    detail::require_types<supported::Warp<detail::element<Dst>>>();
    using detail::Described;
    detail::require_size("remap", x_map.size(), dst.size());
    detail::require_size("remap", y_map.size(), dst.size());
    const OxppWarpSettings settings = detail::warping(interpolation, {0.5f, 1});
    check(oxppRemap(Described(src), Described(dst), Described(x_map), Described(y_map), &settings, stream.handle()));
}

template <class Dst, detail::if_writable<Dst> = 0>
void mirror(detail::Input<Dst> src, Dst&& dst, Flip flip, Stream stream = {}) {
    detail::require_types<supported::Mirror<detail::element<Dst>>>();
    const OxppMirrorSettings settings = {OxppFlip(flip)};
    detail::unary("mirror", oxppMirror, src, dst, stream, &settings);
}

template <class Dst, detail::if_writable<Dst> = 0>
void transpose(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    detail::require_types<supported::Transpose<detail::element<Dst>, detail::layout<Dst>>>();
    detail::require_size("transpose", dst.size(), {src.height(), src.width()});
    check(oxppTranspose(detail::Described(src), detail::Described(dst), stream.handle()));
}

}  // namespace oxpp

#endif
