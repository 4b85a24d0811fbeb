// Copies of a whole GpuMat: to it, from it, and to another.
#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

void GpuMat::upload(InputArray array) { upload(array, Stream::Null()); }

void GpuMat::upload(InputArray array, Stream& stream) {
    if (array.isGpuMat()) return array.getGpuMat().copyTo(*this, stream);
    const Mat mat = array.getMat();
    const Image on_host = image_of(mat);
    create(on_host.size(), mat.type());
    if (empty()) return;
    Call call(stream);
    transfer(on_host, Image(*this), call.stream());
    call.finish();
}

void GpuMat::download(OutputArray array) const { download(array, Stream::Null()); }
void GpuMat::download(OutputArray array, Stream& stream) const { copyTo(array, stream); }
void GpuMat::copyTo(OutputArray array) const { copyTo(array, Stream::Null()); }

void GpuMat::copyTo(OutputArray array, Stream& stream) const {
    if (!data || size().empty()) return array.release();
    Call call(stream);
    const Image from = call.input(*this);
    if (array.isGpuMat()) {
        const Image to = call.output(array, size(), type());
        return call.finish(oxppCopy(from.as(CV_8U), to.as(CV_8U), call.stream()));
    }
    bridge::create(array, size(), type());
    const Mat mat = array.getMat();
    // A vector has one row, whatever was asked for.
    transfer(from, image_of(mat.rows == rows ? mat : mat.reshape(0, rows)), call.stream());
    call.finish();
}

}  // namespace cv::cuda
