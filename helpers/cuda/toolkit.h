/* Finds the libraries of the CUDA Toolkit and cuDNN, wherever they were installed. */
#ifndef ND_HELPERS_CUDA_TOOLKIT_H
#define ND_HELPERS_CUDA_TOOLKIT_H

#include "helpers/library.h"

typedef struct nd_toolkit_library {
    const char *name;    /* for messages */
    const char *file_13; /* its file for CUDA 13 */
    const char *file_12;
    const char *wheel_13; /* the PyPI package that has that file */
    const char *wheel_12;
} nd_toolkit_library;

/* Loads the library of the newest CUDA that suits the driver and its GPUs. It looks under the
 * folders in ND4C_CUDA_PATH, the active Python and conda environments, and the toolkit's usual
 * places. A failure says how to install it. */
nd_status nd_toolkit_load(const nd_toolkit_library *library, const nd_symbol *symbols,
                          size_t symbol_count);

#endif
