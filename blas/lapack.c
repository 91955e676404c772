/* Binds LAPACK's routines in both precisions. */
#include "blas/lapack.h"

#include "blas/openblas.h"
#include "helpers/cuda/once.h"

static nd_lapack_table singles;
static nd_lapack_table doubles;

#define SYMBOLS(name, parameters) \
    {"s" #name "_", (void *)&singles.name}, {"d" #name "_", (void *)&doubles.name},

static nd_status start(void) {
    const nd_symbol symbols[] = {ND_LAPACK_ROUTINES(SYMBOLS)};
    if (nd_openblas_load(symbols, sizeof symbols / sizeof *symbols) != ND_OK) {
        return nd_fail(ND_UNAVAILABLE, "factorisations need OpenBLAS with LAPACK: %s",
                       nd_last_error());
    }
    return ND_OK;
}

nd_status nd_lapack_load(void) {
    static nd_once once = ND_ONCE;
    return nd_once_run(&once, start);
}

const nd_lapack_table *nd_lapack(nd_dtype dtype) {
    return dtype == ND_FLOAT32 ? &singles : &doubles;
}
