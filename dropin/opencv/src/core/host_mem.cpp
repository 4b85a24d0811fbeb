// Pinned memory. Without a GPU it is ordinary memory.
#include "matrix.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

uchar* allocate_pinned(size_t bytes) {
    const Size shape = in_one_piece(bytes);
    void* data;
    int step;
    check(oxppMalloc2D(&data, &step, shape.width, shape.height, 1, has_gpu() ? OXPP_MEMORY_PINNED : OXPP_MEMORY_HOST));
    return static_cast<uchar*>(data);
}

class PinnedMatAllocator final : public MatAllocator {
public:
    UMatData* allocate(int dims, const int* sizes, int type, void* given, size_t* steps, AccessFlag,
                       UMatUsageFlags) const override {
        size_t bytes = CV_ELEM_SIZE(type);
        for (int axis = dims - 1; axis >= 0; --axis) {
            if (steps && given && steps[axis] != Mat::AUTO_STEP) bytes = std::max(bytes, steps[axis]);
            if (steps) steps[axis] = bytes;
            bytes *= sizes[axis];
        }
        auto block = std::make_unique<UMatData>(this);
        block->size = bytes;
        block->data = block->origdata = given ? static_cast<uchar*>(given) : allocate_pinned(bytes);
        if (given) block->flags |= UMatData::USER_ALLOCATED;
        return block.release();
    }

    bool allocate(UMatData* block, AccessFlag, UMatUsageFlags) const override { return block != nullptr; }

    void deallocate(UMatData* block) const override {
        if (block && !(block->flags & UMatData::USER_ALLOCATED)) oxppFree2D(block->origdata);
        delete block;
    }
};

}  // namespace

// All pinned memory is mapped, so one kind serves each AllocType.
MatAllocator* HostMem::getAllocator(AllocType) {
    static auto* const allocator = new PinnedMatAllocator;
    return allocator;
}

void HostMem::create(int rows_, int cols_, int type_) {
    if (is_already(*this, rows_, cols_, type_)) return;
    release();
    flags = Mat::MAGIC_VAL | CV_MAT_TYPE(type_);
    if (rows_ == 0 || cols_ == 0) return;
    auto count = std::make_unique<int>(1);
    data = allocate_pinned(elemSize() * cols_ * rows_);
    step = elemSize() * cols_;
    refcount = count.release();
    describe_whole(*this, rows_, cols_, type_);
}

void HostMem::release() {
    release_share(*this, [this] {
        oxppFree2D(datastart);
        delete refcount;
    });
}

HostMem HostMem::reshape(int channels_, int rows_) const { return reshaped(*this, channels_, rows_); }

GpuMat HostMem::createGpuMatHeader() const { return GpuMat(rows, cols, type(), data, step); }

void registerPageLocked(Mat& mat) {
    CV_Assert(mat.isContinuous());
    check(oxppPin(mat.data, mat.total() * mat.elemSize()));
}

void unregisterPageLocked(Mat& mat) { check(oxppUnpin(mat.data)); }

}  // namespace cv::cuda
