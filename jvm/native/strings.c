/* The natives that read and write a run of a storage's strings, in the packed form. */
#include "jvm/native/handles.h"
#include "libnd4j/array.h"

static nd_status describe_run(nd_storage *storage, jlong first, const int64_t *count,
                              nd_array *run) {
    static const int64_t strides[] = {1};
    return nd_array_describe(storage, ND_UTF8, 1, count, strides, first, run);
}

static jbyteArray pack(JNIEnv *env, const nd_array *run) {
    size_t bytes = 0;
    nd_status status = nd_array_bytes(run, &bytes);
    if (status == ND_OK && bytes > INT32_MAX) {
        status = nd_fail(ND_INVALID_ARGUMENT, "%zu bytes do not fit in a Java array", bytes);
    }
    jbyteArray packed = nd_jni_check(env, status) ? (*env)->NewByteArray(env, (jsize)bytes) : NULL;
    jbyte *elements = packed == NULL ? NULL : (*env)->GetByteArrayElements(env, packed, NULL);
    if (elements != NULL) {
        status = nd_array_read(run, elements, bytes);
        (*env)->ReleaseByteArrayElements(env, packed, elements, 0);
        nd_jni_check(env, status);
    }
    return packed;
}

static void unpack(JNIEnv *env, nd_array *run, jbyteArray packed) {
    size_t bytes = (size_t)(*env)->GetArrayLength(env, packed);
    jbyte *elements = (*env)->GetByteArrayElements(env, packed, NULL);
    if (elements != NULL) {
        nd_status status = nd_array_write(run, elements, bytes);
        (*env)->ReleaseByteArrayElements(env, packed, elements, JNI_ABORT);
        nd_jni_check(env, status);
    }
}

/* Writes `packed`, or reads where it is NULL. */
static jbyteArray transfer(JNIEnv *env, jlong handle, jlong first, int64_t count,
                           jbyteArray packed) {
    nd_storage *storage = nd_handle_borrow_or_throw(env, handle);
    if (storage == NULL) {
        return NULL;
    }
    nd_array run;
    if (nd_jni_check(env, describe_run(storage, first, &count, &run))) {
        if (packed == NULL) {
            packed = pack(env, &run);
        } else {
            unpack(env, &run, packed);
        }
    }
    nd_handle_return(handle);
    return packed;
}

static jbyteArray JNICALL read_strings(JNIEnv *env, jclass owner, jlong handle, jlong first,
                                       jlong count) {
    (void)owner;
    return transfer(env, handle, first, count, NULL);
}

static void JNICALL write_strings(JNIEnv *env, jclass owner, jlong handle, jlong first, jlong count,
                                  jbyteArray packed) {
    (void)owner;
    transfer(env, handle, first, count, packed);
}

const JNINativeMethod nd_jni_string_methods[] = {
    ND_JNI_METHOD("readStrings", "(JJJ)[B", read_strings),
    ND_JNI_METHOD("writeStrings", "(JJJ[B)V", write_strings),
    {0},
};
