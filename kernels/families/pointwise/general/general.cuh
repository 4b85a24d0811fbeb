// Any formula on any mix of types. Loads and stores depend only on the sizes of elements, so all loads are on their
// way before the first conversion waits for one.
#pragma once

#include "formula.cuh"
#include "segment.cuh"

template <class W>
struct General {
    static constexpr int N = 4, CHUNKS = GENERAL_THREAD_BYTES / sizeof(W) / N, STRIDE = WARP * N, SEGMENT = CHUNKS * STRIDE;

    // A thread's chunks, each at the start of room for one of the working type.
    struct Raw {
        u32 words[CHUNKS][sizeof(W)];

        template <class T>
        DEVICE Chunk<T, N> get(int u) const {
            Chunk<T, N> chunk;
#pragma unroll
            for (int w = 0; w < chunk.WORDS; ++w) chunk.words[w] = words[u][w];
            return chunk;
        }

        // `at(u)` gives chunk u.
        DEVICE void set(auto at) {
#pragma unroll
            for (int u = 0; u < CHUNKS; ++u) {
                const auto chunk = at(u);
#pragma unroll
                for (int w = 0; w < chunk.WORDS; ++w) words[u][w] = chunk.words[w];
            }
        }
    };

    static DEVICE void with_size(u32 bytes, auto use) {
        if (bytes == 1) return use(u8{});
        if (bytes == 2) return use(u16{});
        if constexpr (sizeof(W) == 8)
            if (bytes == 8) return use(f64{});
        use(u32{});
    }

    template <class B>
    static DEVICE void load_image(Raw& raw, const GeneralParams& params, int index, const Segment& segment) {
        using C = Chunk<B, N>;
        const DevicePlane& plane = params.inputs[index].plane;
        const B* row = reinterpret_cast<const B*>(row_of(plane, segment.y));
        const i32 x = u32(segment.x) + lane_id() * N;
        if (params.settings.is_spread[index]) {
            const auto element = [&](u32 at) { return at < params.outputs[0].scalars ? row[quotient(at, params.settings.channels)] : B{}; };
            raw.set([&](int u) { return C::of_scalars([&](int i) { return element(u32(x) + u * STRIDE + i); }); });
        } else if (C::inside(segment.x, SEGMENT, plane.scalars) && u64(row + x) % C::ACCESS == 0) {
            raw.set([&](int u) { return C::read_aligned(row + x + u * STRIDE); });
        } else {
            raw.set([&](int u) { return C::load(reinterpret_cast<const u8*>(row), plane.scalars, u32(x) + u * STRIDE); });
        }
    }

    static DEVICE Raw load(const GeneralParams& params, int index, const Segment& segment) {
        Raw raw;
        const MapInput& input = params.inputs[index];
        if (input.plane.data) with_size(bytes_of(params.settings.operands[index]), [&]<class B>(B) { load_image<B>(raw, params, index, segment); });
        else raw.set([&](int u) { return Constant<W>::template load<N>(input, 0, u32(segment.x) + lane_id() * N + u * STRIDE); });
        return raw;
    }

    // From the type T to D, in place.
    template <class T, class D>
    static DEVICE void convert(Raw& raw) {
        if constexpr (!std::is_same_v<T, D>) raw.set([&](int u) { return converted<D>(raw.template get<T>(u)); });
    }

    template <class D, class T>
    static DEVICE Chunk<D, N> converted(const Chunk<T, N>& chunk) {
        if constexpr (std::is_same_v<D, W>) {
            return Chunk<D, N>::of_units([&](int i) { return widened<W>(chunk[i]); });
        } else if constexpr (is_integer<D> && sizeof(D) < 4) {
            constexpr int PER_WORD = 4 / sizeof(D);
            Chunk<D, N> packed;
#pragma unroll
            for (int w = 0; w < packed.WORDS; ++w) {
                Vec<i32, PER_WORD> whole;
#pragma unroll
                for (int i = 0; i < PER_WORD; ++i) whole[i] = saturate_cast<i32>(chunk[w * PER_WORD + i]);
                packed.words[w] = bit_cast<u32>(saturate_cast<D>(whole));
            }
            return packed;
        } else {
            return Chunk<D, N>::of_units([&](int i) { return saturate_cast<D>(chunk[i]); });
        }
    }

    // The segments follow the output's alignment, so each whole chunk is aligned.
    template <class B>
    static DEVICE void store(const Raw& results, const Raw& mask, const GeneralParams& params, const Segment& segment) {
        using C = Chunk<B, N>;
        const u32 scalars = params.outputs[0].scalars, x = u32(segment.x) + lane_id() * N;
        B* to = reinterpret_cast<B*>(row_of(params.outputs[0], segment.y)) + (i64(segment.x) + lane_id() * N);
        const bool has_mask = params.inputs[2].plane.data;
        if (!has_mask && !params.keep_alpha && C::inside(segment.x, SEGMENT, scalars)) {
#pragma unroll
            for (int u = 0; u < CHUNKS; ++u) results.template get<B>(u).write_aligned(to + u * STRIDE);
            return;
        }
        const u32 written = params.keep_alpha ? ~(0xffu << 8 * (~x & 3)) : ~0u;
#pragma unroll
        for (int u = 0; u < CHUNKS; ++u) {
            const C chunk = results.template get<B>(u);
            const u32 flags = (has_mask ? mask.words[u][0] : ~0u) & written, first = x + u * STRIDE;
            if (!__vseteq4(flags, 0) && C::inside(first, N, scalars)) {
                chunk.write_aligned(to + u * STRIDE);
            } else if (flags) {
#pragma unroll
                for (int i = 0; i < N; ++i)
                    if (flags & 0xffu << 8 * i && first + i < scalars) to[u * STRIDE + i] = chunk[i];
            }
        }
    }

    static DEVICE void run(const GeneralParams& params) {
        const GeneralTerms& terms = params.settings;
        const u32 output_bytes = bytes_of(terms.output);
        const Segment segment(params, SEGMENT, output_bytes);
        if (segment.y >= params.height) return;
        await_previous_kernel();

        Raw a = load(params, 0, segment), b = load(params, 1, segment), mask;
        if (params.inputs[2].plane.data) load_image<u8>(mask, params, 2, segment);
        with_type<W>(terms.operands[0], [&]<class T>(T) { convert<T, W>(a); });
        with_type<W>(terms.operands[1], [&]<class T>(T) { convert<T, W>(b); });
        apply_formula<W>(terms.formula, [&](auto function) {
            a.set([&](int u) { return Chunk<W, N>::of_units([&](int i) { return function(a.template get<W>(u)[i], b.template get<W>(u)[i]); }); });
        });
        with_type<W>(terms.output, [&]<class D>(D) { convert<W, D>(a); });
        with_size(output_bytes, [&]<class B>(B) { store<B>(a, mask, params, segment); });
    }
};
