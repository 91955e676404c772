/* The natives behind a generator's single draws. Java keeps the state. */
#include "jvm/native/bridge.h"

static jlong JNICALL draw_bits32(JNIEnv *env, jclass owner, jlong root, jlong node, jlong index) {
    (void)env;
    (void)owner;
    return (jlong)nd_random_bits32(&(nd_random){(uint64_t)root, (uint64_t)node}, (uint64_t)index);
}

static jlong JNICALL draw_bits64(JNIEnv *env, jclass owner, jlong root, jlong node, jlong index) {
    (void)env;
    (void)owner;
    return (jlong)nd_random_bits64(&(nd_random){(uint64_t)root, (uint64_t)node}, (uint64_t)index);
}

static jfloat JNICALL draw_float(JNIEnv *env, jclass owner, jlong root, jlong node, jlong index) {
    (void)env;
    (void)owner;
    return nd_random_float(&(nd_random){(uint64_t)root, (uint64_t)node}, (uint64_t)index);
}

static jdouble JNICALL draw_double(JNIEnv *env, jclass owner, jlong root, jlong node, jlong index) {
    (void)env;
    (void)owner;
    return nd_random_double(&(nd_random){(uint64_t)root, (uint64_t)node}, (uint64_t)index);
}

static jlong JNICALL advance(JNIEnv *env, jclass owner, jlong root, jlong node, jlong count) {
    (void)env;
    (void)owner;
    nd_random random = {(uint64_t)root, (uint64_t)node};
    nd_random_advance(&random, (uint64_t)count);
    return (jlong)random.node;
}

const JNINativeMethod nd_jni_random_methods[] = {
    ND_JNI_METHOD("randomBits32", "(JJJ)J", draw_bits32),
    ND_JNI_METHOD("randomBits64", "(JJJ)J", draw_bits64),
    ND_JNI_METHOD("randomFloat", "(JJJ)F", draw_float),
    ND_JNI_METHOD("randomDouble", "(JJJ)D", draw_double),
    ND_JNI_METHOD("randomAdvance", "(JJJ)J", advance),
    {0},
};
