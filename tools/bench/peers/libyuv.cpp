#include <libyuv.h>

#include <cmath>

#include "library.hpp"

namespace bench {
namespace {

using enum Operation;
using namespace libyuv;

// Its "RAW" is RGB in memory, and its "RGB24" BGR.
Call prepare(const Job &job) {
    auto &a = job.src, &b = job.other, &d = job.dst;
    auto &[w, h] = job.size;
    switch (job.operation) {
    case Nv12ToRgb:
        // It swaps red and blue by swapping U and V.
        return [&, p = Planes::nv12(a)] {
            NV21ToRGB24Matrix(p.data[0], a.step, p.data[1], a.step, d.data, d.step, &kYvuH709Constants, w, h);
        };
    case I420ToRgb:
        return [&, p = Planes::i420(a)] {
            I420ToRAW(p.data[0], p.step[0], p.data[1], p.step[1], p.data[2], p.step[2], d.data, d.step, w, h);
        };
    case RgbToI420:
        return [&, p = Planes::i420(d)] {
            RAWToI420(a.data, a.step, p.data[0], p.step[0], p.data[1], p.step[1], p.data[2], p.step[2], w, h);
        };
    case Grey: return [&] { RAWToJ400(a.data, a.step, d.data, d.step, w, h); };
    case Swap: return [&] { RAWToRGB24(a.data, a.step, d.data, d.step, w, h); };
    case Split:
        return [&, p = Planes::full(d)] {
            SplitRGBPlane(a.data, a.step, p.data[0], d.step, p.data[1], d.step, p.data[2], d.step, w, h);
        };
    case Transpose: return [&] { TransposePlane(a.data, a.step, d.data, d.step, w, h); };
    case ResizeAsOpenCv: {
        FilterMode mode = job.filter == Filter::Area ? kFilterBox : kFilterBilinear;
        if (a.format.channels == 1)
            return [&, mode] { ScalePlane(a.data, a.step, w, h, d.data, d.step, d.width, d.height, mode); };
        if (a.format.channels == 4)
            return [&, mode] { ARGBScale(a.data, a.step, w, h, d.data, d.step, d.width, d.height, mode); };
        return {};
    }
    case L2:
        return [&] {
            *d.row<double>() = std::sqrt(double(ComputeSumSquareErrorPlane(a.data, a.step, b.data, b.step, w, h)));
        };
    default: return {};
    }
}

const Listing listing(special_peers, {"libyuv", prepare});

}  // namespace
}  // namespace bench
