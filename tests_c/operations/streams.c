/* Streams, events and devices, and what every function for any type does with its descriptors. */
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

static void note_value(void *values) { ((Npp8u *)values)[1] = ((Npp8u *)values)[0]; }

static void buffers_and_host_functions_follow_the_stream(void) {
    static Npp8u on_host[4096];
    const Npp64f seven = 7;
    cudaStream_t stream;
    OxppBuffer *buffer;
    OxppEvent *event, *wrapped;
    void *handle;
    bool is_idle = false, is_reached = false;
    OxppImage byte = {NULL, 1, 1, 1, OXPP_ELEMENT_U8, OXPP_CHANNELS_C1}, pinned = byte;
    pinned.data = on_host;
    CHECK(!oxppStreamCreateWithFlags(&stream, 0) && !oxppPin(on_host, sizeof on_host));
    CHECK(!oxppBufferCreate(&buffer, &byte.data, 1, stream) && !oxppSet(&byte, &seven, stream));
    CHECK(!oxppCopy(&byte, &pinned, stream) && !oxppBufferDestroy(buffer) && !oxppStreamCallHost(stream, note_value, on_host));
    CHECK(!oxppEventCreateWithFlags(&event, 2) && !oxppEventGetHandle(event, &handle) && !oxppEventWrap(&wrapped, handle));
    CHECK(!oxppEventRecord(wrapped, stream) && !oxppEventDestroy(wrapped) && !oxppEventSynchronize(event) && on_host[1] == 7);
    CHECK(!oxppEventQuery(event, &is_reached) && is_reached && !oxppStreamQuery(stream, &is_idle) && is_idle);

    CHECK(oxppBufferCreate(&buffer, &handle, 0, stream) < 0 && !buffer && says("nBytes"));
    CHECK(oxppBufferCreate(&buffer, &handle, (size_t)1 << 60, stream) < 0 && !buffer && says("nBytes"));
    CHECK(oxppStreamCallHost(stream, NULL, NULL) == NPP_NULL_POINTER_ERROR && oxppPin(NULL, 1) == NPP_NULL_POINTER_ERROR);
    CHECK(!oxppUnpin(on_host) && !oxppEventDestroy(event) && !oxppStreamDestroy(stream) && !oxppBufferDestroy(NULL));
}

/* It destroys all that the GPU holds. */
static void devices_answer_where_there_are_any(void) {
    enum { WARP_SIZE = 10 };
    int count = -1, device = -1, value = 0;
    size_t free_bytes = 0, total_bytes = 0;
    char name[256];
    CHECK(!oxppGetDeviceCount(&count) && (count == 0) == (oxppGetDefaultMemory() == OXPP_MEMORY_HOST));
    CHECK(oxppSetDevice(count) < 0 && says("nDevice") && oxppSetDevice(-1) < 0);
    if (count == 0) {
        CHECK(oxppGetDevice(&device) == OXPP_NO_GPU_ERROR && device == -1 && oxppResetDevice() == OXPP_NO_GPU_ERROR);
        return;
    }
    CHECK(!oxppSetDevice(count - 1) && !oxppGetDevice(&device) && device == count - 1);
    CHECK(!oxppGetDeviceName(device, &name) && !strcmp(name, oxppGetGpuName()));
    CHECK(!oxppGetDeviceAttribute(device, WARP_SIZE, &value) && value == 32 && oxppGetDeviceAttribute(device, -5, &value) < 0);
    CHECK(!oxppGetDeviceMemory(device, &free_bytes, &total_bytes) && 0 < free_bytes && free_bytes < total_bytes);

    void *first, *second, *other;
    int step, second_step;
    CHECK(!oxppMalloc2D(&first, &step, 700, 900, 3, OXPP_MEMORY_AUTO) && oxppRecycle2D(first, 100, 2100, 900) == NPP_STEP_ERROR);
    CHECK(!oxppRecycle2D(first, step, 2100, 900) && !oxppMalloc2D(&other, &second_step, 700, 901, 3, OXPP_MEMORY_AUTO));
    CHECK(!oxppMalloc2D(&second, &second_step, 700, 900, 3, OXPP_MEMORY_AUTO));
    CHECK(other != first && second == first && second_step == step && !oxppRecycle2D(second, step, 2100, 900));
    /* The reset destroys the kept image too, so one of its shape must be new. */
    CHECK(!oxppResetDevice());
    OxppImage *fresh = image(OXPP_ELEMENT_U8, OXPP_CHANNELS_C3, 700, 900, NULL);
    CHECK(!oxppNot(fresh, fresh, NULL) && !oxppStreamSynchronize(NULL));
    events_order_and_time_streams();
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
    /* One number cannot be a complex element. */
    bad = *good, bad.element = OXPP_ELEMENT_COMPLEX_I16, bad.width = 1;
    CHECK(oxppPremultiplyConstant(&bad, &bad, 1, NULL) == NPP_DATA_TYPE_ERROR && says("ComplexI16"));
    CHECK(oxppAbs(NULL, good, NULL) == NPP_NULL_POINTER_ERROR && holds(good, values));
}

int main(void) {
    events_order_and_time_streams();
    buffers_and_host_functions_follow_the_stream();
    bad_descriptors_are_refused();
    devices_answer_where_there_are_any();
    puts("streams: passed");
    return 0;
}
