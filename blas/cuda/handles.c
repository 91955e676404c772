/* Makes each GPU's handle on first use, and lends it to one thread at a time. */
#include "blas/cuda/handles.h"

#include "helpers/capture.h"
#include "helpers/commands.h"
#include "helpers/status.h"

static int place_of(nd_device device) {
    return 2 * device + (nd_capture_stream(device) != NULL);
}

static nd_status find_or_create(nd_handles *handles, nd_device device, void **handle) {
    *handle = handles->handles[place_of(device)];
    if (*handle == NULL) {
        ND_TRY(handles->create(nd_gpu_stream(device), handle));
        pthread_mutex_init(&handles->in_use[place_of(device)], NULL);
        handles->handles[place_of(device)] = *handle;
    }
    return ND_OK;
}

nd_status nd_handle_acquire(nd_handles *handles, nd_device device, void **handle) {
    if (!handles->captures && nd_capture_stream(device) != NULL) {
        return nd_fail(ND_UNAVAILABLE, "this library's work cannot be captured");
    }
    ND_TRY(nd_gpu_use(device));
    ND_TRY(nd_commands_suspend(device));
    pthread_mutex_lock(&handles->lock);
    nd_status status = find_or_create(handles, device, handle);
    pthread_mutex_unlock(&handles->lock);
    if (status == ND_OK) {
        pthread_mutex_lock(&handles->in_use[place_of(device)]);
    } else {
        nd_commands_resume(device);
    }
    return status;
}

void nd_handle_release(nd_handles *handles, nd_device device) {
    pthread_mutex_unlock(&handles->in_use[place_of(device)]);
    nd_commands_resume(device);
}
