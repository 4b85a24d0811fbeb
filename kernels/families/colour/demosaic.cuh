// Twin of demosaic.rs.
#pragma once

#include <declared/colour/demosaic.cuh>
#include <loops/frame/frame.cuh>

// Right for up to two places beyond either end, and within the range for any other. Unlike `border_index`, it has no call.
DEVICE i32 mirrored(i32 i, i32 size) { return min(abs(size - 1 - abs(size - 1 - abs(i))), size - 1); }

// A thread's pixels with two more on every side.
template <class T, int N>
struct Mosaic {
    Chunk<T, N> rows[5];
    u32 sides[3][4];

    // The whole warp calls this.
    DEVICE Mosaic(const FrameParams& params, const MosaicTerms& terms, const Place& place, i32 y) {
        const DevicePlane& plane = params.src.planes[0];
        const i32 width = terms.extent[0], left = terms.origin[0] + place.segment * (WARP * N), x = left + lane_id() * N;
        i32 columns[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) columns[i] = mirrored(x + i + (i < 2 ? -2 : N - 2), width);
        T* sources[5];
#pragma unroll
        for (int r = 0; r < 5; ++r) {
            sources[r] = reinterpret_cast<T*>(row_of(plane, mirrored(y + r - 2, terms.extent[1])));
#pragma unroll
            for (int i = 0; i < 4; ++i)
                if (r == 2 || (r % 2 && (i == 1 || i == 2))) sides[r - 1][i] = sources[r][columns[i]];
        }
        if ((u32(u64(sources[0] + left)) | plane.step) % FRAME_BYTES || place.lanes * N > width - left) {
            stage_rows(sources, place, left, width);
            return;
        }
#pragma unroll
        for (int r = 0; r < 5; ++r) rows[r] = Chunk<T, N>::read_aligned(sources[r] + (lane_id() < place.lanes ? x : left));
    }

    DEVICE void stage_rows(T* const (&sources)[5], const Place& place, i32 left, i32 width) {
        __shared__ __align__(LINE) u8 last_stages[FRAME_THREADS / WARP][PLANE_STAGE];
        // The first two lanes mirror the columns past the right edge, if those are in some lane's chunk.
        const i32 beyond = width - left + lane_id();
        const bool mirrors = lane_id() < 2 && beyond < place.lanes * N;
        Staged staged[5];
        u32 mirrored_pixels[3];
#pragma unroll
        for (int r = 0; r < 5; ++r) {
            const Row row{reinterpret_cast<u8*>(sources[r]), u32(width * sizeof(T))};
            staged[r].stage = r < 4 ? place.stage + r * PLANE_STAGE : Stage::at(last_stages[threadIdx.x / WARP]);
            staged[r].request<FRAME_BYTES, true>(row.span(left * sizeof(T), place.lanes * FRAME_BYTES));
            if (r % 4 && mirrors) mirrored_pixels[r - 1] = sources[r][mirrored(left + beyond, width)];
        }
#pragma unroll
        for (int r = 1; r < 4; ++r)
            if (mirrors) staged[r].place_of(beyond * sizeof(T)).write<sizeof(T)>(mirrored_pixels + r - 1);
        arrive(staged);
#pragma unroll
        for (int r = 0; r < 5; ++r) rows[r] = staged[r].chunk<Chunk<T, N>>();
    }

    DEVICE u32 at(int x, int y) const { return x < 0 ? sides[y + 1][x + 2] : x >= N ? sides[y + 1][x - N + 2] : rows[y + 2].scalar(x); }

    static DEVICE u32 mean(u32 a, u32 b) { return sizeof(T) < 4 ? (a + b) >> 1 : __uhadd(a, b); }

    static DEVICE u32 rounded_mean(u32 a, u32 b) { return __urhadd(a, b); }

    static DEVICE u32 rounded_mean(u32 a, u32 b, u32 c, u32 d) { return (std::conditional_t<sizeof(T) < 4, u32, u64>(a) + b + c + d + 2) >> 2; }

    DEVICE auto bend(int x, int dx, int dy) const {
        using Wide = std::conditional_t<sizeof(T) < 4, i32, i64>;
        return abs(2 * Wide(at(x, 0)) - Wide(at(x - dx, -dy)) - Wide(at(x + dx, dy)));
    }

    // This row's colour, green, and the other row's colour.
    template <bool ROUNDS>
    DEVICE Vec<T, 3> pixel(int x, bool is_green, bool is_odd_row) const {
        const auto pair = [](u32 a, u32 b) { return ROUNDS ? rounded_mean(a, b) : mean(a, b); };
        const u32 across = pair(at(x - 1, 0), at(x + 1, 0)), down = pair(at(x, -1), at(x, 1));
        if (is_green) return {{T(across), T(at(x, 0)), T(down)}};
        const auto bend_across = bend(x, 2, 0), bend_down = bend(x, 0, 2);
        if constexpr (ROUNDS) {
            const u32 tied = rounded_mean(at(x - 1, 0), at(x + 1, 0), at(x, -1), at(x, 1));
            const u32 flatter = bend_across == bend_down ? tied : bend_across < bend_down ? across : down;
            return {{T(at(x, 0)), T(flatter), T(rounded_mean(at(x - 1, -1), at(x + 1, -1), at(x - 1, 1), at(x + 1, 1)))}};
        }
        const u32 green = mean(bend_across <= bend_down ? across : down, bend_across < bend_down ? across : down);
        const u32 beside = at(x + 1, -1), below = at(x - 1, 1);
        const u32 diagonal = mean(mean(at(x - 1, -1), is_odd_row ? beside : below), mean(is_odd_row ? below : beside, at(x + 1, 1)));
        return {{T(at(x, 0)), T(green), T(diagonal)}};
    }
};

DEVICE u32 byte_means(u32 a, u32 b) { return (a & b) + (((a ^ b) & 0xfefefefe) >> 1); }

DEVICE u32 rounded_byte_means(u32 a, u32 b) { return byte_means(a, b) + ((a ^ b) & 0x01010101); }

// Quarters and remainders are summed apart, so no byte carries.
DEVICE u32 rounded_byte_means(u32 a, u32 b, u32 c, u32 d) {
    const auto quarter = [](u32 x) { return x >> 2 & 0x3f3f3f3f; };
    const u32 remainders = (a & 0x03030303) + (b & 0x03030303) + (c & 0x03030303) + (d & 0x03030303);
    return quarter(a) + quarter(b) + quarter(c) + quarter(d) + quarter(remainders + 0x02020202);
}

// `Mosaic::pixel` for eight pixels at a time. A word holds every second pixel, so those of one colour.
template <bool ROUNDS, int FIRST_GREEN, int N>
DEVICE void interpolate_bytes(const Mosaic<u8, N>& mosaic, bool is_odd_row, Components<u8, N>& out) {
#pragma unroll
    for (int w = 0; w < N / 4; w += 2) {
        const auto alternate = [&](int x, int y) {
            const auto word = [&](int at) { return mosaic.rows[y + 2].words[at]; };
            const u32 parity = x & 1, within = __byte_perm(word(w), word(w + 1), 0x6420 + parity * 0x1111);
            if (x < 0) return w ? __byte_perm(within, word(w - 1), 0x2106 + parity) : __byte_perm(within, mosaic.at(x, y), 0x2104);
            if (x > 1) return w + 2 < N / 4 ? __byte_perm(within, word(w + 2), 0x4321 + parity * 0x1000) : __byte_perm(within, mosaic.at(N + x - 2, y), 0x4321);
            return within;
        };
        const auto pairs = [](u32 a, u32 b) { return ROUNDS ? rounded_byte_means(a, b) : byte_means(a, b); };
        const auto across = [&](int x) { return pairs(alternate(x - 1, 0), alternate(x + 1, 0)); };
        const auto down = [&](int x) { return pairs(alternate(x, -1), alternate(x, 1)); };
        constexpr int X = 1 - FIRST_GREEN;

        // Bends take 16 bits. The top bit of each difference says whether one is at least the other.
        u32 down_is_flat[2], across_is_flat[2];
#pragma unroll
        for (int half = 0; half < 2; ++half) {
            const auto wide = [&](int x, int y) { return __byte_perm(alternate(x, y), 0, 0x4240 + half * 0x101); };
            const auto bend = [&](u32 sum) { return __vmaxu2(0x04000400 + 2 * wide(X, 0) - sum, 0x04000400 + sum - 2 * wide(X, 0)); };
            const u32 bend_across = bend(wide(X - 2, 0) + wide(X + 2, 0)), bend_down = bend(wide(X, -2) + wide(X, 2));
            down_is_flat[half] = 0x80008000 + bend_across - bend_down, across_is_flat[half] = 0x80008000 + bend_down - bend_across;
        }
        const auto choose = [](const u32 (&signs)[2], u32 set, u32 clear) {
            u32 mask;
            asm("prmt.b32 %0, %1, %2, 0xfbd9;" : "=r"(mask) : "r"(signs[0]), "r"(signs[1]));
            return (set & mask) | (clear & ~mask);
        };
        u32 green = byte_means(choose(across_is_flat, across(X), down(X)), choose(down_is_flat, down(X), across(X)));
        const u32 beside = alternate(X + 1, -1), below = alternate(X - 1, 1);
        u32 diagonal = byte_means(byte_means(alternate(X - 1, -1), is_odd_row ? beside : below), byte_means(is_odd_row ? below : beside, alternate(X + 1, 1)));
        if constexpr (ROUNDS) {
            const u32 tied = rounded_byte_means(alternate(X - 1, 0), alternate(X + 1, 0), alternate(X, -1), alternate(X, 1));
            green = choose(across_is_flat, choose(down_is_flat, tied, across(X)), down(X));
            diagonal = rounded_byte_means(alternate(X - 1, -1), beside, below, alternate(X + 1, 1));
        }

        const u32 at_green[3] = {across(FIRST_GREEN), alternate(FIRST_GREEN, 0), down(FIRST_GREEN)}, between[3] = {alternate(X, 0), green, diagonal};
#pragma unroll
        for (int c = 0; c < 3; ++c) {
            const u32 even = FIRST_GREEN ? between[c] : at_green[c], odd = FIRST_GREEN ? at_green[c] : between[c];
            out.word(c, w) = __byte_perm(even, odd, 0x5140), out.word(c, w + 1) = __byte_perm(even, odd, 0x7362);
        }
    }
}

// `interpolate(mosaic, first_green)` sets the tile to its row's colour, green, and the other row's colour.
template <class T>
DEVICE void demosaic_tile(const FrameParams& params, const MosaicTerms& terms, auto& tile, auto interpolate) {
    const Mosaic<T, FRAME_BYTES / sizeof(T)> mosaic(params, terms, tile.place, terms.origin[1] + tile.y);
    const bool is_blue_row = bool(tile.y % 2) != terms.red_in_odd_rows;
    if (is_blue_row != terms.red_in_odd_columns) interpolate(mosaic, Known<0>{});
    else interpolate(mosaic, Known<1>{});
    if (is_blue_row) tile.out.reorder(0x3012);
}

template <class T, u32 FROM, u32 TO, bool ROUNDS = false>
struct Demosaic {
    static DEVICE void run(const FrameParamsWith<MosaicTerms>& params) {
        convert_frames<T, T, FROM, TO>(params, [&](auto& tile) {
            const bool is_odd_row = tile.y % 2;
            demosaic_tile<T>(params, params.settings, tile, [&](const auto& mosaic, auto first_green) {
                if constexpr (sizeof(T) == 1) interpolate_bytes<ROUNDS, first_green.value>(mosaic, is_odd_row, tile.out);
                else tile.set([&](int i) { return mosaic.template pixel<ROUNDS>(i, i % 2 == first_green.value, is_odd_row); });
            });
        });
    }
};

template <class T, u32 FROM, u32 TO>
using DemosaicRounded = Demosaic<T, FROM, TO, true>;
