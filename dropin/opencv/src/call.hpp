// What every cv::cuda function does around its calls of oxpp.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "image.hpp"

namespace cv::cuda::bridge {

// Whether a GpuMat's memory is a GPU's. Otherwise it is the host's, and every call is finished on return.
bool has_gpu();

[[noreturn]] void fail(NppStatus status);

// Throws a cv::Exception with oxpp's message, if a C function failed.
inline void check(NppStatus status) {
    if (status < 0) fail(status);
}

inline cudaStream_t handle_of(const Stream& stream) { return static_cast<cudaStream_t>(stream.cudaPtr()); }

// Copies between any kinds of memory, in any type. If either is ordinary host memory, it is finished on return.
void transfer(const Image& from, const Image& to, cudaStream_t stream);

// As _OutputArray::create, for a GpuMat and a HostMem too.
void create(OutputArray array, Size size, int type);

// The array's own pixels, in whatever memory they are.
Image image_of(const Mat& mat);

// A cv::BORDER_ constant as oxpp's rule. It throws for BORDER_TRANSPARENT.
OxppBorder border_of(int border_mode);
OxppBorderFill border_fill(int border_mode, const Scalar& value = {});

// It keeps each image that it gives alive, and on the device, until it is destroyed:
//
//     Call call(stream);
//     const Image from = call.input(src), to = call.output(dst, from.size(), from.type());
//     call.finish(oxppAbs(from, to, call.stream()));
//
// Take the inputs first. An output may be the same array, and creating it may replace its pixels.
class Call {
public:
    explicit Call(Stream& stream) : stream_(handle_of(stream)) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    cudaStream_t stream() const { return stream_; }

    // An array on the host is uploaded. It throws if the array is empty.
    Image input(InputArray array);
    // The same, but an empty array gives an empty image.
    Image optional_input(InputArray array);
    // An empty image, or one of that size and CV_8UC1.
    Image mask(InputArray array, Size size);

    // Creates the array. One on the host gets the result in finish().
    Image output(OutputArray array, Size size, int type);
    // The same where some pixels keep their values, as under a mask. If the array is made anew, they are zero.
    Image partial_output(OutputArray array, Size size, int type);

    // Memory for this call alone, which comes and goes in the stream's order.
    void* scratch(size_t bytes);
    Image temporary(Size size, int type);

    // Waits for the stream, and gives the image's values on the host.
    Mat download(const Image& image);

    // Checks the last status, and fills the outputs on the host. In the null stream it then waits, as OpenCV does.
    void finish(NppStatus status = NPP_SUCCESS);

private:
    struct Free {
        void operator()(OxppBuffer* buffer) const { oxppBufferDestroy(buffer); }
    };
    // A host array's pixels, and what owns them.
    struct OnHost {
        Mat mat;
        HostMem pinned;
    };

    Image hold(InputArray array, bool reads, bool writes);

    cudaStream_t stream_;
    // Most calls hold a few matrices and nothing else, so they allocate nothing.
    GpuMat held_[4];
    size_t held_count_ = 0;
    std::vector<GpuMat> more_held_;
    std::vector<OnHost> on_host_;
    std::vector<std::pair<Image, Image>> downloads_;
    std::vector<std::unique_ptr<OxppBuffer, Free>> buffers_;
};

}  // namespace cv::cuda::bridge
