/* Paths and files. */
#include "helpers/files.h"

#include "helpers/status.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32

#include <windows.h>

static const char separators[] = "/\\";
enum {
    OPEN_FLAGS = O_BINARY
};

bool nd_replace_file(const char *from, const char *to) {
    if (!MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING)) {
        nd_set_error("Windows error %lu", GetLastError());
        return false;
    }
    return true;
}

#else

static const char separators[] = "/";
enum {
    OPEN_FLAGS = O_CLOEXEC
};

bool nd_replace_file(const char *from, const char *to) {
    struct stat present;
    if (lstat(to, &present) == 0 && !S_ISREG(present.st_mode)) {
        nd_set_error("it exists, and is not a regular file");
        return false;
    }
    if (rename(from, to) != 0) {
        nd_set_error("%s", strerror(errno));
        return false;
    }
    return true;
}

#endif

size_t nd_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && strchr(separators, path[length - 1]) == NULL) {
        length--;
    }
    return length;
}

FILE *nd_create_file(const char *path, const char *replaced) {
    struct stat present;
    unsigned mode = stat(replaced, &present) == 0 ? present.st_mode & 0666U : 0666U;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, mode);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (file == NULL && descriptor >= 0) {
        close(descriptor);
        remove(path);
    }
    return file;
}
