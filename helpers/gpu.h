/* What the core needs of a GPU. Each device has one stream, which orders all work on it. */
#ifndef ND_HELPERS_GPU_H
#define ND_HELPERS_GPU_H

#include "nd4c/nd4c.h"

enum {
    ND_MAX_DEVICES = 17, /* the CPU and 16 GPUs */
    ND_GPU_COUNTERS = 1024
};

typedef struct nd_gpu_properties {
    char name[256];
    int major; /* compute capability */
    int minor;
    int multiprocessors;
    size_t memory;
    bool shares_card; /* with another logical device */
} nd_gpu_properties;

/* Loads the driver on first use. Fails with the reason where there is no usable GPU.
 *
 * There is a device for each card, unless ND4C_LOGICAL_GPUS gives their number. They are then dealt
 * to the cards in turn, and those on one card share its context and split its memory evenly. */
nd_status nd_gpu_count(int *count);

/* Opens the device on first use, and makes it current for the calling thread. Fails with the reason
 * unless kernels can be compiled and run on it. The functions below call it themselves. */
nd_status nd_gpu_use(nd_device device);

/* These three are for a device that nd_gpu_use() has opened. A thread that is capturing the
 * device's work (helpers/capture.h) is given the stream for that. The stream is for commands, and
 * for those who have submitted or suspended them (helpers/commands.h). */
const nd_gpu_properties *nd_gpu_describe(nd_device device);
void *nd_gpu_stream(nd_device device);
/* ND_GPU_COUNTERS of uint32_t in its memory, which each kernel finds and leaves at zero. */
void *nd_gpu_counters(nd_device device);

nd_status nd_gpu_allocate(nd_device device, size_t bytes, void **block);
void nd_gpu_free(nd_device device, void *block);
nd_status nd_gpu_zero(nd_device device, void *block, size_t bytes);
nd_status nd_gpu_copy(nd_device device, void *target, const void *block, size_t bytes);

/* `source` may be overwritten as soon as this returns. */
nd_status nd_gpu_upload(nd_device device, void *block, const void *source, size_t bytes);
/* Returns when the bytes have arrived. */
nd_status nd_gpu_download(nd_device device, void *target, const void *block, size_t bytes);

/* Waits for the work on the device's stream. */
nd_status nd_gpu_wait(nd_device device);

#endif
