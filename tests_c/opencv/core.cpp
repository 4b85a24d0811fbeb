// GpuMat's memory, HostMem, streams, events, pools and devices.
#include <atomic>

// Programs do this to keep OpenCV out of their headers.
namespace cv::cuda {
class GpuMat;
}

#include "testing.hpp"

TEST(pixels_survive_a_round_trip) {
    for (int depth : all_depths)
        for (int channels : {1, 2, 3, 4, 7})
            for (Size size : {odd_size, Size(1, 9), Size(9, 1)}) {
                CASE("depth %d, %d channels, width %d", depth, channels, size.width);
                const Mat given = noise(size, CV_MAKETYPE(depth, channels));
                EXPECT_NEAR(uploaded(given), given, 0);
                EXPECT_NEAR(uploaded(given).clone(), given, 0);
                EXPECT(GpuMat(given).isContinuous() || size == odd_size);
            }
    const std::vector<Point2f> points{{1, 2}, {3, 4}, {5, 6}};
    std::vector<Point2f> from_row, from_column;
    GpuMat(points).download(from_row);
    GpuMat(Mat(points)).download(from_column);
    EXPECT(from_row == points && from_column == points);
    Mat emptied = noise(odd_size, CV_8UC1);
    GpuMat().download(emptied);
    EXPECT(emptied.empty() && GpuMat(Mat()).empty());
}

TEST(headers_share_pixels) {
    const Mat given = noise(odd_size, CV_16SC3);
    GpuMat whole(given), part = whole(Rect(5, 7, 20, 10));
    EXPECT_NEAR(whole.rowRange(2, 9).col(4), given.rowRange(2, 9).col(4), 0);
    EXPECT_NEAR(part.reshape(1), given(Rect(5, 7, 20, 10)).reshape(1), 0);
    EXPECT_THROWS(part.reshape(0, 5));
    EXPECT_THROWS(whole(Rect(270, 0, 8, 1)));
    whole.release();
    Size size;
    Point offset;
    part.locateROI(size, offset);
    EXPECT(size == odd_size && offset == Point(5, 7));
    EXPECT_NEAR(part.adjustROI(100, 1, 2, 3), given(Rect(3, 0, 25, 18)), 0);
    EXPECT_NEAR(GpuMat(part.size(), part.type(), part.data, part.step), part, 0);
}

TEST(a_reshaped_part_lies_within_its_whole) {
    GpuMat buffer(1, 36 * 24 + 20, CV_8UC1), image = buffer.colRange(0, 36 * 24).reshape(1, 24);
    EXPECT(image.adjustROI(1, 1, 1, 1).size() == Size(36, 24));
}

TEST(setting_an_empty_roi_does_nothing) {
    const Mat given = noise(odd_size, CV_8UC3);
    GpuMat whole(given);
    whole.rowRange(3, 3).setTo(Scalar());
    EXPECT_NEAR(whole, given, 0);
}

TEST(memory_is_reused_where_that_is_asked_for) {
    GpuMat mat;
    cuda::createContinuous(odd_size.height, odd_size.width, CV_8UC3, mat);
    EXPECT(mat.size() == odd_size && mat.isContinuous() && mat.step == size_t(odd_size.width) * 3);
    const uchar* const data = mat.data;
    cuda::ensureSizeIsEnough(10, 20, CV_8UC3, mat);
    EXPECT(mat.size() == Size(20, 10) && mat.data == data && !mat.isContinuous());
    cuda::ensureSizeIsEnough(odd_size.height, odd_size.width, CV_8UC3, mat);
    EXPECT(mat.size() == odd_size && mat.data == data);
    Mat on_host(odd_size, CV_8UC1);
    cuda::ensureSizeIsEnough(10, 20, CV_8UC1, on_host);
    EXPECT(on_host.size() == Size(20, 10) && on_host.total() == 200 && !on_host.isContinuous());
    cuda::ensureSizeIsEnough(odd_size.height + 1, 20, CV_8UC3, mat);
    EXPECT(mat.size() == Size(20, odd_size.height + 1));
}

static void fill_anew(OutputArray array) {
    array.create(3, 5, CV_32FC2);
    array.setTo(Scalar(1, 2));
}

TEST(opencvs_own_array_functions_take_a_gpu_mat) {
    const Mat given = noise(odd_size, CV_8UC3);
    GpuMat mat, other;
    cuda::HostMem pinned;
    given.copyTo(mat);
    given.copyTo(pinned);
    _InputArray(mat).copyTo(other);
    EXPECT_NEAR(other, given, 0);
    EXPECT_NEAR(pinned, given, 0);
    fill_anew(mat);
    EXPECT_NEAR(mat, Mat(3, 5, CV_32FC2, Scalar(1, 2)), 0);
    _OutputArray(mat).createSameSize(given, CV_16UC1);
    EXPECT(mat.size() == odd_size && mat.type() == CV_16UC1);
    _OutputArray(mat).release();
    EXPECT(mat.empty());
    EXPECT_THROWS(given.copyTo(_OutputArray(pinned)), fill_anew(other(Rect(0, 0, 4, 4))));
}

struct CountingAllocator : GpuMat::Allocator {
    bool allocate(GpuMat* mat, int rows, int cols, size_t bytes) override {
        EXPECT(mat->size() == Size(cols, rows));
        return rows < 100 && (++live, inner->allocate(mat, rows, cols, bytes));
    }
    void free(GpuMat* mat) override { --live, inner->free(mat); }

    GpuMat::Allocator* inner = GpuMat::defaultAllocator();
    int live = 0;
};

TEST(allocators_are_asked_and_may_decline) {
    CountingAllocator counting;
    {
        GpuMat first(odd_size, CV_8UC1, &counting), copy = first, declined(100, 100, CV_8UC1, &counting);
        first.release();
        EXPECT(counting.live == 1 && !declined.empty());
        GpuMat::setDefaultAllocator(&counting);
        const GpuMat clone = copy.clone();
        GpuMat::setDefaultAllocator(counting.inner);
        cuda::Stream stream(Ptr<GpuMat::Allocator>(&counting, [](auto*) {}));
        const GpuMat pooled = cuda::BufferPool(stream).getBuffer(odd_size, CV_8UC1);
        EXPECT(counting.live == 3);
    }
    EXPECT(counting.live == 0);
}

TEST(pool_buffers_outlive_their_pool_in_any_order) {
    const Mat given = noise(odd_size, CV_8UC3);
    cuda::setBufferPoolUsage(true);
    GpuMat first, second;
    {
        cuda::Stream stream;
        cuda::BufferPool pool(stream);
        first = pool.getBuffer(odd_size, CV_8UC3), second = pool.getBuffer(odd_size, CV_8UC3);
        first.upload(given, stream);
        first.copyTo(second, stream);
    }
    cuda::setBufferPoolUsage(false);
    EXPECT(first.allocator != GpuMat::defaultAllocator());
    first.create(7, 7, CV_8UC1);
    EXPECT_NEAR(second, given, 0);
}

TEST(a_pools_allocator_lasts_as_long_as_its_stream) {
    cuda::setBufferPoolUsage(true);
    cuda::Stream stream;
    const std::weak_ptr<GpuMat::Allocator> allocator = cuda::BufferPool(stream).getAllocator();
    GpuMat late(allocator.lock().get());
    EXPECT(late.allocator);
    if (late.allocator) late.create(odd_size, CV_8UC1);
    late.release();
    stream = cuda::Stream();
    EXPECT(allocator.expired());
    cuda::setBufferPoolUsage(false);
}

TEST(events_and_callbacks_follow_the_streams_order) {
    const Mat given = noise({1500, 1000}, CV_8UC4);
    Mat registered = given.clone(), result;
    result.allocator = cuda::HostMem::getAllocator();
    cuda::registerPageLocked(registered);
    cuda::Stream first, second(1);
    cuda::Event start, end(cuda::Event::BLOCKING_SYNC), untimed(cuda::Event::DISABLE_TIMING);
    GpuMat mat;
    start.record(first);
    mat.upload(registered, first);
    end.record(first);
    second.waitEvent(end);
    mat.download(result, second);
    std::pair<const Mat*, std::atomic<int>> seen{&result, -1};
    const auto look = [](int status, void* data) {
        auto& [pixels, last] = *static_cast<decltype(seen)*>(data);
        if (status == 0) last = pixels->dataend[-1];
    };
    second.enqueueHostCallback(look, &seen);
    untimed.record(second);
    second.waitForCompletion();
    EXPECT(seen.second == given.dataend[-1] && second.queryIfComplete() && end.queryIfComplete());
    EXPECT_NEAR(result, given, 0);
    EXPECT(cuda::Event::elapsedTime(start, end) > 0);
    EXPECT_THROWS(cuda::Event::elapsedTime(start, untimed));
    EXPECT(first && !cuda::Stream::Null() && cuda::wrapStream(size_t(first.cudaPtr())).cudaPtr() == first.cudaPtr());
    cuda::unregisterPageLocked(registered);
}

TEST(pinned_memory_is_shared_with_the_device) {
    const Mat given = noise(odd_size, CV_32FC1);
    cuda::HostMem pinned(odd_size, CV_32FC1, cuda::HostMem::SHARED);
    GpuMat header = pinned.createGpuMatHeader();
    GpuMat(given).copyTo(header);
    EXPECT_NEAR(pinned.createMatHeader(), given, 0);
    EXPECT_NEAR(pinned.clone().reshape(1, 1), given.reshape(1, 1), 0);
}

TEST(there_is_always_a_device) {
    const int count = cuda::getCudaEnabledDeviceCount();
    cuda::setDevice(count - 1);
    EXPECT(count >= 1 && cuda::getDevice() == count - 1);
    cuda::setDevice(0);
    EXPECT_THROWS(cuda::setDevice(count));
    EXPECT_THROWS(cuda::DeviceInfo{count});
    const cuda::DeviceInfo info;
    EXPECT(info.isCompatible() && cuda::deviceSupports(cuda::NATIVE_DOUBLE) && info.name()[0]);
    EXPECT(info.warpSize() == 32 && info.maxThreadsDim() == Vec3i(1024, 1024, 64) && info.multiProcessorCount() > 0);
    EXPECT(0 < info.freeMemory() && info.freeMemory() <= info.totalMemory());
}

// These are released after the driver has shut down.
static GpuMat left_at_exit;
static cuda::HostMem pinned_at_exit;

TEST(matrices_may_outlive_their_device) {
    GpuMat older(odd_size, CV_8UC1), recycled(odd_size, CV_8UC1);
    cuda::HostMem pinned(odd_size, CV_8UC1);
    recycled.release();
    cuda::resetDevice();
    older.release(), pinned.release();
    const Mat given = noise(odd_size, CV_8UC1);
    left_at_exit.upload(given);
    left_at_exit.download(pinned_at_exit);
    EXPECT_NEAR(pinned_at_exit, given, 0);
}
