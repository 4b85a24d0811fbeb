// Resizing, warping, mirroring and transposing.
#ifndef OXPP_GEOMETRY_HPP
#define OXPP_GEOMETRY_HPP

#include "dispatch.hpp"

namespace oxpp {

// `area` is for a resize that shrinks both sides, and `lanczos` for resize and remap.
enum class Interpolation {
    nearest = NPPI_INTER_NN,
    linear = NPPI_INTER_LINEAR,
    cubic = NPPI_INTER_CUBIC,
    area = NPPI_INTER_SUPER,
    lanczos = NPPI_INTER_LANCZOS,
};

enum class Flip { top_bottom = NPP_HORIZONTAL_AXIS, left_right = NPP_VERTICAL_AXIS, both = NPP_BOTH_AXIS };

namespace detail {

inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }

// Calls a function that takes a rectangle of each image, with all of both.
template <class Function, class Src, class Dst, class... More>
void sample(Function function, Src src, Dst dst, Interpolation interpolation, Stream stream, More... more) {
    check(function(pointer(src), src.size(), src.step(), whole(src.size()), pointer(dst), dst.step(), whole(dst.size()),
                   more..., int(interpolation), stream.context()));
}

}  // namespace detail

// Stretches src over dst, keeping it centred: output i is sampled at (i + 0.5) * src size / dst size - 0.5.
template <class Dst, auto function = detail::ResizeSqrPixel(detail::output_format<Dst>{})>
void resize(detail::Input<Dst> src, Dst&& dst, Interpolation interpolation = Interpolation::linear,
            Stream stream = {}) {
    const auto out = detail::as_view(dst);
    if (src.width() < 1 || src.height() < 1) throw Error(NPP_SIZE_ERROR, "oxpp::resize: the source is empty");
    const double x_factor = double(out.width()) / src.width(), y_factor = double(out.height()) / src.height();
    detail::sample(function, src, out, interpolation, stream, x_factor, y_factor, 0.0, 0.0);
}

// The matrix takes source positions to destination ones. Outputs that come from outside src keep their values.
template <class Dst, auto function = detail::WarpAffine(detail::output_format<Dst>{})>
void warp_affine(detail::Input<Dst> src, Dst&& dst, const double (&matrix)[2][3],
                 Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    detail::sample(function, src, detail::as_view(dst), interpolation, stream, matrix);
}

template <class Dst, auto function = detail::WarpPerspective(detail::output_format<Dst>{})>
void warp_perspective(detail::Input<Dst> src, Dst&& dst, const double (&matrix)[3][3],
                      Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    detail::sample(function, src, detail::as_view(dst), interpolation, stream, matrix);
}

// Each output is sampled at the position in the two maps, which have dst's size.
template <class Dst, auto function = detail::Remap(detail::output_format<Dst>{})>
void remap(detail::Input<Dst> src, Dst&& dst, View<const float> x_map, View<const float> y_map,
           Interpolation interpolation = Interpolation::linear, Stream stream = {}) {
    const auto out = detail::as_view(dst);
    detail::require_size("remap", x_map.size(), out.size());
    detail::require_size("remap", y_map.size(), out.size());
    check(function(detail::pointer(src), src.size(), src.step(), detail::whole(src.size()), x_map.data(), x_map.step(),
                   y_map.data(), y_map.step(), detail::pointer(out), out.step(), out.size(), int(interpolation),
                   stream.context()));
}

template <class Dst, auto function = detail::Mirror(detail::output_format<Dst>{})>
void mirror(detail::Input<Dst> src, Dst&& dst, Flip flip, Stream stream = {}) {
    detail::unary("mirror", function, src, detail::as_view(dst), stream, NppiAxis(flip));
}

template <class Dst, auto function = detail::Transpose(detail::output_format<Dst>{})>
void transpose(detail::Input<Dst> src, Dst&& dst, Stream stream = {}) {
    const auto out = detail::as_view(dst);
    detail::require_size("transpose", out.size(), {src.height(), src.width()});
    check(function(detail::pointer(src), src.step(), detail::pointer(out), out.step(), src.size(), stream.context()));
}

}  // namespace oxpp

#endif
