/* Loads OpenBLAS. */
#include "blas/openblas.h"

#include "helpers/status.h"

nd_status nd_openblas_load(const nd_symbol *symbols, size_t symbol_count) {
    static const char *const files[] = {"libopenblas.so.0", "libopenblas.dll", NULL};
    void (*set_threads)(int count) = NULL;
    const nd_symbol threading = {"openblas_set_num_threads", (void *)&set_threads};
    ND_TRY(nd_library_load(files, NULL, &threading, 1));
    set_threads(1);
    return nd_library_load(files, NULL, symbols, symbol_count);
}
