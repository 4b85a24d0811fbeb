// A GpuMat's memory, and headers for parts of it.
#include <atomic>

#include "matrix.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

// Programs make and drop the same matrices for each frame, so it recycles them.
class PitchedAllocator final : public GpuMat::Allocator {
public:
    bool allocate(GpuMat* mat, int rows, int cols, size_t pixel_bytes) override {
        // Programs take a single row or column for a plain array.
        const bool is_line = rows == 1 || cols == 1;
        const size_t row_bytes = pixel_bytes * cols;
        CV_Check(row_bytes, row_bytes <= INT_MAX, "a row must be below 2 GiB");
        auto block = std::make_unique<Block>();
        block->shape = is_line ? in_one_piece(row_bytes * rows) : Size(int(row_bytes), rows);
        void* data;
        check(oxppMalloc2D(&data, &block->step, block->shape.width, block->shape.height, 1, OXPP_MEMORY_AUTO));
        mat->data = static_cast<uchar*>(data);
        mat->step = is_line ? row_bytes : block->step;
        mat->refcount = &block.release()->count;
        return true;
    }

    // It fails only when the GPU's context is gone, and the memory with it.
    void free(GpuMat* mat) override {
        const std::unique_ptr<Block> block(reinterpret_cast<Block*>(mat->refcount));
        oxppRecycle2D(mat->datastart, block->step, block->shape.width, block->shape.height);
    }

private:
    // The last header may be a ROI, so the allocation's shape lies behind the count.
    struct Block {
        int count = 0, step = 0;
        Size shape;
    };
    static_assert(std::is_standard_layout_v<Block>, "the count's address must be the block's");
};

// It is never destroyed, since a static GpuMat may be released after any other object.
GpuMat::Allocator* pitched_allocator() {
    static auto* const allocator = new PitchedAllocator;
    return allocator;
}

std::atomic<GpuMat::Allocator*> chosen_allocator{nullptr};

Range within(Range range, int length) {
    if (range == Range::all()) return {0, length};
    CV_Assert(0 <= range.start && range.start <= range.end && range.end <= length);
    return range;
}

}  // namespace

GpuMat::Allocator* GpuMat::defaultAllocator() {
    Allocator* chosen = chosen_allocator;
    return chosen ? chosen : pitched_allocator();
}

void GpuMat::setDefaultAllocator(Allocator* allocator) {
    CV_Assert(allocator);
    chosen_allocator = allocator;
}

#if CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 411
GpuMat::Allocator* GpuMat::getStdAllocator() { return pitched_allocator(); }
#endif

GpuMat::GpuMat(int rows_, int cols_, int type_, void* data_, size_t step_) : GpuMat() {
    const size_t row_bytes = size_t(cols_) * CV_ELEM_SIZE(type_);
    CV_Assert(rows_ >= 0 && cols_ >= 0);
    data = static_cast<uchar*>(data_);
    step = step_ == Mat::AUTO_STEP ? row_bytes : step_;
    CV_Assert(rows_ <= 1 || step >= row_bytes);
    describe_whole(*this, rows_, cols_, type_);
}

GpuMat::GpuMat(Size size_, int type_, void* data_, size_t step_) : GpuMat(size_.height, size_.width, type_, data_, step_) {}

GpuMat::GpuMat(const GpuMat& whole, Range row_range, Range col_range) : GpuMat(whole) {
    const Range down = within(row_range, rows), across = within(col_range, cols);
    data += down.start * step + across.start * elemSize();
    rows = across.empty() ? 0 : down.size();
    cols = down.empty() ? 0 : across.size();
    updateContinuityFlag();
}

GpuMat::GpuMat(const GpuMat& whole, Rect roi) : GpuMat(whole, Range(roi.y, roi.br().y), Range(roi.x, roi.br().x)) {}

void GpuMat::create(int rows_, int cols_, int type_) {
    if (is_already(*this, rows_, cols_, type_)) return;
    release();
    flags = Mat::MAGIC_VAL | CV_MAT_TYPE(type_);
    if (rows_ == 0 || cols_ == 0) return;
    // An allocator may read the size from the matrix too. It may decline, as a full pool does.
    rows = rows_, cols = cols_;
    if (!allocator->allocate(this, rows_, cols_, elemSize())) {
        allocator = defaultAllocator();
        if (!allocator->allocate(this, rows_, cols_, elemSize())) CV_Error(Error::StsNoMem, "the default allocator declined");
    }
    describe_whole(*this, rows_, cols_, type_);
    if (refcount) *refcount = 1;
}

#if CV_VERSION_MAJOR >= 5
void GpuMat::fit(int rows_, int cols_, int type_) { ensureSizeIsEnough(rows_, cols_, type_, *this); }
void GpuMat::fit(Size size_, int type_) { fit(size_.height, size_.width, type_); }
#endif

void GpuMat::release() {
    release_share(*this, [this] { allocator->free(this); });
}

GpuMat GpuMat::reshape(int channels_, int rows_) const { return reshaped(*this, channels_, rows_); }

void GpuMat::locateROI(Size& whole, Point& offset) const {
    CV_Assert(step > 0);
    const size_t before = data - datastart, all = dataend - datastart;
    offset = {int(before % step / elemSize()), int(before / step)};
    // After a reshape, the allocation need not be whole rows of this step. A last row that is too short does not count.
    const size_t reach = std::min((size_t(offset.x) + cols) * elemSize(), all);
    const size_t last_row = cols > 0 ? (all - reach) / step : (all - 1) / step;
    const size_t row_bytes = std::min(all - last_row * step, step);
    whole = {std::max(int(row_bytes / elemSize()), offset.x + cols), int(last_row + 1)};
}

GpuMat& GpuMat::adjustROI(int top, int bottom, int left, int right) {
    Size whole;
    Point offset;
    locateROI(whole, offset);
    const Rect roi = Rect(offset.x - left, offset.y - top, cols + left + right, rows + top + bottom) & Rect({}, whole);
    data = datastart + roi.y * step + roi.x * elemSize();
    rows = roi.height;
    cols = roi.width;
    updateContinuityFlag();
    return *this;
}

void GpuMat::updateContinuityFlag() { update_continuity(*this); }

}  // namespace cv::cuda
