// A kernel of one's own between two of oxpp's operations, in one stream.
#include <cstdio>
#include <oxpp/operators.hpp>
#include <oxpp/oxpp.hpp>

__global__ void sharpen(oxpp::View<const std::uint8_t, 3> src, oxpp::View<std::uint8_t, 3> dst) {
    using namespace oxpp::operators;
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!dst.contains(x, y)) return;
    const auto in = oxpp::with_border<oxpp::Border::replicate>(src);
    const auto around = in(x - 1, y) + in(x + 1, y) + in(x, y - 1) + in(x, y + 1);
    dst(x, y) = oxpp::saturate_cast<std::uint8_t>(2 * in(x, y) - 0.25f * around);
}

void check_cuda(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int main() try {
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));
    const oxpp::Size size = {640, 480};
    oxpp::Image<std::uint8_t, 3> picture(size, oxpp::Memory::device), sharp(size, oxpp::Memory::device);
    oxpp::Image<std::uint8_t, 3> result(size, oxpp::Memory::host);

    oxpp::fill(picture, 100, stream);
    oxpp::fill(picture.roi({320, 0, 320, 480}), 140, stream);
    const dim3 block(32, 8), grid((size.width + 31) / 32, (size.height + 7) / 8);
    sharpen<<<grid, block, 0, stream>>>(picture.view(), sharp.view());
    check_cuda(cudaGetLastError());
    oxpp::copy(sharp, result, stream);
    check_cuda(cudaStreamDestroy(stream));

    const int dark = result.view()(319, 0)[0], light = result.view()(320, 0)[0];
    std::printf("The edge from 100 to 140 now goes from %d to %d.\n", dark, light);
    return dark != 90 || light != 150;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
