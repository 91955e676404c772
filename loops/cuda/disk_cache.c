/* Each entry is one file: a header, the whole key and the bytes. It is written under a name of its
 * own and then renamed, so a reader sees all of it or none. Entries are spread over 256 folders,
 * and a full folder loses its oldest file. */
#include "loops/cuda/disk_cache.h"

#include "helpers/cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define make_folder(path) mkdir(path)
#else
#define make_folder(path) mkdir(path, 0700)
#endif

#define PREFIX "kernel-"

enum {
    PATH_SIZE = 4096,
    FILES_IN_A_FOLDER = 32,
    LARGEST_ENTRY = 64 << 20
};

typedef struct header {
    uint64_t key_size;
    uint64_t size;
    uint64_t checksum;
} header;

static bool find_path(const void *key, size_t key_size, char *path) {
    static const char *const places[][2] = {{"ND4C_CACHE", ""},
                                            {"XDG_CACHE_HOME", "/nd4c"},
                                            {"LOCALAPPDATA", "/nd4c"},
                                            {"HOME", "/.cache/nd4c"}};
    uint64_t hash = nd_hash_bytes(key, key_size);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = getenv(places[i][0]);
        if (root != NULL && *root != '\0') {
            return snprintf(path, PATH_SIZE, "%s%s/kernels/%02x/" PREFIX "%016" PRIx64, root,
                            places[i][1], (unsigned)(hash >> 56), hash) < PATH_SIZE;
        }
    }
    return false;
}

static char *read_entry(FILE *file, const void *key, size_t key_size, size_t *size) {
    header entry;
    if (fread(&entry, sizeof entry, 1, file) != 1 || entry.key_size != key_size ||
        entry.size > LARGEST_ENTRY) {
        return NULL;
    }
    char *bytes = malloc(key_size + entry.size);
    if (bytes == NULL || fread(bytes, 1, key_size, file) != key_size ||
        memcmp(bytes, key, key_size) != 0 || fread(bytes, 1, entry.size, file) != entry.size ||
        nd_hash_bytes(bytes, entry.size) != entry.checksum) {
        free(bytes);
        return NULL;
    }
    *size = entry.size;
    return bytes;
}

char *nd_disk_cache_read(const void *key, size_t key_size, size_t *size) {
    char path[PATH_SIZE];
    FILE *file = find_path(key, key_size, path) ? fopen(path, "rb") : NULL;
    if (file == NULL) {
        return NULL;
    }
    char *bytes = read_entry(file, key, key_size, size);
    fclose(file);
    if (bytes == NULL) {
        remove(path); /* Windows would not rename a good file over it */
    }
    return bytes;
}

static void remove_oldest_if_full(const char *folder_path) {
    DIR *folder = opendir(folder_path);
    if (folder == NULL) {
        return;
    }
    char oldest[PATH_SIZE] = "";
    time_t oldest_time = 0;
    int count = 0;
    for (struct dirent *file = readdir(folder); file != NULL; file = readdir(folder)) {
        char path[PATH_SIZE];
        struct stat facts;
        if (strncmp(file->d_name, PREFIX, strlen(PREFIX)) == 0 &&
            snprintf(path, sizeof path, "%s/%s", folder_path, file->d_name) < PATH_SIZE &&
            stat(path, &facts) == 0 && (count++ == 0 || facts.st_mtime < oldest_time)) {
            memcpy(oldest, path, sizeof oldest);
            oldest_time = facts.st_mtime;
        }
    }
    closedir(folder);
    if (count >= FILES_IN_A_FOLDER) {
        remove(oldest);
    }
}

/* Makes the folders on the way to a file, and room for it in the last. */
static void prepare_folder(char *path) {
    char *last = strrchr(path, '/');
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_folder(path);
        if (slash == last) {
            remove_oldest_if_full(path);
        }
        *slash = '/';
    }
}

void nd_disk_cache_write(const void *key, size_t key_size, const char *bytes, size_t size) {
    static atomic_uint drafts;
    char path[PATH_SIZE];
    char draft[PATH_SIZE + 32];
    if (!find_path(key, key_size, path)) {
        return;
    }
    prepare_folder(path);
    snprintf(draft, sizeof draft, "%s.%ld.%u", path, (long)getpid(), atomic_fetch_add(&drafts, 1));
    FILE *file = fopen(draft, "wb");
    if (file == NULL) {
        return;
    }
    header entry = {key_size, size, nd_hash_bytes(bytes, size)};
    bool written = fwrite(&entry, sizeof entry, 1, file) == 1 &&
                   fwrite(key, 1, key_size, file) == key_size &&
                   fwrite(bytes, 1, size, file) == size;
    if (fclose(file) != 0 || !written || rename(draft, path) != 0) {
        remove(draft);
    }
}
