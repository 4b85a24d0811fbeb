#include <opencv2/cudaarithm/channels.hpp>
#include <opencv2/cudaimgproc/blend.hpp>
#include <opencv2/cudaimgproc/colour.hpp>

#include "scene.hpp"

// The source is the photograph, after the conversion `first` if there is one.
static void time_colour_code(Scene& s, int code, int type, int first = -1) {
    Mat pixels;
    if (first >= 0) {
        Scene other(s);
        cv::cvtColor(other.input(type, CV_MAT_DEPTH(type) == CV_32F ? 1 / 255.0 : 1).cpu, pixels, first);
    }
    const Picture& src = first >= 0 ? s.input(pixels) : s.input(type, CV_MAT_DEPTH(type) == CV_32F ? 1 / 255.0 : 1);
    Picture& dst = s.output();
    s.compare([&] { cuda::cvtColor(src.gpu, dst.gpu, code, 0, s.stream); }, [&] { cv::cvtColor(src.cpu, dst.cpu, code); });
}

#define COLOUR_CODE(code, type) \
    BENCH("colour: cvtColor " #code " " #type) { time_colour_code(s, COLOR_##code, CV_##type); }
#define COLOUR_CODE_AFTER(first, code, type) \
    BENCH("colour: cvtColor " #code " " #type) { time_colour_code(s, COLOR_##code, CV_##type, COLOR_##first); }

COLOUR_CODE(BGR2GRAY, 8UC3)
COLOUR_CODE(BGRA2GRAY, 8UC4)
COLOUR_CODE(BGR2GRAY, 16UC3)
COLOUR_CODE(BGR2GRAY, 32FC3)
COLOUR_CODE(BGR2RGB, 8UC3)
COLOUR_CODE(BGRA2BGR, 8UC4)
COLOUR_CODE(BGR2BGRA, 8UC3)
COLOUR_CODE(GRAY2BGR, 8UC1)
COLOUR_CODE(GRAY2BGRA, 8UC1)
COLOUR_CODE(RGB2YCrCb, 8UC3)
COLOUR_CODE_AFTER(BGR2YUV, YUV2BGR, 8UC3)
COLOUR_CODE(BGR2XYZ, 16UC3)
COLOUR_CODE(BGR2YUV, 32FC3)
COLOUR_CODE(BGR2HSV, 8UC3)
COLOUR_CODE_AFTER(BGR2HSV, HSV2BGR, 8UC3)
COLOUR_CODE(BGR2HLS, 8UC3)
COLOUR_CODE(BGR2HSV, 32FC3)
COLOUR_CODE(BGR2Lab, 8UC3)
COLOUR_CODE_AFTER(BGR2Lab, Lab2BGR, 8UC3)
COLOUR_CODE(BGR2Lab, 32FC3)
COLOUR_CODE(BGR2Luv, 8UC3)
COLOUR_CODE_AFTER(BGR2Luv, Luv2BGR, 32FC3)
COLOUR_CODE(BGR2BGR565, 8UC3)
COLOUR_CODE_AFTER(BGR2BGR565, BGR5652BGR, 8UC3)
COLOUR_CODE_AFTER(BGR2YUV_I420, YUV2BGR_NV12, 8UC3)
COLOUR_CODE(BayerBG2BGR, 8UC1)
COLOUR_CODE(BayerBG2BGR, 16UC1)
COLOUR_CODE(BayerBG2GRAY, 8UC1)
COLOUR_CODE(RGBA2mRGBA, 8UC4)

BENCH("colour: demosaicing MHT 8UC1") {
    const Picture& src = s.input(CV_8UC1);
    Picture& dst = s.output();
    s.compare([&] { cuda::demosaicing(src.gpu, dst.gpu, cuda::COLOR_BayerBG2BGR_MHT, -1, s.stream); }, nullptr);
}

static void time_blend(Scene& s, int type) {
    const Picture &a = s.input(type), &b = s.input(type), &p = s.input(CV_32F, 1 / 255.0), &q = s.input(CV_32F, 1 / 255.0);
    Picture& dst = s.output();
    s.compare([&] { cuda::blendLinear(a.gpu, b.gpu, p.gpu, q.gpu, dst.gpu, s.stream); },
              [&] { cv::blendLinear(a.cpu, b.cpu, p.cpu, q.cpu, dst.cpu); });
}

BENCH("colour: blendLinear 8UC1") { time_blend(s, CV_8UC1); }
BENCH("colour: blendLinear 8UC3") { time_blend(s, CV_8UC3); }
BENCH("colour: blendLinear 32FC3") { time_blend(s, CV_32FC3); }

static void time_split(Scene& s, int type) {
    const Picture& src = s.input(type);
    std::vector<Mat> cpu;
    std::vector<cuda::GpuMat> gpu;
    for (int c = 0; c < CV_MAT_CN(type); ++c) {
        Picture& plane = s.output();
        plane.gpu.create(s.size, CV_MAT_DEPTH(type));
        gpu.push_back(plane.gpu);
    }
    s.compare([&] { cuda::split(src.gpu, gpu, s.stream); }, [&] { cv::split(src.cpu, cpu); });
}

static void time_merge(Scene& s, int type) {
    std::vector<Mat> cpu;
    std::vector<cuda::GpuMat> gpu;
    for (int c = 0; c < CV_MAT_CN(type); ++c) {
        const Picture& plane = s.input(CV_MAT_DEPTH(type));
        cpu.push_back(plane.cpu);
        gpu.push_back(plane.gpu);
    }
    Picture& dst = s.output();
    s.compare([&] { cuda::merge(gpu, dst.gpu, s.stream); }, [&] { cv::merge(cpu, dst.cpu); });
}

BENCH("colour: split 8UC3") { time_split(s, CV_8UC3); }
BENCH("colour: split 32FC2") { time_split(s, CV_32FC2); }
BENCH("colour: split 32FC3") { time_split(s, CV_32FC3); }
BENCH("colour: split 64FC3") { time_split(s, CV_64FC3); }
BENCH("colour: merge 8UC2") { time_merge(s, CV_8UC2); }
BENCH("colour: merge 8UC3") { time_merge(s, CV_8UC3); }
BENCH("colour: merge 32FC3") { time_merge(s, CV_32FC3); }

static void time_lookup(Scene& s, int table_type) {
    Mat table(1, 256, table_type);
    randu(table, 0, 256);
    const Ptr<cuda::LookUpTable> lookup = cuda::createLookUpTable(table);
    const Picture& src = s.input(CV_8UC3);
    Picture& dst = s.output();
    s.compare([&] { lookup->transform(src.gpu, dst.gpu, s.stream); }, [&] { LUT(src.cpu, table, dst.cpu); });
}

BENCH("colour: LookUpTable 8UC3, one table") { time_lookup(s, CV_8UC1); }
BENCH("colour: LookUpTable 8UC3, three tables") { time_lookup(s, CV_8UC3); }
