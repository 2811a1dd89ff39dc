#include "execute/executable.h"

#include <stdlib.h>

#include "device/roots.h"
#include "problem/buffer_use.h"

static wefft_status prepare_step(struct launch pattern, struct memory *const *tables,
                                 struct prepared_step *prepared)
{
    const struct step *step = prepared->step;
    prepared->launches = calloc(step->passes.count + 1, sizeof *prepared->launches);
    prepared->events = calloc(step_launches(step) + 1, sizeof(struct event *));
    if (!prepared->launches || !prepared->events) return OUT_OF_HOST_MEMORY();
    for (size_t i = 0; i < step->passes.count; i++) {
        pattern.pass = &step->passes.at[i];
        const struct shape *shape = &pattern.pass->nest.shape;
        pattern.chirp_table = shape->load.ops & OP_TABLE || shape->body.kind == BODY_FILTER
                                  ? tables[pattern.pass->table]
                                  : NULL;
        prepared->launches[i] = pattern;
        TRY(launch_prepare(&prepared->launches[i], step->alltoall.targets.at));
    }
    return WEFFT_OK;
}

static wefft_status find_buffers_used(const struct spec *spec, const struct schedule *schedule,
                                      unsigned *buffers)
{
    const wefft_problem *problem = &spec->problem;
    const char *load = NULL, *store = NULL, *function = NULL;
    EACH (const struct step, step, schedule->steps)
        EACH (const struct pass, pass, step->passes) {
            const struct shape *shape = &pass->nest.shape;
            if (IS_CALLBACK(shape->load.kind))
                load = shape->load.kind == ACCESS_FORWARD_CALLBACK ? problem->forward_load
                                                                   : problem->backward_load;
            if (IS_CALLBACK(shape->store.kind))
                store = shape->store.kind == ACCESS_FORWARD_CALLBACK ? problem->forward_store
                                                                     : problem->backward_store;
            if (pass_body(pass) == BODY_POINTWISE) function = spec->pointwise.function;
        }
    if (load) TRY(buffer_use_add(problem->callback_source, load, buffers));
    if (store) TRY(buffer_use_add(problem->callback_source, store, buffers));
    return function ? buffer_use_add(spec->pointwise.source, function, buffers) : WEFFT_OK;
}

wefft_status executable_prepare(const struct schedule *schedule, const struct network *network,
                                struct launch pattern, struct memory *const *tables,
                                struct executable *executable)
{
    EACH (const struct roots, roots, schedule->roots) {
        struct memory *const none = NULL;
        TRY(APPEND(executable->roots, none));
        TRY(roots_make_table(pattern.device->runtime, roots, pattern.config->precision,
                             LAST(executable->roots)));
    }
    pattern.roots = executable->roots.at;
    pattern.pointwise = &schedule->pointwise;
    EACH (const struct step, step, schedule->steps) {
        const struct prepared_step prepared = {.step = step};
        TRY(APPEND(executable->steps, prepared));
        TRY(prepare_step(pattern, tables, LAST(executable->steps)));
        if (step->kind == STEP_START)
            TRY(traffic_add(network, &step->alltoall, &executable->traffic));
    }
    executable->states = calloc(executable->traffic.starts + 1, sizeof *executable->states);
    if (!executable->states) return OUT_OF_HOST_MEMORY();
    TRY(find_buffers_used(pattern.spec, schedule, &executable->buffers_used));
    TRY(ghost_mover_prepare(pattern.device, pattern.config, schedule, &executable->ghost_mover));
    return shuffler_prepare(pattern.device, pattern.config, schedule, &executable->shuffler);
}

void executable_free(struct runtime *runtime, struct executable *executable)
{
    EACH (struct prepared_step, prepared, executable->steps) {
        for (size_t i = 0; prepared->launches && i < prepared->step->passes.count; i++)
            launch_free(&prepared->launches[i]);
        free(prepared->launches);
        free(prepared->events);
    }
    traffic_free(&executable->traffic);
    free(executable->states);
    EACH (struct memory *, table, executable->roots)
        runtime_drop_memory(runtime, table);
    free(executable->steps.at);
    free(executable->roots.at);
    runtime_drop_memory(runtime, &executable->ghost_mover.pieces);
    runtime_drop_memory(runtime, &executable->ghost_mover.groups);
    shuffler_free(runtime, &executable->shuffler);
}
