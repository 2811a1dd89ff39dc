#include "execute/measure.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "exchange/peer_buffers.h"
#include "execute/build.h"
#include "execute/run.h"

enum { ROUNDS = 5, LONGEST_BURST = 64, FURTHEST_STEP = 3 };
static const double BURST_SECONDS = 0.005;
static const double REAL_GAIN = 0.97; /* less than 3% is taken for noise */

struct search {
    wefft_context *context;
    struct spec spec;
    struct tuning_text settings; /* of the present trial */
    struct peer_buffer array[2]; /* by wefft_side */
    struct tuning start, best, useful;
    double best_seconds;
    int64_t workspace; /* of the default plan, which no other may exceed */
    int default_parts;

    /* A hash of the passes of each trial. All ranks must keep the same list even if a trial fails,
     * so it has room for all trials from the start. */
    uint64_t *tried;
    size_t trials;
};

/* The caller's code may need buffers that only an execution brings. */
static struct spec stand_in(struct spec spec)
{
    wefft_problem *problem = &spec.problem;
    problem->callback_source = NULL;
    problem->forward_load = problem->forward_store = NULL;
    problem->backward_load = problem->backward_store = NULL;
    problem->input_value_bytes = problem->output_value_bytes = 0;
    problem->caller_workspace = false;
    for (struct task *task = spec.task; task < spec.task + spec.tasks; task++)
        task->load_callback = task->store_callback = false;
    if (!spec_is_operator(&spec)) return spec;
    wefft_pointwise *pointwise = &spec.pointwise;
    pointwise->source = pointwise->function = NULL;
    pointwise->tables[0] = WEFFT_TABLE_NONE;
    if (pointwise->src_fields != pointwise->inputs || pointwise->dst_fields != pointwise->outputs)
        problem->input_box = problem->output_box = NULL; /* they have no room for other fields */
    spec.side[WEFFT_INPUT].n[BATCH_AXIS] = pointwise->src_fields = pointwise->inputs;
    spec.side[WEFFT_OUTPUT].n[BATCH_AXIS] = pointwise->dst_fields = pointwise->outputs;
    return spec;
}

/* Collective. */
static wefft_status make_arrays(struct search *search, const wefft_plan *plan)
{
    const wefft_side last = plan->spec.problem.in_place ? WEFFT_INPUT : WEFFT_OUTPUT;
    struct transport *transport = &search->context->transport;
    struct runtime *runtime = plan_runtime(plan);
    for (wefft_side side = WEFFT_INPUT; side <= last; side++) {
        const size_t bytes = plan_box_bytes(plan, side);
        const wefft_status status =
            peer_buffer_create(transport, (int64_t)bytes, &search->array[side]);
        if (status != WEFFT_OK)
            return FAIL(status, "%s; measuring needs arrays of its own", error_text());
        TRY(communicator_agree(&transport->all,
                               runtime->clear(runtime, search->array[side].own, (int64_t)bytes)));
    }
    return WEFFT_OK;
}

/* Collective. The time of all tasks in turn, on the slowest rank. */
static wefft_status time_burst(const struct search *search, wefft_plan *plan, int burst,
                               double *seconds)
{
    const struct spec *spec = &plan->spec;
    struct memory *in = search->array[WEFFT_INPUT].own;
    struct memory *arrays[2] = {in, spec->problem.in_place ? in : search->array[WEFFT_OUTPUT].own};
    const double start = clock_seconds();
    for (int i = 0; i < spec->tasks * burst; i++) {
        const struct task *task = &spec->task[i % spec->tasks];
        struct execution execution = {
            .task = task, .src.memory = arrays[task->source], .dst.memory = arrays[task->result]};
        TRY(plan_execute(plan, &execution, WEFFT_OK));
    }
    TRY(context_finish(search->context));
    *seconds = (clock_seconds() - start) / burst;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX,
                          search->context->transport.all.comm));
    return WEFFT_OK;
}

/* Collective. The least time of a few rounds; a plan that is far behind gets only one. */
static wefft_status time_plan(const struct search *search, wefft_plan *plan, double *least)
{
    TRY(plan_build(plan));
    TRY(time_burst(search, plan, 1, least));
    const int burst = (int)fmax(1, fmin(LONGEST_BURST, BURST_SECONDS / *least));
    for (int round = 0; round < ROUNDS; round++) {
        double seconds = 0;
        TRY(time_burst(search, plan, burst, &seconds));
        *least = fmin(*least, seconds);
        if (*least > 1.3 * search->best_seconds) break;
    }
    return WEFFT_OK;
}

static uint64_t hash_passes(uint64_t hash, const struct schedule *schedule)
{
    EACH (const struct step, step, schedule->steps)
        EACH (const struct pass, pass, step->passes)
            hash = hash_bytes(hash, &pass->nest, sizeof pass->nest);
    return hash;
}

/* Collective. Whether no earlier trial had the same passes on all ranks. */
static wefft_status note_if_new(struct search *search, const wefft_plan *plan, bool *fresh)
{
    const struct communicator *communicator = &search->context->transport.all;
    uint64_t hash = hash_bytes(HASH_SEED, &communicator->rank, sizeof communicator->rank);
    for (int task = 0; task < plan->spec.tasks; task++)
        hash = hash_passes(hash, &plan->schedules[task]);
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &hash, 1, MPI_UINT64_T, MPI_BXOR, communicator->comm));
    *fresh = true;
    for (size_t i = 0; i < search->trials; i++)
        *fresh = *fresh && search->tried[i] != hash;
    if (*fresh) search->tried[search->trials++] = hash;
    return WEFFT_OK;
}

enum verdict { FASTER, SLOWER, UNTIMED };

/* Collective. */
static wefft_status run_trial(struct search *search, const struct tuning *tuning, wefft_plan *plan,
                              enum verdict *verdict)
{
    const struct communicator *communicator = &search->context->transport.all;
    const int64_t workspace = plan_workspace_bytes(plan);
    bool fresh = false;
    double seconds = 0;
    if (search->trials == 0) {
        search->workspace = workspace;
        search->default_parts = plan->schedules->split;
        TRY(make_arrays(search, plan));
    }
    TRY(note_if_new(search, plan, &fresh));
    if (!fresh || !communicator_all(communicator, workspace <= search->workspace)) {
        *verdict = UNTIMED;
        return WEFFT_OK;
    }

    TRY(time_plan(search, plan, &seconds));
    if (search->context->verbose && communicator->rank == 0)
        fprintf(stderr, "wefft: %9.3f ms there and back with %s\n", 1e3 * seconds,
                *search->settings.text ? search->settings.text : "the default tuning");
    if (seconds >= REAL_GAIN * search->best_seconds) return WEFFT_OK;
    search->best = *tuning;
    search->best_seconds = seconds;
    *verdict = FASTER;
    return WEFFT_OK;
}

/* Collective. */
static wefft_status try_tuning(struct search *search, const struct tuning *tuning,
                               enum verdict *verdict)
{
    wefft_plan *plan = NULL;
    *verdict = SLOWER;
    search->settings = tuning_difference(&search->start, tuning);
    wefft_status status =
        plan_schedule(search->context, &search->spec, search->settings.text, PLAN_TO_RUN, &plan);
    THEN(status, run_trial(search, tuning, plan, verdict));
    plan_destroy(plan);
    return status;
}

/* Collective. Goes one way for as long as that does no harm. A tuning that the device cannot run is
 * merely slower. */
static wefft_status walk(struct search *search, size_t setting, bool up, bool *gained)
{
    struct tuning tuning = search->best;
    enum verdict verdict = UNTIMED;
    for (int step = 0; step < FURTHEST_STEP && verdict != SLOWER; step++) {
        if (!tuning_step(setting, up, &search->useful, &tuning)) break;
        if (try_tuning(search, &tuning, &verdict) == WEFFT_MPI_ERROR) return WEFFT_MPI_ERROR;
        *gained |= verdict == FASTER;
    }
    return WEFFT_OK;
}

/* Collective. */
static wefft_status explore(struct search *search)
{
    enum verdict verdict = SLOWER;
    search->tried = calloc(1 + tuning_setting_count() * 2 * FURTHEST_STEP, sizeof *search->tried);
    TRY(communicator_agree(&search->context->transport.all,
                           search->tried ? WEFFT_OK : OUT_OF_HOST_MEMORY()));
    TRY_MPI(MPI_Bcast(&search->start, sizeof search->start, MPI_BYTE, 0,
                      search->context->transport.all.comm));
    TRY(try_tuning(search, &search->start, &verdict));

    /* The walk starts from the count that the rates have given. */
    search->start.parts = search->best.parts = search->default_parts;

    /* The scratch is unbounded by default, and only a bound below what it takes changes a plan. */
    search->useful.room_bytes = search->workspace;
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, &search->useful.room_bytes, 1, MPI_INT64_T, MPI_MAX,
                          search->context->transport.all.comm));
    for (size_t setting = 0; setting < tuning_setting_count(); setting++) {
        bool gained = false;
        TRY(walk(search, setting, true, &gained));
        if (!gained) TRY(walk(search, setting, false, &gained));
    }
    return WEFFT_OK;
}

wefft_status measure_tuning(wefft_context *context, const struct spec *spec,
                            struct tuning_text *settings)
{
    struct search search = {.context = context,
                            .spec = stand_in(*spec),
                            .start = context->device.config[spec->problem.precision].tuning,
                            .useful = tuning_largest(),
                            .best_seconds = INFINITY};
    const wefft_status status = explore(&search);
    device_drain(&context->device);
    peer_buffer_destroy(&context->transport, search.array[WEFFT_INPUT].number);
    peer_buffer_destroy(&context->transport, search.array[WEFFT_OUTPUT].number);
    free(search.tried);
    TRY(status);
    *settings = tuning_difference(&search.start, &search.best);
    return WEFFT_OK;
}
