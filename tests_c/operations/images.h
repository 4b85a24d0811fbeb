/* Small images in the default memory, for the tests of oxpp.h's operations. They are never freed. */
#ifndef OXPP_TEST_IMAGES_H
#define OXPP_TEST_IMAGES_H

#include <oxpp.h>
#include <stdlib.h>
#include <string.h>

#include "../check.h"

static inline int pixel_bytes(OxppElement element, OxppChannels channels) {
    static const int element_bytes[] = {0, 1, 1, 2, 2, 4, 4, 8, 2, 2, 4, 8, 4, 8, 8};
    return element_bytes[element] * (channels == OXPP_CHANNELS_AC4 ? 4 : (int)channels);
}

/* An image of `values` in tight rows, or with NULL of zeros. */
static inline OxppImage *image(OxppElement element, OxppChannels channels, int width, int height, const void *values) {
    const NppStreamContext context = {0};
    const int row_bytes = width * pixel_bytes(element, channels);
    OxppImage *made = malloc(sizeof *made);
    void *zeros = calloc(height, row_bytes);
    *made = (OxppImage){NULL, 0, width, height, element, channels};
    CHECK(oxppMalloc2D(&made->data, &made->step, width, height, pixel_bytes(element, channels), OXPP_MEMORY_AUTO) == 0);
    CHECK(oxppCopy2D(values ? values : zeros, row_bytes, made->data, made->step, row_bytes, height, context) == 0);
    free(zeros);
    return made;
}

/* Copies it into tight rows. */
static inline void download(const OxppImage *from, void *values) {
    const NppStreamContext context = {0};
    const int row_bytes = from->width * pixel_bytes(from->element, from->channels);
    CHECK(oxppCopy2D(from->data, from->step, values, row_bytes, row_bytes, from->height, context) == 0);
}

/* Whether it has exactly these values. */
static inline int holds(const OxppImage *got, const void *values) {
    const size_t bytes = (size_t)got->width * got->height * pixel_bytes(got->element, got->channels);
    void *copy = malloc(bytes);
    download(got, copy);
    const int same = memcmp(copy, values, bytes) == 0;
    free(copy);
    return same;
}

#endif
