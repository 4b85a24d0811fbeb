// Warps, rotations and remapping.
#include <opencv2/cudawarping.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

// From destination to source.
struct BackwardMatrix {
    double rows[3][3];

    // Of a matrix with two rows or three. One that has no inverse gives zeros, as in OpenCV.
    BackwardMatrix(InputArray array, int row_count, bool is_backward) {
        const Mat given = array.getMat();
        if (given.rows != row_count || given.cols != 3 || given.channels() != 1)
            CV_Error_(Error::StsBadSize, ("the matrix must be %d x 3, with one channel", row_count));
        Matx33d matrix = Matx33d::eye();
        given.convertTo(Mat(row_count, 3, CV_64F, matrix.val), CV_64F);
        if (!is_backward) matrix = matrix.inv();
        // An affine matrix's last row stays exact.
        for (int i = 0; i < 9; ++i) rows[i / 3][i % 3] = i / 3 < row_count ? matrix.val[i] : i == 8;
    }
};

}  // namespace

static OxppInterpolation warp_filter_of(int interpolation, OxppInterpolation cubic) {
    switch (interpolation) {
        case INTER_NEAREST: return OXPP_INTERPOLATION_NEAREST;
        case INTER_LINEAR: return OXPP_INTERPOLATION_LINEAR;
        case INTER_CUBIC: return cubic;
    }
    CV_Error(Error::StsBadArg, "a warp's interpolation must be nearest, linear or cubic");
}

static OxppWarpBorderedSettings warping_of(int interpolation, int border_mode, const Scalar& value) {
    OxppWarpBorderedSettings settings;
    settings.interpolation = warp_filter_of(interpolation, OXPP_INTERPOLATION_CATMULL_ROM);
    settings.border = border_fill(border_mode, value);
    settings.truncates = true;
    return settings;
}

static Image warp_output(Call& call, OutputArray dst, Size size, int type) {
    if (size.empty()) CV_Error(Error::StsBadSize, "dsize must not be empty");
    return call.output(dst, size, type);
}

static void warp_by_matrix(InputArray src, OutputArray dst, InputArray matrix, int row_count, Size size, int flags, int border_mode,
                           const Scalar& value, Stream& stream) {
    const BackwardMatrix backward(matrix, row_count, flags & WARP_INVERSE_MAP);
    const OxppWarpBorderedSettings settings = warping_of(flags & INTER_MAX, border_mode, value);
    Call call(stream);
    const Image from = call.input(src), to = warp_output(call, dst, size, from.type());
    call.finish(oxppWarpBackBordered(from, to, backward.rows, &settings, call.stream()));
}

static void build_warp_maps(const BackwardMatrix& backward, Size size, OutputArray xmap, OutputArray ymap, Stream& stream) {
    Call call(stream);
    const Image x = warp_output(call, xmap, size, CV_32FC1), y = warp_output(call, ymap, size, CV_32FC1);
    call.finish(oxppWarpBackMaps(backward.rows, x, y, call.stream()));
}

void warpAffine(InputArray src, OutputArray dst, InputArray matrix, Size size, int flags, int border_mode, Scalar value, Stream& stream) {
    warp_by_matrix(src, dst, matrix, 2, size, flags, border_mode, value, stream);
}

void warpPerspective(InputArray src, OutputArray dst, InputArray matrix, Size size, int flags, int border_mode, Scalar value,
                     Stream& stream) {
    warp_by_matrix(src, dst, matrix, 3, size, flags, border_mode, value, stream);
}

void buildWarpAffineMaps(InputArray matrix, bool inverse, Size size, OutputArray xmap, OutputArray ymap, Stream& stream) {
    build_warp_maps({matrix, 2, inverse}, size, xmap, ymap, stream);
}

void buildWarpPerspectiveMaps(InputArray matrix, bool inverse, Size size, OutputArray xmap, OutputArray ymap, Stream& stream) {
    build_warp_maps({matrix, 3, inverse}, size, xmap, ymap, stream);
}

void remap(InputArray src, OutputArray dst, InputArray xmap, InputArray ymap, int flags, int border_mode, Scalar value, Stream& stream) {
    // WARP_RELATIVE_MAP, which older releases do not name.
    constexpr int relative = 32;
    const OxppRemapBorderedSettings settings{(flags & relative) != 0, warping_of(flags & ~relative, border_mode, value)};
    Call call(stream);
    const Image from = call.input(src), x = call.optional_input(xmap), y = call.optional_input(ymap);
    if (x.empty() || x.type() != CV_32FC1 || y.type() != CV_32FC1 || x.size() != y.size())
        CV_Error(Error::StsBadArg, "the maps must be two CV_32FC1 matrices of one size");
    call.finish(oxppRemapBordered(from, call.output(dst, x.size(), from.type()), x, y, &settings, call.stream()));
}

void rotate(InputArray src, OutputArray dst, Size size, double angle, double x_shift, double y_shift, int interpolation, Stream& stream) {
    OxppRotateSettings settings = oxppRotateDefaults();
    settings.degrees = angle, settings.shift[0] = x_shift, settings.shift[1] = y_shift;
    // NPP's conventions, since cv::cuda calls it.
    settings.warp.interpolation = warp_filter_of(interpolation, OXPP_INTERPOLATION_CUBIC);
    settings.warp.margins = {0.5f, 0};
    Call call(stream);
    const Image from = call.input(src), to = warp_output(call, dst, size, from.type());
    // Zeros go first, so an output that may share bytes with the source is made elsewhere.
    const auto end = [](const Image& image) { return image.data() + image.step() * image.size().height; };
    const Image made = from.data() < end(to) && to.data() < end(from) ? call.temporary(size, to.type()) : to;
    const double zero = 0;
    check(oxppSet(made.as(CV_8U), &zero, call.stream()));
    check(oxppRotate(from, made, &settings, call.stream()));
    if (made.data() != to.data()) transfer(made, to, call.stream());
    call.finish();
}

}  // namespace cv::cuda
