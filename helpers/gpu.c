/* Opens GPUs through the CUDA driver, and moves bytes to and from them.
 *
 * Copies pass through pinned memory, which lets an upload return without waiting for the stream.
 * Uploads fill a ring of segments, and wait only to reuse a segment that is still being read. */
#include "helpers/gpu.h"

#include "helpers/capture.h"
#include "helpers/commands.h"
#include "helpers/cuda/driver.h"
#include "helpers/cuda/nvrtc.h"
#include "helpers/cuda/once.h"
#include "helpers/shape.h"
#include "helpers/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEGMENTS = 4,
    SEGMENT_SIZE = 2 << 20,
    DOWNLOAD_SIZE = 1 << 20,
    STAGING_ALIGNMENT = 256
};

typedef struct gpu {
    atomic_bool open;
    nd_gpu_properties properties;
    void *context;
    void *stream;
    void *counters;

    pthread_mutex_t upload_lock;
    char *ring;
    void *segment_read[SEGMENTS]; /* events that follow each segment's last copy */
    size_t segment;
    size_t filled;

    pthread_mutex_t download_lock;
    char *landing;
} gpu;

static gpu gpus[ND_MAX_DEVICES];

static int device_count;

static nd_status count_devices(void) {
    ND_TRY(nd_driver_load());
    const char *text = getenv("ND4C_LOGICAL_GPUS");
    if (text == NULL || text[0] == '\0') {
        device_count = (int)nd_min(nd_driver.gpu_count, ND_MAX_DEVICES - 1);
        return ND_OK;
    }
    char *end = NULL;
    long asked = strtol(text, &end, 10);
    if (*end != '\0' || asked < 1 || asked >= ND_MAX_DEVICES) {
        return nd_fail(ND_INVALID_ARGUMENT, "ND4C_LOGICAL_GPUS is '%s', but must be from 1 to %d",
                       text, ND_MAX_DEVICES - 1);
    }
    device_count = (int)asked;
    return ND_OK;
}

nd_status nd_gpu_count(int *count) {
    static nd_once once = ND_ONCE;
    nd_status status = nd_once_run(&once, count_devices);
    *count = device_count;
    return status;
}

static nd_status read_properties(int handle, nd_gpu_properties *properties) {
    ND_TRY(ND_DRIVER(cuDeviceGetName, properties->name, sizeof properties->name, handle));
    ND_TRY(ND_DRIVER(cuDeviceGetAttribute, &properties->major,
                     ND_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
    ND_TRY(ND_DRIVER(cuDeviceGetAttribute, &properties->minor,
                     ND_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
    ND_TRY(ND_DRIVER(cuDeviceGetAttribute, &properties->multiprocessors,
                     ND_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle));
    return ND_DRIVER(cuDeviceTotalMem_v2, &properties->memory, handle);
}

static nd_status check_compiler(const nd_gpu_properties *properties) {
    ND_TRY(nd_nvrtc_load());
    if (10 * properties->major + properties->minor < nd_nvrtc.architectures[0]) {
        return nd_fail(ND_UNAVAILABLE, "%s has compute capability %d.%d, too old for NVRTC %d.%d",
                       properties->name, properties->major, properties->minor, nd_nvrtc.major,
                       nd_nvrtc.minor);
    }
    return ND_OK;
}

/* What a failed attempt has made is kept for the next one. */
static nd_status open_gpu(gpu *self, int ordinal) {
    int handle = 0;
    int cards = nd_driver.gpu_count;
    int card = ordinal % cards;
    ND_TRY(ND_DRIVER(cuDeviceGet, &handle, card));
    ND_TRY(read_properties(handle, &self->properties));
    int64_t sharers = nd_divide_up(device_count - card, cards);
    self->properties.memory /= (size_t)sharers;
    self->properties.shares_card = sharers > 1;
    ND_TRY(check_compiler(&self->properties));
    if (self->context == NULL) {
        ND_TRY(ND_DRIVER(cuDevicePrimaryCtxRetain, &self->context, handle));
    }
    ND_TRY(ND_DRIVER(cuCtxSetCurrent, self->context));
    if (self->stream == NULL) {
        ND_TRY(ND_DRIVER(cuStreamCreate, &self->stream, ND_CU_STREAM_NON_BLOCKING));
    }
    for (int i = 0; i < SEGMENTS; i++) {
        if (self->segment_read[i] == NULL) {
            ND_TRY(ND_DRIVER(cuEventCreate, &self->segment_read[i], ND_CU_EVENT_DISABLE_TIMING));
        }
    }
    if (self->counters == NULL) {
        ND_TRY(ND_DRIVER(cuMemAlloc_v2, &self->counters, ND_GPU_COUNTERS * sizeof(uint32_t)));
    }
    ND_TRY(ND_DRIVER(cuMemsetD8Async, self->counters, 0, ND_GPU_COUNTERS * sizeof(uint32_t),
                     self->stream));
    void *pinned = NULL;
    ND_TRY(ND_DRIVER(cuMemHostAlloc, &pinned, DOWNLOAD_SIZE + (size_t)SEGMENTS * SEGMENT_SIZE, 0));
    self->landing = pinned;
    self->ring = self->landing + DOWNLOAD_SIZE;
    pthread_mutex_init(&self->upload_lock, NULL);
    pthread_mutex_init(&self->download_lock, NULL);
    atomic_store(&self->open, true);
    return ND_OK;
}

nd_status nd_gpu_use(nd_device device) {
    static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
    int count = 0;
    ND_TRY(nd_gpu_count(&count));
    if (device < 1 || device > count) {
        return nd_fail(ND_UNAVAILABLE, "there is no cuda:%d, since the driver has %d GPU%s",
                       device - 1, count, count == 1 ? "" : "s");
    }
    gpu *self = &gpus[device];
    if (!atomic_load(&self->open)) {
        pthread_mutex_lock(&opening);
        nd_status status = atomic_load(&self->open) ? ND_OK : open_gpu(self, device - 1);
        pthread_mutex_unlock(&opening);
        ND_TRY(status);
    }
    /* Set each time, since other code in the process may use the driver on this thread. */
    return ND_DRIVER(cuCtxSetCurrent, self->context);
}

const nd_gpu_properties *nd_gpu_describe(nd_device device) {
    return &gpus[device].properties;
}

void *nd_gpu_stream(nd_device device) {
    void *capturing = nd_capture_stream(device);
    return capturing != NULL ? capturing : gpus[device].stream;
}

void *nd_gpu_counters(nd_device device) {
    return gpus[device].counters;
}

nd_status nd_gpu_wait(nd_device device) {
    ND_TRY(nd_gpu_use(device));
    ND_TRY(nd_commands_submit(device));
    return ND_DRIVER(cuStreamSynchronize, gpus[device].stream);
}

nd_status nd_gpu_allocate(nd_device device, size_t bytes, void **block) {
    ND_TRY(nd_gpu_use(device));
    return ND_DRIVER(cuMemAlloc_v2, block, bytes > 0 ? bytes : 1);
}

void nd_gpu_free(nd_device device, void *block) {
    /* Queued kernels may still use the block. */
    if (block != NULL && nd_gpu_wait(device) == ND_OK) {
        nd_driver.cuMemFree_v2(block);
    }
}

typedef struct filling {
    void *target;
    const void *source; /* NULL for zeros */
    size_t bytes;
} filling;

static nd_status fill(nd_device device, const void *arguments) {
    const filling *job = arguments;
    ND_TRY(nd_gpu_use(device));
    void *stream = nd_gpu_stream(device);
    return job->source == NULL
               ? ND_DRIVER(cuMemsetD8Async, job->target, 0, job->bytes, stream)
               : ND_DRIVER(cuMemcpyDtoDAsync_v2, job->target, job->source, job->bytes, stream);
}

nd_status nd_gpu_copy(nd_device device, void *target, const void *block, size_t bytes) {
    ND_TRY(nd_gpu_use(device));
    return bytes == 0
               ? ND_OK
               : nd_commands_issue(device, fill, &(filling){target, block, bytes}, sizeof(filling));
}

nd_status nd_gpu_zero(nd_device device, void *block, size_t bytes) {
    return nd_gpu_copy(device, block, NULL, bytes);
}

static nd_status use_for_copying(nd_device device) {
    if (nd_capture_stream(device) != NULL) {
        return nd_fail(ND_UNAVAILABLE, "a copy between the host and a GPU cannot be captured");
    }
    ND_TRY(nd_gpu_use(device));
    return nd_commands_submit(device);
}

static nd_status take_next_segment(gpu *self) {
    size_t next = (self->segment + 1) % SEGMENTS;
    ND_TRY(ND_DRIVER(cuEventRecord, self->segment_read[self->segment], self->stream));
    ND_TRY(ND_DRIVER(cuEventSynchronize, self->segment_read[next]));
    self->segment = next;
    self->filled = 0;
    return ND_OK;
}

static nd_status upload_through_ring(gpu *self, char *block, const char *source, size_t bytes) {
    for (size_t done = 0; done < bytes; done += SEGMENT_SIZE) {
        size_t piece = bytes - done < SEGMENT_SIZE ? bytes - done : SEGMENT_SIZE;
        if (self->filled + piece > SEGMENT_SIZE) {
            ND_TRY(take_next_segment(self));
        }
        char *staged = self->ring + self->segment * SEGMENT_SIZE + self->filled;
        memcpy(staged, source + done, piece);
        self->filled += (piece + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
        ND_TRY(ND_DRIVER(cuMemcpyHtoDAsync_v2, block + done, staged, piece, self->stream));
    }
    return ND_OK;
}

nd_status nd_gpu_upload(nd_device device, void *block, const void *source, size_t bytes) {
    ND_TRY(use_for_copying(device));
    gpu *self = &gpus[device];
    pthread_mutex_lock(&self->upload_lock);
    nd_status status = upload_through_ring(self, block, source, bytes);
    pthread_mutex_unlock(&self->upload_lock);
    return status;
}

static nd_status download(const gpu *self, void *target, const void *block, size_t bytes) {
    ND_TRY(ND_DRIVER(cuMemcpyDtoHAsync_v2, target, block, bytes, self->stream));
    return ND_DRIVER(cuStreamSynchronize, self->stream);
}

nd_status nd_gpu_download(nd_device device, void *target, const void *block, size_t bytes) {
    ND_TRY(use_for_copying(device));
    gpu *self = &gpus[device];
    if (bytes == 0) {
        return ND_OK;
    }
    if (bytes > DOWNLOAD_SIZE) {
        return download(self, target, block, bytes); /* the driver stages it in pieces */
    }
    pthread_mutex_lock(&self->download_lock);
    nd_status status = download(self, self->landing, block, bytes);
    if (status == ND_OK) {
        memcpy(target, self->landing, bytes);
    }
    pthread_mutex_unlock(&self->download_lock);
    return status;
}
