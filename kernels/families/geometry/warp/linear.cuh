// The warp loop for the common calls: nearest or linear, at f32 positions, with no list. A warp of threads
// whose taps all lie well inside the source needs no clamps or branches, so its loads overlap.
#pragma once

#include <base/reciprocal.cuh>

#include "sampler.cuh"

// The floor of a position from 0 to 2^22, without the slow conversion unit.
struct Floor {
    static constexpr u32 BIAS = 0x4b000000;
    f32 shifted;

    static DEVICE Floor of(f32 position) { return {__fadd_rd(position, 0x1p23f)}; }
    DEVICE u32 biased_index() const { return __float_as_uint(shifted); }
    DEVICE f32 value() const { return shifted - 0x1p23f; }
};

// The blocks that a multiprocessor is to hold. The oldest have room for 1024 threads.
template <int WANTED>
#if __CUDA_ARCH__ >= 800
constexpr int WARP_BLOCKS = WANTED;
#else
constexpr int WARP_BLOCKS = 8;
#endif

constexpr int RUN = WARP_RUN;

template <class T, int C>
struct WarpLinear {
    using S = Samples<T>;
    using Real = typename S::Real;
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
        DEVICE void load_two(u32 offset, int below, Real (&values)[2 * C]) const {
            if constexpr (THREE_BYTES) {
                const u32* words = below ? advanced(at<u32>(offset), 1, step) : at<u32>(offset);
                const u32 low = __funnelshift_r(words[0], words[1], 8 * offset), high = __funnelshift_r(words[1], words[2], 8 * offset);
#pragma unroll
                for (int i = 0; i < 6; ++i) values[i] = __uint_as_float(__byte_perm(i < 4 ? low : high, 0, 0x4440 + i % 4));
            } else {
                const T* scalars = below ? advanced(at<T>(offset), 1, step) : at<T>(offset);
                const Pixel pixels[2] = {Any::load(scalars, true), Any::load(scalars + C, true)};
#pragma unroll
                for (int i = 0; i < 2 * C; ++i) values[i] = Any::channel(pixels[i / C], i % C);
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
            Real above[2 * C], below[2 * C], sums[C];
            load_two(offset(x, y), 0, above);
            load_two(offset(x, y), 1, below);
#pragma unroll
            for (int c = 0; c < C; ++c) {
                const Real upper = fma(Real(right), above[C + c], left * above[c]), lower = fma(Real(right), below[C + c], left * below[c]);
                sums[c] = fma(Real(down), lower, (1 - down) * upper);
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

    static DEVICE bool is_inner(const WarpParams& params, const Run& run) {
        const auto inner = [&](int i) { return is_within(run.at[i], params.inner_low, params.inner_high); };
        bool all = inner(0) & inner(RUN - 1);
        // Affine positions lie between a run's ends.
        if (params.positions.kind != PositionKind::Affine) {
#pragma unroll
            for (int i = 1; i < RUN - 1; ++i) all &= inner(i);
        }
        return all;
    }

    // The whole warp calls it.
    static DEVICE void write_inner(const WarpParams& params, const Picture& src, const Picture& dst, const Run& run) {
        Value values[RUN];
        if (params.filter == Interpolation::Linear) {
#pragma unroll
            for (int i = 0; i < RUN; ++i) values[i] = Inner(src).linear(run.at[i]);
        } else {
#pragma unroll
            for (int i = 0; i < RUN; ++i) values[i] = Inner(src).nearest(run.at[i]);
        }
        store_run(params, dst, run.x, run.top, values);
    }

    static DEVICE void write_edge(const WarpParams& params, const Picture& src, const Picture& dst, Run& run, bool exact) {
        bool wanted = !exact;
#pragma unroll
        for (const Position& at : run.at) wanted |= is_within(at, params.positions.low, params.positions.high);
        if (!wanted) return;
        // A position near zero needs the whole division.
        if (params.positions.kind == PositionKind::Perspective) run.find_f32();
        Any::template write_run<false>(params, src, dst, run);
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
        for (i32 i = 0, y = top; i < params.pixels; i += RUN, y += RUN * params.row_stride) {
            Run run{params, dst, x, y};
            bool exact = true;
            run.find_f32([&](const Position& flat, f32 depth) {
                const Reciprocal reciprocal(depth);
                exact &= reciprocal.is_sound();
                return Position{reciprocal.times(flat.x), reciprocal.times(flat.y)};
            });
            if (__all_sync(ALL_LANES, (y <= last) & exact & is_inner(params, run))) write_inner(params, src, dst, run);
            else if (u32(x) < u32(dst.width) && y < dst.height) write_edge(params, src, dst, run, exact);
        }
    }
};
