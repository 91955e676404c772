/* Paths and files, alike on POSIX and Windows. */
#ifndef ND_HELPERS_FILES_H
#define ND_HELPERS_FILES_H

#include <stdbool.h>
#include <stdio.h>

/* How much of a path comes before the file's name, with the last separator. */
size_t nd_folder_length(const char *path);

/* Opens a new file for writing bytes. It gives NULL and sets errno if anything has that path.
 * If there is a file at `replaced`, the new one is open to no more users than that is. */
FILE *nd_create_file(const char *path, const char *replaced);

/* Renames a file at one stroke, over a regular file if there is one. Otherwise it sets the thread's
 * last error. */
bool nd_replace_file(const char *from, const char *to);

#endif
