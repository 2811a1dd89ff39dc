#include "trial.h"

#include <stdlib.h>
#include <string.h>

/* ---- Callbacks ---- */

enum { LOAD_FACTOR = -1, USERS_FACTOR = 4, STORE_FACTOR = 2 };

static const char scaling_source[] =
    "#define FACTOR (wefft_real)(at->user ? *(WEFFT_GLOBAL int *)at->user : -1)\n"
    "wefft_complex load(const wefft_access *at) { return FACTOR * wefft_load(at); }\n"
    "wefft_real load_real(const wefft_access *at) { return FACTOR * wefft_load_real(at); }\n"
    "void store(const wefft_access *at, wefft_complex z) { wefft_store(at, z + z); }\n"
    "void store_real(const wefft_access *at, wefft_real x) { wefft_store_real(at, x + x); }\n";

void add_scaling_callbacks(wefft_problem *problem)
{
    const bool in = side_is_real(problem, WEFFT_INPUT), out = side_is_real(problem, WEFFT_OUTPUT);
    problem->callback_source = scaling_source;
    problem->forward_load = in ? "load_real" : "load";
    problem->forward_store = out ? "store_real" : "store";
    problem->backward_load = out ? "load_real" : "load";
    problem->backward_store = in ? "store_real" : "store";
}

static bool has_callback_data(const struct trial *trial)
{
    return trial->problem->callback_source == scaling_source && trial->memory < ON_HOST &&
           trial->memory != IN_BUFFERS;
}

static int callback_factor(const struct trial *trial, wefft_direction direction)
{
    const wefft_problem *problem = trial->problem;
    const bool forward = direction == WEFFT_FORWARD;
    const int load = has_callback_data(trial) ? USERS_FACTOR : LOAD_FACTOR;
    if (problem->callback_source != scaling_source) return 1;
    return ((forward ? problem->forward_load : problem->backward_load) ? load : 1) *
           ((forward ? problem->forward_store : problem->backward_store) ? STORE_FACTOR : 1);
}

/* ---- Executions ---- */

static const char *describe(const struct trial *trial, wefft_direction direction)
{
    static char text[1500];
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    const wefft_machine machine = {.ranks = ranks};
    fprintf(stream, "direction %d, memory %d, formats %d %d, r2r %d, boxes %d %d: ", direction,
            trial->memory, trial->problem->input_format, trial->problem->output_format,
            trial->problem->r2r[0], !!trial->problem->input_box, !!trial->problem->output_box);
    wefft_problem_describe(trial->problem, &machine, stream);
    fclose(stream);
    text[strcspn(text, "\n")] = '\0';
    return text;
}

static struct array side_of(const struct trial *trial, wefft_side side)
{
    wefft_box box;
    REQUIRE_OK(wefft_plan_box(trial->plan, side, &box));
    return array_of(trial->problem, side, box);
}

/* Only the first rank of the trial's communicator needs it. */
static exact *wanted_of(const struct trial *trial, wefft_direction direction, uint64_t seed)
{
    int place = 0;
    MPI_Comm_rank(trial->comm, &place);
    if (place != 0) return NULL;
    exact *wanted = reference_result(trial->problem, direction, seed);
    for (int64_t i = reference_count(trial->problem, side_written(direction)); i-- > 0;)
        wanted[i] *= callback_factor(trial, direction);
    return wanted;
}

double trial_run(const struct trial *trial, wefft_direction direction)
{
    const int32_t factor = USERS_FACTOR;
    const char *name = describe(trial, direction);
    struct array src = side_of(trial, side_read(direction));
    struct array dst = side_of(trial, side_written(direction));
    wefft_execution execution = {.direction = direction};
    array_fill(&src, (uint64_t)draw(0, INT32_MAX));
    if (has_callback_data(trial))
        execution.callback_data = buffer_with(trial->context, &factor, sizeof factor);
    trial_execute(trial, execution, &src, &dst);
    if (execution.callback_data) free_buffer(execution.callback_data);

    exact *wanted = wanted_of(trial, direction, src.seed);
    const double error = array_error(trial->comm, &dst, wanted);
    const bool fenced = array_kept_within_box(&src, &dst);
    free(wanted);
    free(src.data);
    free(dst.data);
    require(fenced, "%s: bytes outside the box have changed", name);
    require(error <= reference_bound(trial->problem, direction), "%s: the error is %g", name,
            error);
    return error;
}

void verify(const wefft_problem *problem)
{
    const enum placement memory = (enum placement)draw(IN_BUFFERS, ASKEW_ON_HOST);
    if (sampled(problem)) verify_in(problem, memory);
}

void verify_in(const wefft_problem *problem, enum placement memory)
{
    struct trial trial = {MPI_COMM_WORLD, context, problem, NULL, memory};
    const wefft_status status = wefft_plan_create(context, problem, &trial.plan);
    require(status == WEFFT_OK, "%s", wefft_error_message());
    trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}

void draw_options(wefft_problem *problem)
{
    problem->precision = toss() ? WEFFT_F64 : WEFFT_F32;
    problem->batch = toss() ? 0 : draw(1, 3);
    problem->in_place = toss();
    problem->flip_sign = draw(0, 3) == 0 && problem->kind != WEFFT_R2R;
    problem->caller_workspace = draw(0, 5) == 0;
    problem->destroy_input = draw(0, 3) == 0;
    problem->single_wire = problem->precision == WEFFT_F64 && draw(0, 7) == 0;
    problem->forward_scale = draw(0, 3) == 0 ? -0.3 : 0;
    problem->backward_scale = draw(0, 3) == 0 ? 7 : 0;
}

void verify_varied(wefft_problem problem)
{
    draw_options(&problem);
    verify(&problem);
}

wefft_order draw_order(void)
{
    return toss() ? WEFFT_NATURAL : WEFFT_TRANSPOSED;
}

void draw_grid(wefft_problem *problem)
{
    const int across = (int)draw(1, ranks);
    if (problem->ndim < 3 || ranks % across != 0) return;
    problem->grid[0] = ranks / across;
    problem->grid[1] = across;
}
