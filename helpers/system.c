/* The operating system's memory, libraries and environment. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): dladdr and MADV_HUGEPAGE need it */
#endif
#include "helpers/system.h"

#include "helpers/status.h"

#include <pthread.h> /* which has clock_gettime() on Windows */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CACHE_LINE = 64
};

static const char landmark = 0; /* an address inside this binary */

static bool cut_at_last(char *path, char separator) {
    char *last = strrchr(path, separator);
    if (last != NULL) {
        *last = '\0';
    }
    return last != NULL;
}

static bool lies_below(const char *folder, const char *path, char separator) {
    size_t length = strlen(folder);
    length -= length > 0 && folder[length - 1] == separator; /* as a root does */
    return strncmp(folder, path, length) == 0 && path[length] == separator;
}

int64_t nd_system_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#ifdef _WIN32

#include <malloc.h>
#include <windows.h>

size_t nd_system_memory_size(const char *control_group) {
    (void)control_group;
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return memory.ullTotalPhys;
}

int nd_system_core(void) {
    return -1;
}

bool nd_system_other_cores(int core, int wanted, nd_cores *cores) {
    (void)core;
    (void)wanted;
    (void)cores;
    return false;
}

void nd_system_confine(const nd_cores *cores) {
    (void)cores;
}

void *nd_system_allocate_aligned(size_t bytes, size_t alignment) {
    return _aligned_malloc(bytes, alignment);
}

void *nd_system_allocate(size_t bytes) {
    return _aligned_malloc(bytes, CACHE_LINE);
}

void nd_system_free(void *block) {
    _aligned_free(block);
}

void *nd_system_open_library(const char *path) {
    /* Given a full path, Windows looks beside the library for the libraries that it needs. */
    char full[MAX_PATH];
    bool has_folder = strpbrk(path, "/\\") != NULL;
    DWORD length = has_folder ? GetFullPathNameA(path, sizeof full, full, NULL) : 0;
    HMODULE library = length > 0 && length < sizeof full
                          ? LoadLibraryExA(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
                          : LoadLibraryA(path);
    DWORD error = GetLastError();
    if (library == NULL && error == ERROR_MOD_NOT_FOUND) {
        nd_set_error("%s, or a library that it needs, was not found", path);
    } else if (library == NULL) {
        nd_set_error("%s: Windows error %lu", path, error);
    }
    return library;
}

bool nd_system_has_loaded(const char *file) {
    return GetModuleHandleA(file) != NULL;
}

void nd_system_set_variable(const char *name, const char *value) {
    _putenv_s(name, value != NULL ? value : "");
}

void nd_system_close_library(void *library) {
    FreeLibrary(library);
}

void *nd_system_find_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

bool nd_system_real_path(const char *path, char *real, size_t size) {
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return false;
    }
    DWORD length = GetFinalPathNameByHandleA(file, real, (DWORD)size, 0);
    CloseHandle(file);
    return length > 0 && length < size;
}

bool nd_system_is_inside(const char *folder, const char *path) {
    return lies_below(folder, path, '\\');
}

bool nd_system_binary_path(const void *address, char *path, size_t size) {
    HMODULE binary = NULL;
    DWORD how =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    return GetModuleHandleExA(how, address, &binary) &&
           GetModuleFileNameA(binary, path, (DWORD)size) > 0;
}

bool nd_system_own_folder(char *folder, size_t size) {
    return nd_system_binary_path(&landmark, folder, size) && cut_at_last(folder, '\\');
}

#else

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20
};

/* The lesser of `bytes` and the number in a file, which says "max" where there is no limit. */
static size_t within_limit(size_t bytes, const char *folder, const char *name) {
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "r");
    if (file == NULL) {
        return bytes;
    }
    size_t limit = fgets(text, sizeof text, file) != NULL ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit != 0 && limit < bytes ? limit : bytes;
}

size_t nd_system_memory_size(const char *control_group) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    bytes = within_limit(bytes, control_group, "memory.max"); /* version 2, then version 1 */
    return within_limit(bytes, control_group, "memory/memory.limit_in_bytes");
}

void *nd_system_allocate_aligned(size_t bytes, size_t alignment) {
    void *block = NULL;
    return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
}

void *nd_system_allocate(size_t bytes) {
    bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    void *block = nd_system_allocate_aligned(bytes, huge ? HUGE_PAGE : CACHE_LINE);
#ifdef MADV_HUGEPAGE
    if (huge && block != NULL) {
        madvise(block, bytes, MADV_HUGEPAGE); /* only advice: the block serves either way */
    }
#endif
    return block;
}

void nd_system_free(void *block) {
    free(block);
}

int nd_system_core(void) {
    return sched_getcpu();
}

bool nd_system_other_cores(int core, int wanted, nd_cores *cores) {
    cpu_set_t *set = (cpu_set_t *)cores;
    if (core < 0 || sched_getaffinity(0, sizeof *cores, set) != 0) {
        return false;
    }
    if (CPU_COUNT_S(sizeof *cores, set) > wanted) {
        CPU_CLR_S((size_t)core, sizeof *cores, set);
    }
    return true;
}

void nd_system_confine(const nd_cores *cores) {
    sched_setaffinity(0, sizeof *cores, (const cpu_set_t *)cores);
}

void *nd_system_open_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        nd_set_error("%s", dlerror());
    }
    return library;
}

bool nd_system_has_loaded(const char *file) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    return library != NULL && dlclose(library) == 0;
}

void nd_system_set_variable(const char *name, const char *value) {
    if (value != NULL) {
        setenv(name, value, 1);
    } else {
        unsetenv(name);
    }
}

void nd_system_close_library(void *library) {
    dlclose(library);
}

void *nd_system_find_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

bool nd_system_real_path(const char *path, char *real, size_t size) {
    char found[PATH_MAX];
    return realpath(path, found) != NULL && (size_t)snprintf(real, size, "%s", found) < size;
}

bool nd_system_is_inside(const char *folder, const char *path) {
    return lies_below(folder, path, '/');
}

bool nd_system_binary_path(const void *address, char *path, size_t size) {
    Dl_info binary;
    return dladdr(address, &binary) != 0 &&
           (size_t)snprintf(path, size, "%s", binary.dli_fname) < size;
}

bool nd_system_own_folder(char *folder, size_t size) {
    return nd_system_binary_path(&landmark, folder, size) && cut_at_last(folder, '/');
}

#endif
