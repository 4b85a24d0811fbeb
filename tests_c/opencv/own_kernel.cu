// A program's own kernel between cv::cuda's calls, in one stream that never waits for the host.
#include <atomic>
#include <opencv2/core/cuda/common.hpp>
#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/cudaarithm.hpp>
#include <opencv2/cudafilters.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/cudawarping.hpp>

#include "testing.hpp"

__global__ void invert(cuda::PtrStepSz<uchar> image) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x < image.cols) image(y, x) = 255 - image(y, x);
}

struct Chain {
    void run(const cuda::HostMem& from, cuda::HostMem& to, cuda::Stream& stream) {
        frame.upload(from, stream);
        cuda::cvtColor(frame, grey, COLOR_BGR2GRAY, 0, stream);
        invert<<<dim3(cuda::device::divUp(grey.cols, 64), grey.rows), 64, 0, cuda::StreamAccessor::getStream(stream)>>>(grey);
        cuda::resize(grey, larger, {}, 2, 2, INTER_NEAREST, stream);
        closing->apply(larger, larger, stream);
        cuda::equalizeHist(larger, larger, stream);
        cuda::add(larger, Scalar(3), larger, noArray(), -1, stream);
        larger.download(to, stream);
    }

    static Mat expected(const Mat& frame) {
        Mat image;
        cvtColor(frame, image, COLOR_BGR2GRAY);
        resize(255 - image, image, {}, 2, 2, INTER_NEAREST);
        morphologyEx(image, image, MORPH_CLOSE, Mat::ones(5, 5, CV_8U));
        equalizeHist(image, image);
        return image + 3;
    }

    Ptr<cuda::Filter> closing = cuda::createMorphologyFilter(MORPH_CLOSE, CV_8UC1, Mat::ones(5, 5, CV_8U));
    GpuMat frame, grey, larger;
};

// Its channels are equal, so that no rounding of grey can differ.
static Mat grey_noise() {
    Mat frame;
    cvtColor(noise(odd_size, CV_8UC1), frame, COLOR_GRAY2BGR);
    return frame;
}

TEST(calls_return_while_the_stream_is_held_up) {
    cuda::HostMem from(grey_noise()), to;
    cuda::Stream stream;
    Chain chain;
    chain.run(from, to, stream);
    stream.waitForCompletion();
    grey_noise().copyTo(from);

    // A call that waited would never return, but for this limit.
    std::atomic<bool> is_held{true};
    const auto hold = [](int, void* flag) {
        const int64 end = getTickCount() + 5 * int64(getTickFrequency());
        while (*static_cast<std::atomic<bool>*>(flag) && getTickCount() < end) continue;
    };
    stream.enqueueHostCallback(hold, &is_held);
    cuda::Event passed;
    passed.record(stream);
    chain.run(from, to, stream);
    EXPECT(!passed.queryIfComplete() && !stream.queryIfComplete());
    is_held = false;
    CV_Assert(cudaStreamSynchronize(cuda::StreamAccessor::getStream(stream)) == cudaSuccess);
    EXPECT(cudaEventQuery(cuda::EventAccessor::getEvent(passed)) == cudaSuccess);
    EXPECT_NEAR(to, Chain::expected(from.createMatHeader()), 0);
}

TEST(a_runtimes_stream_can_capture_the_calls) {
    cudaStream_t handle;
    CV_Assert(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess);
    cuda::Stream stream = cuda::StreamAccessor::wrapStream(handle);
    cuda::HostMem from(grey_noise()), to;
    Chain chain;
    chain.run(from, to, stream);
    stream.waitForCompletion();

    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CV_Assert(cudaStreamBeginCapture(handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
    chain.run(from, to, stream);
    CV_Assert(cudaStreamEndCapture(handle, &graph) == cudaSuccess && cudaGraphInstantiate(&replay, graph, 0) == cudaSuccess);
    grey_noise().copyTo(from);
    CV_Assert(cudaGraphLaunch(replay, handle) == cudaSuccess);
    stream.waitForCompletion();
    EXPECT_NEAR(to, Chain::expected(from.createMatHeader()), 0);
}
