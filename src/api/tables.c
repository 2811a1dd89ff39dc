/* The chirps' spectra that a plan keeps. Each is the result of a plan of its own. */
#include <string.h>

#include "api/handles.h"

static struct table *find_table(const wefft_plan *plan, const struct chirp *chirp)
{
    EACH (struct table, table, plan->tables)
        if (memcmp(&table->chirp, chirp, sizeof *chirp) == 0) return table;
    return NULL;
}

static wefft_status list_tables_of(wefft_plan *plan, const struct course *course)
{
    EACH (const struct chirp, chirp, course->schedule.chirps) {
        const struct table table = {.chirp = *chirp};
        if (!find_table(plan, chirp)) TRY(APPEND(plan->tables, table));
    }
    return WEFFT_OK;
}

wefft_status plan_list_tables(wefft_plan *plan)
{
    TRY(list_tables_of(plan, &plan->forward));
    return list_tables_of(plan, &plan->backward);
}

int64_t plan_table_bytes(const wefft_plan *plan)
{
    int64_t bytes = 0;
    EACH (const struct table, table, plan->tables) {
        const struct spec spec = spec_of_chirp(&plan->spec, &table->chirp);
        bytes += (int64_t)spec_box(&spec, WEFFT_OUTPUT, plan_rank(plan)).bytes;
    }
    return bytes;
}

/* Collective. */
static wefft_status make_table(const wefft_plan *plan, struct table *table)
{
    const struct spec spec = spec_of_chirp(&plan->spec, &table->chirp);
    wefft_plan *maker = NULL;
    wefft_status status = plan_survey(plan->context, &spec, 0, &maker);
    THEN(status, plan_equip(maker));
    THEN(status, direct_allocate(&plan->context->fabric,
                                 (int64_t)plan_box_bytes(maker, WEFFT_OUTPUT), &table->memory));
    const wefft_execution execution = {.direction = WEFFT_FORWARD, .dst = table->memory.own};
    THEN(status, plan_run(maker, &execution));
    THEN(status, wefft_finish(plan->context));
    wefft_plan_destroy(maker);
    return status;
}

static void hand_out_tables(const wefft_plan *plan, const struct course *course)
{
    for (size_t i = 0; i < course->schedule.chirps.count; i++) {
        const struct table *table = find_table(plan, &course->schedule.chirps.at[i]);
        course->tables[i] = table ? table->memory.own : NULL;
    }
}

wefft_status plan_make_tables(wefft_plan *plan)
{
    EACH (struct table, table, plan->tables)
        TRY(make_table(plan, table));
    hand_out_tables(plan, &plan->forward);
    hand_out_tables(plan, &plan->backward);
    return WEFFT_OK;
}
