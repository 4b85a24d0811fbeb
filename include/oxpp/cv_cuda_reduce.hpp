// OpenCV's shuffles and reductions across threads, for cv_cuda_device.hpp. C++17, device only.
//
// The tuples are Thrust's, or any others with a get<I>. Thrust is not included here: its global namespace cuda would
// make cuda:: ambiguous after `using namespace cv`, and forbid `namespace cuda = nvcv::cuda`.
#ifndef OXPP_CV_CUDA_REDUCE_HPP
#define OXPP_CV_CUDA_REDUCE_HPP

#define OPENCV_CUDA_REDUCE_HPP
#define OPENCV_CUDA_WARP_SHUFFLE_HPP

#ifdef __CUDACC__

#include <cstring>
#include <utility>

namespace oxpp::detail::opencv {

constexpr unsigned warp_threads = 32, whole_warp = ~0u;

// Applies a shuffle of words to a value of any size.
template <class T, class Shuffle>
__device__ __forceinline__ T shuffle_words(T value, Shuffle shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned& word : words) word = shuffle(word);
    memcpy(&value, words, sizeof value);
    return value;
}

// One of the values that a thread brings to a reduction, with its array and the value to merge into it.
template <class T>
struct Partial {
    T* shared;
    T& mine;
    T other;

    __device__ __forceinline__ void shuffle(unsigned lanes, unsigned distance, unsigned width) {
        other = shuffle_words(mine, [=](unsigned word) { return __shfl_down_sync(lanes, word, distance, width); });
    }
};

// Barriers order every access, so the array need not be volatile, and may hold vectors.
template <class T>
__device__ __forceinline__ Partial<T> partial(volatile void* shared, T& value) {
    return {static_cast<T*>(const_cast<void*>(shared)), value, value};
}

// Each aligned group of N lanes shuffles by itself, so that its neighbours may have left.
template <unsigned N, class Merge, class... P>
__device__ __forceinline__ void reduce_lanes(Merge merge, P&... partials) {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    const unsigned group = whole_warp >> (warp_threads - N) << (lane & ~(N - 1));
#pragma unroll
    for (unsigned distance = N / 2; distance > 0; distance /= 2) {
        (partials.shuffle(group, distance, N), ...);
        merge(partials...);
    }
}

// Leaves the result of N threads in the one whose `tid` is 0. A power of two merges in OpenCV's order.
template <unsigned N, class Merge, class... P>
__device__ __forceinline__ void reduce_threads(unsigned tid, Merge merge, P... partials) {
    static_assert(N >= 1 && N <= 1024, "a block has from 1 to 1024 threads");
    if constexpr ((N & (N - 1)) != 0) {
        // The first barrier, here and below, lets an array be used again straight away.
        __syncthreads();
        ((partials.shared[tid] = partials.mine), ...);
#pragma unroll
        for (unsigned distance = 512; distance > 0; distance /= 2) {
            if (distance >= N) continue;
            __syncthreads();
            if (tid < distance && tid + distance < N) {
                ((partials.other = partials.shared[tid + distance]), ...);
                merge(partials...);
                ((partials.shared[tid] = partials.mine), ...);
            }
        }
    } else if constexpr (N <= warp_threads) {
        reduce_lanes<N>(merge, partials...);
    } else {
        reduce_lanes<warp_threads>(merge, partials...);
        __syncthreads();
        if (tid % warp_threads == 0) ((partials.shared[tid / warp_threads] = partials.mine), ...);
        __syncthreads();
        if (tid < N / warp_threads) {
            ((partials.mine = partials.shared[tid]), ...);
            reduce_lanes<N / warp_threads>(merge, partials...);
        }
    }
}

// Keeps the key that `better` prefers, and the values that came with it.
template <unsigned N, class Better, class Key, class... Values>
__device__ __forceinline__ void reduce_by_key(unsigned tid, const Better& better, Key key, Values... values) {
    const auto merge = [&](Key& k, Values&... v) {
        if (better(k.other, k.mine)) k.mine = k.other, ((v.mine = v.other), ...);
    };
    reduce_threads<N>(tid, merge, key, values...);
}

// Lets get<I>(tuple) parse, so that the tuple's own is found.
template <int>
void get() = delete;

// What smem_tuple gives: an array for each index of the tuples that go with it.
template <class Indices>
struct SharedArrays;

template <int... I>
struct SharedArrays<std::integer_sequence<int, I...>> {
    volatile void* arrays[sizeof...(I)];

    template <unsigned N, class Values, class Ops>
    __device__ __forceinline__ void reduce(const Values& values, unsigned tid, const Ops& ops) const {
        const auto merge = [&](auto&... p) { ((p.mine = get<I>(ops)(p.mine, p.other)), ...); };
        reduce_threads<N>(tid, merge, partial(arrays[I], get<I>(values))...);
    }

    template <unsigned N, class Key, class Values, class Better>
    __device__ __forceinline__ void follow(Key key, const Values& values, unsigned tid, const Better& better) const {
        reduce_by_key<N>(tid, better, key, partial(arrays[I], get<I>(values))...);
    }

    template <unsigned N, class Keys, class Values, class Betters>
    __device__ __forceinline__ void lead(const Keys& keys, const SharedArrays& followers, const Values& values,
                                         unsigned tid, const Betters& betters) const {
        (reduce_by_key<N>(tid, get<I>(betters), partial(arrays[I], get<I>(keys)),
                          partial(followers.arrays[I], get<I>(values))),
         ...);
    }
};

}  // namespace oxpp::detail::opencv

namespace cv::cuda::device {

#define OXPP_SHUFFLE(name, Lane)                                                                \
    template <class T>                                                                          \
    __device__ __forceinline__ T name(T value, Lane lane, int width = 32) {                     \
        return oxpp::detail::opencv::shuffle_words(value, [=](unsigned word) {                  \
            return __##name##_sync(oxpp::detail::opencv::whole_warp, word, lane, width);        \
        });                                                                                     \
    }
OXPP_SHUFFLE(shfl, int)
OXPP_SHUFFLE(shfl_up, unsigned)
OXPP_SHUFFLE(shfl_down, unsigned)
#undef OXPP_SHUFFLE

template <class... T>
__device__ __forceinline__ auto smem_tuple(T*... arrays) {
    return oxpp::detail::opencv::SharedArrays<std::make_integer_sequence<int, sizeof...(T)>>{{arrays...}};
}

// N threads, numbered by `tid`, reduce their values into the first one's. Each array holds N elements.
// Unless N is a power of two up to 32, the whole block must make the call.
template <int N, class T, class Op>
__device__ __forceinline__ void reduce(volatile T* shared, T& value, unsigned tid, const Op& op) {
    using namespace oxpp::detail::opencv;
    reduce_threads<N>(tid, [&](Partial<T>& p) { p.mine = op(p.mine, p.other); }, partial(shared, value));
}

template <int N, class I, class Values, class Ops>
__device__ __forceinline__ void reduce(const oxpp::detail::opencv::SharedArrays<I>& shared, const Values& values,
                                       unsigned tid, const Ops& ops) {
    shared.template reduce<N>(values, tid, ops);
}

// Finds the best key, with its value or its tuple of values.
template <unsigned N, class K, class V, class Better>
__device__ __forceinline__ void reduceKeyVal(volatile K* shared_keys, K& key, volatile V* shared_values, V& value,
                                             unsigned tid, const Better& better) {
    using namespace oxpp::detail::opencv;
    reduce_by_key<N>(tid, better, partial(shared_keys, key), partial(shared_values, value));
}

template <unsigned N, class K, class I, class Values, class Better>
__device__ __forceinline__ void reduceKeyVal(volatile K* shared_keys, K& key,
                                             const oxpp::detail::opencv::SharedArrays<I>& shared_values,
                                             const Values& values, unsigned tid, const Better& better) {
    shared_values.template follow<N>(oxpp::detail::opencv::partial(shared_keys, key), values, tid, better);
}

// Each key of the tuple has its own value and comparison.
template <unsigned N, class I, class Keys, class Values, class Betters>
__device__ __forceinline__ void reduceKeyVal(const oxpp::detail::opencv::SharedArrays<I>& shared_keys, const Keys& keys,
                                             const oxpp::detail::opencv::SharedArrays<I>& shared_values,
                                             const Values& values, unsigned tid, const Betters& betters) {
    shared_keys.template lead<N>(keys, shared_values, values, tid, betters);
}

}  // namespace cv::cuda::device

#endif

#endif
