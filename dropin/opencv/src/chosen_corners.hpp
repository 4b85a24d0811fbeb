// The corners that a detector takes from its response.
#pragma once

#include <algorithm>
#include <climits>

#include "call.hpp"

namespace cv::cuda::bridge {

// Rows in the call's memory, with an entry for each corner. They are empty if there is none.
struct ChosenCorners {
    Image points, strengths;
};

// It waits for their number.
inline ChosenCorners choose_corners(Call& call, const Image& response, const Image& mask, int64 most,
                                    const OxppChooseCornersSettings& settings) {
    const int64 pixels = int64(response.size().width) * response.size().height;
    const int capacity = int(std::min({most, pixels, int64(INT_MAX / sizeof(Point2f))}));
    if (capacity == 0) return {};
    float* const values = static_cast<float*>(call.scratch((3 * size_t(capacity) + 1) * sizeof(float)));
    const auto row = [&](int first, int length, int type) { return Image(values + first, size_t(length) * CV_ELEM_SIZE(type), {length, 1}, type); };
    const auto leading = [&](int length) { return ChosenCorners{row(0, length, CV_32FC2), row(2 * capacity, length, CV_32FC1)}; };
    const ChosenCorners all = leading(capacity);
    const Image count = row(3 * capacity, 1, CV_32SC1);
    check(oxppChooseCorners(response, mask, all.points, all.strengths, count, &settings, call.stream()));
    return leading(call.download(count).at<int>(0));
}

}  // namespace cv::cuda::bridge
