/* Lists the folders that may hold NVIDIA's libraries, and picks the version of CUDA to load. */
#include "helpers/cuda/toolkit.h"

#include "helpers/cuda/driver.h"
#include "helpers/status.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FOLDERS = 256,
    PATH_SIZE = 4096,
    OLDEST_GPU_OF_CUDA_13 = 75
};

#define COUNT(list) (sizeof(list) / sizeof *(list))

/* Where libraries lie under a toolkit, a conda environment or a folder of wheels, and where wheels
 * lie under a Python installation. A name that ends in '*' matches any ending. */
#ifdef _WIN32
#define LIST_SEPARATOR ";"
static const char *const toolkit_layouts[] = {"", "bin/x64", "bin", "Library/bin", "nvidia/*/bin"};
static const char *const python_layouts[] = {"Lib/site-packages/nvidia/*/bin",
                                             "Lib/site-packages/nvidia/*/bin/x86_64",
                                             "Lib/site-packages/torch/lib"};
static const char *const usual_places[] = {"C:/Program Files/NVIDIA/CUDNN/v9*/bin/1*"};
#else
#define LIST_SEPARATOR ":"
static const char *const toolkit_layouts[] = {"", "lib64", "lib", "nvidia/*/lib", "cu*/lib"};
static const char *const python_layouts[] = {"lib/python3*/site-packages/nvidia/*/lib",
                                             "lib/python3*/dist-packages/nvidia/*/lib"};
static const char *const usual_places[] = {"/usr/local/cuda/lib64", "/usr/local/cuda-*/lib64",
                                           "/opt/cuda/lib64"};
#endif

typedef struct folder_list {
    char *paths[MAX_FOLDERS + 1];
    int count;
} folder_list;

static void add_if_present(folder_list *folders, const char *path) {
    DIR *folder = folders->count < MAX_FOLDERS ? opendir(path) : NULL;
    if (folder == NULL) {
        return;
    }
    closedir(folder);
    char *copy = malloc(strlen(path) + 1);
    if (copy != NULL) {
        folders->paths[folders->count++] = memcpy(copy, path, strlen(path) + 1);
    }
}

/* Adds the folders whose paths are `start` followed by a match of `pattern`. */
static void add_matches(folder_list *folders, const char *start, const char *pattern) {
    char path[PATH_SIZE];
    int plain = (int)strcspn(pattern, "*");
    if (snprintf(path, sizeof path, "%s%.*s", start, plain, pattern) >= PATH_SIZE) {
        return;
    }
    if (pattern[plain] == '\0') {
        add_if_present(folders, path);
        return;
    }
    char *slash = strrchr(path, '/');
    const char *stem = slash + 1;
    *slash = '\0';
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return;
    }
    for (struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        char match[PATH_SIZE];
        if (entry->d_name[0] != '.' && strncmp(entry->d_name, stem, strlen(stem)) == 0 &&
            snprintf(match, sizeof match, "%s/%s", path, entry->d_name) < PATH_SIZE) {
            add_matches(folders, match, pattern + plain + 1);
        }
    }
    closedir(folder);
}

static void add_layouts(folder_list *folders, const char *root, const char *const *layouts,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_matches(folders, root, layouts[i]);
    }
}

/* Searches each folder in an environment variable's list, with `step` added to its path. */
static void add_variable(folder_list *folders, const char *name, const char *step, bool toolkit) {
    const char *list = getenv(name);
    while (list != NULL && *list != '\0') {
        char root[PATH_SIZE];
        int length = (int)strcspn(list, LIST_SEPARATOR);
        /* A relative entry of PATH would load code from wherever the program was started. */
        bool trusted = toolkit || list[0] == '/' || (length > 1 && list[1] == ':');
        if (length > 0 && trusted &&
            snprintf(root, sizeof root, "%.*s/%s", length, list, step) < PATH_SIZE) {
            add_layouts(folders, root, toolkit_layouts, toolkit ? COUNT(toolkit_layouts) : 0);
            add_layouts(folders, root, python_layouts, COUNT(python_layouts));
        }
        list += length + (list[length] != '\0');
    }
}

static void list_folders(folder_list *folders) {
    static const char *const toolkits[] = {"ND4C_CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX",
                                           "CUDA_HOME", "CUDA_PATH"};
    for (size_t i = 0; i < COUNT(toolkits); i++) {
        add_variable(folders, toolkits[i], "", true);
    }
    add_layouts(folders, "", usual_places, COUNT(usual_places));
    add_variable(folders, "PATH", "../", false);
    add_variable(folders, "HOME", ".local/", false);
}

/* With no driver anything suits, so that kernels can be compiled on a machine without a GPU. */
static bool suits_cuda_13(void) {
    if (nd_driver_load() != ND_OK) {
        return true;
    }
    bool suits = nd_driver.version >= 13000;
    for (int ordinal = 0; ordinal < nd_driver.gpu_count; ordinal++) {
        int gpu = 0;
        int major = 0;
        int minor = 0;
        nd_driver.cuDeviceGet(&gpu, ordinal);
        nd_driver.cuDeviceGetAttribute(&major, ND_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                       gpu);
        nd_driver.cuDeviceGetAttribute(&minor, ND_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                       gpu);
        suits = suits && 10 * major + minor >= OLDEST_GPU_OF_CUDA_13;
    }
    return suits;
}

nd_status nd_toolkit_load(const nd_toolkit_library *library, const nd_symbol *symbols,
                          size_t symbol_count) {
    bool newest = suits_cuda_13();
    const char *files[] = {library->file_13, library->file_12, NULL};
    folder_list folders = {0};
    list_folders(&folders);
    nd_status status = nd_library_load(newest ? files : files + 1,
                                       (const char *const *)folders.paths, symbols, symbol_count);
    for (int i = 0; i < folders.count; i++) {
        free(folders.paths[i]);
    }
    if (status != ND_OK) {
        return nd_fail(ND_UNAVAILABLE,
                       "%s for CUDA %s is missing. Run `pip install %s`, or set ND4C_CUDA_PATH to "
                       "its folder (%s)",
                       library->name, newest ? "13 or 12" : "12",
                       newest ? library->wheel_13 : library->wheel_12, nd_last_error());
    }
    return ND_OK;
}
