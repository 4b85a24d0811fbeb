// The sparse flow of OpenCV's cudaoptflow module, on oxpp.
#pragma once

#include <oxpp_cv_core.hpp>

namespace cv {
namespace cuda {

class SparseOpticalFlow : public Algorithm {
public:
    // Finds a row of CV_32FC2 points in the next image. `status` is 0 for those that are lost, and `err` is the mean
    // difference between a point's two windows. Either image may be a std::vector<GpuMat> that holds its pyramid.
    virtual void calc(InputArray prevImg, InputArray nextImg, InputArray prevPts, InputOutputArray nextPts, OutputArray status,
                      OutputArray err = cv::noArray(), Stream& stream = Stream::Null()) = 0;
};

// Lucas and Kanade's method on pyramids, for up to four channels of CV_8U, CV_16U, CV_32S or CV_32F.
class SparsePyrLKOpticalFlow : public SparseOpticalFlow {
public:
    // The window around each point. Its sides are at least 3.
    virtual Size getWinSize() const = 0;
    virtual void setWinSize(Size winSize) = 0;

    // How many times the images are halved.
    virtual int getMaxLevel() const = 0;
    virtual void setMaxLevel(int maxLevel) = 0;

    // The most steps on each level.
    virtual int getNumIters() const = 0;
    virtual void setNumIters(int iters) = 0;

    // Whether the search starts from what `nextPts` holds.
    virtual bool getUseInitialFlow() const = 0;
    virtual void setUseInitialFlow(bool useInitialFlow) = 0;

    static Ptr<cuda::SparsePyrLKOpticalFlow> create(Size winSize = Size(21, 21), int maxLevel = 3, int iters = 30,
                                                    bool useInitialFlow = false);
};

}  // namespace cuda
}  // namespace cv
