// Sums of logarithms, as the logarithm of a product whose exponent is kept apart. Twin of sum_ln.rs.
#pragma once

#include "report.cuh"
#include "terms.cuh"

template <class T>
struct ReduceSumLn : Reducer<ReduceSumLn<T>, T, 1, Reach::FLAT> {
    using Report = ReportSums<f64, 1, 1>;
    using Real = std::conditional_t<sizeof(T) == 8, f64, f32>;
    f64 mantissa = 1;
    // `shrunk` is finite if the factors are.
    Real least = 1, shrunk = 0;
    i64 exponent = 0;

    DEVICE void add(T x, T, u32, u32) {
        if constexpr (sizeof(T) == 8) {
            const int shift = x < 1 ? -64 : 64;
            const f64 factor = x * __hiloint2double((1023 - shift) << 20, 0);
            least = fmin(least, x), shrunk += factor;
            keep(mantissa * factor, shift);
        } else {
            int shift = 0;
            const u32 whole = digits(x, shift);
            multiply(whole, shift);
        }
    }

    // Two factors' digits multiply exactly as integers, which halves the f64 instructions.
    DEVICE void add_chunk(const ChunkOf<T>& chunk, const ChunkOf<T>&, u32 x, u32 y) {
#pragma unroll
        for (int i = 0; i < Walk<T>::N; i += 2) {
            const T first = bit_cast<T>(chunk[i]), second = bit_cast<T>(chunk[i + 1]);
            if constexpr (sizeof(T) == 8) {
                add(first, first, x, y), add(second, second, x, y);
            } else {
                int shift = 0;
                const u64 product = u64(digits(first, shift)) * digits(second, shift);
                multiply(product, shift);
            }
        }
    }

    DEVICE Sums<f64, 1> total() const {
        const bool is_finite = least > 0 && isfinite(shrunk);
        return {{log(is_finite ? mantissa : f64(least)) + (is_finite ? exponent * 0.6931471805599453 : shrunk)}};
    }

  private:
    // A positive x is these times the power of two that is added to `shift`.
    DEVICE u32 digits(T x, int& shift) {
        least = fminf(least, as_f32(x));
        if constexpr (std::is_integral_v<T>) {
            return x;
        } else {
            const int biased = max(bit_cast<i32>(x) >> 23, 1);
            shrunk = fmaf(x, 0x1p-64f, shrunk), shift += biased - 150;
            return bit_cast<i32>(x) - ((biased - 1) << 23);
        }
    }

    // As an f64's bits, an integer below 2^52 is itself times 2^-1074.
    DEVICE void multiply(u64 whole, int shift) {
        const f64 raised = __hiloint2double(__double2hiint(mantissa) + (1000 << 20), __double2loint(mantissa));
        keep(raised * bit_cast<f64>(whole), shift + 74);
    }

    DEVICE void keep(f64 product, int shift) {
        constexpr int HALF_ROOT = 0x3fe6a09e;
        const int own = (__double2hiint(product) - HALF_ROOT) >> 20;
        mantissa = __hiloint2double(__double2hiint(product) - (own << 20), __double2loint(product));
        exponent += own + shift;
    }
};
