// The benchmark's images, which every library reads and writes in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace bench {

enum class Type { U8, U16, I16, I32, F32, F64 };

struct Format {
    Type type;
    int channels;

    int pixel_bytes() const;
};

constexpr Format U8C1{Type::U8, 1}, U8C3{Type::U8, 3}, U8C4{Type::U8, 4}, U16C1{Type::U16, 1}, I16C1{Type::I16, 1},
    I32C1{Type::I32, 1}, F32C1{Type::F32, 1}, F32C3{Type::F32, 3}, F64C1{Type::F64, 1};

struct Size {
    int width, height;
};

struct Image {
    std::shared_ptr<std::uint8_t> storage;
    std::uint8_t *data;
    int step, width, height;
    Format format;

    // Zeros. Rows are tight, or else start `shift` pixels into rows that are padded as nppiMalloc pads them.
    Image(Size size, Format format, int shift = 0);

    template <class T = std::uint8_t>
    T *row(int y = 0) const {
        return reinterpret_cast<T *>(data + std::ptrdiff_t(y) * step);
    }
    double get(int scalar, int y) const;
    void set(int scalar, int y, double value) const;
};

// Three planes that follow one another in an image of one channel.
struct Planes {
    std::uint8_t *data[3];
    int step[3];

    static Planes full(const Image &image);
    static Planes i420(const Image &image);
    static Planes nv12(const Image &image);
};

Image read_ppm(const std::string &path);
// The photograph, mirrored at its edges to fill `size`, from its column `start` on.
Image tiled(const Image &photograph, Size size, Format format, int shift, int start);
bool identical(const Image &a, const Image &b);
double mean_difference(const Image &a, const Image &b);

}  // namespace bench
