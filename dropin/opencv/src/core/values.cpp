// A GpuMat's functions that compute.
#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

GpuMat& GpuMat::setTo(Scalar value, Stream& stream) { return setTo(value, noArray(), stream); }

GpuMat& GpuMat::setTo(Scalar value, InputArray mask, Stream& stream) {
    if (empty() || size().empty()) return *this;
    Call call(stream);
    const Image to(*this), where = call.mask(mask, size());
    for (double& number : value.val) number = saturated_to_depth(number, depth());
    const bool is_flat = channels() > 4 && value == Scalar::all(value[0]);
    call.finish(where.empty() ? oxppSet(is_flat ? to.flat() : to, value.val, call.stream())
                              : oxppCopyMasked(nullptr, value.val, to, where, call.stream()));
    return *this;
}

void GpuMat::copyTo(OutputArray dst, InputArray mask, Stream& stream) const {
    if (mask.empty()) return copyTo(dst, stream);
    Call call(stream);
    const Image from = call.input(*this), where = call.input(mask);
    const bool is_per_element = where.channels() == from.channels();
    if (CV_ELEM_SIZE1(where.type()) != 1 || where.size() != from.size() || (where.channels() != 1 && !is_per_element))
        CV_Error(Error::StsBadArg, "a mask must be CV_8U and of the image's size, with one channel or the image's");
    const Image to = call.partial_output(dst, from.size(), from.type());
    call.finish(oxppCopyMasked(is_per_element ? from.flat() : from, nullptr, is_per_element ? to.flat() : to,
                               where.as(CV_8UC1), call.stream()));
}

void GpuMat::convertTo(OutputArray dst, int rtype, Stream& stream) const { convertTo(dst, rtype, 1, 0, stream); }

void GpuMat::convertTo(OutputArray dst, int rtype, double alpha, double beta, Stream& stream) const {
    const int new_depth = rtype < 0 ? depth() : CV_MAT_DEPTH(rtype);
    if (new_depth == depth() && alpha == 1 && beta == 0) return copyTo(dst, stream);
    Call call(stream);
    const Image from = call.input(*this), to = call.output(dst, from.size(), CV_MAKETYPE(new_depth, from.channels()));
    const OxppConvertScaledSettings settings{alpha, beta};
    call.finish(oxppConvertScaled(from.flat(), to.flat(), nullptr, &settings, call.stream()));
}

#if CV_VERSION_MAJOR < 5
void convertFp16(InputArray src, OutputArray dst, Stream& stream) {
    Call call(stream);
    const Image from = call.input(src);
    const bool narrows = from.depth() == CV_32F;
    CV_CheckType(from.type(), narrows || from.depth() == CV_16S || from.depth() == CV_16F,
                 "convertFp16 takes CV_32F, or halves as CV_16S or CV_16F");
    const Image to = call.output(dst, from.size(), CV_MAKETYPE(narrows ? CV_16S : CV_32F, from.channels()));
    call.finish(oxppConvert(from.as(narrows ? CV_32F : CV_16F), to.as(narrows ? CV_16F : CV_32F), nullptr, call.stream()));
}
#endif

}  // namespace cv::cuda
