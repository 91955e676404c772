/* The natives that read and write a storage's elements, one at a time or in bulk. */
#include "jvm/native/elements.h"

#include "jvm/native/handles.h"
#include "loops/formula.h"
#include "loops/formulas/conversions.h"

#include <inttypes.h>
#include <string.h>

static void convert_one(nd_dtype from, const void *source, nd_dtype to, void *target) {
    nd_scalar value = nd_scalar_load(from, source);
    if (to == ND_BOOL) { /* not through an integer, which would make 0.5 false */
        *(uint8_t *)target = nd_scalar_cast(value, nd_compute_type(from), ND_FLOAT64).float64 != 0;
        return;
    }
    value = nd_scalar_cast(value, nd_compute_type(from), nd_compute_type(to));
    switch (to) {
#define STORE(constant, name, stored, compute, member)   \
    case constant: {                                     \
        stored element = nd_narrow_##name(value.member); \
        memcpy(target, &element, sizeof(element));       \
        break;                                           \
    }
        ND_DTYPES(STORE)
#undef STORE
    default:
        break;
    }
}

void nd_jni_convert(nd_dtype from, const void *source, nd_dtype to, void *target, size_t count) {
    if (from == to) {
        memcpy(target, source, count * nd_dtype_size(from));
    } else if (from == ND_FLOAT32 && to == ND_FLOAT64) {
        for (size_t index = 0; index < count; index++) {
            ((double *)target)[index] = ((const float *)source)[index];
        }
    } else if (from == ND_FLOAT64 && to == ND_FLOAT32) {
        for (size_t index = 0; index < count; index++) {
            ((float *)target)[index] = (float)((const double *)source)[index];
        }
    } else {
        size_t source_size = nd_dtype_size(from);
        size_t target_size = nd_dtype_size(to);
        for (size_t index = 0; index < count; index++) {
            convert_one(from, (const char *)source + index * source_size, to,
                        (char *)target + index * target_size);
        }
    }
}

/* A run of a storage's elements, and the values that Java has or wants for them. */
typedef struct transfer {
    bool writing;
    jlong handle;
    jint code;
    jlong first;
    jint count;
    nd_dtype value_type;
    jarray array; /* holds the values, or is NULL where `value` does */
    void *value;
} transfer;

/* The run's address on the host. NULL if it is empty, or with an exception pending. */
static char *locate(JNIEnv *env, const transfer *job, nd_storage *storage, nd_dtype dtype) {
    size_t size = nd_dtype_size(dtype);
    size_t bytes = nd_storage_size(storage);
    int64_t capacity = (int64_t)(bytes >> __builtin_ctzll(size)); /* sizes are powers of two */
    if (job->count == 0) {
        return NULL;
    }
    if (job->first < 0 || job->first > capacity - job->count) {
        nd_set_error("%d elements from index %" PRId64 " do not lie within a buffer of %" PRId64,
                     (int)job->count, (int64_t)job->first, capacity);
        nd_jni_throw(env, "java/lang/IndexOutOfBoundsException");
        return NULL;
    }
    size_t offset = (size_t)job->first * size;
    size_t wanted = (size_t)job->count * size;
    void *memory = NULL;
    if (!job->writing) {
        return nd_jni_check(env, nd_storage_read(storage, offset, wanted, &memory)) ? memory : NULL;
    }
    nd_access write = wanted == bytes ? ND_OVERWRITE : ND_UPDATE;
    return nd_jni_check(env, nd_storage_begin_write(storage, write, &memory))
               ? (char *)memory + offset
               : NULL;
}

static void copy(JNIEnv *env, const transfer *job, nd_dtype dtype, char *elements) {
    /* Only now, since this may hold up the garbage collector and the queued work may be long. */
    void *values =
        job->array == NULL ? job->value : (*env)->GetPrimitiveArrayCritical(env, job->array, NULL);
    if (values == NULL) {
        return;
    }
    if (job->writing) {
        nd_jni_convert(job->value_type, values, dtype, elements, (size_t)job->count);
    } else {
        nd_jni_convert(dtype, elements, job->value_type, values, (size_t)job->count);
    }
    if (job->array != NULL) {
        (*env)->ReleasePrimitiveArrayCritical(env, job->array, values,
                                              job->writing ? JNI_ABORT : 0);
    }
}

static void perform(JNIEnv *env, const transfer *job) {
    nd_dtype dtype = ND_BOOL;
    if (!nd_jni_check(env, nd_jni_dtype(job->code, &dtype))) {
        return;
    }
    nd_storage *storage = nd_handle_borrow_or_throw(env, job->handle);
    if (storage == NULL) {
        return;
    }
    char *elements = locate(env, job, storage, dtype);
    if (elements != NULL) {
        copy(env, job, dtype, elements);
    }
    if (elements != NULL && job->writing) {
        nd_storage_end_write(storage);
    }
    nd_handle_return(job->handle);
}

static jdouble JNICALL get_double(JNIEnv *env, jclass owner, jlong handle, jint code, jlong index) {
    (void)owner;
    jdouble value = 0;
    perform(env, &(transfer){false, handle, code, index, 1, ND_FLOAT64, NULL, &value});
    return value;
}

static jlong JNICALL get_long(JNIEnv *env, jclass owner, jlong handle, jint code, jlong index) {
    (void)owner;
    jlong value = 0;
    perform(env, &(transfer){false, handle, code, index, 1, ND_INT64, NULL, &value});
    return value;
}

static void JNICALL put_double(JNIEnv *env, jclass owner, jlong handle, jint code, jlong index,
                               jdouble value) {
    (void)owner;
    perform(env, &(transfer){true, handle, code, index, 1, ND_FLOAT64, NULL, &value});
}

static void JNICALL put_long(JNIEnv *env, jclass owner, jlong handle, jint code, jlong index,
                             jlong value) {
    (void)owner;
    perform(env, &(transfer){true, handle, code, index, 1, ND_INT64, NULL, &value});
}

static void perform_in_bulk(JNIEnv *env, transfer job, jint value_code) {
    if (nd_jni_check(env, nd_jni_dtype(value_code, &job.value_type))) {
        perform(env, &job);
    }
}

static void JNICALL read_array(JNIEnv *env, jclass owner, jlong handle, jint code, jlong first,
                               jarray values, jint value_code, jint count) {
    (void)owner;
    perform_in_bulk(env, (transfer){false, handle, code, first, count, .array = values},
                    value_code);
}

static void JNICALL write_array(JNIEnv *env, jclass owner, jlong handle, jint code, jlong first,
                                jarray values, jint value_code, jint count) {
    (void)owner;
    perform_in_bulk(env, (transfer){true, handle, code, first, count, .array = values}, value_code);
}

const JNINativeMethod nd_jni_element_methods[] = {
    ND_JNI_METHOD("getDouble", "(JIJ)D", get_double),
    ND_JNI_METHOD("getLong", "(JIJ)J", get_long),
    ND_JNI_METHOD("putDouble", "(JIJD)V", put_double),
    ND_JNI_METHOD("putLong", "(JIJJ)V", put_long),
    ND_JNI_METHOD("read", "(JIJLjava/lang/Object;II)V", read_array),
    ND_JNI_METHOD("write", "(JIJLjava/lang/Object;II)V", write_array),
    {0},
};
