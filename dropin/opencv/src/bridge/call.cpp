#include "../call.hpp"

namespace cv::cuda::bridge {

bool has_gpu() {
    static const bool has = oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE;
    return has;
}

static Error::Code error_code_of(NppStatus status) {
    switch (int(status)) {
        case NPP_DATA_TYPE_ERROR: return Error::StsUnsupportedFormat;
        case NPP_MEMORY_ALLOCATION_ERR:
        case NPP_NO_MEMORY_ERROR: return Error::StsNoMem;
        case NPP_CUDA_KERNEL_EXECUTION_ERROR: return Error::GpuApiCallError;
        case OXPP_NO_GPU_ERROR:
        case OXPP_NO_KERNELS_ERROR: return Error::GpuNotSupported;
        default: return Error::StsBadArg;
    }
}

void fail(NppStatus status) { CV_Error(error_code_of(status), oxppGetLastErrorMessage()); }

void transfer(const Image& from, const Image& to, cudaStream_t stream) {
    CV_Assert(from.size() == to.size() && from.type() == to.type());
    if (to.empty()) return;
    NppStreamContext context{};
    context.hStream = stream;
    const Size bytes = to.as(CV_8U).size();
    check(oxppCopy2D(from.data(), int(from.step()), to.data(), int(to.step()), bytes.width, bytes.height, context));
}

Image image_of(const Mat& mat) {
    CV_CheckLE(mat.dims, 2, "cv::cuda takes matrices of at most two dimensions");
    // The step of a single row may be anything.
    const size_t step = mat.rows == 1 ? mat.cols * mat.elemSize() : mat.step[0];
    return mat.empty() ? Image() : Image(mat.data, step, {mat.cols, mat.rows}, mat.type());
}

OxppBorder border_of(int border_mode) {
    // A GpuMat's edge is the image's edge in any case.
    switch (border_mode & ~BORDER_ISOLATED) {
        case BORDER_CONSTANT: return OXPP_BORDER_CONSTANT;
        case BORDER_REPLICATE: return OXPP_BORDER_REPLICATE;
        case BORDER_REFLECT: return OXPP_BORDER_REFLECT;
        case BORDER_WRAP: return OXPP_BORDER_WRAP;
        case BORDER_REFLECT_101: return OXPP_BORDER_MIRROR;
    }
    CV_Error(Error::StsBadArg, "the border must be constant, replicate, reflect, reflect 101 or wrap");
}

OxppBorderFill border_fill(int border_mode, const Scalar& value) {
    return {border_of(border_mode), {float(value[0]), float(value[1]), float(value[2]), float(value[3])}};
}

Image Call::hold(InputArray array, bool reads, bool writes) {
    if (array.isGpuMat()) {
        const GpuMat& mat = *static_cast<const GpuMat*>(array.getObj());
        return Image(held_count_ < std::size(held_) ? held_[held_count_++] = mat : more_held_.emplace_back(mat));
    }
    if (array.kind() == _InputArray::NONE) return {};
    OnHost& owner = on_host_.emplace_back();
    if (array.kind() == _InputArray::CUDA_HOST_MEM) owner.pinned = *static_cast<const HostMem*>(array.getObj());
    owner.mat = array.getMat();
    // No header keeps a vector's elements alive, and the vector may be resized as an output.
    if (array.kind() == _InputArray::STD_VECTOR && !writes && !has_gpu()) owner.mat = owner.mat.clone();
    const Image on_host = image_of(owner.mat);
    if (on_host.empty() || !has_gpu()) return on_host;

    const Image on_device = temporary(on_host.size(), on_host.type());
    if (reads) transfer(on_host, on_device, stream_);
    if (writes) downloads_.emplace_back(on_device, on_host);
    return on_device;
}

Image Call::input(InputArray array) {
    const Image image = optional_input(array);
    if (image.empty()) CV_Error(Error::StsBadArg, "an input is empty");
    return image;
}

Image Call::optional_input(InputArray array) { return hold(array, true, false); }

Image Call::mask(InputArray array, Size size) {
    const Image image = optional_input(array);
    if (image.empty()) return image;
    if (CV_ELEM_SIZE(image.type()) != 1 || image.size() != size)
        CV_Error(Error::StsBadArg, "a mask must be CV_8UC1, and of the image's size");
    return image.as(CV_8UC1);
}

// A vector has one row, whatever was asked for.
static bool is_turned(InputArray array, Size size) {
    return array.kind() == _InputArray::STD_VECTOR && size.width == 1 && size.height > 1;
}

static Image as_column(const Image& row) {
    return {row.data(), size_t(CV_ELEM_SIZE(row.type())), {1, row.size().width}, row.type()};
}

Image Call::output(OutputArray array, Size size, int type) {
    create(array, size, type);
    const Image image = hold(array, false, true);
    return is_turned(array, size) ? as_column(image) : image;
}

Image Call::partial_output(OutputArray array, Size size, int type) {
    const bool turns = is_turned(array, size);
    if (!array.empty() && array.size() == (turns ? Size(size.height, 1) : size) && array.type() == CV_MAT_TYPE(type)) {
        const Image kept = hold(array, true, true);
        return turns ? as_column(kept) : kept;
    }
    const Image image = output(array, size, type);
    const double zero = 0;
    if (!image.empty()) check(oxppSet(image.as(CV_8U), &zero, stream_));
    return image;
}

void* Call::scratch(size_t bytes) {
    if (bytes == 0) return nullptr;
    auto& owner = buffers_.emplace_back();
    OxppBuffer* buffer;
    void* data;
    check(oxppBufferCreate(&buffer, &data, bytes, stream_));
    owner.reset(buffer);
    return data;
}

Image Call::temporary(Size size, int type) {
    constexpr int cache_line = 64;
    const size_t row_bytes = size_t(size.width) * CV_ELEM_SIZE(type);
    const size_t step = row_bytes > cache_line && size.height > 1 ? alignSize(row_bytes, cache_line) : row_bytes;
    return {scratch(step * size.height), step, size, type};
}

Mat Call::download(const Image& image) {
    // A program may have made pinned memory the default, and a copy into that is only queued.
    Mat values;
    values.allocator = Mat::getStdAllocator();
    values.create(image.size(), image.type());
    transfer(image, image_of(values), stream_);
    return values;
}

void Call::finish(NppStatus status) {
    check(status);
    for (const auto& [on_device, on_host] : downloads_) transfer(on_device, on_host, stream_);
    downloads_.clear();
    if (!stream_ && has_gpu()) check(oxppStreamSynchronize(stream_));
}

}  // namespace cv::cuda::bridge
