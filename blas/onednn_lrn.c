/* Local response normalisation and its gradient on oneDNN.
 *
 * It is given only the usual window and power, and channels in sixteens. Its AVX-512 code accepts
 * more, and then gives wrong values or reads outside the image. */
#include "blas/local_response.h"
#include "blas/onednn.h"

enum {
    ALPHA,
    BETA,
    BIAS
};

enum {
    USUAL_RADIUS = 2,
    CHANNEL_STEP = 16
};

static const double usual_beta = 0.75;

/* With less, the cube of the base, which the tuned code takes a root of, can underflow. */
static const double least_bias = 1e-5;

static dnnl_status_t add_forward(const nd_onednn_problem *problem, dnnl_prop_kind_t purpose,
                                 const_dnnl_memory_desc_t image, const int *arguments,
                                 nd_onednn_plan *plan, dnnl_primitive_desc_t *forward) {
    const float *k = problem->coefficients;
    dnnl_status_t status = nd_onednn.lrn_forward_primitive_desc_create(
        forward, nd_onednn.engine, purpose, dnnl_lrn_across_channels, image, image,
        problem->window.size[0], k[ALPHA], k[BETA], k[BIAS], nd_onednn.attributes);
    return status == dnnl_success ? nd_onednn_add(plan, *forward, arguments) : status;
}

static dnnl_status_t compose_forward(const nd_onednn_problem *problem,
                                     const nd_onednn_layouts *layouts, nd_onednn_plan *plan) {
    static const int normalizing[ND_ONEDNN_SLOTS] = {
        [ND_SLOT_FIRST] = DNNL_ARG_SRC, [ND_SLOT_OUTPUT] = DNNL_ARG_DST};
    dnnl_primitive_desc_t forward = NULL;
    return add_forward(problem, dnnl_forward_inference, layouts->given[ND_SLOT_FIRST], normalizing,
                       plan, &forward);
}

static dnnl_status_t compose_backward(const nd_onednn_problem *problem,
                                      const nd_onednn_layouts *layouts, nd_onednn_plan *plan) {
    static const int preparing[ND_ONEDNN_SLOTS] = {[ND_SLOT_FIRST] = DNNL_ARG_SRC,
                                                   [ND_SLOT_DISCARDED] = DNNL_ARG_DST,
                                                   [ND_SLOT_WORKSPACE] = DNNL_ARG_WORKSPACE};
    static const int returning[ND_ONEDNN_SLOTS] = {[ND_SLOT_FIRST] = DNNL_ARG_SRC,
                                                   [ND_SLOT_SECOND] = DNNL_ARG_DIFF_DST,
                                                   [ND_SLOT_OUTPUT] = DNNL_ARG_DIFF_SRC,
                                                   [ND_SLOT_WORKSPACE] = DNNL_ARG_WORKSPACE};
    const float *k = problem->coefficients;
    const_dnnl_memory_desc_t image = layouts->given[ND_SLOT_FIRST];
    dnnl_primitive_desc_t forward = NULL;
    dnnl_primitive_desc_t backward = NULL;
    dnnl_status_t status =
        add_forward(problem, dnnl_forward_training, image, preparing, plan, &forward);
    if (status == dnnl_success) {
        status = nd_onednn.lrn_backward_primitive_desc_create(
            &backward, nd_onednn.engine, dnnl_lrn_across_channels, image, image, image,
            problem->window.size[0], k[ALPHA], k[BETA], k[BIAS], forward, nd_onednn.attributes);
    }
    return status == dnnl_success ? nd_onednn_add(plan, backward, returning) : status;
}

static bool state(const nd_launch *launch, nd_onednn_task *task) {
    nd_onednn_problem *problem = &task->problem;
    const nd_local_response *settings = launch->settings;
    int64_t size = 2 * settings->radius + 1;
    *problem = (nd_onednn_problem){
        .compose = launch->input_count == 1 ? compose_forward : compose_backward,
        .dtype = ND_FLOAT32,
        .window.size = {size},
        .coefficients = {[ALPHA] = (float)(settings->alpha * (double)size), /* oneDNN divides it */
                         [BETA] = (float)settings->beta,
                         [BIAS] = (float)settings->bias}};
    bool fits = launch->outputs->dtype == ND_FLOAT32 && settings->radius == USUAL_RADIUS &&
                settings->beta == usual_beta && launch->outputs->shape[1] % CHANNEL_STEP == 0 &&
                settings->bias >= least_bias && settings->alpha >= 0 &&
                nd_onednn_describe_image(launch->outputs, &problem->operands[ND_SLOT_OUTPUT]);
    for (int index = 0; index < launch->input_count; index++) {
        fits &= nd_onednn_describe_image(&launch->inputs[index], &problem->operands[index]);
    }
    task->work = 8 * nd_onednn_count(&problem->operands[ND_SLOT_FIRST]);
    return fits;
}

static bool accepts(const nd_launch *launch) {
    return nd_onednn_accepts(launch, state);
}

static nd_status run(const nd_launch *launch) {
    return nd_onednn_run(nd_onednn_task_of(launch, state));
}

const nd_kernel nd_onednn_local_response = {
    .name = "onednn_local_response", .accepts = accepts, .run = run};
