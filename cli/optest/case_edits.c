/* Copies a case and changes the copy, for the checks that derive their calls from a seed. */
#include "case_edits.h"

#include "allocate.h"

#include <string.h>

static void *copy_list(const void *items, int count, size_t size) {
    return memcpy(allocate((size_t)count + 1, size), items, (size_t)count * size);
}

static tensor *copy_tensors(const tensor *list, int count) {
    tensor *copies = allocate((size_t)count + 1, sizeof(tensor));
    for (int index = 0; index < count; index++) {
        copies[index] = tensor_copy(&list[index]);
    }
    return copies;
}

op_case case_copy(const op_case *call) {
    op_case copy = *call;
    copy.inputs = copy_tensors(call->inputs, call->input_count);
    copy.outputs = copy_tensors(call->outputs, call->output_count);
    copy.integers = copy_list(call->integers, call->integer_count, sizeof(int64_t));
    copy.reals = copy_list(call->reals, call->real_count, sizeof(double));
    copy.flags = copy_list(call->flags, call->flag_count, sizeof(bool));
    copy.dtypes = copy_list(call->dtypes, call->dtype_count, sizeof(nd_dtype));
    copy.aliases = NULL;
    copy.refusal = NULL;
    return copy;
}

void case_convert_floats(op_case *call, nd_dtype dtype) {
    for (int input = 0; input < call->input_count; input++) {
        tensor_convert_floats(&call->inputs[input], dtype);
    }
    for (int output = 0; output < call->output_count; output++) {
        tensor_convert_floats(&call->outputs[output], dtype);
    }
}

void case_set_outputs(op_case *call, const tensor *outputs, int count) {
    tensors_free(call->outputs, call->output_count);
    call->outputs = copy_tensors(outputs, count);
    call->output_count = count;
}

void case_remove_input(op_case *call, int input) {
    tensor_free(&call->inputs[input]);
    memmove(&call->inputs[input], &call->inputs[input + 1],
            (size_t)(--call->input_count - input) * sizeof(tensor));
}
