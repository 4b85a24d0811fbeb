// Small bilateral filters of bytes, whose weights are integers. Twin of bilateral/pairs.rs.
//
// Two pixels weigh each other alike, so each pair's weight is found once. A warp walks down a strip of one channel,
// with four columns in each lane. A new row meets the lane's own pixels in the rows above, and what it gains in its
// neighbours' columns is handed over to them. The lanes at either end have no outputs.
#pragma once

#include <base/reciprocal.cuh>
#include "weights.cuh"

using PairParams = WindowParamsWith<PairTerms>;

template <int RADIUS>
struct PairedBilateral {
    static constexpr int OWN = PAIRED_STRIP / (WARP - 2);
    static_assert(OWN == 4 && RADIUS <= OWN);
    // With the taps' scale, it takes a weight of one to the least subnormal float.
    static constexpr f32 TABLE_SCALE = 0x1p-85f;
    static_assert(85 + PAIR_TAP_SHIFT == 149);

    struct Pixel {
        u32 value, offset, sum, weights;
    };
    using Line = Many<Pixel, OWN>;

    // A lane's columns of the source.
    struct Columns {
        const PairParams& params;
        Many<u32, OWN> offsets;
        u32 constant, outside = 0;

        DEVICE Columns(const PairParams& params, i32 x, int channel) : params(params), constant(u8(params.border_bits[channel]) * 0x01010101u) {
#pragma unroll
            for (int i = 0; i < OWN; ++i) {
                const SourceColumn<u8> column(params, max(x + i + RADIUS, 0) * channel_count(params) + channel);
                offsets[i] = column.top - params.src.data, outside |= column.is_constant ? 255u << 8 * i : 0;
            }
        }

        DEVICE Many<u32, OWN> fetch(i32 row) const {
            const u8* start = row_of(params.src, border_index(covered(params.y, params.y.start + row), params.y.size, params.border));
            return many<OWN>([&](int i) -> u32 { return start[offsets[i]]; });
        }

        DEVICE u32 packed(i32 row, const Many<u32, OWN>& bytes) const {
            const u32 replaced = params.border == Border::Constant && !is_inside(params.y.start + row, params.y.size) ? ~0u : outside;
            return ((bytes[0] + (bytes[1] << 8) + (bytes[2] << 16) + (bytes[3] << 24)) & ~replaced) | (constant & replaced);
        }
    };

    static DEVICE void run(const PairParams& params) {
        const Place place(params);
        const int task = place.x + warp_id(), strip = quotient(task, params.channels), channels = channel_count(params), channel = task - strip * channels;
        const int x = strip * PAIRED_STRIP + (lane_id() - 1) * OWN, rows = min(params.y.tile, params.y.outputs - place.y);
        ByteWeights::fill(params.settings.value_falloff, TABLE_SCALE);
        __syncthreads();
        await_previous_kernel();
        if (strip * PAIRED_STRIP >= params.x.outputs || (params.keep_alpha && channel == 3)) return;

        const Columns columns(params, x, channel);
        const int outputs = lane_id() == 0 || lane_id() == WARP - 1 ? 0 : params.x.outputs - x;
        u8* out = row_of(params.dst, place.y) + i64(x) * channels + channel;
        i32 row = place.y;
        auto fetched = columns.fetch(row);
        const auto next_line = [&] {
            const u32 own = columns.packed(row, fetched);
            fetched = columns.fetch(++row);
            return widened(own);
        };
        Many<Line, RADIUS> above{};
        const auto keep = [&](const auto& line) {
            above = many<RADIUS>([&](int up) { return up > 0 ? above[up - 1] : many<OWN>([&](int i) { return line[RADIUS + i]; }); });
        };
#pragma unroll 1
        for (int i = 0; i < RADIUS; ++i) keep(next_line());
#pragma unroll 1
        for (int done = -RADIUS; done < rows; ++done) {
            auto line = next_line();
            meet_all(params, above, line);
#pragma unroll
            for (int i = 0; i < OWN; ++i) {
                const u8 result = mean(params, above[RADIUS - 1][i]);
                if (i < outputs && done >= 0) *rows_below(out + i * channels, done, params.dst.step) = result;
            }
            keep(line);
        }
    }

    // The lane's pixels, which start with their own weight, between its neighbours'.
    static DEVICE Many<Pixel, OWN + 2 * RADIUS> widened(u32 own) {
        const u32 words[] = {__shfl_up_sync(ALL_LANES, own, 1), own, __shfl_down_sync(ALL_LANES, own, 1)};
        return many<OWN + 2 * RADIUS>([&](int i) {
            const int at = i + OWN - RADIUS;
            const u32 value = integer_at<u8>(words[at / OWN], at % OWN), weight = at / OWN == 1 ? 1 << PAIR_WEIGHT_BITS : 0;
            return Pixel{value, __dp4a(words[at / OWN], ByteWeights::STRIDE << 8 * (at % OWN), 0u), value * weight, weight};
        });
    }

    static DEVICE void meet_all(const PairParams& params, Many<Line, RADIUS>& above, Many<Pixel, OWN + 2 * RADIUS>& line) {
#pragma unroll
        for (int up = 0; up <= RADIUS; ++up) {
#pragma unroll
            for (int right = up > 0 ? -RADIUS : 1; right <= RADIUS; ++right) {
                const f32 tap = params.settings.taps[up * (PAIRED_RADIUS + 1) + abs(right)];
#pragma unroll
                for (int i = 0; i < OWN; ++i) meet(up > 0 ? above[up - 1][i] : line[RADIUS + i], line[RADIUS + i + right], tap);
            }
        }
#pragma unroll
        for (int i = 0; i < RADIUS; ++i) {
            Pixel &first = line[RADIUS + i], &last = line[OWN + i];
            const Pixel &before = line[i], &after = line[RADIUS + OWN + i];
            first.sum += __shfl_up_sync(ALL_LANES, after.sum, 1), first.weights += __shfl_up_sync(ALL_LANES, after.weights, 1);
            last.sum += __shfl_down_sync(ALL_LANES, before.sum, 1), last.weights += __shfl_down_sync(ALL_LANES, before.weights, 1);
        }
    }

    // The product is subnormal, so its bits are the rounded weight.
    static DEVICE void meet(Pixel& a, Pixel& b, f32 tap) {
        const u32 weight = __float_as_uint(tap * ByteWeights::between(a.offset, b.offset));
        a.sum += weight * b.value, a.weights += weight;
        b.sum += weight * a.value, b.weights += weight;
    }

    // The nearest integer to a rough quotient is the whole quotient, or one more.
    static DEVICE u8 mean(const PairParams& params, const Pixel& pixel) {
        const u32 sum = pixel.sum + (pixel.weights >> params.settings.lift_shift);
        const u32 near = __float2uint_rn(f32(sum) * rough_inverse(f32(pixel.weights)));
        return near + (i32(sum - near * pixel.weights) >> 31);
    }
};
