#pragma once

#include <opencv2/core/cuda.hpp>

namespace cv::cuda::bridge {

// Its buffers come and go in the stream's order. They have no limit on their size or number, and may be released in
// any order. It declines unless setBufferPoolUsage has turned it on.
Ptr<GpuMat::Allocator> stream_ordered_allocator(const Stream& stream);

}  // namespace cv::cuda::bridge
