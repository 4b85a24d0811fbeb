// InputArray and OutputArray, where they stand for a GpuMat or a HostMem.
#include "../call.hpp"

namespace cv {

cuda::GpuMat _InputArray::getGpuMat() const {
    switch (kind()) {
        case NONE: return cuda::GpuMat();
        case CUDA_GPU_MAT: return *static_cast<const cuda::GpuMat*>(obj);
        case CUDA_HOST_MEM: return static_cast<const cuda::HostMem*>(obj)->createGpuMatHeader();
        default: CV_Error(Error::StsNotImplemented, "getGpuMat needs a GpuMat or a HostMem");
    }
}

void _InputArray::getGpuMatVector(std::vector<cuda::GpuMat>& mats) const {
    CV_Assert(kind() == STD_VECTOR_CUDA_GPU_MAT);
    mats = *static_cast<const std::vector<cuda::GpuMat>*>(obj);
}

cuda::GpuMat& _OutputArray::getGpuMatRef() const {
    CV_Assert(kind() == CUDA_GPU_MAT);
    return *static_cast<cuda::GpuMat*>(obj);
}

std::vector<cuda::GpuMat>& _OutputArray::getGpuMatVecRef() const {
    CV_Assert(kind() == STD_VECTOR_CUDA_GPU_MAT);
    return *static_cast<std::vector<cuda::GpuMat>*>(obj);
}

cuda::HostMem& _OutputArray::getHostMemRef() const {
    CV_Assert(kind() == CUDA_HOST_MEM);
    return *static_cast<cuda::HostMem*>(obj);
}

}  // namespace cv

namespace cv::cuda {

template <class Matrix>
static void create_within_limits(OutputArray array, Matrix& matrix, Size size, int type) {
    // A temporary, such as a ROI, cannot be made anew.
    CV_Assert(!array.fixedSize() || matrix.size() == size);
    CV_Assert(!array.fixedType() || matrix.type() == CV_MAT_TYPE(type));
    matrix.create(size, type);
}

void bridge::create(OutputArray array, Size size, int type) {
    switch (array.kind()) {
        case _InputArray::CUDA_GPU_MAT: return create_within_limits(array, array.getGpuMatRef(), size, type);
        case _InputArray::CUDA_HOST_MEM: return create_within_limits(array, array.getHostMemRef(), size, type);
        default: return array.create(size, type);
    }
}

// Calls `action` with the Mat, GpuMat or HostMem that the array stands for. Any other array is simply created.
template <class Action>
static void with_matrix(OutputArray array, int rows, int cols, int type, Action action) {
    switch (array.kind()) {
        case _InputArray::MAT: return action(array.getMatRef());
        case _InputArray::CUDA_GPU_MAT: return action(array.getGpuMatRef());
        case _InputArray::CUDA_HOST_MEM: return action(array.getHostMemRef());
        default: return array.create(rows, cols, type);
    }
}

void createContinuous(int rows, int cols, int type, OutputArray arr) {
    const int64 area = int64(rows) * cols;
    CV_Assert(rows >= 0 && cols >= 0 && area <= INT_MAX);
    with_matrix(arr, rows, cols, type, [&](auto& matrix) {
        const bool serves = matrix.type() == type && matrix.isContinuous() && int64(matrix.rows) * matrix.cols == area;
        if (matrix.empty() || !serves) {
            matrix.release();
            matrix.create(1, int(area), type);
        }
        if (area > 0) matrix = matrix.reshape(0, rows);
    });
}

void ensureSizeIsEnough(int rows, int cols, int type, OutputArray arr) {
    CV_Assert(rows >= 0 && cols >= 0);
    with_matrix(arr, rows, cols, type, [&](auto& matrix) {
        const size_t step = matrix.step, row_bytes = size_t(cols) * CV_ELEM_SIZE(type);
        const bool fits = matrix.data && matrix.data == matrix.datastart && matrix.type() == type && row_bytes <= step &&
                          rows > 0 && cols > 0 && (rows - 1) * step + row_bytes <= size_t(matrix.dataend - matrix.data);
        if (!fits) return matrix.create(rows, cols, type);
        matrix.rows = rows;
        matrix.cols = cols;
        if constexpr (std::is_same_v<decltype(matrix), Mat&>) {
#if CV_VERSION_MAJOR >= 5
            matrix.size = MatShape{rows, cols};
#endif
            matrix.updateContinuityFlag();
        } else {
            matrix.flags &= ~Mat::CONTINUOUS_FLAG;
            if (rows == 1 || row_bytes == step) matrix.flags |= Mat::CONTINUOUS_FLAG;
        }
    });
}

}  // namespace cv::cuda
