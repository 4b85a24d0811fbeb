// A program that knows only the stock OpenCV, and has loaded it before its plugin.
#include <dlfcn.h>

#include <opencv2/core/cuda.hpp>

int main(int, char** arguments) {
    void* const plugin = dlopen(arguments[1], RTLD_LAZY);
    if (!plugin || cv::cuda::getCudaEnabledDeviceCount() != 0) return 1;
    return reinterpret_cast<int (*)()>(dlsym(plugin, "use_cv_cuda"))();
}
