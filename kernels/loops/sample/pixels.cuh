// Loads and stores whole pixels.
#pragma once

#include "samples.cuh"

template <class T, int C>
struct Pixels {
    using S = Samples<T>;
    using Real = typename S::Real;
    // A pixel of four channels moves in one access, where its image is aligned to that.
    static constexpr int ALIGNMENT = C < 4 ? sizeof(T) : sizeof(T) < 4 ? 4 * sizeof(T) : 16;

    struct alignas(ALIGNMENT) Pixel {
        T channels[C];
    };

    static DEVICE Pixel load(const T* from, bool aligned) {
        Pixel pixel;
        if constexpr (C == 4) {
            using Access = std::conditional_t<ALIGNMENT == 4, u32, std::conditional_t<ALIGNMENT == 8, uint2, uint4>>;
            Access parts[sizeof(Pixel) / ALIGNMENT];
            if (aligned) {
#pragma unroll
                for (u32 i = 0; i < sizeof(Pixel) / ALIGNMENT; ++i) parts[i] = reinterpret_cast<const Access*>(from)[i];
                return bit_cast<Pixel>(parts);
            }
        }
#pragma unroll
        for (int c = 0; c < C; ++c) pixel.channels[c] = from[c];
        return pixel;
    }

    // The compiler would take a word's bytes apart in two steps each.
    static DEVICE Real channel(const Pixel& pixel, int c) {
        if constexpr (C == 4 && sizeof(T) == 1) return __uint_as_float(__byte_perm(bit_cast<u32>(pixel), 0, 0x4440 + c));
        else return S::load(pixel.channels[c]);
    }

    static DEVICE void store(T* to, const Pixel& pixel, bool aligned, bool keeps_alpha) {
        if (C == 4 && aligned && !keeps_alpha) {
            *reinterpret_cast<Pixel*>(to) = pixel;
            return;
        }
#pragma unroll
        for (int c = 0; c < C; ++c)
            if (c < 3 || !keeps_alpha) to[c] = pixel.channels[c];
    }
};
