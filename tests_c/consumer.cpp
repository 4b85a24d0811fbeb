// A C++17 program that uses the library and the header-only numerics together, on its own memory.
#include <npp.h>

#include <oxpp/math.hpp>
#include <vector>

#include "check.h"

int main() {
    using Pixel = oxpp::Vec<oxpp::half, 3>;
    std::vector<Pixel> pixels(100), roots(pixels.size());
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = oxpp::saturate_cast<oxpp::half>(oxpp::Vec<float, 3>{{i * 1.f, i * 0.01f, i * 600.f}});

    const int step = 10 * sizeof(Pixel);
    const auto src = reinterpret_cast<const Npp16f*>(pixels.data());
    CHECK(nppiSqrt_16f_C3R_Ctx(src, step, reinterpret_cast<Npp16f*>(roots.data()), step, {10, 10}, {}) == NPP_SUCCESS);
    for (size_t i = 0; i < pixels.size(); ++i)
        for (int c = 0; c < 3; ++c) CHECK(roots[i][c].bits == oxpp::sqrt(pixels[i])[c].bits);
    CHECK(oxpp::round<Npp8u>(roots[81])[0] == 9);
}
