// A source that decodes a frame's samples as it reads them.
#pragma once

#include <declared/geometry/preprocess.cuh>

#include "../resize_as/runs.cuh"

// Stands for the chroma that a frame lacks.
__device__ const u16 NO_COLOUR = 0x8080;

// A picture's pixels, in the tensor's channels. Any format is three components with their own strides.
template <class T>
struct Decoded {
    using Row = Channels<const u8*, 3>;
    using Column = Channels<u32, 3>;

    const BatchPicture& picture;

    DEVICE i32 sample(int c, int axis, i32 pixel) const {
        const Component& component = picture.components[c];
        return min((picture.how.axes[axis].origin + pixel) >> component.shift[axis], component.last[axis]);
    }

    DEVICE Column column(i32 x) const {
        return Column::of([&](int c) { return u32(sample(c, 0, x)) * picture.components[c].stride; });
    }

    DEVICE Row row(i32 y) const {
        return Row::of([&](int c) {
            const Component& component = picture.components[c];
            const u8* data = c == 0 || component.data ? component.data : reinterpret_cast<const u8*>(&NO_COLOUR);
            return advanced(data, sample(c, 1, y), component.step);
        });
    }

    DEVICE void prefetch(const Row& row, const Column& column) const {
#pragma unroll
        for (int c = 0; c < 3; ++c)
            if (c < 2 || picture.packing != Packing::ChromaPairs) ::prefetch(row[c] + column[c]);
    }

    // A channel's level before it is truncated. The first component comes last, so that pixels can share the rest.
    DEVICE f32 level(int c, f32 first, f32 second, f32 third) const {
        const f32(&weights)[4] = picture.matrix[c];
        return fmaf(first, weights[0], fmaf(second, weights[1], fmaf(third, weights[2], weights[3])));
    }

    DEVICE Channels<T, 3> pixel(const Row& row, const Column& column) const {
        const auto samples = Channels<f32, 3>::of([&](int c) { return to_f32(*reinterpret_cast<const T*>(global(row[c] + column[c]))); });
        return Channels<T, 3>::of([&](int c) { return Samples<T>::truncated(level(c, samples[0], samples[1], samples[2])); });
    }

    // `sample(c, line, i)` gives component c for pixel i of a run.
    DEVICE void decode(Runs<3>& runs, auto sample) const {
#pragma unroll
        for (int i = 0; i < 6; ++i) {
            const int line = i / 3, c = i % 3;
            const auto at = [&](int x) { return __float2int_rz(level(c, sample(0, line, x), sample(1, line, x), sample(2, line, x))); };
            runs.rows[line][c] = {saturated_bytes(at(0), at(1), at(2), at(3)), saturated_bytes(at(4), at(5), at(6), at(7))};
        }
    }

    DEVICE WordColumns word_columns() const {
        if (picture.packing == Packing::Other) return {};
        const auto of = [&](int c) {
            // Of chroma in pairs, the first of the two gives the rows' ends.
            const Component &own = picture.components[c], &other = picture.components[c ? 3 - c : 0];
            const u8* const data = picture.packing == Packing::ChromaPairs && other.data < own.data ? other.data : own.data;
            return WordColumns::of(data, own.step, u32(own.last[0] + 1) * own.stride, (own.last[0] + 1) << own.shift[0], 3 << own.shift[0]);
        };
        return (of(0) & of(1) & of(2)).from(picture.how.axes[0].origin);
    }

    // The run starts with a chroma sample.
    DEVICE Runs<3> runs(const Row (&rows)[2], i32 x) const {
        Runs<3> runs;
        const u32 at = picture.how.axes[0].origin + x;
        const auto words = [&]<int WORDS>(int c, u32 at) { return RowWords<WORDS>(global(rows[0][c] + at), global(rows[1][c] + at)); };
        const auto run_of = [&](int c) { return words.template operator()<2>(c, at); };
        const RowWords<2> first = run_of(0);
        if (picture.packing == Packing::Planes) {
            const RowWords<2> all[] = {first, run_of(1), run_of(2)};
            decode(runs, [&](int c, int line, int i) { return byte_as_f32(all[c].rows[line][i / 4], i % 4); });
            return runs;
        }
        u32 chroma[2][2];
        if (picture.packing == Packing::ChromaPairs) {
            const bool swapped = picture.components[2].data < picture.components[1].data;
            const RowWords<2> pairs(global(rows[0][1] + at - swapped), global(rows[1][1] + at - swapped));
#pragma unroll
            for (int i = 0; i < 4; ++i) chroma[i / 2][i % 2] = __byte_perm(pairs.rows[i % 2][0], pairs.rows[i % 2][1], swapped == i / 2 ? 0x6420 : 0x7531);
        } else {
            const RowWords<1> halves[] = {words.template operator()<1>(1, at / 2), words.template operator()<1>(2, at / 2)};
#pragma unroll
            for (int i = 0; i < 4; ++i) chroma[i / 2][i % 2] = halves[i / 2].rows[i % 2][0];
        }
        decode(runs, [&](int c, int line, int i) { return c == 0 ? byte_as_f32(first.rows[line][i / 4], i % 4) : byte_as_f32(chroma[c - 1][line], i / 2); });
        return runs;
    }
};
