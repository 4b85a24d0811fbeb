// The lines that a Hough transform tries, and where it keeps their votes. Twin of hough/params.rs.
#pragma once

#include <base/common.cuh>
#include <declared/segment/hough.cuh>

// A float from here to twice this has a whole number in its last bits.
constexpr f32 WHOLE = 1 << 23;

struct Hough {
    static DEVICE u32* totals(const HoughParams& params) { return global(reinterpret_cast<u32*>(params.totals)); }
    static DEVICE u32& point_count(const HoughParams& params) { return totals(params)[params.angles]; }
    static DEVICE u32* votes(const HoughParams& params, u32 angle) { return global(reinterpret_cast<u32*>(params.votes)) + angle * params.bins; }
    static DEVICE u64* peaks(const HoughParams& params, u32 angle) { return global(reinterpret_cast<u64*>(params.peaks)) + angle * params.bins; }
    static DEVICE f32 rho(const HoughParams& params, i32 bin) { return f32(bin - params.base_bin) * params.choices.rho_step + params.base; }
    static DEVICE f32 theta(const HoughParams& params, u32 angle) { return f32(params.first_angle + angle) * params.choices.theta_step; }
    static DEVICE bool is_in_radians(const HoughParams& params) { return params.choices.convention == HoughConvention::Radians; }

    // The bins that one pixel to the right adds, or one down.
    static DEVICE f32 normal_of(const HoughParams& params, u32 angle, bool is_down) {
        const f64 to_vertical = 90 - f64(theta(params, angle)) * (is_in_radians(params) ? 180 / PI : 1);
        return sine(is_down ? 90 - fabs(to_vertical) : to_vertical) / params.choices.rho_step;
    }

  private:
    static constexpr f64 PI = 3.141592653589793;

    static DEVICE f64 sine(f64 degrees) {
        const f64 angle = degrees * (PI / 180);
        f64 sum = 1;
#pragma unroll
        for (int n = 8; n > 0; --n) sum = 1 - sum * (angle * angle * (1.0 / (2 * n * (2 * n + 1))));
        return angle * sum;
    }
};
