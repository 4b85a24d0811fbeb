// Resizes and pyramids.
#include <climits>
#include <opencv2/cudawarping.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

static OxppResampleSettings resampling_of(int interpolation, double fx, double fy) {
    const float across = float(1 / fx), down = float(1 / fy);
    const auto from = [&](OxppInterpolation filter, float x, float y) { return OxppResampleSettings{{across, down}, {x, y}, filter}; };
    switch (interpolation) {
        // Half a pixel early, the nearest pixel is the floor.
        case INTER_NEAREST: return from(OXPP_INTERPOLATION_NEAREST, -0.5f, -0.5f);
        case INTER_LINEAR: return from(OXPP_INTERPOLATION_LINEAR, 0, 0);
        case INTER_CUBIC: return from(OXPP_INTERPOLATION_CATMULL_ROM, 0, 0);
        case INTER_AREA: return from(across > 1 && down > 1 ? OXPP_INTERPOLATION_AREA : OXPP_INTERPOLATION_LINEAR, 0, 0);
        case INTER_LANCZOS4: return from(OXPP_INTERPOLATION_LANCZOS4, (across - 1) / 2, (down - 1) / 2);
    }
    CV_Error(Error::StsBadArg, "a resize's interpolation must be nearest, linear, cubic, area or Lanczos 4");
}

void resize(InputArray src, OutputArray dst, Size size, double fx, double fy, int interpolation, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    const Size own = from.size();
    if (size == Size()) {
        if (!(fx > 0 && fy > 0)) CV_Error(Error::StsBadArg, "without a size, a resize's factors must be above zero");
        size = {saturate_cast<int>(own.width * fx), saturate_cast<int>(own.height * fy)};
    } else {
        fx = double(size.width) / own.width, fy = double(size.height) / own.height;
    }
    if (size.empty()) CV_Error(Error::StsBadSize, "each side of a resize's result must be from 1 to INT_MAX");
    const OxppResampleSettings settings = resampling_of(interpolation, fx, fy);
    const Image to = call.output(dst, size, from.type());
    call.finish(size == own ? oxppCopy(from.as(CV_8U), to.as(CV_8U), call.stream()) : oxppResample(from, to, &settings, call.stream()));
}

void pyrDown(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    const Size size = from.size() - Size(from.size().width / 2, from.size().height / 2);
    call.finish(oxppPyrDown(from, call.output(dst, size, from.type()), call.stream()));
}

void pyrUp(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    CV_CheckLE(std::max(from.size().width, from.size().height), INT_MAX / 2, "a doubled side must fit an int");
    call.finish(oxppPyrUp(from, call.output(dst, from.size() * 2, from.type()), call.stream()));
}

}  // namespace cv::cuda
