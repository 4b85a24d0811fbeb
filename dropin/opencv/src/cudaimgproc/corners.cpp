// Corner measures, and the detector of good features to track.
#include <opencv2/cudaimgproc/corners.hpp>

#include "../chosen_corners.hpp"

namespace cv::cuda {
namespace bridge {
namespace {

class CornerMeasurer final : public CornernessCriteria {
public:
    CornerMeasurer(OxppCornerMeasure measure, int type, int block, int aperture, double k, int border) : type_(type) {
        CV_CheckEQ(CV_MAT_CN(type), 1, "corners are measured in one channel");
        CV_CheckGT(block, 0, "a block must have pixels");
        CV_Check(aperture, aperture < 1 || (aperture <= 7 && aperture % 2 == 1), "ksize must be 1, 3, 5 or 7, or below 1 for Scharr");
        CV_Check(border, border == BORDER_REFLECT_101 || border == BORDER_REPLICATE || border == BORDER_REFLECT,
                 "the border must be replicate, reflect or reflect 101");
        const OxppCornerGradient sobel[] = {OXPP_CORNER_GRADIENT_DIFFERENCE, OXPP_CORNER_GRADIENT_SOBEL,
                                            OXPP_CORNER_GRADIENT_SOBEL5X5, OXPP_CORNER_GRADIENT_SOBEL7X7};
        const double gain = aperture > 0 ? 1 << (aperture - 1) : aperture == 0 ? 4 : 8;
        settings_.measure = measure;
        settings_.gradient = aperture > 0 ? sobel[aperture / 2] : OXPP_CORNER_GRADIENT_SCHARR;
        settings_.block = block;
        settings_.scale = float(1 / (gain * block * (type == CV_8UC1 ? 255 : 1)));
        settings_.k = float(k);
        settings_.border = border_of(border);
    }

    void compute(InputArray src, OutputArray dst, Stream& stream) override {
        Call call(stream);
        const Image from = source(call, src);
        call.finish(respond(call, from, call.output(dst, from.size(), CV_32FC1)));
    }

    // In a type that oxpp measures.
    Image source(Call& call, InputArray array) const {
        const Image given = call.input(array);
        CV_CheckTypeEQ(given.type(), type_, "the image must have the type that the object was made for");
        if (type_ == CV_8UC1 || type_ == CV_32FC1) return given;
        const Image converted = call.temporary(given.size(), CV_32FC1);
        check(oxppConvert(given, converted, nullptr, call.stream()));
        return converted;
    }

    NppStatus respond(Call& call, const Image& from, const Image& to) const { return oxppCornerResponse(from, to, &settings_, call.stream()); }

private:
    int type_;
    OxppCornerResponseSettings settings_ = oxppCornerResponseDefaults();
};

class GoodCornersDetector final : public CornersDetector {
public:
    GoodCornersDetector(const CornerMeasurer& measurer, int most, double quality, double distance) : measurer_(measurer) {
        CV_CheckGT(quality, 0.0, "qualityLevel must be above 0");
        settings_.quality = float(quality);
        settings_.margin = 1;
        setMaxCorners(most);
        setMinDistance(distance);
    }

    void detect(InputArray image, OutputArray corners, InputArray mask, Stream& stream) override {
        Call call(stream);
        const Image from = measurer_.source(call, image), allowed = call.mask(mask, from.size());
        const Image response = call.temporary(from.size(), CV_32FC1);
        check(measurer_.respond(call, from, response));
        const Image points = choose_corners(call, response, allowed, most_ > 0 ? most_ : INT_MAX, settings_).points;
        if (points.empty()) return corners.release();
        call.finish(oxppCopy(points, call.output(corners, points.size(), CV_32FC2), call.stream()));
    }

    void setMaxCorners(int maxCorners) override {
        CV_CheckGE(maxCorners, 0, "maxCorners must not be negative");
        most_ = maxCorners;
    }

    void setMinDistance(double minDistance) override {
        CV_CheckGE(minDistance, 0.0, "minDistance must not be negative");
        settings_.min_distance = minDistance;
    }

private:
    CornerMeasurer measurer_;
    int most_ = 0;
    OxppChooseCornersSettings settings_ = oxppChooseCornersDefaults();
};

}  // namespace
}  // namespace bridge

Ptr<CornernessCriteria> createHarrisCorner(int srcType, int blockSize, int ksize, double k, int borderType) {
    return makePtr<bridge::CornerMeasurer>(OXPP_CORNER_MEASURE_HARRIS, srcType, blockSize, ksize, k, borderType);
}

Ptr<CornernessCriteria> createMinEigenValCorner(int srcType, int blockSize, int ksize, int borderType) {
    return makePtr<bridge::CornerMeasurer>(OXPP_CORNER_MEASURE_LEAST_EIGENVALUE, srcType, blockSize, ksize, 0.0, borderType);
}

Ptr<CornersDetector> createGoodFeaturesToTrackDetector(int srcType, int maxCorners, double qualityLevel, double minDistance,
                                                       int blockSize, bool useHarrisDetector, double harrisK) {
    const OxppCornerMeasure measure = useHarrisDetector ? OXPP_CORNER_MEASURE_HARRIS : OXPP_CORNER_MEASURE_LEAST_EIGENVALUE;
    const bridge::CornerMeasurer measurer(measure, srcType, blockSize, 3, harrisK, BORDER_REFLECT_101);
    return makePtr<bridge::GoodCornersDetector>(measurer, maxCorners, qualityLevel, minDistance);
}

}  // namespace cv::cuda
