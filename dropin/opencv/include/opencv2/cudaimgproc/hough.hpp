// Hough transforms.
#pragma once

#include <oxpp_cv_core.hpp>
#include <opencv2/imgproc.hpp>

namespace cv {
namespace cuda {

// Each `detect` here waits for its stream, since the result's size depends on the pixels. It releases the output if it finds
// nothing. The strongest results come first, and are those that are kept when there are too many.

class HoughLinesDetector : public Algorithm {
public:
    // Finds the lines through the nonzero pixels of a CV_8UC1 image. `lines` gets two rows of CV_32FC2: each line's rho
    // and theta, and then their votes as packed ints.
    virtual void detect(InputArray src, OutputArray lines, Stream& stream = Stream::Null()) = 0;
    // Copies those rows to the host.
    virtual void downloadResults(InputArray d_lines, OutputArray h_lines, OutputArray h_votes = noArray(),
                                 Stream& stream = Stream::Null()) = 0;

    virtual void setRho(float rho) = 0;
    virtual float getRho() const = 0;
    virtual void setTheta(float theta) = 0;
    virtual float getTheta() const = 0;
    virtual void setThreshold(int threshold) = 0;
    virtual int getThreshold() const = 0;
    virtual void setDoSort(bool doSort) = 0;
    virtual bool getDoSort() const = 0;
    virtual void setMaxLines(int maxLines) = 0;
    virtual int getMaxLines() const = 0;
};

// The steps are in pixels and radians. A line has more than `threshold` votes. Lines are sorted whatever `doSort` says.
Ptr<HoughLinesDetector> createHoughLinesDetector(float rho, float theta, int threshold, bool doSort = false,
                                                 int maxLines = 4096);

class HoughSegmentDetector : public Algorithm {
public:
    // Finds segments among the nonzero pixels of a CV_8UC1 image. `lines` gets a row of CV_32SC4: x and y of both ends.
    virtual void detect(InputArray src, OutputArray lines, Stream& stream = Stream::Null()) = 0;

    virtual void setRho(float rho) = 0;
    virtual float getRho() const = 0;
    virtual void setTheta(float theta) = 0;
    virtual float getTheta() const = 0;
    virtual void setMinLineLength(int minLineLength) = 0;
    virtual int getMinLineLength() const = 0;
    virtual void setMaxLineGap(int maxLineGap) = 0;
    virtual int getMaxLineGap() const = 0;
    virtual void setMaxLines(int maxLines) = 0;
    virtual int getMaxLines() const = 0;
    virtual void setThreshold(int threshold) = 0;
    virtual int getThreshold() const = 0;
};

// A segment's line has at least `threshold` votes, or `minLineLength` if that is not positive.
Ptr<HoughSegmentDetector> createHoughSegmentDetector(float rho, float theta, int minLineLength, int maxLineGap,
                                                     int maxLines = 4096, int threshold = -1);

class HoughCirclesDetector : public Algorithm {
public:
    // Finds circles in a grey CV_8UC1 image. `circles` gets a row of CV_32FC3: x, y and the radius.
    virtual void detect(InputArray src, OutputArray circles, Stream& stream = Stream::Null()) = 0;

    virtual void setDp(float dp) = 0;
    virtual float getDp() const = 0;
    virtual void setMinDist(float minDist) = 0;
    virtual float getMinDist() const = 0;
    virtual void setCannyThreshold(int cannyThreshold) = 0;
    virtual int getCannyThreshold() const = 0;
    virtual void setVotesThreshold(int votesThreshold) = 0;
    virtual int getVotesThreshold() const = 0;
    virtual void setMinRadius(int minRadius) = 0;
    virtual int getMinRadius() const = 0;
    virtual void setMaxRadius(int maxRadius) = 0;
    virtual int getMaxRadius() const = 0;
    virtual void setMaxCircles(int maxCircles) = 0;
    virtual int getMaxCircles() const = 0;
};

// Centres are tried `dp` pixels apart, and kept `minDist` pixels apart. Edges are Canny's, at `cannyThreshold` and half of
// it. A centre has more than `votesThreshold` votes, and a circle at least that many edge pixels.
Ptr<HoughCirclesDetector> createHoughCirclesDetector(float dp, float minDist, int cannyThreshold, int votesThreshold,
                                                     int minRadius, int maxRadius, int maxCircles = 4096);

}  // namespace cuda
}  // namespace cv
