/* Maps files into memory. Java's own mappings end at 2 GiB. */
#include "jvm/native/bridge.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static jlong JNICALL map_file(JNIEnv *env, jclass owner, jbyteArray path, jlong bytes) {
    (void)owner;
    jbyte *name = (*env)->GetByteArrayElements(env, path, NULL);
    if (name == NULL) {
        return 0;
    }
    int file = open((const char *)name, O_RDWR | O_CLOEXEC);
    void *memory = file < 0
                       ? MAP_FAILED
                       : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) {
        nd_jni_check(env, nd_fail(ND_INVALID_ARGUMENT, "cannot map %s: %s", (const char *)name,
                                  strerror(errno)));
    }
    if (file >= 0) {
        close(file);
    }
    (*env)->ReleaseByteArrayElements(env, path, name, JNI_ABORT);
    return (jlong)(intptr_t)memory;
}

static void JNICALL unmap_file(JNIEnv *env, jclass owner, jlong address, jlong bytes) {
    (void)env;
    (void)owner;
    munmap((void *)(intptr_t)address, (size_t)bytes); /* NOLINT(performance-no-int-to-ptr) */
}

const JNINativeMethod nd_jni_mapping_methods[] = {
    ND_JNI_METHOD("mapFile", "([BJ)J", map_file),
    ND_JNI_METHOD("unmapFile", "(JJ)V", unmap_file),
    {0},
};
