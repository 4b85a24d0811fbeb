// OpenCV's functions that take any array, and in a stock build refuse a GpuMat and a HostMem. They name neither class,
// so no tag renames them. The linker's --wrap sends a program's calls here. link-flags.txt asks for that.
#include "../call.hpp"

// Declares OpenCV's function as `NAME_in_opencv`, and begins the one that takes its place.
#define OXPP_WRAP(name, symbol, ...)                             \
    void name##_in_opencv(__VA_ARGS__) __asm__("__real_" symbol); \
    void name(__VA_ARGS__) __asm__("__wrap_" symbol);             \
    void name(__VA_ARGS__)

namespace cv::cuda::bridge::wrapped {

using Depths = _OutputArray::DepthMask;

static bool is_ours(InputArray array) { return array.isGpuMat() || array.kind() == _InputArray::CUDA_HOST_MEM; }

OXPP_WRAP(create_by_size, "_ZNK2cv12_OutputArray6createENS_5Size_IiEEiibNS0_9DepthMaskE", OutputArray array, Size size,
          int type, int index, bool may_turn, Depths depths) {
    is_ours(array) ? create(array, size, type) : create_by_size_in_opencv(array, size, type, index, may_turn, depths);
}

OXPP_WRAP(create_by_sides, "_ZNK2cv12_OutputArray6createEiiiibNS0_9DepthMaskE", OutputArray array, int rows, int cols,
          int type, int index, bool may_turn, Depths depths) {
    if (is_ours(array)) return create(array, {cols, rows}, type);
    create_by_sides_in_opencv(array, rows, cols, type, index, may_turn, depths);
}

OXPP_WRAP(create_like, "_ZNK2cv12_OutputArray14createSameSizeERKNS_11_InputArrayEi", OutputArray array, InputArray model,
          int type) {
    is_ours(array) ? create(array, model.size(), type) : create_like_in_opencv(array, model, type);
}

OXPP_WRAP(release, "_ZNK2cv12_OutputArray7releaseEv", OutputArray array) {
    if (array.isGpuMatVector()) return array.getGpuMatVecRef().clear();
    if (!is_ours(array)) return release_in_opencv(array);
    CV_Assert(!array.fixedSize());
    array.isGpuMat() ? array.getGpuMatRef().release() : array.getHostMemRef().release();
}

OXPP_WRAP(set, "_ZNK2cv12_OutputArray5setToERKNS_11_InputArrayES3_", OutputArray array, InputArray value, InputArray mask) {
    if (!array.isGpuMat()) return set_in_opencv(array, value, mask);
    Mat numbers;
    value.getMat().reshape(1, 1).convertTo(numbers, CV_64F);
    CV_CheckLE(numbers.cols, 4, "the value must be a scalar");
    Scalar scalar = numbers.cols == 1 ? Scalar::all(numbers.at<double>(0)) : Scalar();
    std::copy_n(numbers.ptr<double>(), numbers.cols, scalar.val);
    array.getGpuMatRef().setTo(scalar, mask);
}

OXPP_WRAP(copy_mat, "_ZNK2cv3Mat6copyToERKNS_12_OutputArrayE", const Mat& mat, OutputArray array) {
    if (array.isGpuMat()) return array.getGpuMatRef().upload(mat);
    if (!is_ours(array)) return copy_mat_in_opencv(mat, array);
    create(array, {mat.cols, mat.rows}, mat.type());
    if (!mat.empty()) copy_mat_in_opencv(mat, array.getMat());
}

OXPP_WRAP(copy_array, "_ZNK2cv11_InputArray6copyToERKNS_12_OutputArrayE", InputArray from, OutputArray to) {
    if (from.isGpuMat()) return from.getGpuMat().copyTo(to);
    is_ours(from) || is_ours(to) ? copy_mat(from.getMat(), to) : copy_array_in_opencv(from, to);
}

}  // namespace cv::cuda::bridge::wrapped
