// Each loop at extreme sizes: right, in proportionate time, and with little memory of its own.
// usage: extremes [--gpu] [OPERATION...]
#include <string>

#include "operations.hpp"

enum class Largest { millions, beyond_4_gib };

struct Operation {
    const char *name;
    void (*run)(Trial &);
    // Of its widest image, which is the one that passes 4 GiB.
    int pixel_bytes;
    Largest largest = Largest::beyond_4_gib;
    // With 2 GiB from row to row on a GPU, where the gaps take memory too.
    NppiSize distant_on_gpu{150, 3};
};

constexpr Operation OPERATIONS[] = {
    {"map", operations::map, 1},
    {"fused", operations::fused, 1},
    {"separable", operations::separable, 1},
    {"convolution", operations::convolution, 1},
    {"box", operations::box, 1},
    {"small-median", operations::median<3, 3>, 1},
    // The larger sizes would take minutes.
    {"large-median", operations::median<17, 5>, 1, Largest::millions},
    {"morphology", operations::morphology, 1},
    // Its output has a row for each column.
    {"transpose", operations::transpose, 1, Largest::beyond_4_gib, {7, 3}},
    {"mirror", operations::mirror, 1},
    {"colour-frame", operations::colour_frame, 4},
    {"enlarge", operations::enlarge, 1},
    {"shrink", operations::shrink, 1},
    {"as-opencv", operations::halve_as<OXPP_CONVENTION_OPENCV, NPPI_INTER_LINEAR>, 1},
    {"as-pillow", operations::halve_as<OXPP_CONVENTION_PILLOW, NPPI_INTER_SUPER>, 1},
    {"warp", operations::warp, 4},
    {"remap", operations::remap, 4},
    {"sum", operations::sum, 1},
    {"maximum", operations::place_of_maximum, 1},
    {"histogram", operations::histogram, 1},
    {"integral", operations::integral, 4},
};

constexpr int MILLIONS = 2'000'003;
// Just over 2^32 pixels, in rows of whole pages so that they can be contiguous.
constexpr NppiSize HUGE_SIZE{17 * 4096, 61'800};
// Ten times the pixels take 100 times as long in a quadratic loop, and about 15 where rows outgrow a cache.
constexpr double SLOWEST_TENFOLD = 35;
constexpr int ATTEMPTS = 5;
// For each thread. An image's worth would exceed it many times at the larger sizes.
constexpr long HEAP_BASE = 256 << 10, HEAP_PER_ROW_OR_COLUMN = 32;

// Leaves the size on the line, so that a failure shows where it was.
const Trial &checked(const Operation &operation, Trial &&trial) {
    printf(" %dx%d", trial.size.width, trial.size.height);
    fflush(stdout);
    operation.run(trial);
    const long allowed = Trial::THREADS * (HEAP_BASE + HEAP_PER_ROW_OR_COLUMN * (trial.size.width + trial.size.height));
    if (trial.heap_bytes > allowed) fprintf(stderr, "it took %ld bytes, and may take %ld\n", trial.heap_bytes, allowed);
    CHECK(trial.heap_bytes <= allowed);
    return trial;
}

// Noise only ever adds time, so a slow attempt is tried again.
void check_tenfold(const Operation &operation, NppiSize small, NppiSize large) {
    const double base = checked(operation, {small, Storage::tight, 2}).seconds;
    for (int attempt = 1;; ++attempt) {
        const double ratio = checked(operation, {large, Storage::tight, attempt}).seconds / base;
        printf(" (%.0f times as long)", ratio);
        if (ratio <= SLOWEST_TENFOLD) return;
        CHECK(attempt < ATTEMPTS);
    }
}

void check(const Operation &operation) {
    printf("%-12s", operation.name);
    checked(operation, {{1, 1}, Storage::tight});
    checked(operation, {Trial::on_gpu ? operation.distant_on_gpu : NppiSize{150, 70}, Storage::distant_rows});
    check_tenfold(operation, {3, MILLIONS / 10}, {3, MILLIONS});
    check_tenfold(operation, {MILLIONS / 10, 3}, {MILLIONS, 3});
    if (operation.largest == Largest::beyond_4_gib) {
        check_tenfold(operation, {3840, 2160}, {12143, 6831});
        const NppiSize size{HUGE_SIZE.width, HUGE_SIZE.height / operation.pixel_bytes};
        printf(" (%ld kB of heap)", checked(operation, {size, Storage::shared_bands}).heap_bytes / 1000);
    }
    puts("");
}

int main(int argc, char **argv) {
    // Otherwise only large buffers would be fresh pages in every call, and be timed with their faults.
    CHECK(mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, INT_MAX));
    // The count must see what the library allocates.
    void *image;
    int step;
    CHECK(heap::peak_during([&] { oxppMalloc2D(&image, &step, 1000, 1000, 1, OXPP_MEMORY_HOST); }) >= 1000 * 1000);
    CHECK(oxppFree2D(image) == NPP_SUCCESS);

    Trial::on_gpu = argc > 1 && !strcmp(argv[1], "--gpu");
    const std::vector<std::string> names(argv + 1 + Trial::on_gpu, argv + argc);
    size_t checks = 0;
    for (const Operation &operation : OPERATIONS) {
        if (!names.empty() && !std::count(names.begin(), names.end(), operation.name)) continue;
        check(operation);
        ++checks;
    }
    CHECK(checks >= names.size());
    return 0;
}
