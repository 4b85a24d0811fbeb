// What the checks share. Both libraries' names are in sight throughout, as a program may have them.
#ifndef KERNEL_HELPERS_EXPECT_HPP
#define KERNEL_HELPERS_EXPECT_HPP

#include <oxpp/cv_cuda_device.hpp>
#include <oxpp/nvcv_cuda.hpp>

// A kernel cannot exit, so the first line that fails is handed back.
#define EXPECT(...) (failure = failure || (__VA_ARGS__) ? failure : __LINE__)

namespace dev = cv::cuda::device;
namespace cvcuda = nvcv::cuda;

#ifdef THRUST_VERSION
#error "The headers brought Thrust's namespace cuda, which programs use as a name for cv::cuda or nvcv::cuda"
#endif

// CUDA's vectors where its headers are, and otherwise oxpp::Vec.
template <class T, int N = 3>
using Vector = typename dev::TypeVec<T, N>::vec_type;

template <class T, class V>
OXPP_INLINE bool is(const V& value, double x, double y, double z) {
    static_assert(std::is_same_v<V, Vector<T>>);
    return oxpp::lane<0>(value) == x && oxpp::lane<1>(value) == y && oxpp::lane<2>(value) == z;
}

// A kernel can pass this by value only.
constexpr float host_half = 0.5f;

#endif
