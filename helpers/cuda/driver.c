/* Loads the CUDA driver and reports its failures. */
#include "helpers/cuda/driver.h"

#include "helpers/cuda/once.h"
#include "helpers/library.h"

#ifdef _WIN32
#define DRIVER_FILE "nvcuda.dll"
#else
#define DRIVER_FILE "libcuda.so.1"
#endif

enum {
    OLDEST_VERSION = 12000
};

nd_driver_table nd_driver;

nd_status nd_driver_check(int result, const char *function) {
    if (result == ND_CUDA_SUCCESS) {
        return ND_OK;
    }
    const char *text = NULL;
    nd_driver.cuGetErrorString(result, &text);
    return nd_fail(result == ND_CUDA_ERROR_OUT_OF_MEMORY ? ND_OUT_OF_MEMORY : ND_DEVICE_ERROR,
                   "CUDA's %s failed: %s (error %d)", function, text ? text : "unknown", result);
}

static nd_status start(void) {
    static const char *const files[] = {DRIVER_FILE, NULL};
    nd_driver_table *table = &nd_driver;
    const nd_symbol symbols[] = {ND_DRIVER_FUNCTIONS(ND_TABLE_SYMBOL)};
    if (nd_library_load(files, NULL, symbols, sizeof symbols / sizeof *symbols) != ND_OK) {
        return nd_fail(ND_UNAVAILABLE, "there is no NVIDIA driver: %s", nd_last_error());
    }
    if (ND_DRIVER(cuInit, 0) != ND_OK || ND_DRIVER(cuDriverGetVersion, &table->version) != ND_OK ||
        ND_DRIVER(cuDeviceGetCount, &table->gpu_count) != ND_OK) {
        return nd_fail(ND_UNAVAILABLE, "the NVIDIA driver did not start: %s", nd_last_error());
    }
    if (table->version < OLDEST_VERSION) {
        return nd_fail(ND_UNAVAILABLE,
                       "the NVIDIA driver runs CUDA %d.%d, but 12.0 is needed: update the driver",
                       table->version / 1000, table->version % 1000 / 10);
    }
    return table->gpu_count > 0 ? ND_OK : nd_fail(ND_UNAVAILABLE, "the NVIDIA driver has no GPU");
}

nd_status nd_driver_load(void) {
    static nd_once once = ND_ONCE;
    return nd_once_run(&once, start);
}
