/* Runs a body on either device. */
#include "loops/body.h"

#include "helpers/shape.h"
#include "loops/cpu/strips.h"

static nd_body *bodies;

void nd_body_register(nd_body *body) {
    body->next = bodies;
    bodies = body;
}

const nd_body *nd_first_body(void) {
    return bodies;
}

bool nd_body_has_avx2(void) {
    return nd_cpu_strips() != &nd_strips_baseline;
}

static unsigned threads_of(const nd_body *body) {
    enum {
        USUAL_THREADS = 128
    };
    return body->threads > 0 ? body->threads : USUAL_THREADS;
}

nd_cuda_kernel nd_body_for_cuda(const nd_body *body, nd_dtype dtype) {
    static const char *const wishes[ND_DTYPE_COUNT] = {
#define WISH(constant, name, ...) [constant] = "ND_WANTS_" #name,
        ND_DTYPES(WISH)
#undef WISH
    };
    nd_dtype total = nd_is_float(dtype) ? ND_FLOAT64 : dtype;
    return (nd_cuda_kernel){"loops/cuda/body.cuh",
                            "nd_body",
                            {{"ND_BODY_FILE", body->file, 0},
                             {"ND_BODY_FUNCTION", body->function, 0},
                             {"ND_BODY_SETTINGS", body->settings, 0},
                             {"ND_BODY_TYPE", nd_dtype_name(dtype), 0},
                             {"ND_BODY_TOTAL", nd_dtype_name(total), 0},
                             {"ND_BODY_WIDTH", NULL, 8 * (int64_t)nd_dtype_size(dtype)},
                             {"ND_BODY_THREADS", NULL, threads_of(body)},
                             {wishes[dtype], NULL, 1},
                             {wishes[total], NULL, 1}}};
}

static nd_body_job job_of(const nd_launch *launch) {
    nd_body_job job = {0};
    memcpy(&job, launch->settings, launch->settings_size);
    return job;
}

static bool is_dense(const nd_tensor *tensor) {
    return nd_has_order(tensor->rank, tensor->shape, tensor->strides, 'c');
}

static bool accepts(const nd_launch *launch) {
    nd_body_job job = job_of(launch);
    for (int i = 0; i < launch->input_count; i++) {
        if (job.body->dense && !is_dense(&launch->inputs[i])) {
            return false;
        }
    }
    for (int i = 0; i < launch->output_count; i++) {
        if ((job.dense_outputs >> i & 1) && !is_dense(&launch->outputs[i])) {
            return false;
        }
    }
    return launch->device == ND_CPU ? job.body->tasks[job.dtype] != NULL : job.body->file != NULL;
}

static void describe(const nd_tensor *tensors, int count, nd_body_tensor *described) {
    for (int i = 0; i < count; i++) {
        described[i].data = tensors[i].data;
        for (int axis = 0; axis < ND_BODY_RANK; axis++) {
            described[i].shape[axis] = axis < tensors[i].rank ? tensors[i].shape[axis] : 1;
            described[i].strides[axis] = axis < tensors[i].rank ? tensors[i].strides[axis] : 0;
        }
    }
}

static nd_status run(const nd_launch *launch) {
    nd_body_job job = job_of(launch);
    nd_body_parameters parameters = {.frame.count = job.count};
    describe(launch->inputs, launch->input_count, parameters.frame.inputs);
    describe(launch->outputs, launch->output_count, parameters.frame.outputs);
    memcpy(parameters.settings, job.settings, sizeof job.settings);
    if (launch->device == ND_CPU) {
        nd_parallel_for(job.count, (double)job.count * job.cost, job.body->tasks[job.dtype],
                        &parameters);
        return ND_OK;
    }
    nd_cuda_kernel kernel = nd_body_for_cuda(job.body, (nd_dtype)job.dtype);
    nd_cuda_grid grid = {{nd_divide_up(job.count, threads_of(job.body))}, threads_of(job.body), 0};
    return nd_cuda_launch(launch->device, &kernel, &grid, ND_BYTES_OF(parameters));
}

const nd_kernel nd_body_kernel = {.name = "a body", .accepts = accepts, .run = run};
const nd_kernel nd_updating_body_kernel = {
    .name = "a body", .accepts = accepts, .run = run, .updates = true};
