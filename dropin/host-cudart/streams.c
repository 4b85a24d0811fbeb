/* Streams and events. Work is finished when its call returns, so there is never any to wait for. */
#include <stdlib.h>
#include <time.h>

#include "internal.h"

struct CUstream_st {
    unsigned flags;
};

struct CUevent_st {
    unsigned flags;
    int has_time;
    struct timespec time;
};

static int is_default(cudaStream_t stream) { return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread; }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    REQUIRE(stream && flags <= cudaStreamNonBlocking, cudaErrorInvalidValue);
    REQUIRE(*stream = malloc(sizeof **stream), cudaErrorMemoryAllocation);
    (*stream)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int UNUSED priority) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    REQUIRE(!is_default(stream), cudaErrorInvalidResourceHandle);
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) { RETURN_THROUGH(flags, is_default(stream) ? 0 : stream->flags); }

cudaError_t cudaStreamGetPriority(cudaStream_t UNUSED stream, int *priority) { RETURN_THROUGH(priority, 0); }

cudaError_t cudaStreamGetDevice(cudaStream_t UNUSED stream, int *device) { RETURN_THROUGH(device, 0); }

cudaError_t cudaStreamIsCapturing(cudaStream_t UNUSED stream, enum cudaStreamCaptureStatus *status) {
    RETURN_THROUGH(status, cudaStreamCaptureStatusNone);
}

cudaError_t cudaStreamQuery(cudaStream_t UNUSED stream) { return cudaSuccess; }

cudaError_t cudaStreamSynchronize(cudaStream_t UNUSED stream) { return cudaSuccess; }

cudaError_t cudaStreamWaitEvent(cudaStream_t UNUSED stream, cudaEvent_t event, unsigned UNUSED flags) { return cudaEventQuery(event); }

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags) {
    REQUIRE(callback && flags == 0, cudaErrorInvalidValue);
    callback(stream, cudaSuccess, data);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t UNUSED stream, cudaHostFn_t function, void *data) {
    REQUIRE(function, cudaErrorInvalidValue);
    function(data);
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc_v2(cudaStream_t stream, cudaHostFn_t function, void *data, unsigned UNUSED how_to_wait) {
    return cudaLaunchHostFunc(stream, function, data);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    REQUIRE(event, cudaErrorInvalidValue);
    REQUIRE(*event = calloc(1, sizeof **event), cudaErrorMemoryAllocation);
    (*event)->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    REQUIRE(event, cudaErrorInvalidResourceHandle);
    free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t UNUSED stream) {
    REQUIRE(event, cudaErrorInvalidResourceHandle);
    event->has_time = !(event->flags & cudaEventDisableTiming) && clock_gettime(CLOCK_MONOTONIC, &event->time) == 0;
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned UNUSED flags) { return cudaEventRecord(event, stream); }

cudaError_t cudaEventQuery(cudaEvent_t event) { return event ? cudaSuccess : fail(cudaErrorInvalidResourceHandle); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return cudaEventQuery(event); }

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    REQUIRE(start && end && start->has_time && end->has_time, cudaErrorInvalidResourceHandle);
    RETURN_THROUGH(milliseconds, (float)((end->time.tv_sec - start->time.tv_sec) * 1e3 + (end->time.tv_nsec - start->time.tv_nsec) * 1e-6));
}

ALSO_WITH(_v2, cudaEventElapsedTime);
ALSO_WITH(_ptsz, cudaStreamGetFlags);
ALSO_WITH(_ptsz, cudaStreamGetPriority);
ALSO_WITH(_ptsz, cudaStreamGetDevice);
ALSO_WITH(_ptsz, cudaStreamIsCapturing);
ALSO_WITH(_ptsz, cudaStreamQuery);
ALSO_WITH(_ptsz, cudaStreamSynchronize);
ALSO_WITH(_ptsz, cudaStreamWaitEvent);
ALSO_WITH(_ptsz, cudaStreamAddCallback);
ALSO_WITH(_ptsz, cudaLaunchHostFunc);
ALSO_WITH(_ptsz, cudaLaunchHostFunc_v2);
ALSO_WITH(_ptsz, cudaEventRecord);
ALSO_WITH(_ptsz, cudaEventRecordWithFlags);
