#include "plan/model/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "plan/model/machine.h"
#include "plan/schedule/tables.h"
#include "problem/summary.h"

static const char *memory_of(const struct schedule *schedule, size_t buffer)
{
    static const char *const names[ALLOCATIONS] = {"-",     "src",   "dst",   "work0", "work1",
                                                   "work2", "work3", "work4", "work5"};
    return names[schedule->buffers.at[buffer].allocation];
}

static void print_box(const char *title, wefft_box box, FILE *stream)
{
    fprintf(stream, "%-10s", title);
    for (int axis = 0; axis < box.ndim; axis++) {
        fprintf(stream, "%s%" PRId64 " from %" PRId64, axis ? " x " : "", box.count[axis],
                box.start[axis]);
        if (box.step[axis] != 1) fprintf(stream, " by %" PRId64, box.step[axis]);
    }
    fprintf(stream, "; strides");
    for (int axis = 0; axis < box.ndim; axis++)
        fprintf(stream, " %" PRId64, box.stride[axis]);
    fprintf(stream, "; %s\n", text_of_size((int64_t)box.bytes).text);
}

/* A line shows by how much its step puts off the end of the device's work. */
static wefft_status print_steps(const struct schedule *schedule, int width, struct timeline *now,
                                FILE *stream)
{
    EACH (const struct step, step, schedule->steps) {
        if (step->continues) continue;
        const struct timeline before = *now;
        const struct step *next = step;
        do
            TRY(timeline_add_step(now, schedule, next));
        while (next++ < LAST(schedule->steps) && next->continues);
        const bool series = !schedule->split &&
                            next > step + 1 + (step->kind == STEP_START); /* of steps in place */
        const int64_t near = now->sent[false] - before.sent[false],
                      far = now->sent[true] - before.sent[true];
        fprintf(stream, "  %-*s %-6s -> %-6s", width, step->name,
                memory_of(schedule, series ? BUFFER_RESULT : step->buffer[OPERAND_FROM]),
                memory_of(schedule, series ? BUFFER_RESULT : step->buffer[OPERAND_TO]));
        if (step->kind == STEP_START || near + far > 0)
            fprintf(stream, " %11s %11s %8" PRId64, text_of_size(near).text, text_of_size(far).text,
                    now->messages - before.messages);
        else
            fprintf(stream, "%33s", "");
        fprintf(stream, " %10.3f\n", 1e3 * (now->device - before.device));
    }
    return WEFFT_OK;
}

static wefft_status print_schedule(const char *title, const struct schedule *schedule,
                                   const struct machine *machine, FILE *stream)
{
    struct timeline timeline = machine_timeline(machine);
    int width = 34;
    EACH (const struct step, step, schedule->steps)
        width = (int)max64(width, (int64_t)strlen(step->name));
    fprintf(stream, "\n%-*s %-16s %11s %11s %8s %10s\n", width + 2, title, "buffers", "in node",
            "off node", "messages", "model ms");
    const wefft_status status = print_steps(schedule, width, &timeline, stream);
    free(timeline.arrivals.at);
    TRY(status);
    const double link = fmax(timeline.link_seconds[false], timeline.link_seconds[true]);
    if (link > 0) {
        fprintf(stream, "  %-*s %10.3f\n", width + 50, "passes alone", 1e3 * timeline.pass_seconds);
        fprintf(stream, "  %-*s %10.3f\n", width + 50, "link alone", 1e3 * link);
    }
    fprintf(stream, "  %-*s %10.3f\n", width + 50, "predicted total", 1e3 * timeline.device);
    return WEFFT_OK;
}

static wefft_status print_plan(const struct spec *spec, const struct schedule *schedules,
                               const struct machine *machine, FILE *stream)
{
    const wefft_machine *given = &machine->given;
    const int64_t workspace = schedule_workspace_bytes(schedules);
    fprintf(stream, "%s\nrank %d of %d, %d to a node\n\n", spec_summary(spec).text, given->rank,
            given->ranks, given->ranks_per_node);
    print_box("input", spec_box(spec, WEFFT_INPUT, given->rank), stream);
    print_box("output", spec_box(spec, WEFFT_OUTPUT, given->rank), stream);
    if (spec_is_operator(spec)) print_box("function", schedules->pointwise.table.box, stream);
    fprintf(stream, "workspace %s\n", text_of_size(workspace).text);
    fprintf(stream, "tables    %s\n",
            text_of_size(tables_bytes(spec, given->rank, schedules, true)).text);
    if (schedules->split) fprintf(stream, "parts     %d\n", schedules->split);
    for (int i = 0; i < spec->tasks; i++)
        TRY(print_schedule(spec->task[i].direction == WEFFT_FORWARD ? "forward" : "backward",
                           &schedules[i], machine, stream));
    return WEFFT_OK;
}

wefft_status report_print(const wefft_problem *problem, const wefft_pointwise *pointwise,
                          wefft_machine given, FILE *stream)
{
    struct machine machine;
    struct spec spec = {0};
    struct schedule schedules[MOST_TASKS] = {0};
    wefft_status status = machine_open(&given, &machine);
    THEN(status, planner_specify(problem, pointwise, machine.given.ranks, &spec));
    const wefft_precision precision = status == WEFFT_OK ? spec.problem.precision : WEFFT_F64;
    struct kernel_config config = {.precision = precision};
    THEN(status, machine_tuning(&machine, precision, &config.tuning));
    THEN(status, machine_schedule(&machine, config, &spec, schedules));
    THEN(status, print_plan(&spec, schedules, &machine, stream));
    planner_free_all(schedules);
    machine_close(&machine);
    return status;
}
