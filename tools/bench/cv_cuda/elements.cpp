#include <oxpp.h>

#include <opencv2/cudaarithm.hpp>

#include "scene.hpp"

// A mask.
static const Picture& bright_parts(Scene& s, const Picture& of) {
    Mat channel;
    extractChannel(of.cpu, channel, 0);
    return s.input(channel > 110);
}

// The calls may name the input `a`, the output `dst`, and what `declared` adds.
#define TIME(name, type, declared, ours, opencv)   \
    BENCH("elements: " name " " #type) {           \
        const Picture& a = s.input(CV_##type);     \
        declared;                                  \
        Picture& dst = s.output();                 \
        s.compare([&] { ours; }, [&] { opencv; }); \
    }

#define SECOND const Picture& b = s.input(a.cpu.type())
#define MASK const Picture& mask = bright_parts(s, a)
#define VALUES const Scalar b(103.5, 116.25, 123.75)

#define CONVERT(from, to, scale)                                                                       \
    TIME("convertTo " #to " from", from, , a.gpu.convertTo(dst.gpu, CV_##to, scale, 0.5, s.stream), \
         a.cpu.convertTo(dst.cpu, CV_##to, scale, 0.5))
CONVERT(8UC3, 32F, 1 / 255.0)
CONVERT(32FC3, 8U, 0.9)
CONVERT(8UC3, 8U, 1.2)
CONVERT(32FC1, 32F, 0.9)
CONVERT(16UC1, 8U, 0.9)
CONVERT(16SC1, 32F, 0.0625)
CONVERT(32FC1, 16U, 200)
CONVERT(8UC1, 64F, 0.9)
CONVERT(8UC3, 16F, 1 / 255.0)

#define PAIR(function, type)                                                         \
    TIME(#function, type, SECOND, cuda::function(a.gpu, b.gpu, dst.gpu, s.stream), \
         cv::function(a.cpu, b.cpu, dst.cpu))
PAIR(absdiff, 8UC3)
PAIR(absdiff, 16SC1)
PAIR(min, 8UC1)
PAIR(max, 16UC1)
PAIR(max, 32FC1)

// For the functions whose two arguments after the destination are the same on both sides.
#define IMAGES(name, function, type, ...)                                                       \
    TIME(name, type, SECOND, cuda::function(a.gpu, b.gpu, dst.gpu, __VA_ARGS__, s.stream), \
         cv::function(a.cpu, b.cpu, dst.cpu, __VA_ARGS__))
IMAGES("add", add, 8UC3, noArray(), -1)
IMAGES("add", add, 8SC1, noArray(), -1)
IMAGES("subtract to 16S", subtract, 8UC1, noArray(), CV_16S)
IMAGES("multiply", multiply, 32FC1, 1, -1)
IMAGES("multiply with a scale", multiply, 8UC3, 1 / 255.0, -1)
IMAGES("divide", divide, 32FC1, 1, -1)
IMAGES("divide", divide, 8UC1, 1, -1)
IMAGES("compare", compare, 8UC1, CMP_NE)
IMAGES("compare", compare, 32SC1, CMP_GT)
IMAGES("bitwise_and", bitwise_and, 8UC3, noArray())

#define SCALAR(function, type, ...)                                                                    \
    TIME(#function " a Scalar", type, VALUES, cuda::function(a.gpu, b, dst.gpu, __VA_ARGS__, s.stream), \
         cv::function(a.cpu, b, dst.cpu, __VA_ARGS__))
SCALAR(subtract, 32FC3, noArray(), -1)
SCALAR(multiply, 32FC3, 1, -1)
SCALAR(divide, 32FC3, 1, -1)
SCALAR(add, 8UC3, noArray(), -1)
SCALAR(multiply, 8UC3, 0.01, -1)
TIME("compare a number", 32FC1, , cuda::compare(a.gpu, 100.0, dst.gpu, CMP_GT, s.stream),
     cv::compare(a.cpu, 100.0, dst.cpu, CMP_GT))
TIME("subtract from a Scalar", 8UC1, , cuda::subtract(Scalar(255), a.gpu, dst.gpu, noArray(), -1, s.stream),
     cv::subtract(Scalar(255), a.cpu, dst.cpu))
TIME("bitwise_not", 8UC1, , cuda::bitwise_not(a.gpu, dst.gpu, noArray(), s.stream), cv::bitwise_not(a.cpu, dst.cpu))

#define MASKED_AND(type)                                                                                  \
    TIME("bitwise_and with a mask", type, MASK, cuda::bitwise_and(a.gpu, a.gpu, dst.gpu, mask.gpu, s.stream), \
         cv::bitwise_and(a.cpu, a.cpu, dst.cpu, mask.cpu))
MASKED_AND(8UC1)
MASKED_AND(8UC3)

#define MASKED_COPY(type) \
    TIME("copyTo with a mask", type, MASK, a.gpu.copyTo(dst.gpu, mask.gpu, s.stream), a.cpu.copyTo(dst.cpu, mask.cpu))
MASKED_COPY(8UC1)
MASKED_COPY(8UC3)
MASKED_COPY(32FC2)

#define MASKED_SET(type)                                                              \
    BENCH("elements: setTo with a mask " #type) {                                     \
        Picture image = s.input(CV_##type);                                           \
        const Picture& mask = bright_parts(s, image);                                 \
        s.compare([&] { image.gpu.setTo(Scalar(1, 2, 3), mask.gpu, s.stream); },      \
                  [&] { image.cpu.setTo(Scalar(1, 2, 3), mask.cpu); });               \
    }
MASKED_SET(8UC3)
MASKED_SET(32FC1)

#define WEIGHTED(type)                                                                                     \
    TIME("addWeighted", type, SECOND, cuda::addWeighted(a.gpu, 0.3, b.gpu, 0.7, 1, dst.gpu, -1, s.stream), \
         cv::addWeighted(a.cpu, 0.3, b.cpu, 0.7, 1, dst.cpu))
WEIGHTED(8UC3)
WEIGHTED(16UC1)
WEIGHTED(32FC1)

#define THRESHOLD(type, rule)                                                                           \
    TIME("threshold " #rule, type, , cuda::threshold(a.gpu, dst.gpu, 100, 255, THRESH_##rule, s.stream), \
         cv::threshold(a.cpu, dst.cpu, 100, 255, THRESH_##rule))
THRESHOLD(8UC1, BINARY)
THRESHOLD(16UC1, TOZERO)
THRESHOLD(32FC1, BINARY)

#define IN_RANGE(type)                                                                                            \
    TIME("inRange", type, , cuda::inRange(a.gpu, Scalar(20, 30, 40), Scalar(150, 160, 170), dst.gpu, s.stream), \
         cv::inRange(a.cpu, Scalar(20, 30, 40), Scalar(150, 160, 170), dst.cpu))
IN_RANGE(8UC3)
IN_RANGE(16UC1)
IN_RANGE(32FC3)

#define POWER(type, power) \
    TIME("pow " #power, type, , cuda::pow(a.gpu, power, dst.gpu, s.stream), cv::pow(a.cpu, power, dst.cpu))
POWER(32FC1, 2.2)
POWER(32FC1, 3)
POWER(64FC1, 2.2)

// The difference between these two is what the layer adds to a call.
BENCH("elements: cost of add of 16x16") {
    const Picture& a = s.input(Mat::zeros(16, 16, CV_8UC1));
    Picture& dst = s.output();
    s.compare([&] { cuda::add(a.gpu, Scalar(1), dst.gpu, noArray(), -1, s.stream); }, nullptr);
}

BENCH("elements: cost of oxppArithmetic of 16x16") {
    const auto describe = [&] {
        const cuda::GpuMat& mat = s.input(Mat::zeros(16, 16, CV_8UC1)).gpu;
        return OxppImage{mat.data, int(mat.step), mat.cols, mat.rows, OXPP_ELEMENT_U8, OXPP_CHANNELS_C1};
    };
    const OxppImage a = describe(), dst = describe();
    const double one = 1;
    const auto stream = static_cast<cudaStream_t>(s.stream.cudaPtr());
    s.compare([&] { CV_Assert(oxppArithmetic(&a, nullptr, &one, &dst, nullptr, nullptr, stream) == NPP_SUCCESS); }, nullptr);
}
