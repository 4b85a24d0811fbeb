/* Defocuses a photograph: it blurs in linear light, so that highlights bloom as they do in a lens.
 * The same code runs on the GPU if there is one, and on the CPU if not. It needs no CUDA header.
 *
 * usage: demo IN.ppm OUT.ppm      (`cargo xtask demo` builds it and converts from PNG or JPEG) */
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <math.h>
#include <oxpp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { TAPS = 17, RUNS = 20 };

/* The NPP functions that do the work, by pointer so that NVIDIA's can be timed too. */
typedef struct {
    __typeof__(nppiConvert_8u32f_C3R_Ctx) *to_float;
    __typeof__(nppiSqr_32f_C3IR_Ctx) *square;
    __typeof__(nppiFilterGaussAdvancedBorder_32f_C3R_Ctx) *blur;
    __typeof__(nppiSqrt_32f_C3IR_Ctx) *root;
    __typeof__(nppiConvert_32f8u_C3R_Ctx) *to_bytes;
} Library;

typedef struct {
    NppiSize size;
    Npp8u *photo, *result;
    Npp32f *sharp, *soft, *taps;
    int byte_step, float_step;
} Images;

static const NppStreamContext default_stream = {0};

static void check(NppStatus status) {
    if (status < 0) {
        fprintf(stderr, "status %d: %s\n", status, oxppGetLastErrorMessage());
        exit(1);
    }
}

static void defocus(const Library *npp, const Images *im) {
    const NppiPoint origin = {0, 0};
    check(npp->to_float(im->photo, im->byte_step, im->sharp, im->float_step, im->size, default_stream));
    check(npp->square(im->sharp, im->float_step, im->size, default_stream));
    check(npp->blur(im->sharp, im->float_step, im->size, origin, im->soft, im->float_step, im->size, TAPS, im->taps,
                    NPP_BORDER_REPLICATE, default_stream));
    check(npp->root(im->soft, im->float_step, im->size, default_stream));
    check(npp->to_bytes(im->soft, im->float_step, im->result, im->byte_step, im->size, NPP_RND_NEAR, default_stream));
}

static double now_ms(void) {
    struct timespec now;
    check(oxppSynchronize(default_stream));
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

static double time_ms(const Library *npp, const Images *images) {
    defocus(npp, images);
    const double start = now_ms();
    for (int run = 0; run < RUNS; ++run) defocus(npp, images);
    return (now_ms() - start) / RUNS;
}

static int find(void *function, const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY), *address = handle ? dlsym(handle, name) : NULL;
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static int find_nvidias(Library *npp) {
    return find(&npp->to_float, "libnppidei.so.13", "nppiConvert_8u32f_C3R_Ctx") &&
           find(&npp->square, "libnppial.so.13", "nppiSqr_32f_C3IR_Ctx") &&
           find(&npp->blur, "libnppif.so.13", "nppiFilterGaussAdvancedBorder_32f_C3R_Ctx") &&
           find(&npp->root, "libnppial.so.13", "nppiSqrt_32f_C3IR_Ctx") &&
           find(&npp->to_bytes, "libnppidei.so.13", "nppiConvert_32f8u_C3R_Ctx");
}

static Npp32f *gaussian_taps(void) {
    float taps[TAPS], sum = 0;
    for (int i = 0; i < TAPS; ++i) sum += taps[i] = expf(-0.5f * powf((i - TAPS / 2) / (TAPS / 5.0f), 2));
    for (int i = 0; i < TAPS; ++i) taps[i] /= sum;
    int step;
    Npp32f *table = nppiMalloc_32f_C1(TAPS, 1, &step);
    check(table ? oxppCopy2D(taps, sizeof taps, table, step, sizeof taps, 1, default_stream) : NPP_ERROR);
    return table;
}

int main(int argc, char **argv) {
    Images im;
    FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!in || fscanf(in, "P6 %6d %6d 255%*c", &im.size.width, &im.size.height) != 2) {
        fprintf(stderr, "usage: demo IN.ppm OUT.ppm\n");
        return 1;
    }
    const int width = im.size.width, height = im.size.height, row = 3 * width;
    im.photo = nppiMalloc_8u_C3(width, height, &im.byte_step);
    im.result = nppiMalloc_8u_C3(width, height, &im.byte_step);
    im.sharp = nppiMalloc_32f_C3(width, height, &im.float_step);
    im.soft = nppiMalloc_32f_C3(width, height, &im.float_step);
    check(im.photo && im.result && im.sharp && im.soft ? NPP_SUCCESS : NPP_MEMORY_ALLOCATION_ERR);
    im.taps = gaussian_taps();

    /* The photograph goes on the left of this picture, and the result on the right. */
    Npp8u *picture = malloc((size_t)2 * row * height);
    for (int y = 0; y < height; ++y) {
        if (!picture || fread(picture + (size_t)2 * row * y, row, 1, in) != 1) {
            fprintf(stderr, "cannot read %s\n", argv[1]);
            return 1;
        }
    }
    fclose(in);
    check(oxppCopy2D(picture, 2 * row, im.photo, im.byte_step, row, height, default_stream));

    const int on_gpu = oxppGetDefaultMemory() == OXPP_MEMORY_DEVICE;
    const char *levels[] = {"baseline SIMD", "AVX2", "AVX-512"};
    if (on_gpu) printf("device: %s\n", oxppGetGpuName());
    else printf("device: CPU, %s, %d threads\n", levels[oxppGetCpuLevel()], oxppGetNumThreads());

    Library nvidia, ours = {nppiConvert_8u32f_C3R_Ctx, nppiSqr_32f_C3IR_Ctx, nppiFilterGaussAdvancedBorder_32f_C3R_Ctx,
                            nppiSqrt_32f_C3IR_Ctx, nppiConvert_32f8u_C3R_Ctx};
    const double our_ms = time_ms(&ours, &im);
    check(oxppCopy2D(im.result, im.byte_step, picture + row, 2 * row, row, height, default_stream));
    printf("oxpp: %.3f ms for five calls on %dx%d RGB\n", our_ms, width, height);
    if (on_gpu && find_nvidias(&nvidia)) {
        const double their_ms = time_ms(&nvidia, &im);
        printf("NPP:  %.3f ms, %.1f times as long\n", their_ms, their_ms / our_ms);
    }

    FILE *out = fopen(argv[2], "wb");
    if (!out || fprintf(out, "P6\n%d %d\n255\n", 2 * width, height) < 0 ||
        fwrite(picture, 2 * row, height, out) != (size_t)height || fclose(out) != 0) {
        fprintf(stderr, "cannot write %s\n", argv[2]);
        return 1;
    }
    free(picture);
    void *allocations[] = {im.photo, im.result, im.sharp, im.soft, im.taps};
    for (size_t i = 0; i < sizeof allocations / sizeof *allocations; ++i) nppiFree(allocations[i]);
    return 0;
}
