/* The natives for the device, the threads and the runtime as a whole. */
#include "helpers/gpu.h"
#include "helpers/memory.h"
#include "helpers/shape.h"
#include "jvm/native/bridge.h"
#include "libnd4j/queue.h"

#include <stdio.h>

static jstring JNICALL device_name(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_device device = ND_CPU;
    if (!nd_jni_check(env, nd_get_device(&device))) {
        return NULL;
    }
    char name[ND_MESSAGE_SIZE] = "cpu";
    if (device != ND_CPU) {
        (void)snprintf(name, sizeof(name), "cuda:%d (%s)", device - 1,
                       nd_gpu_describe(device)->name);
    }
    return (*env)->NewStringUTF(env, name);
}

static jint JNICALL gpu_count(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_device device = ND_CPU;
    int count = 0;
    if (nd_jni_check(env, nd_get_device(&device)) && device != ND_CPU) {
        nd_jni_check(env, nd_gpu_count(&count));
    }
    return count;
}

static jint JNICALL threads(JNIEnv *env, jclass owner) {
    (void)env;
    (void)owner;
    return nd_get_threads();
}

static void JNICALL set_threads(JNIEnv *env, jclass owner, jint count) {
    (void)env;
    (void)owner;
    nd_set_threads(count);
}

static jlong JNICALL memory_in_use(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_device device = ND_CPU;
    nd_jni_check(env, nd_get_device(&device));
    return (jlong)(nd_memory_in_use(ND_CPU) + (device == ND_CPU ? 0 : nd_memory_in_use(device)));
}

static jlong JNICALL gpu_memory(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_device device = ND_CPU;
    nd_jni_check(env, nd_get_device(&device));
    return device == ND_CPU
               ? 0
               : nd_min((int64_t)nd_memory_limit(device), (int64_t)nd_memory_limit(ND_CPU));
}

static size_t room_on(nd_device device) {
    size_t limit = nd_memory_limit(device);
    size_t in_use = nd_memory_in_use(device);
    return in_use < limit ? limit - in_use : 0;
}

static jlong JNICALL memory_left(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_device device = ND_CPU;
    nd_jni_check(env, nd_get_device(&device));
    return nd_min((int64_t)room_on(ND_CPU), (int64_t)room_on(device));
}

static void JNICALL synchronize(JNIEnv *env, jclass owner) {
    (void)owner;
    nd_jni_check(env, nd_queue_finish_own());
}

const JNINativeMethod nd_jni_setting_methods[] = {
    ND_JNI_METHOD("deviceName", "()Ljava/lang/String;", device_name),
    ND_JNI_METHOD("gpuCount", "()I", gpu_count),
    ND_JNI_METHOD("threads", "()I", threads),
    ND_JNI_METHOD("setThreads", "(I)V", set_threads),
    ND_JNI_METHOD("memoryInUse", "()J", memory_in_use),
    ND_JNI_METHOD("gpuMemory", "()J", gpu_memory),
    ND_JNI_METHOD("memoryLeft", "()J", memory_left),
    ND_JNI_METHOD("synchronize", "()V", synchronize),
    {0},
};
