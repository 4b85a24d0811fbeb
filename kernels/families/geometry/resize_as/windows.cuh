// The taps that Pillow and OpenCV give each output. Twin of `windows.rs`.
#pragma once

#include <declared/geometry/resize_as.cuh>
#include <loops/sample/pairs.cuh>

// One output's taps along one axis.
struct Window {
    // OpenCV's may reach past the source, whose edge then repeats. With no taps, the output is padding.
    i32 first, count;
    f64 position, total;

    DEVICE i32 tap(i32 k, const ResampleAxis& axis) const { return max(min(first, axis.sources - 1 - k) + k, 0); }
};

constexpr f64 PI = 3.141592653589793;

template <int POWER>
constexpr f64 SINE_TERM = -SINE_TERM<POWER - 2> / (POWER * (POWER - 1));
template <>
constexpr f64 SINE_TERM<1> = 1;

// Five terms of the sine's series, from that of POWER on, over that power.
template <int POWER>
DEVICE f64 five_terms(f64 square) {
    const f64 upper = (SINE_TERM<POWER + 8> * square + SINE_TERM<POWER + 6>) * square + SINE_TERM<POWER + 4>;
    return upper * (square * square) + (SINE_TERM<POWER + 2> * square + SINE_TERM<POWER>);
}

DEVICE f64 sine(f64 angle) {
    const i32 turns = i32(angle * (1 / PI) + 8.5) - 8;
    const f64 rest = angle - turns * 3.1415926534682512 - turns * 1.2154201013012384e-10, square = rest * rest, fourth = square * square;
    return (rest + rest * square * (five_terms<13>(square) * (fourth * fourth * square) + five_terms<3>(square))) * (1 - 2 * (turns & 1));
}

// `step / 2` after `count` additions of `step`, each rounded.
DEVICE f64 accumulated(f64 step, i32 count) {
    if (step == floor(step)) return step * (count + 0.5);
    f64 place = step * 0.5;
    for (; count >= 3; count -= 3) {
        const f64 a = place + step, b = a + step, c = b + step;
        const f64 limit = 2 * bit_cast<f64>(bit_cast<u64>(a) >> 52 << 52);
        const i32 more = c < limit ? i32(fmax(fmin((limit - c) / (c - b) - 1, f64(count - 3)), 0.0)) : 0;
        place = c + more * (c - b), count -= more;
    }
    for (; count > 0; --count) place += step;
    return place;
}

struct Taps {
    ResampleMethod how;
    const ResampleAxis& axis;

    DEVICE bool picks() const { return how.filter == Interpolation::Nearest || axis.sources == axis.outputs; }

    DEVICE bool covers_area() const { return how.filter == Interpolation::Area && !how.follows_pillow && !how.grows; }

    DEVICE f64 reach() const {
        if (how.filter == Interpolation::Lanczos) return how.follows_pillow ? 3 : 4;
        return how.filter == Interpolation::Cubic ? 2 : how.filter == Interpolation::Area && how.follows_pillow ? 0.5 : 1;
    }

    // Tap k's weight before it is divided by the total.
    DEVICE f64 exact(const Window& window, i32 k) const {
        const f64 offset = f64(window.first) + k - window.position;
        const f64 distance = how.follows_pillow ? (offset + 0.5) * (1 / fmax(axis.scale, 1.0)) : offset, x = fabs(distance);
        if (how.filter == Interpolation::Cubic) {
            const f64 a = how.follows_pillow ? -0.5 : -0.75;
            return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * a : 0;
        }
        if (how.filter == Interpolation::Lanczos) return lanczos(reach(), distance);
        return how.filter == Interpolation::Area && how.follows_pillow ? f64(distance > -0.5 && distance <= 0.5) : fmax(1 - x, 0.0);
    }

    static __device__ __noinline__ f64 lanczos(f64 lobes, f64 distance) {
        const auto sinc = [](f64 x) { return x == 0 ? 1 : sine(x * PI) / (x * PI); };
        return -lobes <= distance && distance < lobes ? sinc(distance) * sinc(distance / lobes) : 0;
    }

    // Tap k's weight, given its `exact` one.
    DEVICE f64 share(const Window& window, i32 k, f64 weight) const {
        if (picks()) return 1;
        if (covers_area()) {
            const i64 from = i64(window.position) * axis.sources, start = i64(window.first + k) * axis.outputs;
            return f64(min(from + axis.sources, start + axis.outputs) - max(from, start)) / axis.sources;
        }
        return window.total == 0 || window.total == 1 ? weight : weight / window.total;
    }

    DEVICE i32 picked(i32 output) const { return min(i32(how.follows_pillow ? accumulated(axis.scale, output) : output * axis.scale), axis.sources - 1); }

    // For the column or row at `offset` from `corner`, in an image of `size`. The caller adds up the total.
    DEVICE Window window(i32 corner, i32 offset, i32 size) const {
        const i64 place = i64(corner) + offset, i = place - axis.place;
        if (place >= size || i < 0 || i >= axis.outputs) return {};
        if (picks()) return {picked(i), 1, 0, 0};
        const f64 output = f64(i), centre = (output + 0.5) * axis.scale;
        if (covers_area()) {
            const i32 first = i * axis.sources / axis.outputs;
            return {first, i32(((i + 1) * axis.sources + axis.outputs - 1) / axis.outputs - first), output, 0};
        }

        Window window{0, 0, centre, 0};
        if (how.follows_pillow) {
            const f64 stretched = reach() * fmax(axis.scale, 1.0);
            window.first = i32(fmax(centre - stretched + 0.5, 0.0));
            window.count = i32(fmin(centre + stretched + 0.5, f64(axis.sources))) - window.first;
        } else {
            window.position = centre - 0.5;
            if (how.filter == Interpolation::Area) {
                const f64 pixel = floor(output * axis.scale);
                const f32 rest = fmaxf(f32(output + 1 - (pixel + 1) * (f64(axis.outputs) / axis.sources)), 0);
                window.position = pixel + (rest - truncf(rest));
            }
            window.first = i32(floor(window.position) - reach() + 1), window.count = i32(2 * reach());
        }
        return window;
    }
};

// Pillow's integer for a share.
DEVICE i32 pillow_weight(f64 share) { return i32(share * (1 << PILLOW_PRECISION) + copysign(0.5, share)); }

// OpenCV's integers are the steps of a rounded running sum, so that they add up to one.
struct OpenCvWeights {
    f32 sum = 0;

    DEVICE i32 next(f32 share) {
        const f32 before = sum;
        sum += share * (1 << OPENCV_PRECISION);
        return i32(sum + 4096.5f) - i32(before + 4096.5f);
    }
};
