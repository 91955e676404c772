/* The natives that move .npy data between arrays and Java's channels, with no copy in between. */
#include "jvm/native/handles.h"
#include "libnd4j/array.h"

/* The most that a channel is handed at once. Java copies such a piece for a channel over a stream.
 */
enum {
    PIECE = 16 << 20
};

typedef struct channel {
    JNIEnv *env;
    jobject object;
    jmethodID transfer; /* read(ByteBuffer) or write(ByteBuffer) */
} channel;

static channel open_channel(JNIEnv *env, jobject object, const char *method) {
    jclass type = (*env)->GetObjectClass(env, object);
    return (channel){env, object,
                     (*env)->GetMethodID(env, type, method, "(Ljava/nio/ByteBuffer;)I")};
}

/* A failure leaves the channel's own exception pending. */
static nd_status transfer(void *context, void *bytes, size_t size, size_t *done) {
    const channel *through = context;
    JNIEnv *env = through->env;
    for (*done = 0; *done < size;) {
        jobject piece = (*env)->NewDirectByteBuffer(env, (char *)bytes + *done,
                                                    nd_min((int64_t)(size - *done), PIECE));
        jint moved = piece == NULL
                         ? 0
                         : (*env)->CallIntMethod(env, through->object, through->transfer, piece);
        if ((*env)->ExceptionCheck(env)) {
            return nd_fail(ND_INVALID_ARGUMENT, "the channel failed");
        }
        (*env)->DeleteLocalRef(env, piece);
        if (moved < 0) {
            break;
        }
        *done += (size_t)moved;
    }
    return ND_OK;
}

static nd_status write_all(void *context, const void *bytes, size_t size) {
    size_t done = 0;
    return transfer(context, (void *)bytes, size, &done);
}

static jlongArray JNICALL npy_read(JNIEnv *env, jclass owner, jobject source, jlong size) {
    (void)owner;
    channel from = open_channel(env, source, "read");
    nd_array *array = NULL;
    if (!nd_jni_check(env, nd_npy_read((nd_reader){transfer, &from, (size_t)size}, &array))) {
        return NULL;
    }
    jlongArray sent = nd_jni_send_results(env, &(nd_array_list){&array, 1}, true);
    nd_array_free(array);
    return sent;
}

static void JNICALL npy_write(JNIEnv *env, jclass owner, jlong handle, jint type, jlong offset,
                              jint rank, jlongArray layout, jobject sink) {
    (void)owner;
    int64_t lists[2 * ND_MAX_RANK] = {0};
    jint axes = (jint)nd_min(nd_max(rank, 0), ND_MAX_RANK);
    (*env)->GetLongArrayRegion(env, layout, 1, 2 * axes, (jlong *)lists);
    nd_storage *storage = handle != 0 ? nd_handle_borrow_or_throw(env, handle) : NULL;
    if (handle != 0 && storage == NULL) {
        return;
    }
    channel to = open_channel(env, sink, "write");
    nd_dtype dtype = ND_BOOL;
    nd_array array;
    if (nd_jni_check(env, nd_jni_dtype(type, &dtype)) &&
        nd_jni_check(
            env, nd_array_describe(storage, dtype, rank, lists, lists + axes, offset, &array))) {
        nd_jni_check(env, nd_npy_write(&array, (nd_writer){write_all, &to}));
    }
    if (handle != 0) {
        nd_handle_return(handle);
    }
}

const JNINativeMethod nd_jni_numpy_methods[] = {
    ND_JNI_METHOD("npyRead", "(Ljava/nio/channels/ReadableByteChannel;J)[J", npy_read),
    ND_JNI_METHOD("npyWrite", "(JIJI[JLjava/nio/channels/WritableByteChannel;)V", npy_write),
    {0},
};
