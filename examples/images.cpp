// Shrinks a picture, turns it grey and blurs it: on the GPU if one is usable, and otherwise on the CPU.
#include <cstdio>
#include <oxpp/oxpp.hpp>

int main() try {
    oxpp::Image<std::uint8_t, 3> picture({640, 480}), small({16, 8});
    oxpp::fill(picture, {0, 0, 80});
    oxpp::fill(picture.roi({160, 120, 320, 240}), {255, 200, 0});

    const float weights[] = {0.25f, 0.5f, 0.25f};
    oxpp::Image<float> taps({3, 1});
    oxpp::copy({weights, taps.size()}, taps);

    oxpp::Image<std::uint8_t> grey(small.size()), blurred(small.size());
    oxpp::resize(picture, small, oxpp::Interpolation::area);
    oxpp::rgb_to_gray(small, grey);
    oxpp::convolve_separable(grey, blurred, taps, taps);

    oxpp::Image<std::uint8_t> result(blurred.size(), oxpp::Memory::host);
    oxpp::copy(blurred, result);
    for (int y = 0; y < result.height(); ++y) {
        for (int x = 0; x < result.width(); ++x) std::printf("%4d", result.view()(x, y));
        std::puts("");
    }
} catch (const oxpp::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
