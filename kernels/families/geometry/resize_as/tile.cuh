// One block's tile of a resize, by any loop. `interleaved.cuh` says what a source is.
//
// A sink has `put(x, y, pixel, inside)`, and for bytes `put(staged_rows)`, which a whole warp calls. If it `PADS`, it has
// pixels that are not `inside` the resized picture, and those are staged as its `fill()`.
#pragma once

#include "dense.cuh"
#include "direct.cuh"
#include "floats.cuh"
#include "interleaved.cuh"
#include "matrix.cuh"

// For C channels of T. The whole block calls this, and it waits for the previous kernel.
template <class T, int C, int LOOP, class Source>
DEVICE void resample_tile(const Resampling& how, const ResampleWork& work, u32 table, const Tile& tile, const Source& source, const auto& sink) {
    const i32 corner[] = {tile.column * work.tile[0], tile.row * work.tile[1]};
    if constexpr (LOOP == LOOP_FLOATS) resample_in_floats<T, C>(how, work, table, corner, source, sink);
    else if constexpr (LOOP == LOOP_DENSE_LINEAR || LOOP == LOOP_DENSE_CUBIC) DenseResampler<C, LOOP == LOOP_DENSE_CUBIC ? 4 : 2>::run(how, work, table, corner, source, sink);
    else if constexpr (LOOP != LOOP_DIRECT) MatrixResampler<C, LOOP == LOOP_PILLOW, Source>::run(how, work, table, corner, source, sink);
    else if constexpr (std::is_same_v<T, u8>) DirectBytes<C, Source>::run(how, work, corner, source, sink);
    else DirectFloats<T, C, Source>::run(how, work, corner, source, sink);
}
