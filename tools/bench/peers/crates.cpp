// The Rust peers, which ../crates puts behind C functions.

#include "library.hpp"

namespace bench {

struct Plane {
    std::uint8_t *data;
    std::uint32_t step, width, height, channels;
};
struct Work;

extern "C" {
Work *peer_pic_scale(Plane src, Plane dst, Filter filter);
Work *peer_fast_image_resize(Plane src, Plane dst, Filter filter);
Work *peer_libblur_gauss(Plane src, Plane dst, std::uint32_t side, double sigma);
Work *peer_libblur_box(Plane src, Plane dst, std::uint32_t side);
Work *peer_libblur_median(Plane src, Plane dst, std::uint32_t side);
Work *peer_yuv_nv12_to_rgb(Plane src, Plane dst);
Work *peer_yuv_i420_to_rgb(Plane src, Plane dst);
Work *peer_yuv_rgb_to_i420(Plane src, Plane dst);
void peer_run(Work *work);
void peer_free(Work *work);
}

namespace {

using enum Operation;

template <class... More>
Call planned(Work *(*plan)(Plane, Plane, More...), const Job &job, std::type_identity_t<More>... more) {
    auto plane = [](const Image &image) {
        return Plane{image.data, unsigned(image.step), unsigned(image.width), unsigned(image.height),
                     unsigned(image.format.channels)};
    };
    std::shared_ptr<Work> work(plan(plane(job.src), plane(job.dst), more...), peer_free);
    return [work] { peer_run(work.get()); };
}

Call pic_scale(const Job &job) {
    return job.operation == ResizeAntialiased ? planned(peer_pic_scale, job, job.filter) : Call();
}

Call fast_image_resize(const Job &job) {
    // Its images have no step.
    bool tight = job.src.step == job.src.width * job.src.format.pixel_bytes();
    return job.operation == ResizeAntialiased && tight ? planned(peer_fast_image_resize, job, job.filter) : Call();
}

Call libblur(const Job &job) {
    switch (job.operation) {
    case Binomial:
    case Gauss: return planned(peer_libblur_gauss, job, job.side, job.sigma());
    case Box: return planned(peer_libblur_box, job, job.side);
    case Median: return planned(peer_libblur_median, job, job.side);
    default: return {};
    }
}

Call yuv(const Job &job) {
    switch (job.operation) {
    case Nv12ToRgb: return planned(peer_yuv_nv12_to_rgb, job);
    case I420ToRgb: return planned(peer_yuv_i420_to_rgb, job);
    case RgbToI420: return planned(peer_yuv_rgb_to_i420, job);
    default: return {};
    }
}

const Listing listings[] = {{special_peers, {"pic-scale", pic_scale}},
                            {special_peers, {"fast_image_resize", fast_image_resize}},
                            {special_peers, {"libblur", libblur}},
                            {special_peers, {"yuv", yuv}}};

}  // namespace
}  // namespace bench
