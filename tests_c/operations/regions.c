/* oxpp.h's labelling and flood fill, each once on a row whose result is known. */
#include "rows.h"

#define BYTES(...) ROW(OXPP_ELEMENT_U8, Npp8u, __VA_ARGS__)
#define LABELS(...) ROW(OXPP_ELEMENT_U32, Npp32u, __VA_ARGS__)

/* Memory of the size that a query gives. */
static void *scratch(NppStatus (*query)(NppiSize, size_t *), size_t *bytes) {
    CHECK(query((NppiSize){5, 1}, bytes) == NPP_SUCCESS && *bytes > 0);
    return image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, (int)*bytes, 1, NULL)->data;
}

int main(void) {
    OxppImage *src = BYTES(7, 8, 0, 7, 7), *labels = LABELS(9, 9, 9, 9, 9), *count = LABELS(0);
    size_t bytes = 0;
    void *memory = scratch(oxppLabelScratchBytes, &bytes);
    GIVES(oxppLabel(BYTES(7, 7, 0, 7, 7), labels, memory, bytes, NULL, NULL), labels, Npp32u, 0, 0, 2, 3, 3);
    CHECK(oxppLabel(src, src, NULL, 0, NULL, NULL) == NPP_DATA_TYPE_ERROR);

    memory = scratch(oxppCompressLabelsScratchBytes, &bytes);
    GIVES(oxppCompressLabels(labels, count, memory, bytes, NULL, NULL), labels, Npp32u, 0, 0, 1, 2, 2);
    CHECK(holds(count, (Npp32u[]){3}));

    OxppFloodFillSettings settings = oxppFloodFillDefaults();
    OxppFilledRegion region;
    settings.high[0] = 1;
    settings.value[0] = 9;
    memory = scratch(oxppFloodFillScratchBytes, &bytes);
    GIVES(oxppFloodFill(src, &region, memory, bytes, &settings, NULL), src, Npp8u, 9, 9, 0, 7, 7);
    CHECK(region.pixels == 2 && region.seed_value[0] == 7);
    return 0;
}
