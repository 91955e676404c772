/* The family of index-parallel bodies: one C function, compiled for both devices, that is called
 * once for each index in any order. libnd4j/bodies.h shows how to write one. */
#ifndef ND_LOOPS_BODY_H
#define ND_LOOPS_BODY_H

#include "helpers/dtype.h"
#include "helpers/threads.h"
#include "loops/bodies/tensor.h"
#include "loops/cuda/launch.h"
#include "loops/kernel.h"

enum {
    ND_BODY_SETTINGS_SIZE = 256
};

typedef struct nd_body {
    const char *name;
    const char *file;     /* in quotes; NULL in a body that is only for the CPU */
    const char *function; /* less the name of its type */
    const char *settings; /* their type */
    size_t settings_size;
    nd_dtype_set types;
    nd_task *tasks[ND_DTYPE_COUNT]; /* none in a body that is only for GPUs */
    bool updates;                   /* it reads its outputs, or writes only part of them */
    bool dense;                     /* it needs its inputs dense in c order */
    unsigned threads;               /* in a block on a GPU, where they work together */
    struct nd_body *next;
} nd_body;

/* What a task is given, and a GPU kernel too. */
typedef struct nd_body_parameters {
    nd_body_frame frame;
    uint64_t settings[ND_BODY_SETTINGS_SIZE / sizeof(uint64_t)];
} nd_body_parameters;

typedef struct nd_body_work {
    nd_dtype dtype; /* T */
    int64_t count;  /* of indices */
    double cost;    /* of one index, in additions, roughly */
} nd_body_work;

/* The settings of the kernels below. The body's own may end early. */
typedef struct nd_body_job {
    const nd_body *body;
    int64_t count;
    double cost;
    int32_t dtype;
    uint32_t dense_outputs; /* one bit for each that must stay dense in c order */
    uint64_t settings[ND_BODY_SETTINGS_SIZE / sizeof(uint64_t)];
} nd_body_job;

extern const nd_kernel nd_body_kernel;
extern const nd_kernel nd_updating_body_kernel;

/* The GPU kernel of a body for one of its types. */
nd_cuda_kernel nd_body_for_cuda(const nd_body *body, nd_dtype dtype);

/* Whether the CPU may run a task that was compiled for AVX2. */
bool nd_body_has_avx2(void);

/* All bodies are listed, so that a test can compile each for a GPU. */
void nd_body_register(nd_body *body);
const nd_body *nd_first_body(void);

/* ---- Declaring a body ----
 *
 * Each of these defines NAME_body from the function F(NAME). The type of its settings may be
 * followed by `.updates = true` or `.dense = true`. */

/* (NAME, settings) of ND_BODY_FILE, for float32 and float64. */
#define ND_BODY(...) ND_REAL_BODY_IN(ND_BODY_QUOTE(ND_BODY_FILE), __VA_ARGS__, .next = NULL)
/* The same for every compute type, where ND_BODY_INTEGERS was defined. */
#define ND_NUMBER_BODY(...) \
    ND_NUMBER_BODY_IN(ND_BODY_QUOTE(ND_BODY_FILE), __VA_ARGS__, .next = NULL)

/* Like ND_BODY, for a body without branches whose neighbouring indices the CPU can take together in
 * vectors. Its inputs arrive dense in c order, and it must address them as such. */
#define ND_VECTOR_BODY(...) \
    ND_VECTOR_BODY_IN(ND_BODY_QUOTE(ND_BODY_FILE), __VA_ARGS__, .dense = true)

/* The first two for the CPU alone. */
#define ND_CPU_BODY(...) ND_REAL_BODY_IN(NULL, __VA_ARGS__, .next = NULL)
#define ND_CPU_NUMBER_BODY(...) ND_NUMBER_BODY_IN(NULL, __VA_ARGS__, .next = NULL)

/* (NAME, file, settings) for GPUs alone. Each 32 indices are one warp, and may work together. So
 * may each ND_BODY_THREADS, where the settings are followed by `.threads = N`. */
#define ND_GPU_BODY(body, path, ...) \
    ND_BODY_RECORD(ND_BODY_QUOTE(path), body, __VA_ARGS__, .types = ND_BODY_NUMBERS)

/* ---- What those are made of ---- */

#define ND_BODY_QUOTE_NOW(text) #text
#define ND_BODY_QUOTE(text) ND_BODY_QUOTE_NOW(text)
#define ND_BODY_REALS (ND_ONLY(ND_FLOAT32) | ND_ONLY(ND_FLOAT64))
#define ND_BODY_NUMBERS (ND_BODY_REALS | ND_ONLY(ND_INT32) | ND_ONLY(ND_INT64) | ND_ONLY(ND_UINT64))

#define ND_BODY_RECORD(path, body, settings_type, ...)                                   \
    _Static_assert(sizeof(settings_type) <= ND_BODY_SETTINGS_SIZE, "too many settings"); \
    static nd_body body##_body = {.name = #body,                                         \
                                  .file = path,                                          \
                                  .function = "nd_" #body "_",                           \
                                  .settings = #settings_type,                            \
                                  .settings_size = sizeof(settings_type),                \
                                  __VA_ARGS__};                                          \
    __attribute__((constructor)) static void body##_body_register(void) {                \
        nd_body_register(&body##_body);                                                  \
    }                                                                                    \
    extern int nd_takes_a_semicolon

/* The copies tell the compiler that the body's stores change neither. */
#define ND_BODY_LOOP(task, function, settings_type, before_loop)         \
    static void task(void *context, int64_t first, int64_t last) {       \
        const nd_body_parameters *parameters = context;                  \
        const nd_body_frame frame = parameters->frame;                   \
        settings_type settings;                                          \
        memcpy(&settings, parameters->settings, sizeof settings);        \
        before_loop for (int64_t index = first; index < last; index++) { \
            function(frame.inputs, frame.outputs, &settings, index);     \
        }                                                                \
    }

#define ND_BODY_TASK(body, settings_type, type) \
    ND_BODY_LOOP(body##_##type##_task, nd_##body##_##type, settings_type, )

#ifdef __x86_64__
#define ND_BODY_WIDER __attribute__((target("avx2")))
#else
#define ND_BODY_WIDER
#endif

#define ND_VECTOR_TASK(body, settings_type, type)                                                  \
    ND_BODY_LOOP(body##_##type##_baseline, nd_##body##_##type, settings_type, _Pragma("omp simd")) \
    ND_BODY_WIDER ND_BODY_LOOP(                                                                    \
        body##_##type##_wider, nd_##body##_##type, settings_type,                                  \
        _Pragma("omp simd")) static void body##_##type##_task(void *context, int64_t first,        \
                                                              int64_t last) {                      \
        (nd_body_has_avx2() ? body##_##type##_wider : body##_##type##_baseline)(context, first,    \
                                                                                last);             \
    }

#define ND_REAL_BODY_IN(...) ND_REAL_BODY_WITH(ND_BODY_TASK, __VA_ARGS__)
#define ND_VECTOR_BODY_IN(...) ND_REAL_BODY_WITH(ND_VECTOR_TASK, __VA_ARGS__)
#define ND_REAL_BODY_WITH(TASK, path, body, settings_type, ...)       \
    TASK(body, settings_type, float32)                                \
    TASK(body, settings_type, float64)                                \
    ND_BODY_RECORD(path, body, settings_type, .types = ND_BODY_REALS, \
                   .tasks[ND_FLOAT32] = body##_float32_task,          \
                   .tasks[ND_FLOAT64] = body##_float64_task, __VA_ARGS__)

#define ND_NUMBER_BODY_IN(path, body, settings_type, ...)                                          \
    ND_BODY_TASK(body, settings_type, float32)                                                     \
    ND_BODY_TASK(body, settings_type, float64)                                                     \
    ND_BODY_TASK(body, settings_type, int32)                                                       \
    ND_BODY_TASK(body, settings_type, int64)                                                       \
    ND_BODY_TASK(body, settings_type, uint64)                                                      \
    ND_BODY_RECORD(path, body, settings_type, .types = ND_BODY_NUMBERS,                            \
                   .tasks[ND_FLOAT32] = body##_float32_task,                                       \
                   .tasks[ND_FLOAT64] = body##_float64_task, .tasks[ND_INT32] = body##_int32_task, \
                   .tasks[ND_INT64] = body##_int64_task, .tasks[ND_UINT64] = body##_uint64_task,   \
                   __VA_ARGS__)

#endif
