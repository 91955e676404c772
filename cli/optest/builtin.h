/* The names and texts of the files in tests/cases, which the build embeds. */
#ifndef OPTEST_BUILTIN_H
#define OPTEST_BUILTIN_H

extern const char *const builtin_file_names[];
extern const char *const builtin_file_texts[];
extern const int builtin_file_count;

#endif
