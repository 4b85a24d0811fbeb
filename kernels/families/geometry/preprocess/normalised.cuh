// A sink that pads, scales and converts, into one image of a tensor.
#pragma once

#include <declared/geometry/preprocess.cuh>

#include "../resize_as/channels.cuh"
#include "../resize_as/staged.cuh"

struct Normalised {
    static constexpr bool PADS = true;

    const BatchTensor& tensor;
    const BatchPicture& picture;

    DEVICE u8* at(i32 x, i32 y) const { return advanced(tensor.data + picture.image * tensor.image_bytes + u32(x) * tensor.pixel_bytes, y, tensor.step); }

    // Calls `work` with the conversion to the tensor's type.
    DEVICE void with_conversion(auto work) const {
        if (tensor.element == ElementType::F16) return work([](f32 value) { return saturate_cast<f16>(value); });
        if (tensor.element == ElementType::F32) return work([](f32 value) { return value; });
        if (tensor.element == ElementType::U8) return work([](f32 value) { return saturate_cast<u8>(value); });
        work([](f32 value) {
            const u32 bits = bit_cast<u32>(value);
            return u16(value == value ? (bits + 0x7fff + (bits >> 16 & 1)) >> 16 : 0x7fc0);
        });
    }

    DEVICE void store(u8* first, auto element) const {
        const auto elements = Channels<decltype(element(0)), 3>::of(element);
#pragma unroll
        for (int c = 0; c < 3; ++c)
            if (c == 0 || tensor.channels == 3) *reinterpret_cast<decltype(element(0))*>(first + c * tensor.channel_bytes) = elements[c];
    }

    template <class T>
    DEVICE void put(i32 x, i32 y, const Channels<T, 3>& levels, bool inside) const {
        const auto values = Channels<f32, 3>::of([&](int c) {
            const f32 scale = sizeof(T) == 1 || !inside ? tensor.scale[c] : tensor.wide_scale[c];
            return fmaf(inside ? to_f32(levels[c]) : byte_as_f32(tensor.fill, c), scale, tensor.offset[c]);
        });
        with_conversion([&](auto convert) { store(at(x, y), [&](int c) { return convert(values[c]); }); });
    }

    DEVICE u32 fill() const { return picture.reversed ? __byte_perm(tensor.fill, 0, 0x012) : tensor.fill; }

    template <int PIXELS>
    DEVICE void put(const StagedRows<PIXELS>& rows) const {
        const u32 first = picture.reversed ? 2 : 0;
        const auto value = [&](u32 pixel, int c) { return fmaf(byte_as_f32(pixel, c == 1 ? 1 : c ^ first), tensor.scale[c], tensor.offset[c]); };
        if (tensor.pixel_bytes != 3) {
            return with_conversion([&](auto convert) {
                const auto store_pixel = [&](u32 pixel, u8* to) { store(to, [&](int c) { return convert(value(pixel, c)); }); };
                rows.store_each(at(rows.x, rows.y), tensor.step, tensor.pixel_bytes, store_pixel);
            });
        }
        if (!tensor.keeps_levels || picture.reversed) {
            rows.each([&](u32& pixel, i32, i32) {
                pixel = saturated_bytes(__float2int_rn(value(pixel, 0)), __float2int_rn(value(pixel, 1)), __float2int_rn(value(pixel, 2)), 0);
            });
        }
        rows.template store_packed<3>(at(rows.x, rows.y), tensor.step);
    }
};
