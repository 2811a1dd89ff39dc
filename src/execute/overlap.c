#include "execute/overlap.h"

wefft_status overlap_run(const struct overlap *overlap, const struct launch *launch,
                         const struct kernel_args *args, struct event **done)
{
    struct runtime *runtime = launch->device->runtime;
    const struct slices slices = overlap->slices;
    struct event *passed[MOST_PASS_SLICES] = {0};
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < slices.count; i++) {
        const struct nest nest = slices_nest(&launch->pass->nest, slices, i);
        if (overlap->src) {
            const struct region region = slices_region(launch->config, &nest, FORM_LOAD);
            THEN(status, host_transfer_move(overlap->transfer, args->in.memory, &region, true,
                                            overlap->src));
        }
        const bool last = done && i == slices.count - 1;
        THEN(status, launch_enqueue_slice(launch, &nest, args, last ? done : &passed[i]));
        THEN(status, runtime->flush(runtime, runtime->queue));
    }
    for (int i = 0; i < slices.count; i++) {
        if (overlap->dst) {
            const struct nest nest = slices_nest(&launch->pass->nest, slices, i);
            const struct region region = slices_region(launch->config, &nest, FORM_STORE);
            THEN(status, runtime->wait(runtime, passed[i]));
            THEN(status, host_transfer_move(overlap->transfer, args->out.memory, &region, false,
                                            overlap->dst));
        }
        runtime->free_event(runtime, passed[i]);
    }
    return status;
}
