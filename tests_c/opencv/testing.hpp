// What the tests of cv::cuda share. Each file is a program, whose TESTs all run, on the GPU if there is one.
#pragma once

#include <cstdio>
#include <opencv2/core/cuda.hpp>
#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

using namespace cv;
using cuda::GpuMat;

// Odd, and wider than any vector or tile's row.
const Size odd_size{277, 45};
const int all_depths[] = {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F};
const int all_borders[] = {BORDER_CONSTANT, BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP, BORDER_REFLECT_101};

namespace testing {

inline std::vector<std::pair<const char*, void (*)()>> tests;
inline std::string current_case;
inline int failures = 0;

inline void report(const char* file, int line, const std::string& what) {
    if (++failures <= 40) std::fprintf(stderr, "%s:%d: %s [%s]\n", file, line, what.c_str(), current_case.c_str());
}

inline Mat on_host(InputArray array) { return array.isGpuMat() ? Mat(array.getGpuMat()) : array.getMat(); }

// Says how they differ, or nothing. NaN equals only NaN.
inline std::string difference(InputArray got_array, InputArray wanted_array, double tolerance) {
    Mat got = on_host(got_array), wanted = on_host(wanted_array);
    if (got.size() != wanted.size() || got.type() != wanted.type())
        return format("got %dx%d of %s, not %dx%d of %s", got.cols, got.rows, typeToString(got.type()).c_str(), wanted.cols,
                      wanted.rows, typeToString(wanted.type()).c_str());
    const int channels = got.channels();
    got.convertTo(got, CV_64F);
    wanted.convertTo(wanted, CV_64F);
    for (int y = 0; y < got.rows; ++y)
        for (int i = 0; i < got.cols * channels; ++i) {
            const double a = got.ptr<double>(y)[i], b = wanted.ptr<double>(y)[i];
            if (a == b || std::abs(a - b) <= tolerance || (std::isnan(a) && std::isnan(b))) continue;
            return format("got %.9g, not %.9g, at (%d, %d) in channel %d", a, b, i / channels, y, i % channels);
        }
    return {};
}

}  // namespace testing

#define TEST(name)                                                                          \
    static void name();                                                                     \
    static const bool name##_is_listed = (testing::tests.emplace_back(#name, name), true); \
    static void name()

// Says, as printf would, which case the next failures belong to.
#define CASE(...) (testing::current_case = format(__VA_ARGS__))

#define EXPECT(...) ((__VA_ARGS__) ? void() : testing::report(__FILE__, __LINE__, #__VA_ARGS__))

// Each is a Mat or a GpuMat. They must have one size and type.
#define EXPECT_NEAR(got, wanted, tolerance)                                        \
    do {                                                                           \
        const std::string how = testing::difference(got, wanted, tolerance);       \
        if (!how.empty()) testing::report(__FILE__, __LINE__, #got ": " + how); \
    } while (false)

#define EXPECT_THROWS(...)                                                     \
    do {                                                                       \
        try {                                                                  \
            __VA_ARGS__;                                                       \
            testing::report(__FILE__, __LINE__, #__VA_ARGS__ " did not throw"); \
        } catch (const Exception&) {                                           \
        }                                                                      \
    } while (false)

inline Mat noise(Size size, int type, double low = 0, double high = 256) {
    Mat values(size.height, size.width * CV_MAT_CN(type), CV_MAT_DEPTH(type));
    randu(values, low, high);
    return values.reshape(CV_MAT_CN(type));
}

// A copy, as a ROI of a larger matrix whose other pixels are noise.
inline GpuMat uploaded(const Mat& mat) {
    const Rect roi({3, 2}, mat.size());
    Mat whole = noise(mat.size() + Size(8, 5), mat.type());
    mat.copyTo(whole(roi));
    return GpuMat(whole)(roi);
}

// An argument chooses the tests whose names contain it.
int main(int count, char** arguments) {
    int run = 0;
    for (const auto& [name, test] : testing::tests) {
        if (count > 1 && std::string(name).find(arguments[1]) == std::string::npos) continue;
        testing::current_case = name;
        theRNG().state = 1;
        ++run;
        try {
            test();
        } catch (const std::exception& error) {
            testing::report(name, 0, error.what());
        }
    }
    std::printf("%s on %s: %d tests, %d failures\n", arguments[0], cuda::DeviceInfo().name(), run, testing::failures);
    return run == 0 || testing::failures != 0;
}
