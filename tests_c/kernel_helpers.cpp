// The headers for people's own kernels. Built as CUDA, it runs the same checks in a kernel too.
#include "check.h"
#include "kernel_helpers/arithmetic.hpp"
#include "kernel_helpers/borders.hpp"
#include "kernel_helpers/cvcuda.hpp"
#include "kernel_helpers/opencv.hpp"

#ifdef __CUDACC__
#include "kernel_helpers/threads.hpp"
#endif

void report(const char* name, const char* where, int failure) {
    if (failure) fprintf(stderr, "%s failed on the %s, at line %d of its header\n", name, where, failure);
    CHECK(!failure);
}

#ifdef __CUDACC__
void launch(const char* name, void (*kernel)(int*), dim3 block) {
    int *result, failure = 0;
    cudaSafeCall(cudaMalloc(&result, sizeof failure));
    cudaSafeCall(cudaMemset(result, 0, sizeof failure));
    kernel<<<1, block>>>(result);
    cudaSafeCall(cudaGetLastError());
    cudaSafeCall(cudaMemcpy(&failure, result, sizeof failure, cudaMemcpyDefault));
    cudaSafeCall(cudaFree(result));
    report(name, "GPU", failure);
}

template <void (*checks)(int&)>
__global__ void in_a_kernel(int* failure) {
    checks(*failure);
}

template <int N, int rows = 1>
void reduce_block() {
    launch(("reductions of " + std::to_string(N)).c_str(), reductions<N, rows>, dim3(N, rows));
}

bool safe_call_throws_and_clears_the_error() try {
    cudaSafeCall(cudaSetDevice(-1));
    return false;
} catch (const std::exception& error) {
    return strstr(error.what(), __FILE__) && cudaGetLastError() == cudaSuccess;
}
#endif

template <void (*checks)(int&)>
void run(const char* name) {
    int failure = 0;
    checks(failure);
    report(name, "host", failure);
#ifdef __CUDACC__
    launch(name, in_a_kernel<checks>, 1);
#endif
}
#define RUN(checks) run<checks>(#checks)

int main() {
    RUN(borders);
    RUN(views);
    RUN(arithmetic);
    RUN(opencv_names);
    RUN(opencv_function_objects);
    RUN(cvcuda_operators);
    RUN(cvcuda_casts);
    RUN(cvcuda_math);
    alignas(8) const char bytes[8] = {};
    CHECK(cv::cuda::isAligned(bytes, 8) && !cv::cuda::isAligned(bytes + 4, 8) && !cv::cuda::isAligned(12, 8));
    puts("the kernel helpers passed on the host");
#ifdef __CUDACC__
    reduce_block<1>(), reduce_block<8, 5>(), reduce_block<32, 4>();
    reduce_block<64>(), reduce_block<256>(), reduce_block<1024>();
    reduce_block<7>(), reduce_block<96>(), reduce_block<1000>();
    launch("shuffles_and_atomics", shuffles_and_atomics, 128);
    CHECK(safe_call_throws_and_clears_the_error());
    puts("the kernel helpers passed on the GPU");
#endif
}
