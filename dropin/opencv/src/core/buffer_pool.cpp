#include "buffer_pool.hpp"

#include <atomic>
#include <optional>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

namespace {

std::atomic<bool> uses_buffer_pools{false};

// A GpuMat has no room for more than a pointer to its count, so the rest lies behind that.
struct PoolBlock {
    explicit PoolBlock(const Stream& user) : stream(new Stream(user)) {}
    PoolBlock(const PoolBlock&) = delete;
    PoolBlock& operator=(const PoolBlock&) = delete;
    ~PoolBlock() {
        oxppBufferDestroy(buffer);
        delete stream;
    }

    int count = 0;
    OxppBuffer* buffer = nullptr;
    Stream* stream;
};
static_assert(std::is_standard_layout_v<PoolBlock>, "the count's address must be the block's");

class PoolAllocator final : public GpuMat::Allocator {
public:
    explicit PoolAllocator(WeakStream stream) : stream_(std::move(stream)) {}

    bool allocate(GpuMat* mat, int rows, int cols, size_t pixel_bytes) override {
        constexpr int row_alignment = 128;
        const std::optional<Stream> stream = stream_ && uses_buffer_pools ? stream_() : std::nullopt;
        if (!stream) return false;
        auto block = std::make_unique<PoolBlock>(*stream);
        void* data;
        mat->step = rows > 1 && cols > 1 ? alignSize(pixel_bytes * cols, row_alignment) : pixel_bytes * cols;
        check(oxppBufferCreate(&block->buffer, &data, mat->step * rows, handle_of(*stream)));
        mat->data = static_cast<uchar*>(data);
        mat->refcount = &block.release()->count;
        // The matrix may outlive its pool, so it gets an allocator that lasts, and only frees.
        static auto* const lasting = new PoolAllocator(nullptr);
        mat->allocator = lasting;
        return true;
    }

    void free(GpuMat* mat) override { delete reinterpret_cast<PoolBlock*>(mat->refcount); }

private:
    WeakStream stream_;
};

}  // namespace

Ptr<GpuMat::Allocator> bridge::stream_ordered_allocator(WeakStream stream) { return makePtr<PoolAllocator>(stream); }

GpuMat BufferPool::getBuffer(int rows, int cols, int type) { return GpuMat(rows, cols, type, allocator_.get()); }

void setBufferPoolUsage(bool on) { uses_buffer_pools = on; }

// A pool grows as it needs to, so there is nothing to size.
void setBufferPoolConfig(int, size_t, int) {}

}  // namespace cv::cuda
