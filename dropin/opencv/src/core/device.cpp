// The devices. Without a GPU there is one, which stands for the CPU.
#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>

#include "../call.hpp"

namespace cv::cuda {

using namespace bridge;

static void require_device(int device) {
    CV_Check(device, 0 <= device && device < getCudaEnabledDeviceCount(), "there is no such device");
}

int getCudaEnabledDeviceCount() {
    int count = 1;
    // OpenCV gives -1 for a driver that cannot be used.
    return has_gpu() && oxppGetDeviceCount(&count) < 0 ? -1 : count;
}

void setDevice(int device) { has_gpu() ? check(oxppSetDevice(device)) : require_device(device); }

int getDevice() {
    int device = 0;
    if (has_gpu()) check(oxppGetDevice(&device));
    return device;
}

void resetDevice() {
    if (has_gpu()) check(oxppResetDevice());
}

// Every build of oxpp runs on compute capability 7.5 and all later ones.
static bool is_served(int major, int minor) { return major * 10 + minor >= 75; }

bool deviceSupports(FeatureSet features) { return DeviceInfo().supports(features); }

bool TargetArchs::builtWith(FeatureSet) { return true; }
bool TargetArchs::hasPtx(int major, int minor) { return major == 7 && minor == 5; }
bool TargetArchs::hasBin(int major, int minor) { return is_served(major, minor); }
bool TargetArchs::hasEqualOrLessPtx(int major, int minor) { return is_served(major, minor); }
bool TargetArchs::hasEqualOrGreaterPtx(int major, int minor) { return major * 10 + minor <= 75; }
bool TargetArchs::hasEqualOrGreaterBin(int, int) { return true; }

// `number` is a cudaDeviceAttr.
static int attribute(int device, int number, int on_cpu) {
    has_gpu() ? check(oxppGetDeviceAttribute(device, number, &on_cpu)) : require_device(device);
    return on_cpu;
}

// The attributes of several axes have consecutive numbers.
template <int axes>
static Vec<int, axes> attributes(int device, int first, Vec<int, axes> on_cpu = {}) {
    for (int axis = 0; axis < axes; ++axis) on_cpu[axis] = attribute(device, first + axis, on_cpu[axis]);
    return on_cpu;
}

const char* DeviceInfo::name() const {
    require_device(device_id_);
    if (!has_gpu()) return "CPU (oxpp)";
    // A name must outlive this object.
    static std::mutex mutex;
    static std::map<int, char[256]> names;
    const std::lock_guard lock(mutex);
    auto& name = names[device_id_];
    if (!name[0]) check(oxppGetDeviceName(device_id_, &name));
    return name;
}

void DeviceInfo::queryMemory(size_t& total, size_t& free) const {
    if (has_gpu()) return check(oxppGetDeviceMemory(device_id_, &free, &total));
    require_device(device_id_);
    total = size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    free = size_t(sysconf(_SC_AVPHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

// The CPU answers as the oldest GPU that oxpp serves, with a multiprocessor for each thread, and without textures.
size_t DeviceInfo::totalGlobalMem() const { return totalMemory(); }
bool DeviceInfo::isCompatible() const { return is_served(majorVersion(), minorVersion()); }
int DeviceInfo::majorVersion() const { return attribute(device_id_, 75, 7); }
int DeviceInfo::minorVersion() const { return attribute(device_id_, 76, 5); }
int DeviceInfo::multiProcessorCount() const { return attribute(device_id_, 16, oxppGetNumThreads()); }
int DeviceInfo::maxThreadsPerBlock() const { return attribute(device_id_, 1, 1024); }
int DeviceInfo::maxThreadsPerMultiProcessor() const { return attribute(device_id_, 39, 1024); }
Vec3i DeviceInfo::maxThreadsDim() const { return attributes<3>(device_id_, 2, {1024, 1024, 64}); }
Vec3i DeviceInfo::maxGridSize() const { return attributes<3>(device_id_, 5, {INT_MAX, 65535, 65535}); }
size_t DeviceInfo::sharedMemPerBlock() const { return attribute(device_id_, 8, 48 << 10); }
size_t DeviceInfo::totalConstMem() const { return attribute(device_id_, 9, 64 << 10); }
int DeviceInfo::warpSize() const { return attribute(device_id_, 10, 32); }
size_t DeviceInfo::memPitch() const { return attribute(device_id_, 11, INT_MAX); }
int DeviceInfo::regsPerBlock() const { return attribute(device_id_, 12, 64 << 10); }
int DeviceInfo::clockRate() const { return attribute(device_id_, 13, 0); }
size_t DeviceInfo::textureAlignment() const { return attribute(device_id_, 14, 64); }
size_t DeviceInfo::texturePitchAlignment() const { return attribute(device_id_, 51, 64); }
size_t DeviceInfo::surfaceAlignment() const { return attribute(device_id_, 30, 64); }
bool DeviceInfo::kernelExecTimeoutEnabled() const { return attribute(device_id_, 17, 0); }
bool DeviceInfo::integrated() const { return attribute(device_id_, 18, 1); }
bool DeviceInfo::canMapHostMemory() const { return attribute(device_id_, 19, 1); }
DeviceInfo::ComputeMode DeviceInfo::computeMode() const { return ComputeMode(attribute(device_id_, 20, 0)); }
bool DeviceInfo::concurrentKernels() const { return attribute(device_id_, 31, 0); }
bool DeviceInfo::ECCEnabled() const { return attribute(device_id_, 32, 0); }
int DeviceInfo::pciBusID() const { return attribute(device_id_, 33, 0); }
int DeviceInfo::pciDeviceID() const { return attribute(device_id_, 34, 0); }
int DeviceInfo::pciDomainID() const { return attribute(device_id_, 50, 0); }
bool DeviceInfo::tccDriver() const { return attribute(device_id_, 35, 0); }
int DeviceInfo::memoryClockRate() const { return attribute(device_id_, 36, 0); }
int DeviceInfo::memoryBusWidth() const { return attribute(device_id_, 37, 0); }
int DeviceInfo::l2CacheSize() const { return attribute(device_id_, 38, 0); }
int DeviceInfo::asyncEngineCount() const { return attribute(device_id_, 40, 0); }
bool DeviceInfo::unifiedAddressing() const { return attribute(device_id_, 41, 1); }
int DeviceInfo::maxTexture1D() const { return attribute(device_id_, 21, 0); }
int DeviceInfo::maxTexture1DMipmap() const { return attribute(device_id_, 77, 0); }
int DeviceInfo::maxTexture1DLinear() const { return attribute(device_id_, 69, 0); }
Vec2i DeviceInfo::maxTexture1DLayered() const { return attributes<2>(device_id_, 42); }
Vec2i DeviceInfo::maxTexture2D() const { return attributes<2>(device_id_, 22); }
Vec2i DeviceInfo::maxTexture2DMipmap() const { return attributes<2>(device_id_, 73); }
Vec3i DeviceInfo::maxTexture2DLinear() const { return attributes<3>(device_id_, 70); }
Vec2i DeviceInfo::maxTexture2DGather() const { return attributes<2>(device_id_, 45); }
Vec3i DeviceInfo::maxTexture2DLayered() const { return attributes<3>(device_id_, 27); }
Vec3i DeviceInfo::maxTexture3D() const { return attributes<3>(device_id_, 24); }
int DeviceInfo::maxTextureCubemap() const { return attribute(device_id_, 52, 0); }
Vec2i DeviceInfo::maxTextureCubemapLayered() const { return attributes<2>(device_id_, 53); }
int DeviceInfo::maxSurface1D() const { return attribute(device_id_, 55, 0); }
Vec2i DeviceInfo::maxSurface1DLayered() const { return attributes<2>(device_id_, 61); }
Vec2i DeviceInfo::maxSurface2D() const { return attributes<2>(device_id_, 56); }
Vec3i DeviceInfo::maxSurface2DLayered() const { return attributes<3>(device_id_, 63); }
Vec3i DeviceInfo::maxSurface3D() const { return attributes<3>(device_id_, 58); }
int DeviceInfo::maxSurfaceCubemap() const { return attribute(device_id_, 66, 0); }
Vec2i DeviceInfo::maxSurfaceCubemapLayered() const { return attributes<2>(device_id_, 67); }

void printShortCudaDeviceInfo(int device) {
    const int count = getCudaEnabledDeviceCount();
    const bool is_one = 0 <= device && device < count;
    for (int number = is_one ? device : 0; number < (is_one ? device + 1 : count); ++number) {
        const DeviceInfo info(number);
        std::printf("Device %d: \"%s\", %zu MiB, compute capability %d.%d, %d multiprocessors, oxpp %s\n", number,
                    info.name(), info.totalMemory() >> 20, info.majorVersion(), info.minorVersion(),
                    info.multiProcessorCount(), oxppGetVersion());
    }
    std::fflush(stdout);
}

void printCudaDeviceInfo(int device) { printShortCudaDeviceInfo(device); }

}  // namespace cv::cuda
