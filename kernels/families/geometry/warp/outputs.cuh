// Stores a warp's pixels.
#pragma once

#include "sampler.cuh"

// A thread's column of the destination, from some row on.
template <class T, int C>
struct Outputs {
    using Pixel = typename Sampler<T, C>::Pixel;
    using Value = typename Sampler<T, C>::Value;
    const WarpParams& params;
    const Picture& dst;
    u8* top;
    // Bytes between its pixels.
    i64 stride;

    DEVICE Outputs(const WarpParams& params, const Picture& dst, i32 x, i32 y)
        : params(params), dst(dst), top(dst.row<u8>(y) + x * i32(sizeof(Pixel))), stride(i64(params.row_stride) * dst.step) {}

    // For `store_all`.
    static DEVICE bool suits(const Picture& dst) { return C < 4 || dst.aligned(Pixels<T, C>::ALIGNMENT); }

    DEVICE void move_down(int pixels) { top += pixels * stride; }

    DEVICE T* at(int i) const { return reinterpret_cast<T*>(global(top + i * stride)); }

    DEVICE void store(int i, const Value& value) const {
        Pixel pixel;
        memcpy(&pixel, &value, sizeof pixel);
        Pixels<T, C>::store(at(i), pixel, suits(dst), params.pairs.keeps_alpha);
    }

    // Stores `value_of(i)` in each of N rows. The whole warp calls it.
    template <int N>
    DEVICE void store_all(auto value_of) const {
        [[maybe_unused]] T alphas[N] = {};
        const bool keeps_alpha = C == 4 && params.pairs.keeps_alpha;
        if (keeps_alpha) {
#pragma unroll
            for (int i = 0; i < N; ++i) alphas[i] = at(i)[3];
        }
        Value values[N];
#pragma unroll
        for (int i = 0; i < N; ++i) values[i] = value_of(i);
        if constexpr (C == 3) {
            store_triples(values);
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                if constexpr (Sampler<T, C>::PACKED) values[i] = __byte_perm(values[i], alphas[i], keeps_alpha ? 0x4210 : 0x3210);
                else if (keeps_alpha) values[i].channels[C - 1] = alphas[i];
                *reinterpret_cast<Value*>(at(i)) = values[i];
            }
        }
    }

private:
    // Three threads of each four write their four pixels as words.
    template <int N>
    DEVICE void store_triples(const u32 (&values)[N]) const {
        const u32 place = threadIdx.x % 4;
        if (__all_sync(ALL_LANES, ((u32(u64(top)) + place) | u32(stride)) % 4 == 0)) {
            const u32 selector = place == 0 ? 0x4210 : place == 1 ? 0x5421 : 0x6542;
            u32 words[N];
#pragma unroll
            for (int i = 0; i < N; ++i) words[i] = __byte_perm(values[i], __shfl_down_sync(ALL_LANES, values[i], 1), selector);
            u8* to = top + place;
#pragma unroll
            for (int i = 0; i < N; ++i, to += stride)
                if (place < 3) *reinterpret_cast<u32*>(global(to)) = words[i];
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) at(i)[0] = u8(values[i]), at(i)[1] = u8(values[i] >> 8), at(i)[2] = u8(values[i] >> 16);
        }
    }

    // The pixels cross shared memory, so that neighbouring threads write neighbouring scalars. That costs too much
    // where the loads of wide scalars already keep the first cache busy.
    template <int N>
    DEVICE void store_triples(const Pixel (&values)[N]) const {
        if (sizeof(T) >= 4 && params.filter != Interpolation::Nearest) {
#pragma unroll
            for (int i = 0; i < N; ++i) store(i, values[i]);
            return;
        }
        __shared__ Pixel stage[N][WARP_THREADS];
        const int width = 1 << params.width_shift, column = threadIdx.x & (width - 1);
        __syncwarp();
#pragma unroll
        for (int i = 0; i < N; ++i) stage[i][threadIdx.x] = values[i];
        __syncwarp();
#pragma unroll
        for (int k = 0; k < 3; ++k) {
#pragma unroll
            for (int i = 0; i < N; ++i) at(i)[k * width - 2 * column] = reinterpret_cast<const T*>(&stage[i][threadIdx.x])[k * width - 2 * column];
        }
    }
};
