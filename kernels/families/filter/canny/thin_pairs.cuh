// Marks thin edges for Sobel's 3x3 operator and sums of magnitudes, two pixels to an instruction.
//
// The bits of a number below 2048 are an f16 of that many times 2^-24, and no sum here is greater. So these are exact.
#pragma once

#include "thin.cuh"

struct CannyThinPairs {
    // A lane has columns `lane` and `lane + 32` of a warp's rows.
    static constexpr int RUN = GRADIENT_ROWS * WARP / TILE_THREADS;
    static_assert(RUN == 8 && GRADIENT_WIDTH == 2 * WARP && THIN_TANGENT == 2 * (13568 + 5));
    using Source = Tile<u8, GRADIENT_WIDTH + 2, GRADIENT_ROWS + 4>;

    // Two f16s.
    struct Pair {
        u32 bits;

        DEVICE Pair operator+(Pair other) const { asm("add.rn.f16x2 %0, %1, %0;" : "+r"(other.bits) : "r"(bits)); return other; }
        DEVICE Pair operator-(Pair other) const { asm("sub.rn.f16x2 %0, %1, %0;" : "+r"(other.bits) : "r"(bits)); return other; }
        DEVICE Pair operator*(Pair other) const { asm("mul.rn.f16x2 %0, %1, %0;" : "+r"(other.bits) : "r"(bits)); return other; }
        DEVICE Pair times_plus(Pair factor, Pair sum) const { asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum.bits) : "r"(bits), "r"(factor.bits)); return sum; }
        DEVICE Pair abs() const { Pair result; asm("abs.f16x2 %0, %1;" : "=r"(result.bits) : "r"(bits)); return result; }
        // These fill each half for which they hold.
        DEVICE u32 operator>(Pair other) const { asm("set.gt.u32.f16x2 %0, %1, %0;" : "+r"(other.bits) : "r"(bits)); return other.bits; }
        DEVICE u32 operator>=(Pair other) const { asm("set.ge.u32.f16x2 %0, %1, %0;" : "+r"(other.bits) : "r"(bits)); return other.bits; }
        DEVICE u32 sign_differs(Pair other) const { asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(other.bits) : "r"(bits ^ other.bits)); return other.bits; }
    };

    static DEVICE Pair both(u32 bits) { return {bits * 0x10001}; }
    static DEVICE Pair choose(u32 mask, Pair set, Pair clear) { return {(mask & set.bits) | (~mask & clear.bits)}; }

    // Whether `down` is at most `across` times the tangent, which is (13568 + 5) / 32768. The inner step is exact unless
    // it is so large that it gives the sign alone.
    static DEVICE u32 is_below_tangent(Pair across, Pair down) {
        constexpr u32 FIVE = 0x4500, MOST = 0x72a0, MINUS_32768 = 0xf800;
        return across.times_plus(both(FIVE), across.times_plus(both(MOST), down * both(MINUS_32768))) >= Pair{};
    }

    static DEVICE void run(const WindowParamsWith<ThinCannyTerms>& params) {
        constexpr u32 TWO = 0x4000, MINUS_TWO = 0xc000;
        __shared__ TileMarks<TILE_THREADS> marks;
        const ThinCannyTerms& terms = params.settings;
        const Place place(params);
        await_previous_kernel();
        const int shift = Source::start_loading(params, place.x, place.y, GRADIENT_WIDTH + 2, GRADIENT_ROWS + 2);
        const int lane = lane_id(), first_row = warp_id() * RUN;
        const u32 x = place.x + lane - 1, width = terms.size[0];
        const u32 inside = (x < width ? 0xffff : 0) | (x + WARP < width ? 0xffff0000 : 0);
        const Pair low = both(fminf(terms.low, 2047)), high = both(fminf(terms.high, 2047));
        // The first and last lanes' neighbours are in the other half.
        const u32 from_left = lane == 0 ? 0x1032 : 0x3210, from_right = lane == WARP - 1 ? 0x1032 : 0x3210;
        Source::finish_loading();

        // The last warp reads two rows that were not loaded, for outputs that are dropped.
        const u8* corner = Source::bytes() + first_row * Source::PITCH + shift + lane;
        Pair slopes[RUN + 4], sums[RUN + 4], across[RUN + 2], down[RUN + 2], own[RUN + 2], left[RUN + 2], right[RUN + 2];
        // In each half, a bit for each row's candidate, and above those one for its being strong.
        u32 bits = 0;
#pragma unroll
        for (int row = 0; row < RUN + 4; ++row) {
            const auto pixels = [&](int i) { return Pair{corner[row * Source::PITCH + i] + 0x10000u * corner[row * Source::PITCH + i + WARP]}; };
            slopes[row] = pixels(2) - pixels(0), sums[row] = pixels(1).times_plus(both(TWO), pixels(0) + pixels(2));
            if (const int r = row - 2; r >= 0) {
                across[r] = slopes[r + 1].times_plus(both(TWO), slopes[r] + slopes[r + 2]), down[r] = sums[r + 2] - sums[r];
                own[r] = {(across[r].abs() + down[r].abs()).bits & (u32(place.y + first_row + r - 1) < terms.size[1] ? inside : 0)};
                left[r] = {__byte_perm(__shfl_sync(ALL_LANES, own[r].bits, lane - 1), 0, from_left)};
                right[r] = {__byte_perm(__shfl_sync(ALL_LANES, own[r].bits, lane + 1), 0, from_right)};
            }
            if (const int r = row - 3; r >= 1) {
                const Pair run = across[r].abs(), rise = down[r].abs();
                const u32 is_flat = is_below_tangent(run, rise), is_slanted = is_below_tangent(run, run.times_plus(both(MINUS_TWO), rise));
                const u32 is_rising = across[r].sign_differs(down[r]);
                const Pair earlier = choose(is_flat, left[r], choose(is_slanted, choose(is_rising, right[r - 1], left[r - 1]), own[r - 1]));
                const Pair later = choose(is_flat, right[r], choose(is_slanted, choose(is_rising, left[r + 1], right[r + 1]), own[r + 1]));
                const u32 is_candidate = (own[r] > low) & (own[r] > earlier) & (own[r] >= later);
                bits |= is_candidate & (both(1 << (r - 1)).bits | ((own[r] > high) & both(1 << (RUN + r - 1)).bits));
            }
        }
        bits = transposed(bits);
        const u64 columns = (u64(__shfl_down_sync(ALL_LANES, bits, WARP / 2)) << WARP | bits) >> 1;
        if (const int row = first_row + lane % RUN; lane < WARP / 2) {
            const u64 wanted = ((1ull << min(terms.size[0] - terms.frame - place.x, i32(MARK_PIXELS))) - 1) & ~u64(place.x < terms.frame);
            (lane < RUN ? marks.candidates : marks.strong)[row] = is_marked_row(terms, place.y, row) ? columns & wanted : 0;
        }
        __syncthreads();
        settle_tile(marks, terms, place.x, place.y, params.tiles_across.value);
    }
};
