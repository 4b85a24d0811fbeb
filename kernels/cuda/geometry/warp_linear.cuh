// The warp loop for the common calls: nearest or linear, at f32 positions, with no list. A warp of threads
// whose taps all lie well inside the source needs no clamps or branches, so its loads overlap.
#pragma once

#include "sampler.cuh"

// The floor of a position from 0 to 2^22, without the slow conversion unit.
struct Floor {
    static constexpr u32 BIAS = 0x4b000000;
    f32 shifted;

    static DEVICE Floor of(f32 position) { return {__fadd_rd(position, 0x1p23f)}; }
    DEVICE u32 biased_index() const { return __float_as_uint(shifted); }
    DEVICE f32 value() const { return shifted - 0x1p23f; }
};

// The most blocks that a multiprocessor holds. The oldest have room for 1024 threads.
#if __CUDA_ARCH__ >= 800
constexpr int WARP_BLOCKS = 12;
#else
constexpr int WARP_BLOCKS = 8;
#endif

constexpr int RUN = WARP_RUN;

// The positions of a thread's run.
struct RunPositions {
    Position at[RUN];
    // False if they may be wrong, which takes a depth near the ends of f32's range.
    bool exact = true;

    DEVICE RunPositions(const WarpParams& params, i32 x, i32 top) {
        const Positions& positions = params.positions;
        if (positions.kind == POSITIONS_MAPS) {
#pragma unroll
            for (int i = 0; i < RUN; ++i) at[i] = mapped_position(params, x, top + i * params.row_stride);
            return;
        }
        const f32 u = f32(params.pairs.dst.x + x) - positions.origin[0];
        f32 v[RUN];
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            v[i] = f32(params.pairs.dst.y + top + i * params.row_stride) - positions.origin[1];
            at[i] = {dot(positions.matrix[0], u, v[i]), dot(positions.matrix[1], u, v[i])};
        }
        if (positions.kind == POSITIONS_AFFINE) return;
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            // The steps of a correctly rounded division, with one reciprocal for both quotients.
            const f32 depth = dot(positions.matrix[2], u, v[i]);
            f32 inverse;
            asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(depth));
            inverse = fmaf(inverse, fmaf(-depth, inverse, 1), inverse);
            const auto divided = [&](f32 value) { return fmaf(fmaf(-depth, value * inverse, value), inverse, value * inverse); };
            at[i] = {divided(at[i].x), divided(at[i].y)};
            exact &= (fabsf(depth) > 0x1p-40f) & (fabsf(depth) < 0x1p40f);
        }
    }

    DEVICE bool within(int i, const f32 (&low)[2], const f32 (&high)[2]) const {
        return (at[i].x >= low[0]) & (at[i].x <= high[0]) & (at[i].y >= low[1]) & (at[i].y <= high[1]);
    }
};

template <class T, int C>
struct WarpLinear {
    using S = Samples<T>;
    using Any = Sampler<T, C>;
    using Pixel = typename Any::Pixel;
    static constexpr int BYTES = sizeof(T) * C;
    // Three bytes are read through the words around them, and kept in a word.
    static constexpr bool THREE_BYTES = BYTES == 3;
    using Value = std::conditional_t<THREE_BYTES, u32, Pixel>;

    // A source whose pixels are at 32-bit offsets from an aligned address.
    struct Inner {
        const u8* base;
        u32 start;
        i32 step;

        static DEVICE bool suits(const Picture& src) {
            return llabs(i64(src.step) * src.height) < highest<i32> - 16 && (THREE_BYTES ? src.step % 4 == 0 : src.aligned(Any::ALIGNMENT));
        }

        DEVICE Inner(const Picture& src) : step(src.step) {
            const u32 lead = THREE_BYTES ? u32(u64(src.data)) % 4 : 0;
            base = src.data - lead, start = lead - Floor::BIAS * (u32(step) + BYTES);
        }

        DEVICE u32 offset(Floor x, Floor y) const { return y.biased_index() * step + (x.biased_index() * BYTES + start); }

        template <class Unit>
        DEVICE const Unit* at(u32 offset) const {
            return reinterpret_cast<const Unit*>(advanced(base, THREE_BYTES ? offset & ~3 : offset, 1));
        }

        // Two neighbouring pixels, `below` rows down.
        DEVICE void load_two(u32 offset, int below, f32 (&values)[2 * C]) const {
            if constexpr (THREE_BYTES) {
                const u32* words = below ? advanced(at<u32>(offset), 1, step) : at<u32>(offset);
                const u32 low = __funnelshift_r(words[0], words[1], 8 * offset), high = __funnelshift_r(words[1], words[2], 8 * offset);
#pragma unroll
                for (int i = 0; i < 6; ++i) values[i] = __uint_as_float(__byte_perm(i < 4 ? low : high, 0, 0x4440 + i % 4));
            } else {
                const T* scalars = below ? advanced(at<T>(offset), 1, step) : at<T>(offset);
                const Pixel pixels[2] = {Any::load(scalars, true), Any::load(scalars + C, true)};
#pragma unroll
                for (int i = 0; i < 2 * C; ++i) values[i] = S::load(pixels[i / C].channels[i % C]);
            }
        }

        DEVICE Value nearest(const Position& position) const {
            const u32 place = offset(Floor::of(position.x + 0.5f), Floor::of(position.y + 0.5f));
            if constexpr (THREE_BYTES) return __funnelshift_r(at<u32>(place)[0], at<u32>(place)[1], 8 * place);
            else return Any::load(at<T>(place), true);
        }

        DEVICE Value linear(const Position& position) const {
            const Floor x = Floor::of(position.x), y = Floor::of(position.y);
            const f32 down = position.y - y.value(), right = S::first_weight(position.x - x.value()), left = S::first_weight(1) - right;
            f32 above[2 * C], below[2 * C], sums[C];
            load_two(offset(x, y), 0, above);
            load_two(offset(x, y), 1, below);
#pragma unroll
            for (int c = 0; c < C; ++c) {
                const f32 upper = fmaf(right, above[C + c], left * above[c]), lower = fmaf(right, below[C + c], left * below[c]);
                sums[c] = fmaf(down, lower, (1 - down) * upper);
            }
            if constexpr (THREE_BYTES) {
                const auto whole = [&](int c) { return __float2int_rz(S::raised(sums[c])); };
                return oxpp::detail::cvt_pack<u8>(whole(0), whole(1), oxpp::detail::cvt_pack<u8>(whole(2), 0));
            } else {
                Pixel pixel;
#pragma unroll
                for (int c = 0; c < C; ++c) pixel.channels[c] = S::finish(sums[c]);
                return pixel;
            }
        }
    };

    static DEVICE void store_run(const WarpParams& params, const Picture& dst, i32 x, i32 top, const Value (&values)[RUN]) {
        u8* to = advanced(dst.data + x * BYTES, top, dst.step);
        const auto next = [&] { to = advanced(to, params.row_stride, dst.step); };
        if constexpr (THREE_BYTES) {
            // Three threads of each four write their four pixels as words.
            const u32 place = threadIdx.x % 4, selector = u32(0x654254214210ull >> 16 * place);
            if (__all_sync(ALL_LANES, ((u32(u64(to)) + place) | dst.step) % 4 == 0)) {
                to += place;
#pragma unroll
                for (int i = 0; i < RUN; ++i, next()) {
                    const u32 word = __byte_perm(values[i], __shfl_down_sync(ALL_LANES, values[i], 1), selector);
                    if (place < 3) *reinterpret_cast<u32*>(to) = word;
                }
                return;
            }
#pragma unroll
            for (int i = 0; i < RUN; ++i, next()) to[0] = u8(values[i]), to[1] = u8(values[i] >> 8), to[2] = u8(values[i] >> 16);
        } else {
#pragma unroll
            for (int i = 0; i < RUN; ++i, next()) Any::store(reinterpret_cast<T*>(to), values[i], dst.aligned(Any::ALIGNMENT), params.pairs.keeps_alpha);
        }
    }

    // Whether this thread's run is done. The whole warp calls it.
    static DEVICE bool try_inner(const WarpParams& params, const Picture& src, const Picture& dst, i32 x, i32 top) {
        const RunPositions run(params, x, top);
        bool inner = run.exact & run.within(0, params.inner_low, params.inner_high) & run.within(RUN - 1, params.inner_low, params.inner_high);
        // Affine positions lie between a run's ends.
        if (params.positions.kind != POSITIONS_AFFINE) {
#pragma unroll
            for (int i = 1; i < RUN - 1; ++i) inner &= run.within(i, params.inner_low, params.inner_high);
        }
        if (!__all_sync(ALL_LANES, inner)) {
            bool wanted = !run.exact;
#pragma unroll
            for (int i = 0; i < RUN; ++i) wanted |= run.within(i, params.positions.low, params.positions.high);
            return !wanted;
        }
        Value values[RUN];
        if (params.filter == SAMPLE_LINEAR) {
#pragma unroll
            for (int i = 0; i < RUN; ++i) values[i] = Inner(src).linear(run.at[i]);
        } else {
#pragma unroll
            for (int i = 0; i < RUN; ++i) values[i] = Inner(src).nearest(run.at[i]);
        }
        store_run(params, dst, x, top, values);
        return true;
    }

    static DEVICE void edge_run(const WarpParams& params, const Picture& src, const Picture& dst, i32 x, i32 top) {
        if (u32(x) >= u32(dst.width) || top >= dst.height) return;
        RunPlaces run(params, x, top, dst.height - 1);
        run.find_f32();
        Any::write_run(params, src, dst, run, top);
    }

    static DEVICE void run(const WarpParams& params) {
        const Tile tile(params.grid, blockIdx.x);
        const auto [x, top] = first_pixel(params, tile);
        const ImagePair& pair = params.pairs.direct[tile.pair];
        const Picture src = {pair.src, pair.src_step, params.pairs.src.width, params.pairs.src.height};
        const Picture dst = picture_of<T>(pair.dst, pair.dst_step, params.pairs.dst, C);
        // The last row at which a whole run can start.
        const i32 last = u32(x) < u32(dst.width) && Inner::suits(src) ? dst.height - 1 - (RUN - 1) * params.row_stride : -1;
        await_previous_kernel();
#pragma unroll 1
        for (i32 i = 0, y = top; i < params.pixels; i += RUN, y += RUN * params.row_stride)
            if (!(__all_sync(ALL_LANES, y <= last) && try_inner(params, src, dst, x, y))) edge_run(params, src, dst, x, y);
    }
};
