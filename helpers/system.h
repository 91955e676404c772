/* The operating system's memory, libraries and environment, alike on POSIX and Windows. */
#ifndef ND_HELPERS_SYSTEM_H
#define ND_HELPERS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The machine's memory, or less where a container's control group allows less. Linux keeps that
 * group's files in `control_group`. */
size_t nd_system_memory_size(const char *control_group);

/* The core that the calling thread is on, or -1 where the system does not say. */
int nd_system_core(void);

/* A set of cores, laid out as the system has it. */
typedef struct nd_cores {
    unsigned long words[1024 / (8 * sizeof(unsigned long))];
} nd_cores;

/* The cores that the calling thread may use. `core` is left out if `wanted` others remain. */
bool nd_system_other_cores(int core, int wanted, nd_cores *cores);

/* Keeps the calling thread on these cores. */
void nd_system_confine(const nd_cores *cores);

/* A block aligned to a cache line, or NULL. */
void *nd_system_allocate(size_t bytes);
void *nd_system_allocate_aligned(size_t bytes, size_t alignment);
void nd_system_free(void *block);

/* A library's handle, or NULL with the reason as the thread's last error. */
void *nd_system_open_library(const char *path);
bool nd_system_has_loaded(const char *file);
void nd_system_close_library(void *library);
void *nd_system_find_symbol(void *library, const char *name);

/* Sets an environment variable, or removes it if `value` is NULL. */
void nd_system_set_variable(const char *name, const char *value);

/* The absolute path of a file or folder that exists, with all links followed. */
bool nd_system_real_path(const char *path, char *real, size_t size);
/* Whether one such path lies below another. */
bool nd_system_is_inside(const char *folder, const char *path);

/* Nanoseconds on a clock that never goes back. */
int64_t nd_system_now_ns(void);

/* The path of the library or program that holds `address`. */
bool nd_system_binary_path(const void *address, char *path, size_t size);
/* The folder of the binary that holds the runtime. */
bool nd_system_own_folder(char *folder, size_t size);

#endif
