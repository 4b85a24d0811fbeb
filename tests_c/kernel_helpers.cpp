// The headers for people's own kernels. Built as CUDA, it runs the same checks in a kernel too.
#include <climits>
#include <oxpp/border.hpp>
#include <oxpp/cv_cuda_device.hpp>
#include <oxpp/nvcv_cuda.hpp>
#include <oxpp/view.hpp>

#include "check.h"

// A kernel cannot exit, so the first line that fails is handed back.
#define EXPECT(...) (failure = failure || (__VA_ARGS__) ? failure : __LINE__)

namespace dev = cv::cuda::device;
using oxpp::Border;

// CUDA's vectors where its headers are, and otherwise oxpp::Vec.
template <class T, int N = 3>
using Vector = typename dev::TypeVec<T, N>::vec_type;

template <class T, class V>
OXPP_INLINE bool is(const V& value, double x, double y, double z) {
    static_assert(std::is_same_v<V, Vector<T>>);
    return oxpp::lane<0>(value) == x && oxpp::lane<1>(value) == y && oxpp::lane<2>(value) == z;
}

// Each string is cv::borderInterpolate from -11 to 12, for lengths 1, 2 and 5. A dot is -1.
template <Border kind, template <class> class Plane, template <class> class Row, template <class> class Column>
OXPP_INLINE void border(int& failure, const char* const (&expected)[3]) {
    const int lengths[3] = {1, 2, 5};
    const auto index = [&](int which, int i) {
        return expected[which][i + 11] == '.' ? -1 : expected[which][i + 11] - '0';
    };
    for (int which = 0; which < 3; ++which)
        for (int i = -11; i <= 12; ++i) EXPECT(oxpp::border_index<kind>(i, lengths[which]) == index(which, i));

    short pixels[2][6] = {{0, 1, 2, 3, 4, -1}, {10, 11, 12, 13, 14, -1}};
    const auto ours = oxpp::with_border<kind>(oxpp::View<const short>(pixels[0], {5, 2}, 12), 99);
    const cv::cuda::PtrStep<short> pointer(pixels[0], 12);
    const Plane<float> plane(2, 5, 99.0f);
    const dev::BorderReader<cv::cuda::PtrStep<short>, Plane<float>> theirs(pointer, plane);
    for (int y = -11; y <= 12; ++y) {
        const int row = index(1, y);
        EXPECT(Column<int>(2, 99).at_low(y, pixels[0], 12) == (row < 0 ? 99 : 10 * row));
        for (int x = -11; x <= 12; ++x) {
            const int column = index(2, x), value = row < 0 || column < 0 ? 99 : 10 * row + column;
            EXPECT(ours(x, y) == value && theirs(y, x) == value && plane.at(y, x, pixels[0], 12) == value);
            EXPECT(Row<int>(5).at_high(x, pixels[0]) == (column < 0 ? 0 : column));
        }
    }
}

static_assert(oxpp::border_index<Border::mirror>(INT_MIN, INT_MAX) == INT_MAX - 3);
static_assert(oxpp::border_index<Border::reflect>(INT_MAX, INT_MAX) == INT_MAX - 1);
static_assert(oxpp::border_index<Border::wrap>(INT_MIN, 5) == 2);

OXPP_INLINE void views(int& failure) {
    uchar bytes[2][8] = {};
    const oxpp::View<uchar, 3> upside_down(bytes[1], {2, 2}, -8);
    upside_down(1, 1) = {1, 2, 3};
    EXPECT(bytes[0][2] == 0 && bytes[0][3] == 1 && bytes[0][5] == 3 && bytes[0][6] == 0);
    const oxpp::View<const uchar, 3> read_only = upside_down;
    EXPECT(read_only.contains(1, 1) && !read_only.contains(2, 1) && !read_only.contains(0, -1));
    EXPECT(oxpp::with_border<Border::constant>(read_only, {7, 8, 9})(2, 0)[1] == 8);

    cv::gpu::PtrStepSzb image(2, 7, bytes[0], 8);
    image(1, 4) = 5;
    EXPECT(image.rows == 2 && image.cols == 7 && image.ptr(1)[4] == 5 && bytes[1][4] == 5);
}

OXPP_INLINE void arithmetic(int& failure) {
    using namespace oxpp::operators;
    Vector<uchar> a = {200, 100, 3};
    EXPECT(is<int>(a + a, 400, 200, 6) && is<int>(1 - a, -199, -99, -2) && is<int>(a / 2, 100, 50, 1));
    EXPECT(is<float>(-(a * 0.5f), -100, -50, -1.5) && is<double>(a / 2.0, 100, 50, 1.5));
    a *= 0.5f;
    a += Vector<int>{1, 2, 3};
    EXPECT(is<uchar>(a, 101, 52, 4));
    static_assert(!oxpp::detail::is_vector<oxpp::Rect>);
}

OXPP_INLINE void opencv_names(int& failure) {
    using namespace cv::gpu::device;
    using namespace oxpp::operators;
    const Vector<uchar> a = VecTraits<Vector<uchar>>::make(200, 100, 4), b = VecTraits<Vector<uchar>>::all(100);
    EXPECT(is<uchar>(a == b, 0, 1, 0) && is<uchar>(a != b, 1, 0, 1) && is<uchar>(a < 100, 0, 0, 1));
    EXPECT(is<uchar>(a >= b, 1, 1, 0) && is<uchar>(!(a > b), 0, 1, 1) && is<uchar>((a > b) || (a < b), 1, 0, 1));
    EXPECT(is<uchar>(a & b, 64, 100, 4) && is<uchar>(~a, 55, 155, 251) && is<int>(a - b, 100, 0, -96));
    EXPECT(is<uchar>(saturate_cast<Vector<uchar>>(a * 1.5f - 7.5f), 255, 142, 0) && saturate_cast<schar>(300) == 127);
    EXPECT(is<uchar>(max(a, b), 200, 100, 100) && is<float>(min(a, 50.5f), 50.5, 50.5, 4));
    EXPECT(is<float>(dev::sqrt(a * a), 200, 100, 4) && is<int>(dev::abs(a - b), 100, 0, 96));
    EXPECT(is<float>(oxpp::round(hypot(a * 3, a * 4)), 1000, 500, 20));
    EXPECT(dev::sqrt(6.25f) == 2.5f && dev::abs(-1.5) == 1.5 && sqrt(9.0) == 3);
    const uchar lanes[3] = {1, 2, 3};
    EXPECT(is<uchar>(VecTraits<Vector<uchar>>::make(lanes), 1, 2, 3) && VecTraits<float>::all(2) == 2);
    EXPECT(divUp(33, 16) == 3 && divUp(32, 16) == 2 && divUp(0, 16) == 0 && divUp(INT_MAX, 2) == 1 << 30);
}

OXPP_INLINE void cvcuda_names(int& failure) {
    using namespace nvcv::cuda;
    namespace cuda = nvcv::cuda;
    const Vector<float> a = {-1.5f, 2.5f, 300}, b = {-1.5f, 2.5f, 4};
    static_assert(std::is_same_v<decltype(a == b), bool>);
    EXPECT(a == a + 0 && !(a == b) && a != b && !(a != a * 1) && b * 0 == 0);
    EXPECT(is<uchar>(SaturateCast<uchar>(a), 0, 2, 255) && is<uchar>(SaturateCast<Vector<uchar>>(a), 0, 2, 255));
    EXPECT(is<float>(cuda::round<RoundMode::DOWN>(a), -2, 2, 300) && is<float>(cuda::round(a), -2, 2, 300));
    EXPECT(is<int>(cuda::round<RoundMode::UP, int>(a), -1, 3, 300) && is<int>(cuda::round<int>(a), -2, 2, 300));
    EXPECT(cuda::round<RoundMode::ZERO, float>(-1.5f) == -1 && cuda::round<float>(3.5f) == 4);
    EXPECT(is<float>(cuda::clamp(a, 0, 255), 0, 2.5, 255) && cuda::min(a, b) == b && cuda::max(a, b) == a);
    EXPECT(is<float>(cuda::sqrt(b * b), 1.5, 2.5, 4) && is<float>(cuda::abs(b), 1.5, 2.5, 4));
    EXPECT(cuda::pow(3, 2) == 9 && cuda::exp(2) == 7);
}

OXPP_INLINE int first_failure() {
    int failure = 0;
    border<Border::constant, dev::BrdConstant, dev::BrdRowConstant, dev::BrdColConstant>(
        failure, {"...........0............", "...........01...........", "...........01234........"});
    border<Border::replicate, dev::BrdReplicate, dev::BrdRowReplicate, dev::BrdColReplicate>(
        failure, {"000000000000000000000000", "000000000000111111111111", "000000000000123444444444"});
    border<Border::wrap, dev::BrdWrap, dev::BrdRowWrap, dev::BrdColWrap>(
        failure, {"000000000000000000000000", "101010101010101010101010", "401234012340123401234012"});
    border<Border::mirror, dev::BrdReflect101, dev::BrdRowReflect101, dev::BrdColReflect101>(
        failure, {"000000000000000000000000", "101010101010101010101010", "321012343210123432101234"});
    border<Border::reflect, dev::BrdReflect, dev::BrdRowReflect, dev::BrdColReflect>(
        failure, {"000000000000000000000000", "110011001100110011001100", "001234432100123443210012"});
    views(failure);
    arithmetic(failure);
    opencv_names(failure);
    cvcuda_names(failure);
    return failure;
}

#ifdef __CUDACC__
__global__ void run(int* failure) { *failure = first_failure(); }
#endif

void report(const char* where, int failure) {
    if (failure) fprintf(stderr, "%s:%d: failed on the %s\n", __FILE__, failure, where);
    CHECK(!failure);
    printf("the kernel helpers passed on the %s\n", where);
}

int main() {
    report("host", first_failure());
#ifdef __CUDACC__
    int *result, failure;
    CHECK(!cudaMalloc(&result, sizeof failure));
    run<<<1, 1>>>(result);
    CHECK(!cudaGetLastError() && !cudaMemcpy(&failure, result, sizeof failure, cudaMemcpyDefault) && !cudaFree(result));
    report("GPU", failure);
#endif
}
