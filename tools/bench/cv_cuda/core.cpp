#include <oxpp.h>

#include "scene.hpp"

BENCH("core: copyTo 8UC3") {
    const Picture& src = s.input(CV_8UC3);
    Picture& dst = s.output();
    s.compare([&] { src.gpu.copyTo(dst.gpu, s.stream); }, [&] { src.cpu.copyTo(dst.cpu); });
}

BENCH("core: clone 8UC3") {
    const Picture& src = s.input(CV_8UC3);
    s.compare([&] { src.gpu.clone(); }, [&] { Mat copy = src.cpu.clone(); });
}

// The difference between these two is what the layer adds to a call.
BENCH("cost of a call: copyTo of 16x16") {
    const Picture& src = s.input(Mat::zeros(16, 16, CV_8UC1));
    Picture& dst = s.output();
    s.compare([&] { src.gpu.copyTo(dst.gpu, s.stream); }, nullptr);
}

BENCH("cost of a call: oxppCopy of 16x16") {
    const auto describe = [&] {
        const cuda::GpuMat& mat = s.input(Mat::zeros(16, 16, CV_8UC1)).gpu;
        return OxppImage{mat.data, int(mat.step), mat.cols, mat.rows, OXPP_ELEMENT_U8, OXPP_CHANNELS_C1};
    };
    const OxppImage src = describe(), dst = describe();
    const auto stream = static_cast<cudaStream_t>(s.stream.cudaPtr());
    s.compare([&] { CV_Assert(oxppCopy(&src, &dst, stream) == NPP_SUCCESS); }, nullptr);
}
