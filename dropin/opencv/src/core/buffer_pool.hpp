#pragma once

#include <functional>
#include <opencv2/core/cuda.hpp>
#include <optional>

namespace cv::cuda::bridge {

// Gives a stream for as long as that exists, without keeping it alive.
using WeakStream = std::function<std::optional<Stream>()>;

// Its buffers come and go in the stream's order. They have no limit on their size or number, and may be released in
// any order. It declines unless setBufferPoolUsage has turned it on.
Ptr<GpuMat::Allocator> stream_ordered_allocator(WeakStream stream);

}  // namespace cv::cuda::bridge
