/* A pass that runs in slices, while the host array that it reads arrives or the one that it writes
 * leaves. */
#include "api/handles.h"

static wefft_status enqueue_slice(const struct device *device, const struct launch *whole,
                                  const struct nest *nest, const struct ports *ports,
                                  cl_event *event)
{
    struct pass pass = *whole->pass;
    struct launch launch = *whole;
    pass.nest = *nest;
    launch.pass = &pass;
    TRY(device_table(device, nest, sizeof *nest, &launch.nest));
    wefft_status status = launch_enqueue(device, &launch, ports, event);
    opencl_drop_memory(&launch.nest);
    return THEN(status, opencl_status(clFlush(device->queue), "starting a pass"));
}

wefft_status overlap_run(const struct overlap *overlap, const struct device *device,
                         const struct launch *launch, const struct ports *ports, cl_event *event)
{
    const struct slices slices = overlap->slices;
    cl_event passed[MOST_PASS_SLICES] = {0};
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < slices.count; i++) {
        const struct nest nest = slices_nest(&launch->pass->nest, slices, i);
        if (overlap->src) {
            const struct region region = slices_region(launch->engine, &nest, FORM_LOAD);
            THEN(status, ferry_move(overlap->ferry, ports->in.memory, &region, true, overlap->src));
        }
        const bool last = event && i == slices.count - 1;
        THEN(status, enqueue_slice(device, launch, &nest, ports, last ? event : &passed[i]));
    }
    for (int i = 0; i < slices.count; i++) {
        if (overlap->dst) {
            const struct nest nest = slices_nest(&launch->pass->nest, slices, i);
            const struct region region = slices_region(launch->engine, &nest, FORM_STORE);
            THEN(status, opencl_status(clWaitForEvents(1, &passed[i]), "waiting for a pass"));
            THEN(status,
                 ferry_move(overlap->ferry, ports->out.memory, &region, false, overlap->dst));
        }
        opencl_drop_event(&passed[i]);
    }
    return status;
}
