// The FAST detector of OpenCV's cudafeatures2d module, on oxpp.
#pragma once

#include <oxpp_cv_core.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/features.hpp>
#else
#include <opencv2/features2d.hpp>
#endif
#include <vector>

// Programs count on OpenCV's header to include it.
#include <opencv2/cudafilters.hpp>

namespace cv {
namespace cuda {

// A detector whose keypoints stay on the device, in a matrix of its own layout.
class Feature2DAsync : public cv::Feature2D {
public:
    virtual ~Feature2DAsync();

    // Finds keypoints where the mask is not zero. Unless it is overridden, it calls detectAndComputeAsync.
    virtual void detectAsync(InputArray image, OutputArray keypoints, InputArray mask = noArray(), Stream& stream = Stream::Null());

    // Describes the given keypoints. Unless it is overridden, it calls detectAndComputeAsync.
    virtual void computeAsync(InputArray image, OutputArray keypoints, OutputArray descriptors, Stream& stream = Stream::Null());

    // Does both. Unless it is overridden, it throws.
    virtual void detectAndComputeAsync(InputArray image, InputArray mask, OutputArray keypoints, OutputArray descriptors,
                                       bool useProvidedKeypoints = false, Stream& stream = Stream::Null());

    // Unpacks such a matrix, which may be on the host.
    virtual void convert(InputArray gpu_keypoints, std::vector<KeyPoint>& keypoints) = 0;
};

// FAST corners of CV_8UC1. The matrix is CV_32FC1, with a column for each: two shorts for its place, and then its response.
// A call waits for their number.
class FastFeatureDetector : public Feature2DAsync {
public:
    static const int LOCATION_ROW = 0;
    static const int RESPONSE_ROW = 1;
    static const int ROWS_COUNT = 2;
    static const int FEATURE_SIZE = 7;

    // It lists the strongest `max_npoints`, strongest first. Without suppression their responses are 0. The type is 9 of 16.
    static Ptr<cuda::FastFeatureDetector> create(int threshold = 10, bool nonmaxSuppression = true,
                                                 int type = cv::FastFeatureDetector::TYPE_9_16, int max_npoints = 5000);

    virtual void setThreshold(int threshold) = 0;
    virtual void setMaxNumPoints(int max_npoints) = 0;
    virtual int getMaxNumPoints() const = 0;
};

}  // namespace cuda
}  // namespace cv
