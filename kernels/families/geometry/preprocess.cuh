// From frames to a model's input: a block decodes, resizes, pads and normalises one tile of one picture.
#pragma once

#include <base/numeric.cuh>
#include <declared/geometry/preprocess.cuh>

#include "resize_as/tile.cuh"

// This compiler allows only 4 KiB of parameters, and the host then never launches a long batch.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#define LongBatchParams ShortBatchParams
#endif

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
        return Column::of([&](int c) { return sample(c, 0, x) * picture.components[c].stride; });
    }

    DEVICE Row row(i32 y) const {
        return Row::of([&](int c) {
            const Component& component = picture.components[c];
            const u8* data = c == 0 || component.data ? component.data : reinterpret_cast<const u8*>(&NO_COLOUR);
            return advanced(data, sample(c, 1, y), component.step);
        });
    }

    DEVICE Channels<T, 3> pixel(const Row& row, const Column& column) const {
        const auto samples = Channels<f32, 3>::of([&](int c) { return to_f32(*reinterpret_cast<const T*>(global(row[c] + column[c]))); });
        return Channels<T, 3>::of([&](int c) {
            const f32(&weights)[4] = picture.matrix[c];
            return Samples<T>::truncated(fmaf(samples[0], weights[0], fmaf(samples[1], weights[1], fmaf(samples[2], weights[2], weights[3]))));
        });
    }
};

// One image of the tensor, for levels of type T.
template <class T>
struct Normalised {
    const BatchTensor& tensor;
    const i32 (&size)[2];
    u8* image;
    Channels<f32, 3> scale;

    DEVICE Normalised(const BatchTensor& tensor, u32 index) : tensor(tensor), size(tensor.size), image(tensor.data + index * tensor.image_bytes) {
        scale = scale.of([&](int c) { return sizeof(T) == 1 ? tensor.scale[c] : tensor.scale[c] / 257; });
    }

    DEVICE u8* column(i32 x) const { return image + x * tensor.pixel_bytes; }

    DEVICE void put(u8* column, i32 y, const Channels<T, 3>& levels) const {
        write(column, y, scale.of([&](int c) { return fmaf(to_f32(levels[c]), scale[c], tensor.offset[c]); }));
    }

    DEVICE void pad(u8* column, i32 y) const {
        write(column, y, scale.of([&](int c) { return tensor.padding[c]; }));
    }

    DEVICE void write(u8* column, i32 y, const Channels<f32, 3>& values) const {
        u8* first = advanced(column, y, tensor.step);
        const auto as = [&](auto convert) {
#pragma unroll
            for (int c = 0; c < 3; ++c)
                if (c == 0 || tensor.channels == 3) *reinterpret_cast<decltype(convert(0))*>(first + c * tensor.channel_bytes) = convert(values[c]);
        };
        if (tensor.element == ElementType::F16) return as([](f32 value) { return saturate_cast<f16>(value); });
        if (tensor.element == ElementType::F32) return as([](f32 value) { return value; });
        if (tensor.element == ElementType::U8) return as([](f32 value) { return saturate_cast<u8>(value); });
        as([](f32 value) {
            const u32 bits = bit_cast<u32>(value);
            return u16(value == value ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : 0x7fc0);
        });
    }
};

template <int LOOP, int CAPACITY>
struct Preprocess {
    static DEVICE void run(const auto& params) {
        const Tile tile(params.tensor.grid, blockIdx.x);
        const BatchPicture& picture = params.pictures[tile.pair];
        const auto with = [&]<class T>(T) { resample_tile<T, 3, LOOP>(picture.how, tile, Decoded<T>{picture}, Normalised<T>(params.tensor, tile.pair)); };
        if (picture.components[0].bytes == 1) with(u8{});
        else with(u16{});
    }
};
