#include <opencv2/cudaimgproc/hough.hpp>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

// Room for what a Hough transform finds, and for the count that then gives the output its size.
class HoughResults {
public:
    HoughResults(Call& call, int capacity, int rows, int type) : call_(call) {
        CV_CheckGT(capacity, 0, "a Hough detector needs room for at least one result");
        const size_t row_bytes = size_t(capacity) * CV_ELEM_SIZE(type);
        uchar* memory = static_cast<uchar*>(call.scratch(rows * row_bytes + sizeof(int)));
        list = {memory, row_bytes, {capacity, rows}, type};
        count = {memory + rows * row_bytes, sizeof(int), {1, 1}, CV_32SC1};
    }

    void deliver(NppStatus status, OutputArray output) {
        check(status);
        const Size size(call_.download(count).at<int>(0), list.size().height);
        if (size.empty()) return output.release();
        const Image to = call_.output(output, size, list.type());
        call_.finish(oxppCopy(list.part({{}, size}).as(CV_8U), to.as(CV_8U), call_.stream()));
    }

    Image list, count;

private:
    Call& call_;
};

class LineFinder final : public HoughLinesDetector {
public:
    LineFinder(float rho, float theta, int threshold, bool sorts, int max_lines)
        : rho_(rho), theta_(theta), threshold_(threshold), sorts_(sorts), max_lines_(max_lines) {}

    void detect(InputArray src, OutputArray lines, Stream& stream) override {
        OxppHoughSettings settings = oxppHoughDefaults();
        settings.rho_step = rho_, settings.theta_step = theta_;
        settings.threshold = std::max(threshold_, 0) + 1u;
        settings.peak_radius = 1;
        settings.convention = OXPP_HOUGH_CONVENTION_RADIANS;
        Call call(stream);
        const Image from = call.input(src);
        HoughResults found(call, max_lines_, 2, CV_32FC2);
        // The votes fill only half of their row.
        const Image votes = found.list.part({0, 1, max_lines_, 1}).as(CV_32SC1);
        const double zero = 0;
        check(oxppSet(votes, &zero, call.stream()));
        found.deliver(oxppHoughLinesWithVotes(from, found.list, votes, found.count, nullptr, 0, &settings, call.stream()), lines);
    }

    void downloadResults(InputArray d_lines, OutputArray h_lines, OutputArray h_votes, Stream& stream) override {
        const GpuMat lines = d_lines.getGpuMat();
        if (lines.empty()) {
            h_lines.release();
            if (h_votes.needed()) h_votes.release();
            return;
        }
        if (lines.rows != 2 || lines.type() != CV_32FC2) CV_Error(Error::StsBadArg, "the lines must be two rows of CV_32FC2");
        lines.row(0).download(h_lines, stream);
        if (h_votes.needed()) Image(lines.data + lines.step, lines.step, {lines.cols, 1}, CV_32SC1).header().download(h_votes, stream);
    }

    void setRho(float value) override { rho_ = value; }
    float getRho() const override { return rho_; }
    void setTheta(float value) override { theta_ = value; }
    float getTheta() const override { return theta_; }
    void setThreshold(int value) override { threshold_ = value; }
    int getThreshold() const override { return threshold_; }
    void setDoSort(bool value) override { sorts_ = value; }
    bool getDoSort() const override { return sorts_; }
    void setMaxLines(int value) override { max_lines_ = value; }
    int getMaxLines() const override { return max_lines_; }

    void write(FileStorage& storage) const override {
        writeFormat(storage);
        storage << "name" << name << "rho" << rho_ << "theta" << theta_ << "threshold" << threshold_ << "doSort" << sorts_
                << "maxLines" << max_lines_;
    }

    void read(const FileNode& node) override {
        CV_Assert(node["name"].string() == name);
        node["rho"] >> rho_;
        node["theta"] >> theta_;
        node["threshold"] >> threshold_;
        node["doSort"] >> sorts_;
        node["maxLines"] >> max_lines_;
    }

private:
    static constexpr const char* name = "HoughLinesDetector_CUDA";

    float rho_;
    float theta_;
    int threshold_;
    bool sorts_;
    int max_lines_;
};

class SegmentFinder final : public HoughSegmentDetector {
public:
    SegmentFinder(float rho, float theta, int min_length, int max_gap, int max_lines, int threshold)
        : rho_(rho), theta_(theta), min_length_(min_length), max_gap_(max_gap), max_lines_(max_lines),
          threshold_(threshold) {}

    void detect(InputArray src, OutputArray lines, Stream& stream) override {
        OxppHoughSegmentsSettings settings = oxppHoughSegmentsDefaults();
        settings.rho_step = rho_, settings.theta_step = theta_;
        settings.threshold = threshold_ > 0 ? threshold_ : std::max(min_length_, 1);
        settings.min_length = std::max(min_length_, 0), settings.max_gap = std::max(max_gap_, 0);
        Call call(stream);
        const Image from = call.input(src);
        HoughResults found(call, max_lines_, 1, CV_32SC4);
        found.deliver(oxppHoughSegments(from, found.list, found.count, &settings, call.stream()), lines);
    }

    void setRho(float value) override { rho_ = value; }
    float getRho() const override { return rho_; }
    void setTheta(float value) override { theta_ = value; }
    float getTheta() const override { return theta_; }
    void setMinLineLength(int value) override { min_length_ = value; }
    int getMinLineLength() const override { return min_length_; }
    void setMaxLineGap(int value) override { max_gap_ = value; }
    int getMaxLineGap() const override { return max_gap_; }
    void setMaxLines(int value) override { max_lines_ = value; }
    int getMaxLines() const override { return max_lines_; }
    void setThreshold(int value) override { threshold_ = value; }
    int getThreshold() const override { return threshold_; }

    void write(FileStorage& storage) const override {
        writeFormat(storage);
        storage << "name" << name << "rho" << rho_ << "theta" << theta_ << "minLineLength" << min_length_
                << "maxLineGap" << max_gap_ << "maxLines" << max_lines_ << "threshold" << threshold_;
    }

    void read(const FileNode& node) override {
        CV_Assert(node["name"].string() == name);
        node["rho"] >> rho_;
        node["theta"] >> theta_;
        node["minLineLength"] >> min_length_;
        node["maxLineGap"] >> max_gap_;
        node["maxLines"] >> max_lines_;
        node["threshold"] >> threshold_;
    }

private:
    static constexpr const char* name = "PHoughLinesDetector_CUDA";

    float rho_;
    float theta_;
    int min_length_;
    int max_gap_;
    int max_lines_;
    int threshold_;
};

class CircleFinder final : public HoughCirclesDetector {
public:
    CircleFinder(float step, float min_distance, int canny, int votes, int min_radius, int max_radius, int max_circles)
        : step_(step), min_distance_(min_distance), canny_(canny), votes_(votes),
          min_radius_(min_radius), max_radius_(max_radius), max_circles_(max_circles) {}

    void detect(InputArray src, OutputArray circles, Stream& stream) override {
        CV_CheckGT(min_radius_, 0, "the least radius must be positive");
        CV_CheckGT(max_radius_, min_radius_, "the greatest radius must exceed the least");
        CV_CheckGT(canny_, 0, "Canny's threshold must be positive");
        CV_CheckGT(votes_, 0, "the votes' threshold must be positive");
        OxppCannyThinSettings canny = oxppCannyThinDefaults();
        canny.norm = OXPP_GRADIENT_NORM_SUM;
        canny.low = float(std::max(canny_ / 2, 1)), canny.high = float(canny_);
        canny.clears_frame = true;
        canny.border.rule = OXPP_BORDER_MIRROR;
        OxppHoughCirclesSettings settings = oxppHoughCirclesDefaults();
        settings.centre_step = step_, settings.min_distance = std::max(min_distance_, 0.f);
        settings.centre_threshold = votes_ + 1u, settings.radius_threshold = votes_;
        settings.min_radius = min_radius_, settings.max_radius = max_radius_;

        Call call(stream);
        const Image from = call.input(src), edges = call.temporary(from.size(), CV_8UC1);
        HoughResults found(call, max_circles_, 1, CV_32FC3);
        check(oxppCannyThin(from, {0, 0}, edges, nullptr, 0, &canny, call.stream()));
        found.deliver(oxppHoughCircles(edges, from, found.list, found.count, &settings, call.stream()), circles);
    }

    void setDp(float value) override { step_ = value; }
    float getDp() const override { return step_; }
    void setMinDist(float value) override { min_distance_ = value; }
    float getMinDist() const override { return min_distance_; }
    void setCannyThreshold(int value) override { canny_ = value; }
    int getCannyThreshold() const override { return canny_; }
    void setVotesThreshold(int value) override { votes_ = value; }
    int getVotesThreshold() const override { return votes_; }
    void setMinRadius(int value) override { min_radius_ = value; }
    int getMinRadius() const override { return min_radius_; }
    void setMaxRadius(int value) override { max_radius_ = value; }
    int getMaxRadius() const override { return max_radius_; }
    void setMaxCircles(int value) override { max_circles_ = value; }
    int getMaxCircles() const override { return max_circles_; }

    void write(FileStorage& storage) const override {
        writeFormat(storage);
        storage << "name" << name << "dp" << step_ << "minDist" << min_distance_ << "cannyThreshold" << canny_
                << "votesThreshold" << votes_ << "minRadius" << min_radius_ << "maxRadius" << max_radius_
                << "maxCircles" << max_circles_;
    }

    void read(const FileNode& node) override {
        CV_Assert(node["name"].string() == name);
        node["dp"] >> step_;
        node["minDist"] >> min_distance_;
        node["cannyThreshold"] >> canny_;
        node["votesThreshold"] >> votes_;
        node["minRadius"] >> min_radius_;
        node["maxRadius"] >> max_radius_;
        node["maxCircles"] >> max_circles_;
    }

private:
    static constexpr const char* name = "HoughCirclesDetector_CUDA";

    float step_;
    float min_distance_;
    int canny_;
    int votes_;
    int min_radius_;
    int max_radius_;
    int max_circles_;
};

}  // namespace

Ptr<HoughLinesDetector> createHoughLinesDetector(float rho, float theta, int threshold, bool doSort, int maxLines) {
    return makePtr<LineFinder>(rho, theta, threshold, doSort, maxLines);
}

Ptr<HoughSegmentDetector> createHoughSegmentDetector(float rho, float theta, int minLineLength, int maxLineGap, int maxLines,
                                                     int threshold) {
    return makePtr<SegmentFinder>(rho, theta, minLineLength, maxLineGap, maxLines, threshold);
}

Ptr<HoughCirclesDetector> createHoughCirclesDetector(float dp, float minDist, int cannyThreshold, int votesThreshold,
                                                     int minRadius, int maxRadius, int maxCircles) {
    return makePtr<CircleFinder>(dp, minDist, cannyThreshold, votesThreshold, minRadius, maxRadius, maxCircles);
}

}  // namespace cv::cuda
