/* The natives that list, find and describe ops. */
#include "jvm/native/bridge.h"

/* The op `name`: declarable if `number` is NULL, else of that kind. NULL after an exception. */
static const nd_op *find(JNIEnv *env, jstring name, const jint *number, int64_t *hash) {
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    if (text == NULL) {
        return NULL;
    }
    const nd_op *op = NULL;
    nd_status status =
        number == NULL ? nd_op_find(text, &op) : nd_op_find_numbered(text, *number, &op);
    if (hash != NULL) {
        *hash = nd_op_hash(text);
    }
    (*env)->ReleaseStringUTFChars(env, name, text);
    return nd_jni_check(env, status) ? op : NULL;
}

static jlong JNICALL op_find(JNIEnv *env, jclass owner, jstring name) {
    (void)owner;
    return (jlong)(intptr_t)find(env, name, NULL, NULL);
}

static jlong JNICALL op_find_numbered(JNIEnv *env, jclass owner, jstring kind, jint number) {
    (void)owner;
    return (jlong)(intptr_t)find(env, kind, &number, NULL);
}

static jint JNICALL op_count(JNIEnv *env, jclass owner) {
    (void)env;
    (void)owner;
    return nd_op_count();
}

static jstring JNICALL op_name(JNIEnv *env, jclass owner, jint index) {
    (void)owner;
    return (*env)->NewStringUTF(env, nd_op_describe(nd_op_at(index)).name);
}

static jstring JNICALL op_synonyms(JNIEnv *env, jclass owner, jint index) {
    (void)owner;
    const char *synonyms = nd_op_describe(nd_op_at(index)).synonyms;
    return (*env)->NewStringUTF(env, synonyms == NULL ? "" : synonyms);
}

static jlongArray JNICALL op_describe(JNIEnv *env, jclass owner, jstring name) {
    (void)owner;
    int64_t hash = 0;
    const nd_op *op = find(env, name, NULL, &hash);
    if (op == NULL) {
        return NULL;
    }
    nd_op_description about = nd_op_describe(op);
    jlong facts[] = {
        hash,          about.min_inputs, about.min_outputs, about.min_integers, about.min_reals,
        about.in_place};
    jsize count = sizeof(facts) / sizeof(facts[0]);
    jlongArray array = (*env)->NewLongArray(env, count);
    if (array != NULL) {
        (*env)->SetLongArrayRegion(env, array, 0, count, facts);
    }
    return array;
}

const JNINativeMethod nd_jni_op_methods[] = {
    ND_JNI_METHOD("opCount", "()I", op_count),
    ND_JNI_METHOD("opName", "(I)Ljava/lang/String;", op_name),
    ND_JNI_METHOD("opSynonyms", "(I)Ljava/lang/String;", op_synonyms),
    ND_JNI_METHOD("opFind", "(Ljava/lang/String;)J", op_find),
    ND_JNI_METHOD("opFindNumbered", "(Ljava/lang/String;I)J", op_find_numbered),
    ND_JNI_METHOD("opDescribe", "(Ljava/lang/String;)[J", op_describe),
    {0},
};
