// The interpolation filters. `weights.rs` takes the same steps.
#pragma once

#include <base/common.cuh>
#include <declared/loops/sample.cuh>

// sin(pi * numerator / denominator), by its series so that both back ends get the same bits.
constexpr f64 sin_pi(int numerator, int denominator) {
    const f64 angle = 3.141592653589793 * (numerator % denominator) / denominator;
    f64 sum = 0, term = angle;
    for (int n = 2; n < 40; n += 2) sum += term, term *= -angle * angle / (n * (n + 1));
    return numerator / denominator % 2 ? -sum : sum;
}

struct LanczosTable {
    struct alignas(8) Entry {
        f32 value, rise;
    };
    Entry entries[3 * LANCZOS_STEPS + 1] = {{1, 0}};

    constexpr LanczosTable() {
        for (int i = 1; i < 3 * LANCZOS_STEPS; ++i) {
            const f64 angle = 3.141592653589793 * i / LANCZOS_STEPS;
            entries[i].value = f32(3 * sin_pi(i, LANCZOS_STEPS) * sin_pi(i, 3 * LANCZOS_STEPS) / (angle * angle));
        }
        for (int i = 0; i < 3 * LANCZOS_STEPS; ++i) entries[i].rise = entries[i + 1].value - entries[i].value;
    }
};

__device__ constexpr LanczosTable LANCZOS_TABLE;

// Interpolated in a table, which moves weights by up to 4e-5.
DEVICE f32 lanczos(f32 distance) {
    const f32 place = fminf(fabsf(distance), 3) * LANCZOS_STEPS;
    // Its last bits are the floor, without the slow conversion unit.
    const f32 shifted = __fadd_rd(place, 0x1p23f);
    const LanczosTable::Entry entry = LANCZOS_TABLE.entries[__float_as_uint(shifted) & 0xffff];
    return fmaf(place - (shifted - 0x1p23f), entry.rise, entry.value);
}

// sin(pi * x) / (pi * x) from -1 to 1, by its series.
DEVICE f32 sinc(f32 x) {
    const f32 square = x * x * f32(3.141592653589793 * 3.141592653589793);
    f32 rest = 1;
#pragma unroll
    for (int n = 8; n > 0; --n) rest = 1 - square * (1.f / (2 * n * (2 * n + 1))) * rest;
    return rest;
}

// The four-lobed window, at a distance of at most 4.
DEVICE f32 lanczos4(f32 distance) {
    const f32 whole = rintf(distance), rest = distance - whole, share = whole == 0 ? 1 : rest / distance;
    return sinc(rest) * sinc(distance * 0.25f) * (i32(whole) % 2 == 0 ? share : -share);
}

// The weight of tap `k` of four, for a position `t` past the second.
DEVICE f32 lagrange(f32 t, int k) {
    const f32 a = k == 0 ? t : t + 1, b = k < 2 ? t - 1 : t, c = k == 3 ? t - 1 : t - 2;
    return a * b * (c * (k == 0 ? -1.f / 6 : k == 1 ? 0.5f : k == 2 ? -0.5f : 1.f / 6));
}

// The same for Mitchell and Netravali's family.
DEVICE f32 two_parameter_cubic(Interpolation filter, f32 t, int k) {
    const f32 b = filter == Interpolation::BSpline ? 1 : filter == Interpolation::B05C03 ? 0.5f : 0;
    const f32 c = filter == Interpolation::BSpline ? 0 : filter == Interpolation::B05C03 ? 0.3f : 0.5f;
    const f32 near = k < 2 ? t : 1 - t, far = 1 - near;
    if (k == 0 || k == 3) return far * far * fmaf(far, b * (1.f / 6), -c * near);
    return fmaf(near * near, fmaf(near, 2 - 1.5f * b - c, 2 * b + c - 3), 1 - b * (1.f / 3));
}
