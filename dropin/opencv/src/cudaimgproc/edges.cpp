#include <opencv2/cudaimgproc/edges.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

OxppCannyAperture canny_aperture_of(int aperture) {
    switch (aperture) {
        case FILTER_SCHARR: return OXPP_CANNY_APERTURE_SCHARR;
        case 1: return OXPP_CANNY_APERTURE_DIFFERENCE;
        case 3: return OXPP_CANNY_APERTURE_SOBEL3;
        case 5: return OXPP_CANNY_APERTURE_SOBEL5;
        case 7: return OXPP_CANNY_APERTURE_SOBEL7;
    }
    CV_Error(Error::StsBadArg, "Canny's aperture must be 1, 3, 5 or 7, or -1 for Scharr's operator");
}

// The size of the image that holds a ROI of bytes, and the ROI's place in it. A part that was reshaped to rows of
// another length is an image of its own.
std::pair<Size, Point> surroundings(const GpuMat& part) {
    Size size;
    Point offset;
    part.locateROI(size, offset);
    const size_t width = size.width, bytes = part.dataend - part.datastart;
    if (width <= part.step && (size.height - 1) * part.step + width == bytes) return {size, offset};
    return {part.size(), Point()};
}

class EdgeFinder final : public CannyEdgeDetector {
public:
    EdgeFinder(double low, double high, int aperture, bool is_l2)
        : low_(low), high_(high), aperture_(aperture), is_l2_(is_l2) {}

    void detect(InputArray image, OutputArray edges, Stream& stream) override {
        OxppCannyThinSettings chosen = settings();
        chosen.aperture = canny_aperture_of(aperture_);
        Call call(stream);
        const Image from = call.input(image);
        CV_CheckTypeEQ(from.type(), CV_8UC1, "Canny's detector takes one channel of bytes");
        // With this aperture alone, cv::cuda reads the pixels around a ROI.
        const bool reads_around = aperture_ == 3 && image.isGpuMat();
        const auto [size, offset] = reads_around ? surroundings(image.getGpuMat()) : std::pair(from.size(), Point());
        const Image whole(from.data() - offset.y * from.step() - offset.x, from.step(), size, CV_8UC1);
        const Image to = call.output(edges, from.size(), CV_8UC1);
        call.finish(oxppCannyThin(whole, {offset.x, offset.y}, to, nullptr, 0, &chosen, call.stream()));
    }

    void detect(InputArray dx, InputArray dy, OutputArray edges, Stream& stream) override {
        const OxppCannyThinSettings chosen = settings();
        Call call(stream);
        const Image across = call.input(dx), down = call.input(dy), to = call.output(edges, across.size(), CV_8UC1);
        call.finish(oxppCannyOfGradients(across, down, to, nullptr, 0, &chosen, call.stream()));
    }

    void setLowThreshold(double value) override { low_ = value; }
    double getLowThreshold() const override { return low_; }
    void setHighThreshold(double value) override { high_ = value; }
    double getHighThreshold() const override { return high_; }
    void setAppertureSize(int value) override { aperture_ = value; }
    int getAppertureSize() const override { return aperture_; }
    void setL2Gradient(bool value) override { is_l2_ = value; }
    bool getL2Gradient() const override { return is_l2_; }

    void write(FileStorage& storage) const override {
        writeFormat(storage);
        storage << "name" << name << "low_thresh" << low_ << "high_thresh" << high_ << "apperture_size" << aperture_
                << "L2gradient" << is_l2_;
    }

    void read(const FileNode& node) override {
        CV_Assert(node["name"].string() == name);
        node["low_thresh"] >> low_;
        node["high_thresh"] >> high_;
        node["apperture_size"] >> aperture_;
        node["L2gradient"] >> is_l2_;
    }

private:
    static constexpr const char* name = "Canny_CUDA";

    OxppCannyThinSettings settings() const {
        OxppCannyThinSettings chosen = oxppCannyThinDefaults();
        chosen.norm = is_l2_ ? OXPP_GRADIENT_NORM_LENGTH : OXPP_GRADIENT_NORM_SUM;
        chosen.low = float(low_), chosen.high = float(high_);
        if (low_ > high_) std::swap(chosen.low, chosen.high);
        chosen.clears_frame = true;
        return chosen;
    }

    double low_;
    double high_;
    int aperture_;
    bool is_l2_;
};

}  // namespace

Ptr<CannyEdgeDetector> createCannyEdgeDetector(double low_thresh, double high_thresh, int apperture_size, bool L2gradient) {
    return makePtr<EdgeFinder>(low_thresh, high_thresh, apperture_size, L2gradient);
}

}  // namespace cv::cuda
