// Times cv::cuda on oxpp: on the CPU beside OpenCV, with one thread each, and on a GPU beside a copy.
//
// usage: cv_cuda_bench PHOTO.ppm [REGEX [WIDTHxHEIGHT...]]
#include <oxpp.h>

#include <cstdio>
#include <ctime>
#include <fstream>
#include <map>
#include <regex>

#include "scene.hpp"

static std::map<std::string, void (*)(Scene&)>& cases() {
    static std::map<std::string, void (*)(Scene&)> all;
    return all;
}

bool add_case(const char* name, void (*run)(Scene&)) { return cases().emplace(name, run).second; }

static bool is_on_gpu() { return oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE; }

const Picture& Scene::input(const Mat& pixels) { return pictures_.emplace_back(Picture{pixels, cuda::GpuMat(pixels)}); }

const Picture& Scene::input(int type, double scale) {
    const int shift = 37 * int(pictures_.size());
    Mat tiled, pixels(size, CV_8UC(CV_MAT_CN(type)));
    copyMakeBorder(photograph_, tiled, shift, size.height, shift, size.width, BORDER_REFLECT);
    const Mat colours = tiled(Rect({}, size));
    const int order[] = {1, 0, 0, 1, 2, 2, 1, 3};
    mixChannels(&colours, 1, &pixels, 1, order, CV_MAT_CN(type));
    pixels.convertTo(pixels, type, scale);
    return input(pixels);
}

// The least time of a call, over some batches. `time` gives a batch's microseconds.
static double least_time(const std::function<double(int)>& time) {
    constexpr double batch_time = 2e3, all_time = 20e3;
    time(1);
    double least = time(1);
    const int calls = std::clamp(int(batch_time / least), 1, 1000);
    for (double spent = least; spent < all_time;) {
        const double batch = time(calls);
        least = std::min(least, batch / calls), spent += batch;
    }
    return least;
}

// The thread's own clock leaves out other programs' turns on its core.
static double time_on_cpu(const std::function<void()>& call) {
    const auto now = [] {
        timespec time;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
    };
    return least_time([&](int calls) {
        const double start = now();
        while (calls--) call();
        return now() - start;
    });
}

static double time_on_gpu(const std::function<void()>& call, cuda::Stream& stream) {
    cuda::Event start, end;
    return least_time([&](int calls) {
        start.record(stream);
        while (calls--) call();
        end.record(stream);
        return 1e3 * cuda::Event::elapsedTime(start, end);
    });
}

void Scene::compare(const std::function<void()>& ours, const std::function<void()>& opencv) {
    if (!is_on_gpu()) {
        ours_time = time_on_cpu(ours), peer_time = opencv ? time_on_cpu(opencv) : 0;
        return;
    }
    ours_time = time_on_gpu(ours, stream);
    size_t bytes = 0;
    for (const Picture& picture : pictures_) bytes += picture.gpu.size().area() * picture.gpu.elemSize();
    constexpr int row_bytes = 4096;
    cuda::GpuMat from(int(bytes / 2 / row_bytes) + 1, row_bytes, CV_8UC1), to;
    peer_time = time_on_gpu([&] { from.copyTo(to, stream); }, stream);
}

static Mat read_ppm(const char* path) {
    std::ifstream file(path, std::ios::binary);
    std::string magic;
    int width = 0, height = 0, greatest = 0;
    file >> magic >> width >> height >> greatest;
    if (magic != "P6" || greatest != 255) CV_Error(Error::StsBadArg, "the photograph must be a binary PPM of bytes");
    Mat pixels(height, width, CV_8UC3);
    file.ignore().read(pixels.ptr<char>(), pixels.total() * 3);
    return pixels;
}

int main(int count, char** arguments) {
    if (count < 2) return std::fputs("usage: cv_cuda_bench PHOTO.ppm [REGEX [WIDTHxHEIGHT...]]\n", stderr), 2;
    const Mat photograph = read_ppm(arguments[1]);
    const std::regex wanted(count > 2 ? arguments[2] : "");
    std::vector<Size> sizes(std::max(count - 3, 0));
    for (int i = 3; i < count; ++i) std::sscanf(arguments[i], "%dx%d", &sizes[i - 3].width, &sizes[i - 3].height);
    if (sizes.empty()) sizes = {{640, 480}, {1920, 1080}};
    setNumThreads(1);
    oxppSetNumThreads(1);

    const char* peer = is_on_gpu() ? "a copy" : "OpenCV " CV_VERSION;
    for (Size size : sizes) {
        std::printf("%dx%d on %s, in us: oxpp, %s, and the second over the first\n", size.width, size.height,
                    cuda::DeviceInfo().name(), peer);
        double sum_of_logs = 0;
        int compared = 0;
        for (const auto& [name, run] : cases()) {
            if (!std::regex_search(name, wanted)) continue;
            Scene scene(photograph, size);
            run(scene);
            const double gain = scene.peer_time / scene.ours_time;
            std::printf("  %-52s %10.2f", name.c_str(), scene.ours_time);
            if (gain > 0) std::printf(" %10.2f %7.2f", scene.peer_time, gain), sum_of_logs += std::log(gain), ++compared;
            std::puts("");
            std::fflush(stdout);
        }
        std::printf("  geometric mean of %d: %.2f\n", compared, std::exp(sum_of_logs / compared));
    }
}
