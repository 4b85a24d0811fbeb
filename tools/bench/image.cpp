#include "image.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace bench {
namespace {

constexpr int PAGE = 4096, PITCH = 512;

template <class Visitor>
auto with_scalar(Type type, Visitor visit) {
    switch (type) {
    case Type::U8: return visit(std::uint8_t{});
    case Type::U16: return visit(std::uint16_t{});
    case Type::I16: return visit(std::int16_t{});
    case Type::I32: return visit(std::int32_t{});
    case Type::F32: return visit(float{});
    default: return visit(double{});
    }
}

std::size_t round_up(std::size_t value, int unit) { return (value + unit - 1) / unit * unit; }

int mirrored(int position, int length) {
    int within = position % (2 * length);
    return within < length ? within : 2 * length - 1 - within;
}

}  // namespace

int Format::pixel_bytes() const {
    return channels * with_scalar(type, [](auto scalar) { return int(sizeof scalar); });
}

Image::Image(Size size, Format format, int shift) : width(size.width), height(size.height), format(format) {
    step = int(round_up((width + shift) * format.pixel_bytes(), shift ? PITCH : 1));
    // Some peers take whole rows, the last one's padding too.
    std::size_t bytes = round_up(std::size_t(step) * (height + 1), PAGE);
    storage.reset(static_cast<std::uint8_t *>(std::aligned_alloc(PAGE, bytes)), std::free);
    if (!storage) throw std::bad_alloc();
    std::memset(storage.get(), 0, bytes);
    data = storage.get() + shift * format.pixel_bytes();
}

double Image::get(int scalar, int y) const {
    return with_scalar(format.type, [&](auto kind) { return double(row<decltype(kind)>(y)[scalar]); });
}

void Image::set(int scalar, int y, double value) const {
    with_scalar(format.type, [&](auto kind) { row<decltype(kind)>(y)[scalar] = decltype(kind)(value); });
}

Planes Planes::full(const Image &image) {
    int height = image.height / 3;
    return {{image.row(), image.row(height), image.row(2 * height)}, {image.step, image.step, image.step}};
}

Planes Planes::i420(const Image &image) {
    int height = image.height / 3 * 2, half = image.step / 2;
    return {{image.row(), image.row(height), image.row(height) + height / 2 * half}, {image.step, half, half}};
}

Planes Planes::nv12(const Image &image) {
    return {{image.row(), image.row(image.height / 3 * 2), nullptr}, {image.step, image.step, 0}};
}

Image read_ppm(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    std::string magic;
    int width = 0, height = 0, top = 0;
    file >> magic >> width >> height >> top;
    if (magic != "P6" || top != 255 || width < 1 || height < 1) throw std::runtime_error(path + " is no 8-bit PPM");
    Image image({width, height}, U8C3);
    file.ignore().read(image.row<char>(), std::streamsize(image.step) * height);
    if (!file) throw std::runtime_error(path + " is cut short");
    return image;
}

Image tiled(const Image &photograph, Size size, Format format, int shift, int start) {
    Image image(size, format, shift);
    // Floats run from 0 to 4, where Exp is finite.
    double gain = format.type == Type::U16 ? 257 : format.type == Type::F32 ? 1 / 63.9 : 1;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++) {
            auto pixel = photograph.row(mirrored(y, photograph.height)) + 3 * mirrored(x + start, photograph.width);
            for (int c = 0; c < format.channels; c++) image.set(x * format.channels + c, y, gain * pixel[c % 3]);
        }
    return image;
}

bool identical(const Image &a, const Image &b) {
    for (int y = 0; y < a.height; y++)
        if (std::memcmp(a.row(y), b.row(y), std::size_t(a.width) * a.format.pixel_bytes())) return false;
    return true;
}

double mean_difference(const Image &a, const Image &b) {
    double sum = 0;
    int scalars = a.width * a.format.channels;
    for (int y = 0; y < a.height; y++)
        for (int x = 0; x < scalars; x++) sum += std::abs(a.get(x, y) - b.get(x, y));
    return sum / scalars / a.height;
}

}  // namespace bench
