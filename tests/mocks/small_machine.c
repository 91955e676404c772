/* Preloaded, it makes a process believe that the machine has 400 MiB of memory. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): RTLD_NEXT needs it */
#endif
#include <dlfcn.h>
#include <unistd.h>

enum {
    MEMORY = 400 << 20
};

__attribute__((visibility("default"))) long sysconf(int name) {
    long (*real)(int) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "sysconf");
    return name == _SC_PHYS_PAGES ? MEMORY / real(_SC_PAGESIZE) : real(name);
}
