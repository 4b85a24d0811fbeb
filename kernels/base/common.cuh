// What every kernel needs: vector types, and the start of a launch.
#pragma once

#include <oxpp/math.hpp>

#include <declared/base/cuda.cuh>

#define DEVICE __device__ __forceinline__

using f16 = oxpp::half;
using oxpp::element_t;
using oxpp::lanes_v;
using oxpp::saturate_cast;
using oxpp::Vec;
using oxpp::detail::bit_cast;
using oxpp::detail::highest;
using oxpp::detail::lowest;

using ci16 = Vec<i16, 2>;
using ci32 = Vec<i32, 2>;
using ci64 = Vec<i64, 2>;
using cf32 = Vec<f32, 2>;
using cf64 = Vec<f64, 2>;

constexpr int WARP = 32;
constexpr u32 ALL_LANES = 0xffffffff;

// No more blocks than one of this architecture's multiprocessors has threads for.
__host__ __device__ constexpr int fitting_blocks(int threads, int wanted) {
#if __CUDA_ARCH__ == 750
    constexpr int MOST_THREADS = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
    constexpr int MOST_THREADS = 2048;
#else
    constexpr int MOST_THREADS = 1536;
#endif
    return wanted < MOST_THREADS / threads ? wanted : MOST_THREADS / threads;
}

DEVICE int lane_id() { return threadIdx.x % WARP; }

// The shuffle tells the compiler that a warp's lanes agree, so their branches need no care. Every lane must call it.
DEVICE int warp_id() { return __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0); }

// Starts to bring an address into the cache that all multiprocessors share, where no write can outdate it.
DEVICE void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

// Starts to copy an aligned 4, 8 or 16 bytes from global memory. The thread may read them after `finish_copies`.
template <int BYTES>
DEVICE void copy_to_shared(const void* from, void* to) {
#if __CUDA_ARCH__ >= 800
    const u32 place = __cvta_generic_to_shared(to);
    if constexpr (BYTES == 16) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from) : "memory");
    else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from), "n"(BYTES) : "memory");
#else
    using Access = std::conditional_t<BYTES == 16, uint4, std::conditional_t<BYTES == 8, uint2, u32>>;
    *static_cast<Access*>(to) = *static_cast<const Access*>(from);
#endif
}

DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// Every thread calls this before it reads or writes memory. Where the code has these instructions, the host
// lets a kernel start while the previous one drains, which hides the gap between launches.
DEVICE void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Tells the compiler that a pointer from the parameters is not to shared or constant memory.
template <class T>
DEVICE T* global(T* pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

DEVICE u32 quotient(u32 dividend, const Divisor& divisor) { return __umulhi(2 * dividend, divisor.reciprocal) >> divisor.shift; }

DEVICE u8* row_of(const DevicePlane& plane, i32 y) { return global(plane.data + i64(y) * plane.step); }
