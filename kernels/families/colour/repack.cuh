// Twin of repack.rs.
#pragma once

#include <loops/frame/frame.cuh>

template <u32 FROM, u32 TO>
struct Repack {
    static DEVICE void run(const FrameParams& params) {
        convert_frames<u8, u8, FROM, TO>(params, [](auto&) {});
    }
};
