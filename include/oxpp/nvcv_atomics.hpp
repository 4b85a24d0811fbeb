// CV-CUDA's atomic minimum and maximum, which take floats too, for nvcv_cuda.hpp. C++17, device only.
#ifndef OXPP_NVCV_ATOMICS_HPP
#define OXPP_NVCV_ATOMICS_HPP

#define NVCV_CUDA_ATOMICS_HPP

#include "math.hpp"

#ifdef __CUDACC__

namespace nvcv::cuda {

// Replaces *address by op(value, *address).
template <class T, class Op, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
__device__ void AtomicOp(T* address, T value, Op op) {
    using oxpp::detail::bit_cast;
    using Bits = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    Bits* const word = reinterpret_cast<Bits*>(address);
    // A first guess spares a plain read, which would race with the other threads' writes.
    for (Bits guess = 0;;) {
        const Bits found = atomicCAS(word, guess, bit_cast<Bits>(T(op(value, bit_cast<T>(guess)))));
        if (found == guess) return;
        guess = found;
    }
}

template <class T>
__device__ __forceinline__ void AtomicMin(T& target, T value) {
    if constexpr (std::is_integral_v<T>) atomicMin(&target, value);
    else cuda::AtomicOp(&target, value, [](T a, T b) { return oxpp::min(a, b); });
}

template <class T>
__device__ __forceinline__ void AtomicMax(T& target, T value) {
    if constexpr (std::is_integral_v<T>) atomicMax(&target, value);
    else cuda::AtomicOp(&target, value, [](T a, T b) { return oxpp::max(a, b); });
}

}  // namespace nvcv::cuda

#endif

#endif
