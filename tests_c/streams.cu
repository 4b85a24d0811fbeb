// The GPU back end beside the CUDA runtime: kinds of memory, stream order, graphs, threads, contexts and resets.
// Buffers have no padding, so that compute-sanitizer sees any access beyond them.
#include <cuda.h>
#include <dlfcn.h>
#include <malloc.h>
#include <oxpp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "check.h"

#define CUDA(call) CHECK((call) == cudaSuccess)

constexpr NppiSize SIZE{1021, 517};
constexpr int PIXELS = SIZE.width * SIZE.height, STEP = SIZE.width * sizeof(float);

__global__ void fill(float* values, int count, float value) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = value;
}

struct Buffer {
    float* data;
    int count;

    explicit Buffer(int count = PIXELS) : count(count) { CUDA(cudaMalloc(&data, count * sizeof(float))); }
    Buffer(const Buffer&) = delete;
    ~Buffer() { CUDA(cudaFree(data)); }

    // One block, so that it is slow and anything that does not wait for it is caught.
    void set(float value, cudaStream_t stream) { fill<<<1, 256, 0, stream>>>(data, count, value); }

    bool is_all(float value, cudaStream_t stream) const {
        std::vector<float> values(count);
        CUDA(cudaMemcpyAsync(values.data(), data, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
        CUDA(cudaStreamSynchronize(stream));
        return values == std::vector<float>(count, value);
    }
};

NppStreamContext in(cudaStream_t stream) {
    NppStreamContext context{};
    context.hStream = stream;
    return context;
}

cudaStream_t new_stream() {
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

// Calls that each need the one before. From 3 and taps of `weight`, `b` ends as 3 * weight * count.
void chain(Buffer& a, Buffer& b, Buffer& taps, float weight, cudaStream_t stream) {
    a.set(3, stream);
    taps.set(weight, stream);
    CHECK(nppiSqr_32f_C1IR_Ctx(a.data, STEP, SIZE, in(stream)) == NPP_SUCCESS);
    CHECK(nppiFilterGaussAdvancedBorder_32f_C1R_Ctx(a.data, STEP, SIZE, {0, 0}, b.data, STEP, SIZE, taps.count, taps.data, NPP_BORDER_WRAP, in(stream)) == NPP_SUCCESS);
    CHECK(nppiSqrt_32f_C1IR_Ctx(b.data, STEP, SIZE, in(stream)) == NPP_SUCCESS);
}

void test_order(cudaStream_t stream, float weight = 2) {
    Buffer a, b, taps(5);
    for (int round = 1; round <= 3; ++round) chain(a, b, taps, weight * round, stream);
    CHECK(b.is_all(3 * 3 * weight * 5, stream));
}

template <class Work>
cudaGraphExec_t capture(cudaStream_t stream, Work work) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return executable;
}

// 301 taps take two passes, through scratch memory.
void test_graph(int tap_count) {
    Buffer a, b, taps(tap_count);
    const cudaStream_t stream = new_stream();
    const cudaGraphExec_t executable = capture(stream, [&] { chain(a, b, taps, 2, stream); });
    for (int replay = 0; replay < 2; ++replay) {
        b.set(-1, stream);
        CUDA(cudaGraphLaunch(executable, stream));
        CHECK(b.is_all(3 * 2 * tap_count, stream));
    }
    CUDA(cudaGraphExecDestroy(executable));
}

// Each copy of a graph runs while a rival does, so scratch memory that was given back too soon shows.
void test_copies_of_a_graph() {
    Buffer a, b, taps(301), rival_a, rival_b, rival_taps(301);
    const cudaStream_t stream = new_stream(), rival_stream = new_stream();
    cudaGraph_t graph, clone, parent;
    cudaGraphNode_t child;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    chain(a, b, taps, 2, stream);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphClone(&clone, graph));
    CUDA(cudaGraphCreate(&parent, 0));
    CUDA(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
    std::vector<cudaGraphExec_t> copies;
    for (cudaGraph_t each : {graph, graph, clone, parent}) CUDA(cudaGraphInstantiate(&copies.emplace_back(), each, 0));
    for (cudaGraph_t each : {graph, clone, parent}) CUDA(cudaGraphDestroy(each));

    for (cudaGraphExec_t copy : copies) {
        const cudaGraphExec_t rival = capture(rival_stream, [&] { chain(rival_a, rival_b, rival_taps, 4, rival_stream); });
        b.set(-1, stream);
        CUDA(cudaGraphLaunch(copy, stream));
        CUDA(cudaGraphLaunch(rival, rival_stream));
        CHECK(b.is_all(3 * 2 * 301, stream) && rival_b.is_all(3 * 4 * 301, rival_stream));
        CUDA(cudaGraphExecDestroy(copy));
        CUDA(cudaGraphExecDestroy(rival));
    }
}

// A global capture forbids most allocations on every thread.
void test_beside_a_capture() {
    Buffer a, b, taps(301), captured;
    const cudaStream_t stream = new_stream(), capturing = new_stream();
    const cudaGraphExec_t graph = capture(capturing, [&] {
        captured.set(5, capturing);
        std::thread([&] { chain(a, b, taps, 2, stream); }).join();
    });
    CUDA(cudaGraphLaunch(graph, capturing));
    CHECK(b.is_all(3 * 2 * 301, stream) && captured.is_all(5, capturing));
    CUDA(cudaGraphExecDestroy(graph));
}

// cuFFT's plans and cuBLAS's handles belong to a context, so this runs once in each. They are made during captures.
void test_toolkit_libraries() {
    constexpr int side = 64;
    Buffer a(side * side), b(side * side), spectrum(side * (side + 2)), captured;
    const OxppImage first{a.data, 4 * side, side, side, OXPP_ELEMENT_F32, OXPP_CHANNELS_C1};
    const OxppImage second{b.data, 4 * side, side, side, OXPP_ELEMENT_F32, OXPP_CHANNELS_C1};
    const OxppImage half{spectrum.data, 4 * side + 8, side / 2 + 1, side, OXPP_ELEMENT_COMPLEX_F32, OXPP_CHANNELS_C1};
    OxppDftSettings back = oxppDftDefaults();
    back.inverse = true, back.scale = 1.0f / (side * side);
    const cudaStream_t stream = new_stream(), capturing = new_stream();
    const auto work = [&](float value, cudaStream_t stream) {
        a.set(value, stream);
        CHECK(!oxppGemm(&first, &first, &first, &second, nullptr, stream));
        CHECK(!oxppDft(&second, &half, nullptr, stream) && !oxppDft(&half, &second, &back, stream));
    };
    cudaStream_t blocking;
    CUDA(cudaStreamCreate(&blocking));
    CUDA(cudaGraphExecDestroy(capture(blocking, [&] { CHECK(oxppDft(&second, &half, nullptr, stream) == NPP_INVALID_DEVICE_POINTER_ERROR); })));
    const cudaGraphExec_t rival = capture(capturing, [&] {
        captured.set(5, capturing);
        CHECK(!oxppGemm(&first, &first, nullptr, &second, nullptr, capturing));
        CHECK(oxppDft(&second, &half, nullptr, capturing) == NPP_INVALID_DEVICE_POINTER_ERROR);
        std::thread([&] { work(1, stream); }).join();
    });
    CHECK(b.is_all(side + 1, stream));
    const cudaGraphExec_t graph = capture(capturing, [&] { work(2, capturing); });
    for (cudaGraphExec_t each : {rival, graph, graph}) CUDA(cudaGraphLaunch(each, stream));
    CHECK(b.is_all(4 * side + 2, stream) && captured.is_all(5, stream));
    for (cudaGraphExec_t each : {rival, graph}) CUDA(cudaGraphExecDestroy(each));
}

// A device constant is read when the kernel runs: not when it is queued, and not when it is captured.
void test_device_constant() {
    Buffer image, constant(1);
    const cudaStream_t stream = new_stream();
    const auto work = [&] {
        CHECK(nppiAddC_32f_C1IR_Ctx(1, constant.data, 4, {1, 1}, in(stream)) == NPP_SUCCESS);
        CHECK(nppiMulDeviceC_32f_C1IR_Ctx(constant.data, image.data, STEP, SIZE, in(stream)) == NPP_SUCCESS);
    };
    image.set(1, stream);
    constant.set(1, stream);
    work();
    work();
    CHECK(image.is_all(2 * 3, stream));

    const cudaGraphExec_t graph = capture(stream, work);
    for (int replay = 0; replay < 2; ++replay) CUDA(cudaGraphLaunch(graph, stream));
    constant.set(9, stream);
    CUDA(cudaGraphLaunch(graph, stream));
    CHECK(image.is_all(2 * 3 * 4 * 5 * 10, stream));
    CUDA(cudaGraphExecDestroy(graph));

    const float* on_device = constant.data;
    CHECK(nppiAddC_32f_C3IR_Ctx(on_device, image.data, 12, {1, 1}, {}) == NPP_INVALID_HOST_POINTER_ERROR);
}

void test_threads() {
    std::vector<std::thread> threads;
    for (int i = 1; i <= 32; ++i) threads.emplace_back([i] { test_order(i % 2 ? new_stream() : cudaStreamPerThread, i); });
    for (std::thread& thread : threads) thread.join();

    // oxpp's is the first CUDA call of these threads, so they have no context yet.
    Buffer image;
    for (cudaStream_t stream : {cudaStream_t{}, new_stream()}) {
        image.set(5, stream);
        std::thread([&] { CHECK(!nppiSqr_32f_C1IR_Ctx(image.data, STEP, SIZE, in(stream)) && !oxppSynchronize(in(stream))); }).join();
        CHECK(image.is_all(25, stream));
    }
}

void test_kinds_of_memory() {
    float *managed, *pinned, host[4] = {1, 2, 3, 4};
    Buffer device(4);
    CUDA(cudaMallocManaged(&managed, sizeof host));
    CUDA(cudaMallocHost(&pinned, sizeof host));
    memcpy(managed, host, sizeof host);
    CHECK(nppiSqr_32f_C1R_Ctx(managed, 16, device.data, 16, {4, 1}, {}) == NPP_SUCCESS);
    CHECK(nppiSqr_32f_C1R_Ctx(device.data, 16, pinned, 16, {4, 1}, {}) == NPP_SUCCESS);
    CHECK(oxppSynchronize({}) == NPP_SUCCESS && pinned[2] == 81);

    CHECK(nppiSqr_32f_C1R_Ctx(pinned, 16, host, 16, {4, 1}, {}) == NPP_INVALID_DEVICE_POINTER_ERROR && host[3] == 4);
    CHECK(!strcmp(oxppGetLastErrorMessage(), "nppiSqr_32f_C1R_Ctx: pDst: it is ordinary host memory, but pSrc is GPU memory"));
    CHECK(nppiFilterRow_32f_C1R_Ctx(managed, 16, pinned, 16, {4, 1}, host, 1, 0, {}) == NPP_INVALID_DEVICE_POINTER_ERROR);
    CHECK(nppiSqr_32f_C1IR_Ctx(host, 16, {4, 1}, {}) == NPP_SUCCESS && host[3] == 16);

    // Each side can free the other's.
    int step;
    CHECK(oxppFree2D(managed) == NPP_SUCCESS && oxppFree2D(pinned) == NPP_SUCCESS);
    CUDA(cudaFree(nppiMalloc_8u_C1(100, 100, &step)));
}

// Rows that start and end at every alignment, at the very ends of their allocations.
void test_footprint() {
    for (int width = 1; width < 600; width += width < 40 ? 1 : 37) {
        Npp8u *src, *dst;
        Buffer taps(9);
        taps.set(0.1f, nullptr);
        const int row = 3 * width;
        CUDA(cudaMalloc(&src, 3 * row));
        CUDA(cudaMalloc(&dst, 3 * row));
        CUDA(cudaMemset(src, 9, 3 * row));
        CHECK(nppiSqrt_8u_C3RSfs_Ctx(src + row, row, dst, row, {width, 2}, 0, {}) == NPP_SUCCESS);
        CHECK(nppiSqrt_8u_C3RSfs_Ctx(src, row, dst + row, row, {width, 2}, 0, {}) == NPP_SUCCESS);
        CHECK(nppiFilterColumn32f_8u_C3R_Ctx(src + row, row, dst + 2 * row, row, {width, 1}, taps.data, 3, 1, {}) == NPP_SUCCESS);
        CHECK(nppiFilterGaussAdvancedBorder_8u_C3R_Ctx(src, row, {width, 3}, {0, 0}, dst, row, {width, 3}, 9, taps.data, NPP_BORDER_MIRROR, {}) == NPP_SUCCESS);
        if (width > 2) CHECK(nppiFilterGaussAdvanced_8u_C3R_Ctx(src + row + 3, row, dst, row, {width - 2, 1}, 3, taps.data, {}) == NPP_SUCCESS);
        CHECK(nppiCopy_8u_C3CR_Ctx(src + 2, row, dst + 2, row, {width, 3}, {}) == NPP_SUCCESS);
        CHECK(nppiCopy_8u_C3MR_Ctx(src, row, dst, row, {width, 3}, src + 2 * width, row, {}) == NPP_SUCCESS);
        CHECK(nppiCopySubpix_8u_C3R_Ctx(src, row, dst, row, {width, 3}, 0.5f, 0.5f, {}) == NPP_SUCCESS);
        CHECK(nppiCopyWrapBorder_8u_C3R_Ctx(src, row, {width, 3}, dst, row, {width, 3}, 1, 5, {}) == NPP_SUCCESS);
        CHECK(nppiTranspose_8u_C3R_Ctx(src, row, dst, 9, {width, 3}, {}) == NPP_SUCCESS);
        Npp8u* const planes[] = {dst, dst + row, dst + 2 * row};
        CHECK(nppiCopy_8u_C3P3R_Ctx(src, row, planes, width, {width, 3}, {}) == NPP_SUCCESS);
        CUDA(cudaFree(src));
        CUDA(cudaFree(dst));
    }
}

#define DRIVER(name, ...) CHECK(reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))(__VA_ARGS__) == CUDA_SUCCESS)

// A stream's context is used whichever is current, and the thread keeps the one that it had.
void test_callers_context() {
    CUcontext primary, own, current;
    CUresult cuCtxCreate_v2(CUcontext*, unsigned, CUdevice);
    DRIVER(cuCtxGetCurrent, &primary);
    DRIVER(cuCtxCreate_v2, &own, 0, 0);
    {
        test_order(nullptr);
        test_toolkit_libraries();
        Buffer image;
        const cudaStream_t stream = new_stream();
        image.set(5, stream);
        DRIVER(cuCtxSetCurrent, primary);
        CHECK(nppiSqr_32f_C1IR_Ctx(image.data, STEP, SIZE, in(stream)) == NPP_SUCCESS);
        DRIVER(cuCtxGetCurrent, &current);
        DRIVER(cuCtxSetCurrent, own);
        CHECK(current == primary && image.is_all(25, stream));
    }
    DRIVER(cuCtxDestroy_v2, own);
    DRIVER(cuCtxSetCurrent, primary);
    test_order(nullptr);
}

// The child cannot use CUDA, but it has the CPU.
void test_fork() {
    const pid_t child = fork();
    if (child == 0) {
        std::vector<float> host(PIXELS, 3);
        alarm(60);
        _exit(nppiSqr_32f_C1IR_Ctx(host.data(), STEP, SIZE, {}) != NPP_SUCCESS || host != std::vector<float>(PIXELS, 9));
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    test_order(nullptr);
}

// The pictures and the settings are copied as the call is made, so a graph outlives them.
void test_graph_of_preprocessing() {
    Buffer frame(16), tensor(50 * 3 * 8 * 8);
    const cudaStream_t stream = new_stream();
    const cudaGraphExec_t graph = capture(stream, [&] {
        const OxppPicture picture{{frame.data}, {8}, {8, 8}, OXPP_FORMAT_GRAY, {}, {}, {}};
        const OxppModelInput input{{8, 8}, OXPP_TENSOR_32F, OXPP_LAYOUT_PLANAR_RGB, OXPP_FIT_STRETCH, 0, OXPP_CONVENTION_PILLOW, NPPI_INTER_CUBIC, {2, 2, 2}, {}, {}};
        CHECK(oxppPreprocess_Ctx(std::vector(50, picture).data(), 50, tensor.data, &input, in(stream)) == NPP_SUCCESS);
    });
    for (int level : {7, 9}) {
        CUDA(cudaMemsetAsync(frame.data, level, 64, stream));
        CUDA(cudaGraphLaunch(graph, stream));
        CHECK(tensor.is_all(2 * level, stream));
    }
    CUDA(cudaGraphExecDestroy(graph));
}

// One call in a hundred allocates in stream order. A leak of one byte a call would pass the allowance.
void test_a_million_calls() {
    Buffer a(64), b(64), taps(301);
    const cudaStream_t stream = new_stream();
    const auto heap_after = [&](int calls) {
        for (int i = 0; i < calls; ++i) {
            if (i % 100) CHECK(!nppiSqr_32f_C1R_Ctx(a.data, 32, b.data, 32, {8, 8}, in(stream)));
            else CHECK(!nppiFilterGaussAdvancedBorder_32f_C1R_Ctx(a.data, 32, {8, 8}, {0, 0}, b.data, 32, {8, 8}, taps.count, taps.data, NPP_BORDER_WRAP, in(stream)));
        }
        CUDA(cudaStreamSynchronize(stream));
        return static_cast<long>(mallinfo2().uordblks);
    };
    const long before = heap_after(100'000);
    size_t free_before, free_after, total;
    CUDA(cudaMemGetInfo(&free_before, &total));
    CHECK(heap_after(1'000'000) - before < 500'000);
    // Graphs that come and go share their scratch memory.
    Buffer large_a, large_b;
    for (int i = 0; i < 200; ++i) CUDA(cudaGraphExecDestroy(capture(stream, [&] { chain(large_a, large_b, taps, 2, stream); })));
    CUDA(cudaMemGetInfo(&free_after, &total));
    CHECK(free_after + (64 << 20) > free_before);
}

// With `--brief`, it leaves out what a sanitizer cannot follow or would take hours over. `--brief --one-thread` is for
// racecheck, which loses track of launches that come from many threads at once.
int main(int argc, char** argv) {
    const auto has = [&](const char* option) { return std::any_of(argv + 1, argv + argc, [&](const char* given) { return !strcmp(given, option); }); };
    test_graph(5);  // first, so that the kernels load during a capture
    test_beside_a_capture();  // before any other scratch memory, so that the pool is made then
    test_graph(301);
    test_copies_of_a_graph();
    test_order(nullptr);
    test_order(new_stream());
    test_toolkit_libraries();
    test_device_constant();
    if (!has("--one-thread")) test_threads();
    test_kinds_of_memory();
    test_footprint();
    test_graph_of_preprocessing();
    test_callers_context();
    if (!has("--brief")) test_fork(), test_a_million_calls();

    // Programs reset the device before their images go out of scope.
    int step;
    Npp8u* const older = nppiMalloc_8u_C1(100, 100, &step);
    void* pinned;
    CHECK(older && oxppMalloc2D(&pinned, &step, 100, 100, 1, OXPP_MEMORY_PINNED) == NPP_SUCCESS);
    CUDA(cudaDeviceReset());
    CHECK(oxppFree2D(older) == NPP_SUCCESS && oxppFree2D(pinned) == NPP_SUCCESS);
    Npp8u* image = nppiMalloc_8u_C1(100, 100, &step);
    CHECK(image && nppiSqr_8u_C1IRSfs_Ctx(image, step, {100, 100}, 0, {}) == NPP_SUCCESS);
    nppiFree(image);
    test_order(new_stream());
    test_beside_a_capture();
    test_graph(301);
    test_toolkit_libraries();
    puts("streams: passed");
}
