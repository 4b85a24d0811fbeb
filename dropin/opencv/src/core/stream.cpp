// Streams and their events.
#include <mutex>

#include "../call.hpp"
#include "buffer_pool.hpp"

struct CUevent_st;

namespace cv::cuda {

using namespace bridge;

// As in cuda_stream_accessor.hpp, which cannot be included without CUDA's headers.
#ifndef OPENCV_CORE_CUDA_STREAM_ACCESSOR_HPP
struct StreamAccessor {
    static cudaStream_t getStream(const Stream& stream);
    static Stream wrapStream(cudaStream_t stream);
};
struct EventAccessor {
    static CUevent_st* getEvent(const Event& event);
    static Event wrapEvent(CUevent_st* event);
};
#endif

class Stream::Impl {
public:
    explicit Impl(cudaStream_t borrowed) : handle(borrowed) {}
    Impl(unsigned flags, Ptr<GpuMat::Allocator> allocator_) : allocator(std::move(allocator_)), is_owned(true) {
        check(oxppStreamCreateWithFlags(&handle, flags));
    }
    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;
    ~Impl() {
        if (is_owned) oxppStreamDestroy(handle);
    }

    cudaStream_t handle = nullptr;
    // For each BufferPool. A GpuMat may point to it for as long as the stream lasts. It is the user's own, or else the
    // first pool makes it.
    Ptr<GpuMat::Allocator> allocator;
    std::once_flag has_allocator;
    const bool is_owned = false;
};

Stream::Stream() : Stream(size_t(0)) {}
Stream::Stream(const Ptr<GpuMat::Allocator>& allocator) : impl_(makePtr<Impl>(0u, allocator)) {}
Stream::Stream(const size_t flags) : impl_(makePtr<Impl>(unsigned(flags), nullptr)) {}

Stream& Stream::Null() {
    static Stream& null = *new Stream(makePtr<Impl>(nullptr));
    return null;
}

void* Stream::cudaPtr() const { return impl_->handle; }

Stream::operator bool_type() const {
    return impl_->is_owned || impl_->handle ? &Stream::this_type_does_not_support_comparisons : nullptr;
}

bool Stream::queryIfComplete() const {
    bool is_idle;
    check(oxppStreamQuery(impl_->handle, &is_idle));
    return is_idle;
}

void Stream::waitForCompletion() { check(oxppStreamSynchronize(impl_->handle)); }

void Stream::enqueueHostCallback(StreamCallback callback, void* user_data) {
    using Pending = std::pair<StreamCallback, void*>;
    CV_Assert(callback);
    const auto call_once = [](void* argument) noexcept {
        const std::unique_ptr<Pending> pending(static_cast<Pending*>(argument));
        pending->first(0, pending->second);
    };
    auto pending = std::make_unique<Pending>(callback, user_data);
    check(oxppStreamCallHost(impl_->handle, call_once, pending.get()));
    pending.release();
}

cudaStream_t StreamAccessor::getStream(const Stream& stream) { return handle_of(stream); }
Stream StreamAccessor::wrapStream(cudaStream_t stream) { return Stream(makePtr<Stream::Impl>(stream)); }
Stream wrapStream(size_t address) { return StreamAccessor::wrapStream(reinterpret_cast<cudaStream_t>(address)); }

class Event::Impl {
public:
    Impl() = default;
    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;
    ~Impl() { oxppEventDestroy(handle); }

    OxppEvent* handle = nullptr;
};

Event::Event(CreateFlags flags) : impl_(makePtr<Impl>()) { check(oxppEventCreateWithFlags(&impl_->handle, flags)); }

void Event::record(Stream& stream) { check(oxppEventRecord(impl_->handle, handle_of(stream))); }

bool Event::queryIfComplete() const {
    bool is_reached;
    check(oxppEventQuery(impl_->handle, &is_reached));
    return is_reached;
}

void Event::waitForCompletion() { check(oxppEventSynchronize(impl_->handle)); }

float Event::elapsedTime(const Event& start, const Event& end) {
    float milliseconds;
    check(oxppEventElapsedTime(&milliseconds, start.impl_->handle, end.impl_->handle));
    return milliseconds;
}

CUevent_st* EventAccessor::getEvent(const Event& event) {
    void* handle;
    check(oxppEventGetHandle(event.impl_->handle, &handle));
    return static_cast<CUevent_st*>(handle);
}

Event EventAccessor::wrapEvent(CUevent_st* event) {
    const auto impl = makePtr<Event::Impl>();
    check(oxppEventWrap(&impl->handle, event));
    return Event(impl);
}

void Stream::waitEvent(const Event& event) {
    // Only the accessor may look inside an Event.
    Event::Impl borrowed;
    check(oxppEventWrap(&borrowed.handle, EventAccessor::getEvent(event)));
    check(oxppStreamWaitEvent(impl_->handle, borrowed.handle));
}

BufferPool::BufferPool(Stream& stream) {
    Stream::Impl& impl = *stream.impl_;
    const auto weak_stream = [weak = std::weak_ptr<Stream::Impl>(stream.impl_)]() -> std::optional<Stream> {
        const Ptr<Stream::Impl> alive = weak.lock();
        if (!alive) return std::nullopt;
        return Stream(alive);
    };
    std::call_once(impl.has_allocator, [&] {
        if (!impl.allocator) impl.allocator = stream_ordered_allocator(weak_stream);
    });
    allocator_ = impl.allocator;
}

}  // namespace cv::cuda
