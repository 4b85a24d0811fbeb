// A case of the cv::cuda benchmark: one call, beside OpenCV's CPU function of the same name.
#pragma once

#include <deque>
#include <functional>
#include <opencv2/core/cuda.hpp>
#include <opencv2/imgproc.hpp>

using namespace cv;

// The same pixels for each side.
struct Picture {
    Mat cpu;
    cuda::GpuMat gpu;
};

class Scene {
public:
    Scene(const Mat& photograph, Size size_) : size(size_), photograph_(photograph) {}

    // The photograph in that type, with values from 0 to 255 times `scale`. Each input shows another part of it.
    const Picture& input(int type, double scale = 1);
    const Picture& input(const Mat& pixels);
    Picture& output() { return pictures_.emplace_back(); }

    // Times both. `opencv` is null where OpenCV has no such CPU function.
    void compare(const std::function<void()>& ours, const std::function<void()>& opencv);

    const Size size;
    cuda::Stream stream;
    // Microseconds. The peer is OpenCV, or on a GPU a copy that moves the bytes of all inputs and outputs.
    double ours_time = 0, peer_time = 0;

private:
    const Mat& photograph_;
    std::deque<Picture> pictures_;
};

bool add_case(const char* name, void (*run)(Scene&));

#define OXPP_JOIN(a, b) a##b
#define OXPP_CASE_AT(line, name)                                                          \
    static void OXPP_JOIN(case_, line)(Scene&);                                           \
    static const bool OXPP_JOIN(is_listed_, line) = add_case(name, OXPP_JOIN(case_, line)); \
    static void OXPP_JOIN(case_, line)(Scene & s)

// BENCH("name") { ... s.compare(...); }
#define BENCH(name) OXPP_CASE_AT(__COUNTER__, name)
