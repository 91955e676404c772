/* Changes one array, argument or count of a call at a time. */
#include "damages.h"

#include "allocate.h"
#include "case_edits.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum {
    EVERY_ARRAY = -1,
    MOST_ARRAYS = 16, /* of a longer list, the rest are left alone */
    MOST_ELEMENTS = 8 /* a list that is this short has each of its values damaged */
};

/* Besides these, every integer is tried one larger and one smaller. */
static const int64_t odd_integers[] = {0,         1,         -1,        -7,        ND_MAX_RANK + 1,
                                       5000011,   INT32_MAX, INT32_MIN, 1LL << 32, 1LL << 62,
                                       INT64_MAX, INT64_MIN};
static const double odd_reals[] = {0, -1, 1e-300, 3e9, -1e300, INFINITY, -INFINITY, NAN};
static const nd_dtype odd_dtypes[] = {ND_BOOL,    ND_INT8,    ND_INT32, ND_UINT64,
                                      ND_FLOAT16, ND_FLOAT64, ND_UTF8};

typedef struct damager {
    const op_case *seed;
    op_case call; /* a copy of the seed, to be damaged */
    damage_visitor *visit;
    void *context;
} damager;

/* Hands on the call as it is now, and starts again from the seed. */
FORMATS(2, 3) static void offer(damager *state, const char *format, ...) {
    char damage[FINDING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(damage, sizeof damage, format, arguments);
    va_end(arguments);
    state->visit(state->context, &state->call, damage);
    case_free(&state->call);
    state->call = case_copy(state->seed);
}

/* ---- Shapes and types ---- */

typedef enum reshaping {
    /* of the whole array */
    TO_EMPTY,
    TO_SCALAR,
    TO_VECTOR,
    TO_MOST_AXES,
    TO_EMPTY_AND_HUGE,
    FIRST_AXIS_ADDED,
    LAST_AXIS_ADDED,
    /* of one axis */
    AXIS_DROPPED,
    AXIS_EMPTY,
    AXIS_SINGLE,
    AXIS_SHORTER,
    AXIS_LONGER,
    RESHAPING_COUNT
} reshaping;

static void insert_axis(tensor *outline, int axis, int64_t size) {
    if (outline->rank < ND_MAX_RANK) {
        memmove(&outline->shape[axis + 1], &outline->shape[axis],
                (size_t)(outline->rank++ - axis) * sizeof(int64_t));
        outline->shape[axis] = size;
    }
}

static void reshape_whole(tensor *outline, reshaping how) {
    switch (how) {
    case TO_VECTOR:
        outline->rank = 1;
        outline->shape[0] = outline->count;
        break;
    case TO_MOST_AXES:
        while (outline->rank < ND_MAX_RANK) {
            insert_axis(outline, 0, 1);
        }
        break;
    case TO_EMPTY_AND_HUGE:
        outline->rank = outline->rank > 2 ? outline->rank : 2;
        outline->shape[0] = 0;
        outline->shape[outline->rank - 1] = (1LL << 32) + 1;
        break;
    case FIRST_AXIS_ADDED:
        insert_axis(outline, 0, 1);
        break;
    case LAST_AXIS_ADDED:
        insert_axis(outline, outline->rank, 2);
        break;
    default:
        outline->rank = 0;
    }
}

static void reshape_axis(tensor *outline, reshaping how, int axis) {
    int64_t *size = &outline->shape[axis];
    switch (how) {
    case AXIS_DROPPED:
        memmove(size, size + 1, (size_t)(--outline->rank - axis) * sizeof *size);
        break;
    case AXIS_SHORTER:
        *size -= *size > 0;
        break;
    case AXIS_LONGER:
        *size += 1;
        break;
    default:
        *size = how == AXIS_SINGLE;
    }
}

/* Gives `array` the type and shape of `outline`, and its own values over and over. */
static void refill(tensor *array, const tensor *outline) {
    tensor changed = tensor_like(outline, outline->dtype);
    for (int64_t index = 0; index < changed.count && array->count > 0; index++) {
        tensor_set_real(&changed, index, tensor_real(array, index % array->count));
    }
    tensor_free(array);
    *array = changed;
}

static void reshape(tensor *array, reshaping how, int axis) {
    tensor outline = *array;
    if (how < AXIS_DROPPED) {
        reshape_whole(&outline, how);
    } else if (axis < outline.rank) {
        reshape_axis(&outline, how, axis);
    }
    outline.count = how != TO_EMPTY;
    for (int each = 0; each < outline.rank; each++) {
        outline.count *= outline.shape[each];
    }
    refill(array, &outline);
}

/* One of a call's inputs or outputs, or all of them alike, which gets past the checks that hold
 * one against another. */
typedef struct target {
    bool outputs;
    int index; /* or EVERY_ARRAY */
} target;

static tensor *first_of(const op_case *call, target chosen) {
    return (chosen.outputs ? call->outputs : call->inputs) +
           (chosen.index == EVERY_ARRAY ? 0 : chosen.index);
}

static int count_of(const op_case *call, target chosen) {
    return chosen.index == EVERY_ARRAY ? call->input_count : 1;
}

static void offer_array(damager *state, target chosen) {
    const tensor *changed = first_of(&state->call, chosen);
    if (chosen.index == EVERY_ARRAY) {
        offer(state, "every input changed, the first to %s", tensor_type_text(changed).text);
    } else if (!tensors_agree(changed, first_of(state->seed, chosen))) {
        state->call.given_outputs |= chosen.outputs;
        offer(state, "%s %d as %s", chosen.outputs ? "output" : "input", chosen.index,
              tensor_type_text(changed).text);
    }
}

static void damage_array(damager *state, target chosen) {
    int count = count_of(state->seed, chosen);
    for (reshaping how = TO_EMPTY; how < RESHAPING_COUNT; how++) {
        int axes = how < AXIS_DROPPED ? 1 : first_of(state->seed, chosen)->rank;
        for (int axis = 0; axis < axes; axis++) {
            for (int each = 0; each < count; each++) {
                reshape(first_of(&state->call, chosen) + each, how, axis);
            }
            offer_array(state, chosen);
        }
    }
    for (int type = 0; type < COUNT_OF(odd_dtypes); type++) {
        for (int each = 0; each < count; each++) {
            tensor *array = first_of(&state->call, chosen) + each;
            tensor outline = *array;
            outline.dtype = odd_dtypes[type];
            refill(array, &outline);
        }
        offer_array(state, chosen);
    }
}

/* The first output is one of the inputs, whatever that one's type and shape. */
static void alias_output(damager *state, int input) {
    op_case *call = &state->call;
    call->aliases = allocate((size_t)call->output_count, sizeof(int));
    for (int output = 0; output < call->output_count; output++) {
        call->aliases[output] = output == 0 ? input : NO_ALIAS;
    }
    tensor_free(&call->outputs[0]);
    call->outputs[0] = tensor_copy(&call->inputs[input]);
    call->given_outputs = true;
    offer(state, "input %d as output 0", input);
}

/* ---- Values ---- */

enum {
    INTEGER_DAMAGES = COUNT_OF(odd_integers) + 2
};

static int64_t damaged_integer(int64_t value, int which) {
    int beyond = which - COUNT_OF(odd_integers);
    return beyond < 0 ? odd_integers[which] : (int64_t)((uint64_t)value + (beyond ? 1 : -1));
}

/* An integer input becomes int64 first, so that it can hold any of the values. */
static void damage_element(damager *state, int input, int64_t index) {
    const tensor *original = &state->seed->inputs[input];
    bool real = is_float(original->dtype);
    for (int which = 0; which < (real ? COUNT_OF(odd_reals) : INTEGER_DAMAGES); which++) {
        tensor *array = &state->call.inputs[input];
        if (real) {
            tensor_set_real(array, index, odd_reals[which]);
        } else {
            int64_t value = damaged_integer(tensor_integer(array, index), which);
            tensor_set_integer(array, index, value);
            if (tensor_integer(array, index) != value) {
                tensor outline = *array;
                outline.dtype = ND_INT64;
                refill(array, &outline);
                tensor_set_integer(array, index, value);
            }
        }
        offer(state, "input %d at %s as %s", input, tensor_position_text(array, index).text,
              tensor_element_text(array, index).text);
    }
}

static void damage_values(damager *state, int input) {
    const tensor *array = &state->seed->inputs[input];
    bool is_list = !is_float(array->dtype) && array->count <= MOST_ELEMENTS;
    for (int64_t index = 0; index < array->count; index++) {
        if (is_list || index == 0 || index == array->count - 1) {
            damage_element(state, input, index);
        }
    }
}

/* ---- Arguments. Each list is also tried with one more, in the room that a copy has. ---- */

static void damage_integers(damager *state) {
    int count = state->seed->integer_count;
    for (int index = 0; index <= count; index++) {
        for (int which = 0; which < INTEGER_DAMAGES; which++) {
            int64_t *value = &state->call.integers[index];
            *value = damaged_integer(*value, which);
            state->call.integer_count += index == count;
            offer(state, "integer %d as %" PRId64, index, *value);
        }
    }
}

static void damage_reals(damager *state) {
    int count = state->seed->real_count;
    for (int index = 0; index <= count; index++) {
        for (int which = 0; which < COUNT_OF(odd_reals); which++) {
            state->call.reals[index] = odd_reals[which];
            state->call.real_count += index == count;
            offer(state, "real %d as %g", index, odd_reals[which]);
        }
    }
}

static void damage_flags(damager *state) {
    int count = state->seed->flag_count;
    for (int index = 0; index <= count; index++) {
        state->call.flags[index] = !state->call.flags[index];
        state->call.flag_count += index == count;
        offer(state, "flag %d inverted", index);
    }
}

static void damage_dtypes(damager *state) {
    int count = state->seed->dtype_count;
    for (int index = 0; index <= count; index++) {
        for (int which = 0; which <= COUNT_OF(odd_dtypes); which++) {
            nd_dtype dtype = which < COUNT_OF(odd_dtypes) ? odd_dtypes[which] : ND_DTYPE_COUNT;
            state->call.dtypes[index] = dtype;
            state->call.dtype_count += index == count;
            offer(state, "dtype %d as number %d", index, (int)dtype);
        }
    }
}

/* ---- Counts ---- */

/* `count` is one of the counts in the call that is being damaged. */
static void shorten_arguments(damager *state, int *count, const char *kind) {
    for (int kept = *count - 1; kept >= 0; kept--) {
        *count = kept;
        offer(state, "only %d %s", kept, kind);
    }
}

static void change_array_count(damager *state, bool outputs) {
    int count = outputs ? state->seed->output_count : state->seed->input_count;
    for (int wanted = 0; wanted <= count + 1; wanted++) {
        op_case *call = &state->call;
        tensor *arrays = outputs ? call->outputs : call->inputs;
        for (int index = wanted; index < count; index++) {
            tensor_free(&arrays[index]);
        }
        if (wanted > count) {
            arrays[count] = count > 0 ? tensor_copy(&arrays[count - 1])
                                      : tensor_like(&(tensor){.count = 1, .order = 'c'}, ND_INT32);
        }
        *(outputs ? &call->output_count : &call->input_count) = wanted;
        call->given_outputs |= outputs;
        offer(state, "%d %s", wanted, outputs ? "outputs" : "inputs");
    }
}

void damages_visit(const op_case *seed, damage_visitor *visit, void *context) {
    damager state = {seed, case_copy(seed), visit, context};
    for (int input = 0; input < seed->input_count && input < MOST_ARRAYS; input++) {
        damage_array(&state, (target){.index = input});
        damage_values(&state, input);
        if (seed->output_count > 0) {
            alias_output(&state, input);
        }
    }
    if (seed->input_count > 1) {
        damage_array(&state, (target){.index = EVERY_ARRAY});
    }
    for (int output = 0; output < seed->output_count && output < MOST_ARRAYS; output++) {
        damage_array(&state, (target){.outputs = true, .index = output});
    }
    damage_integers(&state);
    damage_reals(&state);
    damage_flags(&state);
    damage_dtypes(&state);
    shorten_arguments(&state, &state.call.integer_count, "integers");
    shorten_arguments(&state, &state.call.real_count, "reals");
    shorten_arguments(&state, &state.call.flag_count, "flags");
    shorten_arguments(&state, &state.call.dtype_count, "dtypes");
    change_array_count(&state, false);
    change_array_count(&state, true);
    case_free(&state.call);
}
