/* Writes a loop's kernel: the settings of its walk, and one line for each instruction. */
#include "helpers/shape.h"
#include "loops/cuda/walk.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *header;
    const char *entry;
    const char *result;
    const char *points;
} walks[] = {
    [ND_CUDA_MAP] = {"map", "nd_map", "void", "nd_points"},
    [ND_CUDA_TILES] = {"tile", "nd_tiled_map", "void", "nd_tile"},
    [ND_CUDA_ROWS] = {"rows", "nd_rows", "void", "nd_points"},
    [ND_CUDA_INNER_REDUCTION] = {"reduce", "nd_reduce", "nd_lanes<nd_value>", "nd_points"},
    [ND_CUDA_OUTER_REDUCTION] = {"reduce", "nd_reduce", "nd_lanes<nd_value>", "nd_points"},
};

static void define(nd_cuda_source *source, const char *name, int value) {
    nd_cuda_append(source, "#define ND_%s %d\n", name, value);
}

static void write_tile_settings(const nd_cuda_walk_structure *walk, nd_cuda_source *source) {
    int64_t size = 1;
    for (int i = 0; i < walk->operand_count; i++) {
        if (walk->transposed >> i & 1) {
            size = nd_max(size, (int64_t)nd_dtype_size(walk->dtypes[i]));
        }
    }
    define(source, "SIDE", walk->side);
    define(source, "TRANSPOSED", walk->transposed);
    define(source, "TRANSPOSED_SIZE", (int)size);
}

static bool folds(const nd_instruction *step) {
    return step->action == ND_FOLD_ROW || step->action == ND_ACCUMULATE;
}

static nd_reducer reducer_of(const nd_cuda_walk_structure *walk, const nd_instruction *step) {
    return step->action == ND_FOLD_ROW ? step->arguments[1] : walk->reducer;
}

/* An operator takes both widths of float, where a formula would take one. */
static bool has_operator(const nd_cuda_walk_structure *walk, const nd_instruction *step) {
    nd_reducer reducer = reducer_of(walk, step);
    return nd_is_float(step->dtype) && (reducer == ND_SUM || reducer == ND_PRODUCT);
}

/* Writes a Fold of folds.cuh. A reduction's is nd_fold_0, and others have their step's number. */
static void write_fold(const nd_cuda_walk_structure *walk, int position, nd_cuda_source *source) {
    static const nd_formula formulas[] = {[ND_SUM] = ND_F_ADD,
                                          [ND_PRODUCT] = ND_F_MULTIPLY,
                                          [ND_MAXIMUM] = ND_F_MAXIMUM,
                                          [ND_MINIMUM] = ND_F_MINIMUM};
    const nd_instruction *step = &walk->program[position];
    nd_reducer reducer = reducer_of(walk, step);
    const char *type = nd_cuda_types[step->dtype].name;
    uint64_t identity = 0;
    nd_scalar start = nd_reducer_identity(reducer, step->dtype);
    memcpy(&identity, &start, nd_dtype_size(step->dtype));
    nd_cuda_append(source,
                   "struct nd_fold_%d {\n"
                   "typedef nd_%s value;\n"
                   "typedef nd_%s total;\n"
                   "static constexpr bool sums_floats = %d;\n"
                   "static __device__ value identity() {\n"
                   "union { uint64_t bits; value number; } both = {%" PRIu64 "U};\n"
                   "return both.number; }\n"
                   "template <class T> static __device__ T fold(T x, T y) { return ",
                   step->action == ND_FOLD_ROW ? position : 0, type,
                   nd_cuda_types[nd_total_type(reducer, step->dtype)].name,
                   reducer == ND_SUM && nd_is_float(step->dtype), identity);
    if (has_operator(walk, step)) {
        nd_cuda_append(source, "x %c y; }\n};\n", reducer == ND_SUM ? '+' : '*');
    } else {
        nd_cuda_append(source, "nd_%s_%s(x, y); }\n};\n", nd_formulas[formulas[reducer]].name,
                       type);
    }
}

static void write_reduction_settings(const nd_cuda_walk_structure *walk, nd_cuda_source *source) {
    const nd_instruction *last = &walk->program[walk->length - 1];
    nd_dtype output = walk->dtypes[last->detail];
    define(source, "INNER", walk->kind == ND_CUDA_INNER_REDUCTION);
    define(source, "OUTPUT", last->detail);
    nd_cuda_append(source, "#define ND_FINISH(value) nd_narrow_%s(nd_%s_to_%s(value))\n",
                   nd_cuda_types[output].name, nd_cuda_types[last->dtype].name,
                   nd_cuda_types[nd_compute_type(output)].name);
}

static void write_settings(const nd_cuda_walk_structure *walk, nd_cuda_source *source) {
    nd_dtype_set wanted = 0;
    bool wants_gamma = false;
    for (int i = 0; i < walk->length; i++) {
        int formula = walk->program[i].action == ND_APPLY ? walk->program[i].detail : ND_F_COPY;
        wants_gamma |= formula >= ND_F_DIGAMMA && formula <= ND_F_BETAINC;
        bool calls = walk->program[i].action == ND_APPLY ||
                     (folds(&walk->program[i]) && !has_operator(walk, &walk->program[i]));
        wanted |= calls ? ND_ONLY(walk->program[i].dtype) : 0;
    }
    if (walk->kind == ND_CUDA_TILES) {
        write_tile_settings(walk, source);
    } else if (walk->kind >= ND_CUDA_INNER_REDUCTION) {
        write_reduction_settings(walk, source);
    }
    for (nd_dtype dtype = ND_BOOL; dtype < ND_DTYPE_COUNT; dtype++) {
        if (nd_dtype_in(dtype, wanted)) {
            nd_cuda_append(source, "#define ND_WANTS_%s\n", nd_cuda_types[dtype].name);
        }
    }
    define(source, "WANTS_GAMMA_RELATIVES", wants_gamma);
    define(source, "THREADS", walk->threads);
    define(source, "WIDE", walk->wide);
    define(source, "RANK", walk->rank);
    define(source, "KEPT_RANK", walk->kept_rank);
    define(source, "OPERANDS", walk->operand_count);
    define(source, "CONSTANTS", walk->constant_count);
    define(source, "GROUPS", walk->groups);
    define(source, "VECTOR", walk->vector);
    define(source, "VECTOR_AXIS",
           (walk->kind == ND_CUDA_OUTER_REDUCTION ? walk->kept_rank : walk->rank) - 1);
    define(source, "REPEATED", walk->repeated);
}

static void write_expression(const nd_cuda_walk_structure *walk, const nd_instruction *step,
                             nd_cuda_source *source) {
    const char *type = nd_cuda_types[step->dtype].name;
    int detail = step->detail;
    int first = step->arguments[0];
    switch ((nd_action)step->action) {
    case ND_LOAD:
        nd_cuda_append(source, "nd_each<nd_widen_%s>(nd_load<%d, %s>(points))",
                       nd_cuda_types[walk->dtypes[detail]].name, detail,
                       nd_cuda_types[walk->dtypes[detail]].element);
        break;
    case ND_FETCH:
        nd_cuda_append(source, "nd_each<nd_widen_%s>(nd_fetch<%d, %s>(points, v%d))",
                       nd_cuda_types[walk->dtypes[detail]].name, detail,
                       nd_cuda_types[walk->dtypes[detail]].element, first);
        break;
    case ND_INDEX:
        nd_cuda_append(source, "nd_index<%d>(points)", detail);
        break;
    case ND_CONSTANT:
        nd_cuda_append(source, "nd_repeat(points.parameters.constants[%d].%s)", detail, type);
        break;
    case ND_APPLY:
        nd_cuda_append(source, "nd_each<nd_%s_%s>(v%d", nd_formulas[detail].name, type, first);
        for (int i = 1; i < nd_formulas[detail].arity; i++) {
            nd_cuda_append(source, ", v%d", step->arguments[i]);
        }
        nd_cuda_append(source, ")");
        break;
    case ND_CAST:
        nd_cuda_append(source, "nd_each<nd_%s_to_%s>(v%d)",
                       nd_cuda_types[walk->program[first].dtype].name, type, first);
        break;
    case ND_ROUND:
        nd_cuda_append(source, "nd_each<nd_widen_%s>(nd_each<nd_narrow_%s>(v%d))",
                       nd_cuda_types[detail].name, nd_cuda_types[detail].name, first);
        break;
    case ND_STORE:
        nd_cuda_append(source,
                       "nd_store%s<%d>(points, nd_each<nd_narrow_%s>(nd_each<nd_%s_to_%s>(v%d)))",
                       walk->per_row >> detail & 1 ? "_for_row" : "", detail,
                       nd_cuda_types[walk->dtypes[detail]].name,
                       nd_cuda_types[walk->program[first].dtype].name,
                       nd_cuda_types[nd_compute_type(walk->dtypes[detail])].name, first);
        break;
    case ND_FOLD_ROW:
        nd_cuda_append(source, "nd_fold_row<nd_fold_%d>(points, v%d)", (int)(step - walk->program),
                       first);
        break;
    case ND_ACCUMULATE:
        nd_cuda_append(source, "return v%d", first);
        break;
    }
}

const char *nd_cuda_walk_write(const void *structure, nd_cuda_source *source) {
    nd_cuda_walk_structure walk;
    memcpy(&walk, structure, sizeof walk);
    write_settings(&walk, source);
    nd_cuda_append(source, "#include \"loops/formulas/instances.h\"\n");
    for (int i = 0; i < walk.length; i++) {
        if (folds(&walk.program[i])) {
            write_fold(&walk, i, source);
        }
    }
    nd_cuda_append(source, "#include \"loops/cuda/%s.cuh\"\n", walks[walk.kind].header);
    nd_cuda_append(source, "ND_INLINE %s nd_program(const %s &points) {\n", walks[walk.kind].result,
                   walks[walk.kind].points);
    for (int i = 0; i < walk.length; i++) {
        const nd_instruction *step = &walk.program[i];
        if (step->action != ND_STORE && step->action != ND_ACCUMULATE) {
            nd_cuda_append(source, "auto v%d = ", i);
        }
        write_expression(&walk, step, source);
        nd_cuda_append(source, ";\n");
    }
    nd_cuda_append(source, "}\n");
    return walks[walk.kind].entry;
}
