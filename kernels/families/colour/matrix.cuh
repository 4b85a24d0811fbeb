// Twin of core's ops/colour/matrix.rs.
#pragma once

#include <loops/frame/frame.cuh>

using Triple = Vec<f32, 3>;

// NPP's order of steps.
DEVICE f32 weigh(const auto& weights, const auto& x) { return fmaf(weights[2], x[2], fmaf(weights[0], x[0], weights[1] * x[1])); }

DEVICE f32 affine(const f32 (&row)[5], const auto& x) { return weigh(row, x) + row[4]; }

DEVICE Triple yuv_by_matrix(const ColourArgs& args, const auto& rgb) {
    return {{affine(args.matrix[0], rgb), affine(args.matrix[1], rgb), affine(args.matrix[2], rgb)}};
}
