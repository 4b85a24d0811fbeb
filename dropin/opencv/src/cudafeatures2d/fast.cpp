// The FAST detector, and its base.
#include <opencv2/cudafeatures2d.hpp>

#include "../chosen_corners.hpp"

namespace cv::cuda {

Feature2DAsync::~Feature2DAsync() = default;

void Feature2DAsync::detectAsync(InputArray image, OutputArray keypoints, InputArray mask, Stream& stream) {
    if (image.empty()) keypoints.release();
    else detectAndComputeAsync(image, mask, keypoints, noArray(), false, stream);
}

void Feature2DAsync::computeAsync(InputArray image, OutputArray keypoints, OutputArray descriptors, Stream& stream) {
    if (image.empty()) descriptors.release();
    else detectAndComputeAsync(image, noArray(), keypoints, descriptors, true, stream);
}

void Feature2DAsync::detectAndComputeAsync(InputArray, InputArray, OutputArray, OutputArray, bool, Stream&) {
    CV_Error(Error::StsNotImplemented, "this detector computes no descriptors");
}

const int FastFeatureDetector::LOCATION_ROW, FastFeatureDetector::RESPONSE_ROW;
const int FastFeatureDetector::ROWS_COUNT, FastFeatureDetector::FEATURE_SIZE;

namespace bridge {
namespace {

class FastCornersDetector final : public cuda::FastFeatureDetector {
public:
    FastCornersDetector(int threshold, bool suppresses, int most) : threshold_(threshold), suppresses_(suppresses) { setMaxNumPoints(most); }

    using Feature2D::detect;

    void detect(InputArray image, std::vector<KeyPoint>& keypoints, InputArray mask) override {
        Call call(Stream::Null());
        const ChosenCorners corners = find(call, image, mask);
        if (corners.points.empty()) return keypoints.clear();
        const Mat points = call.download(corners.points), strengths = suppresses_ ? call.download(corners.strengths) : Mat();
        keypoints.resize(points.cols);
        for (int i = 0; i < points.cols; ++i)
            keypoints[i] = keypoint(points.ptr<Point2f>()[i], suppresses_ ? strengths.ptr<float>()[i] - float(beyond_response) : 0);
    }

    void detectAsync(InputArray image, OutputArray keypoints, InputArray mask, Stream& stream) override {
        CV_CheckLE(std::max(image.cols(), image.rows()), SHRT_MAX + 1, "a keypoint's place must fit in two shorts");
        Call call(stream);
        const ChosenCorners corners = find(call, image, mask);
        if (corners.points.empty()) return keypoints.release();
        const int count = corners.points.size().width;
        if (keypoints.isGpuMat()) ensureSizeIsEnough(ROWS_COUNT, count, CV_32FC1, keypoints);
        const Image rows = call.output(keypoints, {count, ROWS_COUNT}, CV_32FC1), responses = rows.part({0, RESPONSE_ROW, count, 1});
        check(oxppConvert(corners.points, rows.part({0, LOCATION_ROW, count, 1}).as(CV_16SC2), nullptr, call.stream()));
        const double zero = 0;
        call.finish(suppresses_ ? oxppSub(corners.strengths, nullptr, &beyond_response, responses, nullptr, call.stream())
                                : oxppSet(responses, &zero, call.stream()));
    }

    void convert(InputArray gpu_keypoints, std::vector<KeyPoint>& keypoints) override {
        if (gpu_keypoints.empty()) return keypoints.clear();
        const Mat rows = gpu_keypoints.isGpuMat() ? Mat(gpu_keypoints.getGpuMat()) : gpu_keypoints.getMat();
        if (rows.rows != ROWS_COUNT || rows.elemSize() != sizeof(float))
            CV_Error(Error::StsBadArg, "keypoints must be two rows of CV_32FC1, as detectAsync gives them");
        keypoints.resize(rows.cols);
        for (int i = 0; i < rows.cols; ++i) {
            const Vec2s place = rows.ptr<Vec2s>(LOCATION_ROW)[i];
            keypoints[i] = keypoint(Point2f(place[0], place[1]), rows.ptr<float>(RESPONSE_ROW)[i]);
        }
    }

    void setThreshold(int threshold) override { threshold_ = threshold; }
    int getMaxNumPoints() const override { return most_; }

    void setMaxNumPoints(int max_npoints) override {
        CV_CheckGE(max_npoints, 0, "max_npoints must not be negative");
        most_ = max_npoints;
    }

private:
    // OpenCV's response is the greatest threshold that finds a corner, and oxpp's score the least that does not.
    static constexpr double beyond_response = 1;

    static KeyPoint keypoint(Point2f place, float response) { return {place, float(FEATURE_SIZE), -1, response}; }

    ChosenCorners find(Call& call, InputArray image, InputArray mask) const {
        const Image from = call.optional_input(image);
        if (from.empty()) return {};
        CV_CheckTypeEQ(from.type(), CV_8UC1, "FAST takes one channel of bytes");
        const Image allowed = call.mask(mask, from.size()), scores = call.temporary(from.size(), CV_8UC1);
        check(oxppFastScore(from, {0, 0}, scores, nullptr, call.stream()));
        OxppChooseCornersSettings settings = oxppChooseCornersDefaults();
        // A response of 0 is above no neighbour's.
        settings.threshold = float(std::max(threshold_, suppresses_ ? 1 : 0));
        settings.quality = 0;
        settings.suppression = suppresses_ ? OXPP_SUPPRESSION_AS_STRONG : OXPP_SUPPRESSION_OFF;
        settings.margin = FEATURE_SIZE / 2;
        settings.excluded_suppress = false;
        return choose_corners(call, scores, allowed, most_, settings);
    }

    int threshold_, most_ = 0;
    bool suppresses_;
};

}  // namespace
}  // namespace bridge

Ptr<cuda::FastFeatureDetector> FastFeatureDetector::create(int threshold, bool nonmaxSuppression, int type, int max_npoints) {
    CV_CheckEQ(type, int(cv::FastFeatureDetector::TYPE_9_16), "the type must be TYPE_9_16");
    return makePtr<bridge::FastCornersDetector>(threshold, nonmaxSuppression, max_npoints);
}

}  // namespace cv::cuda
