/* Keeps a loop in the form that its device runs. */
#include "loops/prepared.h"

#include "helpers/status.h"
#include "loops/cpu/tile.h"

#include <stdlib.h>
#include <string.h>

struct nd_prepared {
    nd_device device;
    nd_tile_plan *plan; /* for the CPU */
    nd_loop *loop;      /* for a GPU */
    nd_scalar constants[];
};

static bool keep(nd_prepared *prepared, const nd_loop *loop) {
    if (prepared->device == ND_CPU) {
        nd_roomy_plan room;
        nd_tile_plan_make(&room, loop);
        prepared->plan = nd_tile_plan_copy(&room.plan);
        return prepared->plan != NULL;
    }
    prepared->loop = malloc(sizeof *loop);
    if (prepared->loop != NULL) {
        *prepared->loop = *loop;
    }
    return prepared->loop != NULL;
}

nd_status nd_loop_prepare(nd_device device, nd_loop *loop, nd_prepared **prepared) {
    nd_loop_simplify(loop);
    size_t constant_bytes = (size_t)loop->constant_count * sizeof *loop->constants;
    nd_prepared *made = calloc(1, sizeof *made + constant_bytes);
    if (made != NULL) {
        made->device = device;
        memcpy(made->constants, loop->constants, constant_bytes);
    }
    if (made == NULL || !keep(made, loop)) {
        free(made);
        return nd_fail(ND_OUT_OF_MEMORY, "cannot allocate a prepared loop");
    }
    *prepared = made;
    return ND_OK;
}

__attribute__((noinline)) static nd_status run_on_gpu(const nd_prepared *prepared,
                                                      void *const *data) {
    nd_loop loop = *prepared->loop;
    for (int i = 0; i < loop.operand_count; i++) {
        loop.operands[i].data = data[i];
    }
    return nd_cuda_run_loop(prepared->device, &loop);
}

nd_status nd_prepared_run(const nd_prepared *prepared, void *const *data) {
    return prepared->device == ND_CPU ? nd_tile_plan_run(prepared->plan, data, prepared->constants)
                                      : run_on_gpu(prepared, data);
}

void nd_prepared_free(nd_prepared *prepared) {
    if (prepared != NULL) {
        free(prepared->plan);
        free(prepared->loop);
        free(prepared);
    }
}
