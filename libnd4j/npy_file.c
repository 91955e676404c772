/* NumPy's .npy format in a file that is named by its path. */
#include "helpers/files.h"
#include "helpers/status.h"
#include "helpers/system.h"
#include "nd4c/exchange.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DRAFT_NAME_ROOM = 32
};

static nd_status fail_with_errno(void) {
    return nd_fail(ND_INVALID_ARGUMENT, "%s", strerror(errno));
}

static nd_status name_the_file(const char *path, nd_status status) {
    return status == ND_OK ? ND_OK : nd_fail(status, "%.400s: %s", path, nd_last_error());
}

static nd_status read_bytes(void *file, void *bytes, size_t size, size_t *got) {
    *got = fread(bytes, 1, size, file);
    return ferror((FILE *)file) ? fail_with_errno() : ND_OK;
}

nd_status nd_npy_load(const char *path, nd_array **array) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return name_the_file(path, fail_with_errno());
    }
    nd_status status = nd_npy_read((nd_reader){read_bytes, file, SIZE_MAX}, array);
    fclose(file);
    return name_the_file(path, status);
}

static nd_status write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size ? ND_OK : fail_with_errno();
}

/* Writes a draft beside the file, and then puts it in the file's place. */
static nd_status save(const char *path, char *draft, size_t folder, const nd_array *array) {
    FILE *file = NULL;
    do {
        snprintf(draft + folder, DRAFT_NAME_ROOM, ".nd4c-%" PRIx64, (uint64_t)nd_system_now_ns());
        file = nd_create_file(draft, path);
    } while (file == NULL && errno == EEXIST);
    if (file == NULL) {
        return fail_with_errno();
    }
    nd_status status = nd_npy_write(array, (nd_writer){write_bytes, file});
    if (fclose(file) != 0 && status == ND_OK) {
        status = fail_with_errno();
    }
    if (status == ND_OK && !nd_replace_file(draft, path)) {
        status = ND_INVALID_ARGUMENT;
    }
    if (status != ND_OK) {
        remove(draft);
    }
    return status;
}

nd_status nd_npy_save(const char *path, const nd_array *array) {
    size_t folder = nd_folder_length(path);
    char *draft = malloc(folder + DRAFT_NAME_ROOM);
    if (draft == NULL) {
        return nd_fail(ND_OUT_OF_MEMORY, "out of memory for a path");
    }
    nd_status status = save(path, memcpy(draft, path, folder), folder, array);
    free(draft);
    return name_the_file(path, status);
}
