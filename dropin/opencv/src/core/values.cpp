// A GpuMat's functions that compute.
#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

GpuMat& GpuMat::setTo(Scalar value, Stream& stream) { return setTo(value, noArray(), stream); }

GpuMat& GpuMat::setTo(Scalar value, InputArray mask, Stream& stream) {
    Call call(stream);
    const Image to(*this), where = call.mask(mask, size());
    call.finish(where.empty() ? oxppSet(to, value.val, call.stream()) : oxppCopyMasked(nullptr, value.val, to, where, call.stream()));
    return *this;
}

void GpuMat::copyTo(OutputArray dst, InputArray mask, Stream& stream) const {
    Call call(stream);
    const Image from = call.input(*this), where = call.mask(mask, size());
    call.finish(oxppCopyMasked(from, nullptr, call.partial_output(dst, size(), type()), where, call.stream()));
}

void GpuMat::convertTo(OutputArray dst, int depth_, Stream& stream) const { convertTo(dst, depth_, 1, 0, stream); }

void GpuMat::convertTo(OutputArray dst, int depth_, double scale, double shift, Stream& stream) const {
    CV_Assert(scale == 1 && shift == 0);
    if (depth_ < 0 || CV_MAT_DEPTH(depth_) == depth()) return copyTo(dst, stream);
    Call call(stream);
    const Image from = call.input(*this), to = call.output(dst, size(), CV_MAKETYPE(depth_, channels()));
    call.finish(oxppConvert(from.flat(), to.flat(), nullptr, call.stream()));
}

}  // namespace cv::cuda
