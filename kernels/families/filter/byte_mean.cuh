// Means of rectangles of bytes, by sums that slide, in the turning loop.
#pragma once

#include <loops/window/turned.cuh>
#include <declared/filter/mean.cuh>
#include "division.cuh"

struct MeanOfByteLines {
    using Params = WindowParamsWith<MeanTerms>;
    using Source = u8;
    using Cell = u16;
    static constexpr int RUN = TWO_PASS_RUN;

    static DEVICE bool is_wanted(const Params&) { return true; }
    static DEVICE void prepare(const Params&) {}

    // A column's sum has 16 bits, so they stay in pairs.
    static DEVICE auto down(const Params& params, auto line) {
        Four<u16> sums{};
        const auto change = [&](Four<u8> bytes, i32 sign) {
            sums.words[0] += sign * __byte_perm(bytes.words[0], 0, 0x4140), sums.words[1] += sign * __byte_perm(bytes.words[0], 0, 0x4342);
        };
        return slide(line, params.y.window, change, [&] { return sums; });
    }

    static DEVICE auto across(const Params& params, auto line) {
        const Quotient& by = params.settings.quotient;
        auto sums = many<4>([&](int) { return RAISED_ZERO + by.bias; });
        const auto change = [&](Four<u16> cells, i32 sign) {
#pragma unroll
            for (int i = 0; i < 4; ++i) asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sums[i]) : "r"(cells.words[i / 2]), "r"((sign & 255) << i % 2 * 8));
        };
        return slide(line, params.x.window, change, [&] {
            return Four<u8>{pack<u8>(many<4>([&](int i) { return divided_from_raised(sums[i], by); }))};
        });
    }

    static DEVICE auto slide(auto line, int window, auto change, auto result) {
        auto rest = line;
        int left = window;
#pragma unroll 1
        for (; left >= 4; left -= 4, rest.skip_fours(1)) {
#pragma unroll
            for (int j = 0; j < 4; ++j) change(rest[j], 1);
        }
#pragma unroll
        for (int j = 0; j < 3; ++j)
            if (j < left) change(rest[j], 1);
        const auto ahead = line.from(window);
        return many<RUN>([&](int r) {
            if (r > 0) change(ahead[r - 1], 1), change(line[r - 1], -1);
            return result();
        });
    }
};

using ByteMean = TurningLoop<MeanOfByteLines>;
