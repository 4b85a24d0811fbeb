// Evaluates include/oxpp's casts and math for core/examples/numeric_twins.rs, which compares them with
// Rust's. Built as CUDA it evaluates them on the GPU, with CUDA's vector types.
//
// A request on standard input is three ints (the input type, the output type or -1 for the math
// functions, and a count) and that many `Operands`. The reply is that many results.
#include <oxpp/math.hpp>
#include <tuple>
#include <vector>

#include "check.h"

using oxpp::Round;
using Types = std::tuple<unsigned char, signed char, unsigned short, short, unsigned, int, oxpp::half, float, double>;

#ifdef __CUDACC__
template <class T, int N>
using Vector = oxpp::with_element_t<std::tuple_element_t<N - 1, std::tuple<int1, int2, int3, int4>>, T>;
#else
template <class T, int N>
using Vector = oxpp::Vec<T, N>;
#endif

template <class T>
struct Operands {
    T a[4], b[4], c[4];
};

template <class V, class T>
OXPP_INLINE V first_lanes(const T* lanes) {
    V value;
    memcpy(static_cast<void*>(&value), lanes, sizeof value);
    return value;
}

template <class T, class V>
OXPP_INLINE void put(T*& out, const V& value) {
    static_assert(std::is_same_v<oxpp::element_t<V>, T>);
    memcpy(static_cast<void*>(out), &value, sizeof(T) * oxpp::lanes_v<V>);
    out += oxpp::lanes_v<V>;
}

// A scalar and vectors of 1 to 4 have this many lanes together.
constexpr int LANES = 11;

template <class From, class To>
struct Casts {
    using In = From;
    using Out = To;
    static constexpr int RESULTS = LANES + 4 + 2;

    template <class V>
    static OXPP_INLINE void shape(const Operands<From>& in, To*& out) {
        put(out, oxpp::saturate_cast<To>(first_lanes<V>(in.a)));
    }

    static OXPP_INLINE void rest(const Operands<From>& in, To*& out) {
        put(out, oxpp::round<To>(in.a[0]));
        put(out, oxpp::round<To, Round::down>(in.a[0]));
        put(out, oxpp::round<To, Round::up>(in.a[0]));
        put(out, oxpp::round<To, Round::toward_zero>(in.a[0]));
        put(out, oxpp::round<Vector<To, 2>, Round::up>(first_lanes<Vector<From, 2>>(in.a)));
    }
};

template <class T>
struct Math {
    using In = T;
    using Out = T;
    static constexpr int RESULTS = 14 * LANES;

    template <class V>
    static OXPP_INLINE void shape(const Operands<T>& in, T*& out) {
        const V a = first_lanes<V>(in.a), b = first_lanes<V>(in.b), c = first_lanes<V>(in.c);
        put(out, oxpp::round(a));
        put(out, oxpp::round<Round::down>(a));
        put(out, oxpp::round<Round::up>(a));
        put(out, oxpp::round<Round::toward_zero>(a));
        put(out, oxpp::min(a, b));
        put(out, oxpp::max(a, b));
        put(out, oxpp::clamp(a, b, c));
        put(out, oxpp::clamp(a, -100.5, 1000));
        put(out, oxpp::abs(a));
        put(out, oxpp::sqrt(a));
        put(out, oxpp::exp(a));
        put(out, oxpp::pow(a, b));
        put(out, oxpp::pow(a, 2));
        put(out, oxpp::pow(a, -0.5f));
    }

    static OXPP_INLINE void rest(const Operands<T>&, T*&) {}
};

template <class Test, class T>
OXPP_INLINE void evaluate(const Operands<T>& in, typename Test::Out* out) {
    Test::template shape<T>(in, out);
    Test::template shape<Vector<T, 1>>(in, out);
    Test::template shape<Vector<T, 2>>(in, out);
    Test::template shape<Vector<T, 3>>(in, out);
    Test::template shape<Vector<T, 4>>(in, out);
    Test::rest(in, out);
}

#ifdef __CUDACC__
template <class Test, class T>
__global__ void evaluate_all(const Operands<T>* in, typename Test::Out* out) {
    evaluate<Test>(in[blockIdx.x], out + size_t(blockIdx.x) * Test::RESULTS);
}
#endif

template <class Test>
void serve(size_t count) {
    std::vector<Operands<typename Test::In>> in(count);
    std::vector<typename Test::Out> out(count * Test::RESULTS);
    CHECK(fread(in.data(), sizeof in[0], count, stdin) == count);
#ifdef __CUDACC__
    decltype(in.data()) device_in;
    decltype(out.data()) device_out;
    CHECK(!cudaMalloc(&device_in, count * sizeof in[0]) && !cudaMalloc(&device_out, out.size() * sizeof out[0]));
    CHECK(!cudaMemcpy(device_in, in.data(), count * sizeof in[0], cudaMemcpyDefault));
    evaluate_all<Test><<<count, 1>>>(device_in, device_out);
    CHECK(!cudaGetLastError() && !cudaMemcpy(out.data(), device_out, out.size() * sizeof out[0], cudaMemcpyDefault));
    CHECK(!cudaFree(device_in) && !cudaFree(device_out));
#else
    for (size_t i = 0; i < count; ++i) evaluate<Test>(in[i], &out[i * Test::RESULTS]);
#endif
    CHECK(fwrite(out.data(), sizeof out[0], out.size(), stdout) == out.size() && fflush(stdout) == 0);
}

template <class Function>
void with_type(int index, Function function) {
    std::apply([&](auto... type) { ((index-- == 0 ? function(type) : void()), ...); }, Types{});
}

int main() {
    for (int request[3]; fread(request, sizeof request, 1, stdin) == 1;) {
        with_type(request[0], [&](auto from) {
            using From = decltype(from);
            if (request[1] < 0) serve<Math<From>>(request[2]);
            else with_type(request[1], [&](auto to) { serve<Casts<From, decltype(to)>>(request[2]); });
        });
    }
}
