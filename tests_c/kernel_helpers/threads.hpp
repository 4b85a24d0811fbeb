// Reductions, shuffles and atomics, which need many threads. CUDA only.
#ifndef KERNEL_HELPERS_THREADS_HPP
#define KERNEL_HELPERS_THREADS_HPP

#include <thrust/tuple.h>

#include "expect.hpp"

// Distinct for up to 1031 threads, with the least and the greatest far from either end.
__device__ inline int sample(int thread, int round) { return (thread * 389 + 500 + 77 * round) % 1031; }

// Each row of the block reduces by itself. The arrays are used again with no barrier between, for racecheck to judge.
template <int N, int rows>
__global__ __launch_bounds__(N * rows) void reductions(int* first_failure) {
    __shared__ int all_ints[3][rows][N];
    __shared__ double all_doubles[rows][N];
    __shared__ float3 all_vectors[rows][N];
    const int tid = threadIdx.x, row = threadIdx.y;
    // The rest of its warp must not wait for a row that has left.
    if (row == 1) return;
    int *const ints = all_ints[0][row], *const more = all_ints[1][row], *const yet_more = all_ints[2][row];
    double* const doubles = all_doubles[row];
    int failure = 0;
    for (int round = row; round < row + 3; ++round) {
        int total = 0, least = 0, most = 0;
        for (int i = 0; i < N; ++i) {
            total += sample(i, round);
            if (sample(i, round) < sample(least, round)) least = i;
            if (sample(i, round) > sample(most, round)) most = i;
        }
        const int mine = sample(tid, round), low = sample(least, round), high = sample(most, round);

        int sum = mine;
        dev::reduce<N>(ints, sum, tid, dev::plus<int>());
        EXPECT(tid || sum == total);

        float3 vector = {float(mine), 1, -2};
        dev::reduce<N>(all_vectors[row], vector, tid, dev::plus<float3>());
        EXPECT(tid || is<float>(vector, total, N, -2 * N));

        int top = mine;
        double precise = mine + 0x1p-30;
        dev::reduce<N>(dev::smem_tuple(ints, doubles), thrust::tie(top, precise), tid,
                       thrust::make_tuple(dev::maximum<int>(), dev::plus<double>()));
        EXPECT(tid || (top == high && precise == total + N * 0x1p-30));

        int key = mine, where = tid;
        dev::reduceKeyVal<N>(ints, key, more, where, tid, dev::less<int>());
        EXPECT(tid || (key == low && where == least));

        double half = tid * 0.5;
        key = mine, where = tid;
        dev::reduceKeyVal<N>(ints, key, dev::smem_tuple(more, doubles), thrust::tie(where, half), tid,
                             dev::greater<int>());
        EXPECT(tid || (key == high && where == most && half == most * 0.5));

        key = top = mine, where = tid, half = tid * 0.5;
        dev::reduceKeyVal<N>(dev::smem_tuple(ints, yet_more), thrust::tie(key, top), dev::smem_tuple(more, doubles),
                             thrust::tie(where, half), tid, thrust::make_tuple(dev::less<int>(), dev::greater<int>()));
        EXPECT(tid || (key == low && where == least && top == high && half == most * 0.5));
    }
    atomicCAS(first_failure, 0, failure);
}

__global__ void shuffles_and_atomics(int* first_failure) {
    int failure = 0;
    const int tid = threadIdx.x, lane = tid % 32;
    const double third = dev::shfl(lane / 3.0, 5), above = dev::shfl_down(lane / 3.0, 2, 16);
    const short below = dev::shfl_up(short(-lane), 1);
    EXPECT(third == 5 / 3.0 && above == (lane % 16 < 14 ? lane + 2 : lane) / 3.0 && below == (lane ? 1 - lane : 0));

    __shared__ float low;
    __shared__ double high;
    __shared__ int whole;
    if (tid == 0) low = 1e9f, high = -1e9, whole = 0;
    __syncthreads();
    cvcuda::AtomicMin(low, 0.5f - tid);
    cvcuda::AtomicMax(high, -0.5 - tid);
    cvcuda::AtomicMax(whole, tid);
    __syncthreads();
    EXPECT(low == 1.5f - blockDim.x && high == -0.5 && whole == int(blockDim.x) - 1);
    atomicCAS(first_failure, 0, failure);
}

#endif
