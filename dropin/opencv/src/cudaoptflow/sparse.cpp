// Lucas and Kanade's sparse flow.
#include <cfloat>
#include <opencv2/cudaoptflow.hpp>

#include "../call.hpp"

namespace cv::cuda {
namespace bridge {
namespace {

// An image's levels, the largest first.
class FlowPyramid {
public:
    // Levels that the array holds are used, and the rest are made. They end early at one pixel, which moves no point.
    FlowPyramid(Call& call, InputArray array, int max_level) {
        if (array.kind() == _InputArray::STD_VECTOR_CUDA_GPU_MAT) {
            const auto& given = *static_cast<const std::vector<GpuMat>*>(array.getObj());
            if (given.empty()) CV_Error(Error::StsBadArg, "a pyramid must hold at least the image");
            // As in OpenCV, one of another height gives only its image.
            const size_t used = given.size() == size_t(max_level) + 1 ? given.size() : 1;
            while (size_t(count_) < used && count_ < most_levels) levels_[count_] = call.input(given[count_]), ++count_;
        } else {
            levels_[count_++] = call.input(array);
        }
        const int first_made = count_, type = levels_[0].type();
        const auto step_of = [&](Size size) { return alignSize(size_t(size.width) * CV_ELEM_SIZE(type), 64); };
        const auto halved = [](Size size) { return size - Size(size.width / 2, size.height / 2); };
        size_t bytes = 0;
        Size size = levels_[count_ - 1].size();
        for (; count_ <= max_level && size != Size(1, 1) && count_ < most_levels; ++count_) size = halved(size), bytes += step_of(size) * size.height;
        uchar* data = static_cast<uchar*>(call.scratch(bytes));
        for (int i = first_made; i < count_; ++i) {
            size = halved(levels_[i - 1].size());
            levels_[i] = Image(data, step_of(size), size, type);
            check(oxppPyrDown(levels_[i - 1], levels_[i], call.stream()));
            data += step_of(size) * size.height;
        }
        for (int i = 0; i < count_; ++i) described_[i] = *static_cast<const OxppImage*>(levels_[i]);
    }

    const Image& image() const { return levels_[0]; }
    const OxppImage* levels() const { return described_; }
    int count() const { return count_; }

private:
    static constexpr int most_levels = 30;

    int count_ = 0;
    Image levels_[most_levels];
    OxppImage described_[most_levels];
};

class LucasKanadeFlow final : public SparsePyrLKOpticalFlow {
public:
    LucasKanadeFlow(Size window, int max_level, int iterations, bool uses_guesses)
        : window_(window), max_level_(max_level), iterations_(iterations), uses_guesses_(uses_guesses) {}

    void calc(InputArray prevImg, InputArray nextImg, InputArray prevPts, InputOutputArray nextPts, OutputArray status,
              OutputArray err, Stream& stream) override {
        if (prevPts.empty()) return nextPts.release(), status.release(), err.release();
        CV_CheckGE(max_level_, 0, "maxLevel must not be negative");
        CV_CheckGE(std::min(window_.width, window_.height), 3, "the window's sides must be at least 3");
        Call call(stream);
        const Image points = call.input(prevPts);
        const Size row = points.size();
        if (row.height != 1 || points.type() != CV_32FC2) CV_Error(Error::StsBadArg, "the points must be one row of CV_32FC2");
        if (uses_guesses_ && (nextPts.size() != row || nextPts.type() != CV_32FC2))
            CV_Error(Error::StsBadArg, "with useInitialFlow, nextPts must have the size and type of prevPts");
        const FlowPyramid previous(call, prevImg, max_level_), next(call, nextImg, max_level_);
        CV_CheckTypeEQ(previous.image().type(), next.image().type(), "the images must have one type");
        if (previous.image().size() != next.image().size()) CV_Error(Error::StsBadArg, "the images must have one size");

        const auto output = [&](OutputArray array, int type) {
            if (array.isGpuMat()) ensureSizeIsEnough(row, type, array);
            return call.output(array, row, type);
        };
        const Image places = uses_guesses_ ? call.partial_output(nextPts, row, CV_32FC2) : output(nextPts, CV_32FC2);
        const Image found = output(status, CV_8UC1), errors = err.needed() ? output(err, CV_32FC1) : Image();
        const OxppTrackPointsSettings settings = settings_for(previous.image());
        call.finish(oxppTrackPoints(previous.levels(), next.levels(), std::min(previous.count(), next.count()), points,
                                    uses_guesses_ ? places : points, places, found, errors, &settings, call.stream()));
    }

    Size getWinSize() const override { return window_; }
    void setWinSize(Size winSize) override { window_ = winSize; }
    int getMaxLevel() const override { return max_level_; }
    void setMaxLevel(int maxLevel) override { max_level_ = maxLevel; }
    int getNumIters() const override { return iterations_; }
    void setNumIters(int iters) override { iterations_ = iters; }
    bool getUseInitialFlow() const override { return uses_guesses_; }
    void setUseInitialFlow(bool useInitialFlow) override { uses_guesses_ = useInitialFlow; }
    String getDefaultName() const override { return "SparseOpticalFlow.SparsePyrLKOpticalFlow"; }

private:
    OxppTrackPointsSettings settings_for(const Image& image) const {
        OxppTrackPointsSettings settings = oxppTrackPointsDefaults();
        settings.window = {size_t(window_.width), size_t(window_.height)};
        settings.iterations = std::max(iterations_, 0);
        // OpenCV's determinant is of gradients that are 32 times as large, and takes bytes as fractions of 255.
        const double unit = (image.depth() == CV_8U ? 255 : 1) / 32.0;
        settings.least_determinant = float(FLT_EPSILON * (unit * unit) * (unit * unit));
        // It sums the differences of four channels, but counts three.
        settings.error_scale = image.channels() == 4 ? 4.0f / 3 : 1;
        return settings;
    }

    Size window_;
    int max_level_, iterations_;
    bool uses_guesses_;
};

}  // namespace
}  // namespace bridge

Ptr<cuda::SparsePyrLKOpticalFlow> SparsePyrLKOpticalFlow::create(Size winSize, int maxLevel, int iters, bool useInitialFlow) {
    return makePtr<bridge::LucasKanadeFlow>(winSize, maxLevel, iters, useInitialFlow);
}

}  // namespace cv::cuda
