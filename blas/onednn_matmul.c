/* Matrix products on oneDNN. */
#include "blas/matmul.h"
#include "blas/onednn.h"
#include "blas/row_major.h"

static dnnl_status_t compose(const nd_onednn_problem *problem, const nd_onednn_layouts *layouts,
                             nd_onednn_plan *plan) {
    (void)problem;
    static const int arguments[ND_ONEDNN_SLOTS] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    dnnl_primitive_desc_t descriptor = NULL;
    dnnl_status_t status = nd_onednn.matmul_primitive_desc_create(
        &descriptor, nd_onednn.engine, layouts->given[ND_SLOT_FIRST],
        layouts->given[ND_SLOT_SECOND], NULL, layouts->given[ND_SLOT_OUTPUT], nd_onednn.attributes);
    return status == dnnl_success ? nd_onednn_add(plan, descriptor, arguments) : status;
}

/* oneDNN repeats a batch of size 1, where we have a stride of 0. */
static nd_onednn_operand operand_of(const nd_matrices *matrices, int64_t batch) {
    bool repeats = matrices->batch_stride == 0;
    int64_t extent =
        matrices->leading * (matrices->transposed ? matrices->columns : matrices->rows);
    return (nd_onednn_operand){.rank = 3,
                               .shape = {repeats ? 1 : batch, matrices->rows, matrices->columns},
                               .strides = {repeats ? extent : matrices->batch_stride,
                                           matrices->transposed ? 1 : matrices->leading,
                                           matrices->transposed ? matrices->leading : 1}};
}

static bool state(const nd_launch *launch, nd_onednn_task *task) {
    nd_row_major product;
    if (!nd_row_major_of(launch, &product) || product.left.batch_stride < 0 ||
        product.right.batch_stride < 0 || product.product.batch_stride < 0) {
        return false;
    }
    *task = (nd_onednn_task){.problem = {.compose = compose,
                                         .dtype = product.dtype,
                                         .operands = {operand_of(&product.left, product.batch),
                                                      operand_of(&product.right, product.batch),
                                                      operand_of(&product.product, product.batch)}},
                             .data = {product.left.data, product.right.data, product.product.data},
                             .work = product.work};
    /* At depth 1, oneDNN 3.13 misreads a right operand that has gaps between its matrices. */
    return product.left.columns > 1;
}

static bool accepts(const nd_launch *launch) {
    return nd_onednn_accepts(launch, state);
}

static nd_status run(const nd_launch *launch) {
    return nd_onednn_run(nd_onednn_task_of(launch, state));
}

const nd_kernel nd_onednn_matmul = {.name = "onednn_matmul", .accepts = accepts, .run = run};
