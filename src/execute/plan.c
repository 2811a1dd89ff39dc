#include "execute/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "base/text.h"
#include "exchange/peer_buffers.h"
#include "plan/limit.h"
#include "plan/model/advice.h"
#include "plan/schedule/tables.h"
#include "problem/fingerprint.h"
#include "problem/own_boxes.h"
#include "tuning/tile.h"

/* Collective. */
static wefft_status check_same_problem(const struct communicator *communicator,
                                       const struct spec *spec)
{
    const struct fingerprint own = problem_fingerprint(spec);
    struct fingerprint first = own;
    TRY_MPI(MPI_Bcast(first.field, FINGERPRINT_SIZE, MPI_UINT64_T, 0, communicator->comm));
    const char *field = problem_difference(&own, &first);
    if (field) return FAIL(WEFFT_INVALID, "the problem's %s differs from rank 0's", field);
    return WEFFT_OK;
}

static wefft_status read_own_box(wefft_plan *plan, wefft_side side, const wefft_box *box)
{
    plan->given[side] = calloc((size_t)plan->spec.ranks, sizeof(struct box));
    if (!plan->given[side]) return OUT_OF_HOST_MEMORY();
    return own_box_read(&plan->spec, side, box, &plan->given[side][plan_communicator(plan)->rank]);
}

/* Collective. */
static wefft_status gather_boxes(wefft_plan *plan, wefft_side side, const wefft_box *own)
{
    const struct communicator *communicator = plan_communicator(plan);
    if (!own) return WEFFT_OK;
    TRY(communicator_agree(communicator, read_own_box(plan, side, own)));
    TRY_MPI(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, plan->given[side], sizeof(struct box),
                          MPI_BYTE, communicator->comm));
    return communicator_agree(
        communicator,
        planner_adopt_boxes(&plan->spec, side, plan->given[side], communicator->rank));
}

static wefft_status check_fits(const wefft_plan *plan, const char *what, int64_t bytes)
{
    const struct device_info *device = &plan_runtime(plan)->info;
    if (plan->use == PLAN_TO_COUNT) return WEFFT_OK;
    const int64_t largest = device_largest_buffer(&plan->context->device, bytes);
    if (bytes <= largest) return WEFFT_OK;
    const struct advice advice = advise_ranks(&plan->spec, &plan->config, largest);
    return FAIL(WEFFT_NO_MEMORY, "%s takes %s, but one buffer of %s holds at most %s%s", what,
                text_of_size(bytes).text, device->name, text_of_size(largest).text, advice.text);
}

struct table *plan_table(const wefft_plan *plan, const struct chirp *chirp)
{
    EACH (struct table, table, plan->tables)
        if (memcmp(&table->chirp, chirp, sizeof *chirp) == 0) return table;
    return NULL;
}

static wefft_status list_tables(wefft_plan *plan)
{
    for (int task = 0; task < plan->spec.tasks; task++)
        EACH (const struct chirp, chirp, plan->schedules[task].chirps) {
            const struct table table = {.chirp = *chirp};
            if (!plan_table(plan, chirp)) TRY(APPEND(plan->tables, table));
        }
    return WEFFT_OK;
}

int64_t plan_table_bytes(const wefft_plan *plan)
{
    return tables_bytes(&plan->spec, plan_communicator(plan)->rank, plan->schedules,
                        !plan_runtime(plan)->info.constants_by_value);
}

/* Callbacks may take half of the local memory from the smallest tile that is worth running. */
static wefft_status set_config(wefft_plan *plan, const char *settings)
{
    enum { FEWEST_GPU_ITEMS = 32, CELL = 16 };
    const struct device_info *device = &plan_runtime(plan)->info;
    const wefft_problem *problem = &plan->spec.problem;
    if (problem->precision == WEFFT_F64 && !device->has_double)
        return FAIL(WEFFT_UNSUPPORTED, "%s has no double precision", device->name);
    plan->config = plan->context->device.config[problem->precision];
    TRY(tuning_adjust(settings, &plan->config.tuning));
    const struct tuning *tuning = &plan->config.tuning;
    const int64_t most = tuning->local_bytes / 2 / (tuning->vectors ? 1 : FEWEST_GPU_ITEMS);
    if (problem->callback_local_bytes > (size_t)most)
        return FAIL(WEFFT_UNSUPPORTED,
                    "callback_local_bytes is %zu, but %s can spare only %" PRId64
                    " of local memory for each work-item",
                    problem->callback_local_bytes, device->name, most);
    plan->config.scratch_bytes = round_up((int64_t)problem->callback_local_bytes, CELL);
    return WEFFT_OK;
}

/* Collective. The ranks must cut an exchange in place into the same rounds, take an operator's
 * fields alike, split their boxes alike, and need the same tables. */
static wefft_status agree_on_rank_context(wefft_plan *plan, struct rank_context *rank_context)
{
    const struct transport *transport = &plan->context->transport;
    const int64_t tuning =
        (int64_t)(hash_bytes(HASH_SEED, &plan->config.tuning, sizeof plan->config.tuning) >> 1);
    int64_t least[5] = {plan->config.tuning.room_bytes, tile_longest_convolved(&plan->config),
                        tuning, -tuning, -plan->config.tuning.parts};
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, least, 5, MPI_INT64_T, MPI_MIN, transport->all.comm));
    plan->config.tuning.room_bytes = least[0];
    plan->config.tuning.parts = -least[4];
    *rank_context = transport->rank_context;
    rank_context->config = plan->config;
    rank_context->longest_convolved = least[1];
    rank_context->mixed = least[2] != -least[3];
    return WEFFT_OK;
}

static wefft_status poll_ranks(const void *communicator, int64_t needs[NEEDS])
{
    TRY_MPI(MPI_Allreduce(MPI_IN_PLACE, needs, NEEDS, MPI_INT64_T, MPI_MAX,
                          ((const struct communicator *)communicator)->comm));
    return WEFFT_OK;
}

static wefft_status find_boxes(wefft_plan *plan, int rank)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        plan->box_bytes[side] = spec_box(&plan->spec, side, rank).bytes;
        TRY(check_fits(plan, "this rank's box", (int64_t)plan->box_bytes[side]));
    }
    return WEFFT_OK;
}

/* Collective, but the ranks must then agree on the outcome. */
static wefft_status find_schedules(wefft_plan *plan, const struct rank_context *rank_context)
{
    const struct poll poll = {poll_ranks, plan_communicator(plan), NULL};
    TRY(limit_schedule_all(&plan->spec, rank_context, poll, plan->schedules));
    for (enum allocation i = ALLOCATION_WORK; i < ALLOCATIONS; i++)
        TRY(check_fits(plan, "an intermediate array", plan->schedules->work_bytes[i]));
    return list_tables(plan);
}

/* Whether the first exchange lands in a part of the workspace that no earlier step has used. */
static bool starts_in_fresh_memory(const struct schedule *schedule)
{
    EACH (const struct step, step, schedule->steps)
        if (step->kind == STEP_START)
            return step->after[OPERAND_TO] == 0 &&
                   schedule->buffers.at[step->buffer[OPERAND_TO]].allocation >= ALLOCATION_WORK;
    return false;
}

/* Collective. Both workspaces together fit the 32 MiB that any default bound allows. */
static void count_workspaces(wefft_plan *plan)
{
    enum { SMALL_BYTES = 16 << 20 };
    const wefft_problem *problem = &plan->spec.problem;
    const struct transport *transport = &plan->context->transport;
    const bool is_free =
        !problem->caller_workspace && !problem->workspace_limit && !problem->low_memory;
    plan->alternates = communicator_all(
        &transport->all, is_free && transport->node_stores && transport->network.gpus_only &&
                             schedule_workspace_bytes(plan->schedules) <= SMALL_BYTES &&
                             starts_in_fresh_memory(plan->schedules));
    plan->workspaces = 1 + plan->alternates;
}

/* An execution may have to build kernels, long after the caller's texts have gone. */
static wefft_status keep_texts(wefft_plan *plan)
{
    wefft_problem *problem = &plan->spec.problem;
    const char **const texts[CALLERS_TEXTS] = {
        &problem->callback_source,     &problem->forward_load,   &problem->forward_store,
        &problem->backward_load,       &problem->backward_store, &plan->spec.pointwise.source,
        &plan->spec.pointwise.function};
    for (int i = 0; i < CALLERS_TEXTS; i++) {
        if (!*texts[i]) continue;
        plan->texts[i] = strdup(*texts[i]);
        if (!plan->texts[i]) return OUT_OF_HOST_MEMORY();
        *texts[i] = plan->texts[i];
    }
    return WEFFT_OK;
}

wefft_status plan_schedule(wefft_context *context, const struct spec *spec, const char *settings,
                           enum plan_use use, wefft_plan **plan)
{
    const struct communicator *communicator = &context->transport.all;
    wefft_plan *made = *plan = calloc(1, sizeof *made);
    if (made) {
        *made = (wefft_plan){.context = context, .next = context->plans, .use = use, .spec = *spec};
        context->plans = made;
    }
    TRY(communicator_agree(communicator, made ? keep_texts(made) : OUT_OF_HOST_MEMORY()));
    TRY(communicator_agree(communicator, check_same_problem(communicator, spec)));
    TRY(gather_boxes(made, WEFFT_INPUT, spec->problem.input_box));
    TRY(gather_boxes(made, WEFFT_OUTPUT, spec->problem.output_box));
    TRY(communicator_agree(communicator, set_config(made, settings)));
    struct rank_context rank_context;
    TRY(agree_on_rank_context(made, &rank_context));
    TRY(communicator_agree(communicator, find_boxes(made, rank_context.rank)));
    TRY(communicator_agree(communicator, find_schedules(made, &rank_context)));
    count_workspaces(made);
    return WEFFT_OK;
}

void plan_destroy(wefft_plan *plan)
{
    if (!plan) return;
    wefft_context *context = plan->context;
    device_drain(&context->device);
    if (plan_communicator(plan)->rank == 0) profile_print(&plan->profile, &plan->spec);
    for (int task = 0; task < MOST_TASKS; task++)
        executable_free(plan_runtime(plan), &plan->executables[task]);
    reducer_free(plan_runtime(plan), &plan->reducer);
    planner_free_all(plan->schedules);
    for (enum allocation i = ALLOCATION_WORK; i < ALLOCATIONS; i++)
        peer_buffer_destroy(&context->transport, plan->work[i].number);
    peer_buffer_destroy(&context->transport, plan->staging[WEFFT_INPUT].number);
    peer_buffer_destroy(&context->transport, plan->staging[WEFFT_OUTPUT].number);
    EACH (const struct table, table, plan->tables)
        peer_buffer_destroy(&context->transport, table->memory.number);
    free(plan->tables.at);
    for (int i = 0; i < CALLERS_TEXTS; i++)
        free(plan->texts[i]);
    free(plan->given[WEFFT_INPUT]);
    free(plan->given[WEFFT_OUTPUT]);

    wefft_plan **link = &context->plans;
    while (*link != plan)
        link = &(*link)->next;
    *link = plan->next;
    free(plan);
}
