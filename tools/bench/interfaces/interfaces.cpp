// Times three calls and their chain through C and C++, on the GPU if one is usable. interfaces.rs does so through Rust.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <oxpp/oxpp.hpp>

using namespace oxpp;

// The least microseconds for a call, over batches that each end with a wait for the stream.
template <class Call>
double least_time(Stream stream, Call call) {
    constexpr int batches = 21, calls = 50;
    std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
    for (int batch = 0; batch < batches; ++batch) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; ++i) call();
        stream.synchronize();
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    return least.count() / calls;
}

template <class Resize, class Blur, class Add>
void report(const char* interface, Size size, Stream stream, Resize resize, Blur blur, Add add) {
    const auto chain = [&] { resize(), blur(), add(); };
    std::printf("%s\t%dx%d", interface, size.width, size.height);
    for (double time : {least_time(stream, resize), least_time(stream, blur), least_time(stream, add), least_time(stream, chain)})
        std::printf("\t%.2f", time);
    std::puts("");
}

int main() {
    cudaStream_t stream;
    check(oxppStreamCreate(&stream));
    check(oxppSetNumThreads(1));
    std::puts("interface\tsize\tresize_us\tbox_us\tadd_us\tchain_us");
    for (const Size size : {Size{224, 224}, Size{1920, 1080}}) {
        const Size smaller = {size.width * 3 / 5, size.height * 3 / 5};
        Image<std::uint8_t, 3> frame(size), small(smaller), smooth(smaller), sum(smaller);
        fill(frame, 100, stream);

        const ops::Source c_frame(frame), c_small(small), c_smooth(smooth), c_sum(sum);
        report("C", size, stream, [&] { check(oxppResize(c_frame, c_small, nullptr, stream)); },
               [&] { check(oxppFilterBox(c_small, {0, 0}, c_smooth, nullptr, stream)); },
               [&] { check(oxppAdd(c_small, c_smooth, nullptr, c_sum, nullptr, stream)); });
        report("C++", size, stream, [&] { ops::resize(frame, small, {}, stream); },
               [&] { ops::filter_box(small, smooth, {}, stream); }, [&] { ops::add(small, smooth, sum, {}, stream); });
    }
}
