// Images that own their memory, and streams.
#ifndef OXPP_IMAGE_HPP
#define OXPP_IMAGE_HPP

#include <utility>

#include "view.hpp"

namespace oxpp {

// A CUDA stream that the caller owns. Work on ordinary host memory ignores it.
class Stream {
public:
    Stream(cudaStream_t handle = nullptr) noexcept : handle_(handle) {}

    cudaStream_t handle() const noexcept { return handle_; }

    // For calling a C function.
    NppStreamContext context() const noexcept {
        NppStreamContext context = {};
        context.hStream = handle_;
        return context;
    }

    void synchronize() const { check(oxppSynchronize(context())); }

private:
    cudaStream_t handle_;
};

// `automatic` is device memory if a GPU is usable, and otherwise host memory.
enum class Memory {
    automatic = OXPP_MEMORY_AUTO,
    host = OXPP_MEMORY_HOST,
    host_tight = OXPP_MEMORY_HOST_TIGHT,
    pinned = OXPP_MEMORY_PINNED,
    device = OXPP_MEMORY_DEVICE,
};

// It moves and does not copy. Its memory is freed once queued work is done with it.
template <class T, int C = 1>
class Image {
public:
    static_assert(!std::is_const_v<T>, "make the Image const instead");
    using Element = T;
    static constexpr int channels = C;

    Image() = default;

    // The contents are undefined.
    explicit Image(Size size, Memory memory = Memory::automatic) {
        void* data;
        int step;
        check(oxppMalloc2D(&data, &step, size.width, size.height, int(C * sizeof(T)), OxppMemory(memory)));
        view_ = View<T, C>(static_cast<T*>(data), size, step);
    }

    template <class S, detail::if_foreign_size<S> = 0>
    explicit Image(const S& size, Memory memory = Memory::automatic) : Image(Size{size.width, size.height}, memory) {}

    Image(Image&& other) noexcept : view_(std::exchange(other.view_, {})) {}

    Image& operator=(Image&& other) noexcept {
        Image taken(std::move(other));
        std::swap(view_, taken.view_);
        return *this;
    }

    ~Image() { oxppFree2D(view_.data()); }

    Size size() const { return view_.size(); }
    int width() const { return view_.width(); }
    int height() const { return view_.height(); }

    View<T, C> view() { return view_; }
    View<const T, C> view() const { return view_; }
    View<T, C> roi(Rect rect) { return view_.roi(rect); }
    View<const T, C> roi(Rect rect) const { return view_.roi(rect); }
    template <class R, detail::if_foreign_rect<R> = 0>
    View<T, C> roi(const R& rect) { return view_.roi(rect); }
    template <class R, detail::if_foreign_rect<R> = 0>
    View<const T, C> roi(const R& rect) const { return view_.roi(rect); }

    operator View<T, C>() & { return view_; }
    operator View<const T, C>() const& { return view_; }

private:
    View<T, C> view_;
};

namespace detail {

// The view that an Image or a View gives.
template <class T, int C>
View<T, C> as_view(const View<T, C>& view) { return view; }
template <class T, int C>
View<T, C> as_view(Image<T, C>& image) { return image.view(); }
template <class T, int C>
View<const T, C> as_view(const Image<T, C>& image) { return image.view(); }

template <class I>
using view_t = decltype(detail::as_view(std::declval<I&>()));
template <class I>
using element_of = std::remove_const_t<typename view_t<I>::Element>;
template <class I>
constexpr int channels_of = view_t<I>::channels;

}  // namespace detail

}  // namespace oxpp

#endif
