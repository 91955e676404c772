/* Any computation that is not a map or a reduction, as the queue sees it: a vendor's primitive, or
 * a kernel family with a walk of its own. */
#ifndef ND_LOOPS_KERNEL_H
#define ND_LOOPS_KERNEL_H

#include "nd4c/nd4c.h"

typedef struct nd_tensor {
    void *data; /* the first element, in the memory of the launch's device */
    nd_dtype dtype;
    int rank;
    const int64_t *shape;
    const int64_t *strides;
} nd_tensor;

/* No output overlaps another operand. */
typedef struct nd_launch {
    nd_device device;
    const void *settings; /* plain bytes, with zero padding */
    size_t settings_size;
    const nd_tensor *inputs;
    int input_count;
    const nd_tensor *outputs;
    int output_count;
    nd_precision precision; /* as it was when the op was called */
} nd_launch;

typedef struct nd_kernel {
    const char *name;
    /* Whether it can run this launch, whose data pointers are not set yet. It must check the
     * strides, since it is also offered the caller's outputs. It is asked for each call, so it must
     * be quick. NULL accepts every device, type and layout. */
    bool (*accepts)(const nd_launch *launch);
    /* Writes every element of the outputs. On a GPU it only adds to the device's stream. */
    nd_status (*run)(const nd_launch *launch);
    bool updates; /* it reads its outputs, or writes only part of them */
    bool on_host; /* it runs on the CPU whichever device is chosen */
} nd_kernel;

#endif
