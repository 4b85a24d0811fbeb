// Matches a template of bytes on the tensor cores, in exact integers.
//
// A row of the template, shifted by a pixel from one row of a matrix to the next, turns 32 columns of the source into
// terms of 32 neighbouring outputs. A row of ones does the same for the windows' sums and the sums of their squares.
// A warp makes 32 x 32 outputs of one channel. Signed bytes are raised by 128, and the sums put right afterwards.
#pragma once

#include <base/matrices.cuh>

#include "score.cuh"

// Sums of four neighbouring outputs in each of two rows. Lane `4 g + c` has outputs `4 g` on, in lines `2 c` and `2 c + 1`.
using Fragment = Many<Many<i32, 2>, 4>;

// Taps for 8 source bytes and each of the lane's four outputs.
using Shifted = Many<uint2, 4>;

// Lane `4 g + c` gives bytes `8 c` on of line `g`.
template <bool SIGNED_TAPS>
DEVICE void multiply_add(Fragment& sums, const Shifted& taps, uint2 bytes) {
#pragma unroll
    for (int e = 0; e < 4; e += 2)
        add_byte_product<SIGNED_TAPS, false>(&sums[e][0], &sums[e + 1][0], {taps[e].x, taps[e + 1].x, taps[e].y, taps[e + 1].y}, bytes);
}

// `TILE_BYTES` of shared memory hold the source.
template <int TILE_BYTES>
struct MatchBytes {
    // A matrix's lines are this many rows apart, so that one matrix serves each of the rows between in turn.
    static constexpr int PHASES = BYTES_TILE_ROWS / 8;
    // Rows of the template that are in shared memory at a time.
    static constexpr int BAND = 32;
    // Words of such a row, with zeros before and after it.
    static constexpr int ROW_WORDS = 8 + 8 * BYTES_MOST_STEPS;
    static constexpr int WARPS = BYTES_THREADS / WARP;

    struct Shared {
        uint2 tile[TILE_BYTES / 8];
        union {
            u32 taps[BAND][ROW_WORDS];
            float4 scores[WARPS][8][WARP / 4 + 1];
        };
        u32 ones[ROW_WORDS];
        int2 template_sums[WARPS];
    };

    static DEVICE Shifted shifted(const u32* row, i32 step) {
        const u32* words = row + 7 + 8 * step + 2 * (lane_id() % 4) - lane_id() / 4;
        const u32 before = words[0], first = words[1], second = words[2];
        return many<4>([&](int e) { return uint2{__funnelshift_l(before, first, 8 * e), __funnelshift_l(first, second, 8 * e)}; });
    }

    // The low bytes and the high bytes of a word's squares.
    static DEVICE uint2 squares_of(u32 word) {
        const auto squares = many<4>([&](int i) { return __dp4a(word & 255u << 8 * i, word, 0u); });
        const u32 front = __byte_perm(squares[0], squares[1], 0x5140), back = __byte_perm(squares[2], squares[3], 0x5140);
        return {__byte_perm(front, back, 0x5410), __byte_perm(front, back, 0x7632)};
    }

    // Gives the sum and the sum of squares of the pixels that the thread loads.
    static DEVICE int2 load_band(const MatchParams& params, Shared& shared, i32 channel, i32 top, i32 rows) {
        TapPlane pixels = params.settings.pattern;
        pixels.data += channel;
        int2 sums = {0, 0};
        const i32 warp = warp_id();
        for (i32 column = lane_id(); column < params.x.window; column += WARP) {
#pragma unroll 8
            for (i32 row = warp; row < rows; row += WARPS) {
                const i32 tap = tap_in<u8>(pixels, column, top + row) ^ params.settings.raise;
                reinterpret_cast<u8*>(shared.taps[row])[WARP + column] = tap;
                sums.x += tap, sums.y += tap * tap;
            }
        }
        return sums;
    }

    static DEVICE void run(const MatchParams& params) {
        __shared__ Shared shared;
        const MatchTerms& terms = params.settings;
        const i32 width = params.x.window, height = params.y.window, count = width * height, raise = terms.raise, warp = warp_id();
        // Twice an odd number of words spreads a matrix over the banks.
        const i32 steps = (width + 62) / 32, pitch = (BYTES_TILE_WIDTH - 32) / 8 + 4 * steps + 1;
        for (i32 i = threadIdx.x; i < min(height, BAND) * ROW_WORDS; i += BYTES_THREADS) shared.taps[i / ROW_WORDS][i % ROW_WORDS] = 0;
        for (i32 i = threadIdx.x; i < 4 * ROW_WORDS; i += BYTES_THREADS) reinterpret_cast<u8*>(shared.ones)[i] = is_inside(i - WARP, width);
        __syncthreads();
        await_previous_kernel();

        // Neighbouring blocks have the channels of one tile.
        const i32 channels = channel_count(params), written = channels - params.keep_alpha;
        const i32 channel = blockIdx.x % written, tile_row = quotient(blockIdx.x / written, params.tiles_across);
        const i32 left = (blockIdx.x / written - tile_row * params.tiles_across.value) * BYTES_TILE_WIDTH, top = tile_row * BYTES_TILE_ROWS;
        int2 of_template = load_band(params, shared, channel, 0, min(height, BAND));
        const auto load = [&](i32 x, i32 first, i32 stride) {
            u8* column = reinterpret_cast<u8*>(shared.tile) + x;
            load_column<u8>(params, (left + x) * channels + channel, top, first, BYTES_TILE_ROWS + height - 1, stride, [&](i32 row, u8 value) { column[8 * pitch * row] = value ^ raise; });
        };
        load(threadIdx.x, 0, 1);
        for (i32 x = lane_id(); x < width - 1; x += WARP) load(BYTES_TILE_WIDTH + x, warp, WARPS);

        const uint2* lines = shared.tile + lane_id() / 4 * PHASES * pitch + 4 * warp + lane_id() % 4;
        Many<Fragment, PHASES> products{};
        for (i32 band = 0;;) {
            __syncthreads();
            const i32 rows = min(height - band, BAND);
            for (i32 step = 0; step < (terms.gives_energies ? 0 : steps); ++step) {
                const uint2* line = lines + band * pitch + 4 * step;
                auto bytes = many<PHASES>([&](int j) { return j < PHASES - 1 ? line[j * pitch] : uint2{}; });
                line += (PHASES - 1) * pitch;
                for (i32 row = 0; row < rows; row += PHASES) {
#pragma unroll
                    for (int i = 0; i < PHASES; ++i, line += pitch) {
                        if (row + i >= rows) break;
                        bytes[(i + PHASES - 1) % PHASES] = *line;
                        const Shifted taps = shifted(shared.taps[row + i], step);
#pragma unroll
                        for (int j = 0; j < PHASES; ++j) multiply_add<false>(products[j], taps, bytes[(i + j) % PHASES]);
                    }
                }
            }
            if ((band += BAND) >= height) break;
            __syncthreads();
            const int2 more = load_band(params, shared, channel, band, min(height - band, BAND));
            of_template.x += more.x, of_template.y += more.y;
        }
        for (int distance = 1; distance < WARP; distance *= 2) {
            of_template.x += __shfl_xor_sync(ALL_LANES, of_template.x, distance);
            of_template.y += __shfl_xor_sync(ALL_LANES, of_template.y, distance);
        }
        if (lane_id() == 0) shared.template_sums[warp] = of_template;
        __syncthreads();
        of_template = {0, 0};
        for (const int2 part : shared.template_sums) of_template.x += part.x, of_template.y += part.y;

        const bool centres = terms.measure == MatchMeasure::CentredCorrelation;
        const bool has_squares = terms.normalizes || terms.gives_energies || terms.measure == MatchMeasure::SquaredDistance;
        Fragment sums{}, low_squares{}, high_squares{};
        const auto add_row = [&](const Shifted& ones, uint2 bytes) {
            multiply_add<true>(sums, ones, bytes);
            if (!has_squares) return;
            const uint2 front = squares_of(bytes.x), back = squares_of(bytes.y);
            multiply_add<true>(low_squares, ones, {front.x, back.x});
            multiply_add<true>(high_squares, ones, {front.y, back.y});
        };
        for (i32 step = 0; step < steps && (has_squares || centres || raise); ++step) {
            const Shifted ones = shifted(shared.ones, step);
#pragma unroll 2
            for (i32 row = 0; row < height; ++row) add_row(ones, lines[row * pitch + 4 * step]);
        }

        const auto lowered = [&](i32 product, i32 sum, i32 other_sum) { return product - raise * (sum + other_sum - raise * count); };
        const i32 template_squares = lowered(of_template.y, of_template.x, of_template.x);
        const f32 template_energy = centres ? f32(i64(count) * of_template.y - i64(of_template.x) * of_template.x) : f32(template_squares);
        auto& staged = shared.scores[warp];
        const i32 x = left + WARP * warp + lane_id();
#pragma unroll 1
        for (int phase = 0;;) {
#pragma unroll
            for (int line = 0; line < 2; ++line) {
                const auto scores = many<4>([&](int e) {
                    const i32 product = products[0][e][line], sum = sums[e][line], squares = low_squares[e][line] + 256 * high_squares[e][line];
                    if (centres) {
                        const i64 covariance = i64(count) * product - i64(sum) * of_template.x, variance = i64(count) * squares - i64(sum) * sum;
                        return score_of_bytes(terms, f32(covariance), f32(variance), template_energy, f32(count));
                    }
                    const i32 total = terms.measure == MatchMeasure::Correlation ? lowered(product, sum, of_template.x) : (squares - product) + (of_template.y - product);
                    return score_of_bytes(terms, f32(total), f32(lowered(squares, sum, sum)), template_energy, f32(count));
                });
                staged[lane_id() % 4 * 2 + line][lane_id() / 4] = {scores[0], scores[1], scores[2], scores[3]};
            }
            __syncwarp();
            const i32 rows = x < params.x.outputs ? params.y.outputs - top - phase : 0;
            u8* first = row_of(params.dst, top + phase) + u32(x * channels + channel) * usize(terms.output == ElementType::U8 ? 1 : 4);
#pragma unroll
            for (int line = 0; line < 8; ++line) {
                if (line * PHASES >= rows) break;
                const f32 score = reinterpret_cast<const f32*>(staged[line])[lane_id()];
                u8* output = rows_below(first, line * PHASES, params.dst.step);
                if (terms.output == ElementType::U8) *output = score_as_byte(terms, score);
                else *reinterpret_cast<f32*>(output) = score;
            }
            __syncwarp();
            if (++phase == PHASES) return;
#pragma unroll
            for (int j = 1; j < PHASES; ++j) products[j - 1] = products[j];
            for (i32 step = 0; step < steps && (has_squares || centres || raise); ++step) {
                const Shifted ones = shifted(shared.ones, step);
                add_row(ones, lines[(phase + height - 1) * pitch + 4 * step]);
                add_row(many<4>([&](int e) { return uint2{255 * ones[e].x, 255 * ones[e].y}; }), lines[(phase - 1) * pitch + 4 * step]);
            }
        }
    }
};
