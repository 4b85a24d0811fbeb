// Sums of products. Twin of dot.rs.
#pragma once

#include "report.cuh"
#include "terms.cuh"

// Sums of the products whose wider factor is a B, for a result of PARTS numbers.
template <class B, int PARTS>
struct Products {
    // A product with a 32-bit integer is summed in halves.
    static constexpr int WORDS = std::is_integral_v<B> && sizeof(B) == 4 ? 2 : 1;
    using Report = ReportSums<Summed<B>, PARTS, WORDS>;
    Sums<Quadratic<B>, PARTS * WORDS> sums = {};

    template <class Factor>
    DEVICE void include(int part, Factor a, Factor b) {
        if constexpr (WORDS == 2) {
            const auto product = std::conditional_t<std::is_signed_v<B>, i64, u64>(a) * b;
            sums.fields[2 * part] += product >> 32, sums.fields[2 * part + 1] += u32(product);
        } else {
            add_product(sums.fields[part], a, b);
        }
    }

    DEVICE void take(const auto& slot) {
#pragma unroll
        for (int part = 0; part < PARTS; ++part) sums.fields[part] = slot[part];
    }

    DEVICE auto total() const {
        Sums<Summed<B>, PARTS * WORDS> total = {};
        total.merge(sums);
        return total;
    }
};

// The L2 norm of i32s.
struct ReduceWideSquares : Reducer<ReduceWideSquares, i32, 1, Reach::MASKED>, Products<i32, 1> {
    DEVICE void add(i32 a, i32, u32, u32) { include(0, a, a); }
};

template <class T>
struct ReduceDot : Reducer<ReduceDot<T>, T, 2, Reach::CHANNELS>, Products<T, 1> {
    DEVICE void add(T a, T b, u32, u32) { this->include(0, a, b); }
    static DEVICE Terms<1> terms(T a, T b, const auto&) requires std::is_same_v<T, f32> { return {{Term::product(a, b)}}; }
};

// B is complex, or else wider than A.
template <class A, class B>
struct ReduceMixedDot : Reducer<ReduceMixedDot<A, B>, A, 2, Reach::FLAT, B>, Products<element_t<B>, lanes_v<B>> {
    using Part = element_t<B>;

    DEVICE void add(A a, B b, u32, u32) {
        if constexpr (lanes_v<B> == 1) {
            this->include(0, Part(a), b);
        } else if constexpr (lanes_v<A> == 1) {
            this->include(0, a, b[0]), this->include(1, a, b[1]);
        } else {
            // The least integer has no negative in its own type.
            using Wide = std::conditional_t<std::is_integral_v<Part>, Linear<Part>, Part>;
            this->include(0, a[0], b[0]), this->include(0, -Wide(a[1]), Wide(b[1]));
            this->include(1, a[0], b[1]), this->include(1, a[1], b[0]);
        }
    }

    static DEVICE Terms<2> terms(A a, B b, const auto&) requires std::is_same_v<B, cf32> {
        if constexpr (lanes_v<A> == 1) return {{Term::product(a, b[0]), Term::product(a, b[1])}};
        else return {{Term::product(a[0], b[0]) + Term::product(-a[1], b[1]), Term::product(a[0], b[1]) + Term::product(a[1], b[0])}};
    }
};
