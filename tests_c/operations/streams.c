/* Streams and events, and what every function for any type does with its descriptors. */
#include "images.h"

static int says(const char *part) { return strstr(oxppGetLastErrorMessage(), part) != NULL; }

static void events_order_and_time_streams(void) {
    enum { SIDE = 2000 };
    OxppImage *sum = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, SIDE, SIDE, NULL);
    OxppImage *copy = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C1, SIDE, SIDE, NULL);
    const Npp64f one = 1;
    cudaStream_t first, second;
    OxppEvent *start, *end;
    Npp32f milliseconds = -1;
    CHECK(!oxppStreamCreate(&first) && !oxppStreamCreate(&second) && !oxppEventCreate(&start) && !oxppEventCreate(&end));
    CHECK(oxppGetDefaultMemory() == OXPP_MEMORY_HOST ? !first && !second : first && second && first != second);
    CHECK(!oxppEventSynchronize(end) && oxppEventElapsedTime(&milliseconds, start, end) == NPP_BAD_ARGUMENT_ERROR);
    CHECK(says("recorded") && milliseconds == -1);

    CHECK(!oxppEventRecord(start, first));
    for (int i = 0; i < 200; ++i) CHECK(!oxppAdd(sum, NULL, &one, sum, NULL, first));
    CHECK(!oxppEventRecord(end, first) && !oxppStreamWaitEvent(second, end));
    CHECK(!oxppCopy(sum, copy, second) && !oxppStreamSynchronize(second));
    static Npp8u want[SIDE * SIDE];
    CHECK(holds(copy, memset(want, 200, sizeof want)));
    CHECK(!oxppEventElapsedTime(&milliseconds, start, end) && milliseconds > 0.1f && milliseconds < 6e4f);
    CHECK(!oxppEventElapsedTime(&milliseconds, end, end) && milliseconds == 0);

    CHECK(oxppEventRecord(NULL, first) == NPP_NULL_POINTER_ERROR && says("hEvent"));
    CHECK(oxppStreamCreate(NULL) == NPP_NULL_POINTER_ERROR && oxppEventCreate(NULL) == NPP_NULL_POINTER_ERROR);
    CHECK(!oxppEventDestroy(start) && !oxppEventDestroy(end) && !oxppEventDestroy(NULL));
    CHECK(!oxppStreamDestroy(first) && !oxppStreamDestroy(second) && !oxppStreamDestroy(NULL));
}

static void bad_descriptors_are_refused(void) {
    const Npp16s values[] = {-1, -2, -3, -4};
    OxppImage *good = image(OXPP_ELEMENT_I16, OXPP_CHANNELS_C1, 2, 2, values), bad;
#define REFUSED(change, status, part) CHECK((bad = *good, change, oxppAbs(&bad, good, NULL) == status) && says("pSrc") && says(part))
    REFUSED(bad.data = NULL, NPP_NULL_POINTER_ERROR, "null");
    REFUSED(bad.step = 2, NPP_STEP_ERROR, "shorter");
    REFUSED(bad.width = -1, NPP_SIZE_ERROR, "negative");
    REFUSED(bad.height = 1, NPP_SIZE_ERROR, "2x1");
    REFUSED(bad.element = (OxppElement)0, NPP_NOT_SUPPORTED_MODE_ERROR, "element");
    REFUSED(bad.channels = (OxppChannels)6, NPP_NOT_SUPPORTED_MODE_ERROR, "channels");
    REFUSED(bad.element = OXPP_ELEMENT_U16, NPP_DATA_TYPE_ERROR, "U16 C1");
    CHECK(oxppAbs(NULL, good, NULL) == NPP_NULL_POINTER_ERROR && holds(good, values));
}

int main(void) {
    events_order_and_time_streams();
    bad_descriptors_are_refused();
    puts("streams: passed");
    return 0;
}
