#include "plan/parts/axis_in_place.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "plan/parts/long_rows.h"
#include "plan/schedule/buffers.h"
#include "plan/strategy/axes.h"

enum { BEFORE, AFTER };

struct job {
    struct in_place *in_place;
    const struct task *task;
    int axis;
    const struct array *ends;
    double scale;
    struct box box[2]; /* the rank's, before and after */
    int order[AXES];
    int shift; /* -1 if the lines move towards the start of the buffer, 1 if away from it, else 0 */
};

/* The lines of a part, as a count on each axis. The axes that are faster than `cut` are whole, and
 * the slower ones have one index. */
struct lines {
    int64_t count[AXES], total;
    int cut;
};

static int64_t value_bytes(const struct job *job, int end)
{
    return array_value_bytes(job->in_place->context, &job->ends[end]) / job->in_place->planes;
}

/* The part of at most so many lines that has the longest runs. The members of a tuple of reals
 * share the memory of their modes, so they stay together. */
static struct lines lines_of(const struct job *job, int64_t most)
{
    enum { RUN = 16 };
    struct lines lines = {.total = 1, .cut = NO_AXIS};
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = job->order[place];
        int64_t *count = &lines.count[axis];
        *count = job->box[BEFORE].range[axis].count;
        if (axis == job->axis ||
            (axis == TUPLE_AXIS && job->axis == job->in_place->spec->real_axis))
            continue;
        if (*count > most && lines.cut == NO_AXIS) lines.cut = axis;
        if (*count > most) *count = most / RUN < 4 ? most : most / RUN * RUN;
        most = lines.cut == NO_AXIS ? most / *count : 1;
        lines.total *= *count;
    }
    return lines;
}

/* ---- One part ---- */

/* Plans the part at the start of the buffer, as if it were the whole problem of a lone rank. */
static wefft_status add_part(const struct job *job, const struct lines *lines,
                             struct schedule *schedule)
{
    const struct spec *spec = job->in_place->spec;
    struct rank_context alone = *job->in_place->context;
    struct box boxes[2] = {job->box[BEFORE], job->box[AFTER]};
    struct array ends[2] = {job->ends[BEFORE], job->ends[AFTER]};
    for (int end = BEFORE; end <= AFTER; end++) {
        struct layout layout = layout_whole(&spec->problem, 0, NULL);
        for (int axis = 0; axis < AXES; axis++) {
            layout.n[axis] = axis == job->axis ? boxes[end].range[axis].count : lines->count[axis];
            boxes[end].range[axis] = (struct range){0, layout.n[axis], 1};
        }
        ends[end].layout = layout_given(layout, &boxes[end], 1);
    }
    alone.rank = 0;
    alone.ranks = 1;
    alone.config.tuning.pair_bytes = 0;
    const struct subtransform sub = {job->task, ends[BEFORE].layout, true,
                                     .axes = job->axis == BATCH_AXIS ? 0 : AXIS(job->axis)};
    const struct planning planning = {.build = {spec, &alone, schedule, .shifts = job->shift != 0}};
    return part_add(&planning,
                    &(struct part){ends[BEFORE], ends[AFTER], .subs = &sub, 1, job->scale});
}

/* Plans a part into `trial`, to learn its workspace and its chirps. */
static wefft_status try_part(const struct job *job, const struct lines *lines,
                             struct schedule *trial)
{
    static const int64_t no_scratch[ALLOCATION_WORK] = {0};
    const struct rank_context *context = job->in_place->context;
    schedule_free(trial);
    TRY(schedule_open(job->in_place->spec, job->in_place->spec->task, context->rank, trial));
    TRY(add_part(job, lines, trial));
    return buffers_assign(trial, &(struct rank_context){.ranks = 0}, no_scratch);
}

/* ---- All parts ---- */

/* Lists where the parts start that tile the indices in `range`, from this axis on. */
static wefft_status list_shifts(const struct job *job, const struct lines *lines,
                                const struct range *range, int axis, struct shift shift)
{
    if (axis == AXES) return APPEND(job->in_place->schedule->shifts, shift);
    const int64_t parts = range[axis].count / lines->count[axis];
    for (int64_t i = 0; i < parts; i++) {
        const int64_t index =
            range[axis].start + (job->shift > 0 ? parts - 1 - i : i) * lines->count[axis];
        struct shift next = shift;
        for (int end = BEFORE; end <= AFTER; end++)
            next.bytes[end] += index * job->box[end].stride[axis] * value_bytes(job, end);
        TRY(list_shifts(job, lines, range, axis + 1, next));
    }
    return WEFFT_OK;
}

/* Adds a series of steps that runs on each full part or, if `rest`, on each of the smaller ones at
 * the far end of the cut axis. Only the first step of all keeps a name of its own. */
static wefft_status add_series(const struct job *job, struct lines lines, bool rest, bool long_rows,
                               size_t named)
{
    struct schedule *schedule = job->in_place->schedule;
    const size_t first_step = schedule->steps.count, first_shift = schedule->shifts.count;
    struct range range[AXES];
    for (int axis = 0; axis < AXES; axis++)
        range[axis] = (struct range){0, job->box[BEFORE].range[axis].count, 1};
    if (rest) {
        const int64_t count =
            lines.cut == NO_AXIS ? 0 : range[lines.cut].count % lines.count[lines.cut];
        if (count == 0) return WEFFT_OK;
        range[lines.cut] = (struct range){range[lines.cut].count - count, count, 1};
        lines.count[lines.cut] = count;
    }
    TRY(long_rows ? long_rows_add_steps(job->in_place, job->task, job->scale)
                  : add_part(job, &lines, schedule));
    if (lines.cut == NO_AXIS) return WEFFT_OK;
    TRY(list_shifts(job, &lines, range, 0, (struct shift){{0, 0}}));
    int64_t shift_bits = 0;
    for (size_t i = first_shift; i < schedule->shifts.count; i++)
        shift_bits |= schedule->shifts.at[i].bytes[BEFORE] | schedule->shifts.at[i].bytes[AFTER];
    for (size_t i = first_step; i < schedule->steps.count; i++) {
        struct step *step = &schedule->steps.at[i];
        step->repeat = (struct repeat){first_shift, schedule->shifts.count - first_shift,
                                       schedule->steps.count - i, shift_bits};
        step->continues = i > named;
        step->part = ++schedule->parts; /* so that it joins no pair */
    }
    return WEFFT_OK;
}

/* Takes the largest parts that fit the scratch, or else single lines. */
static wefft_status add_parts(const struct job *job, struct schedule *trial)
{
    struct schedule *schedule = job->in_place->schedule;
    const struct in_place *in_place = job->in_place;
    const struct spec *spec = in_place->spec;
    const size_t named = schedule->steps.count;
    const int64_t values = in_place->scratch * in_place->planes;
    const double scratch = (double)round_up(values * in_place->value_bytes, WORK_ALIGNMENT);
    struct lines lines = lines_of(job, INT64_MAX);
    double excess = 0;
    for (;;) {
        TRY(try_part(job, &lines, trial));
        excess = (double)schedule_workspace_bytes(trial) / scratch;
        if (excess <= 1 || lines.total == 1) break;
        lines = lines_of(job, max64(1, (int64_t)((double)lines.total / excess)));
    }
    if (excess > 1 && !job->shift && long_rows_apply(spec, job->axis))
        return add_series(job, lines, false, true, named);
    TRY(add_series(job, lines, job->shift > 0, false, named));
    TRY(add_series(job, lines, job->shift <= 0, false, named));
    if (lines.cut == NO_AXIS) return WEFFT_OK;
    const int64_t n =
        job->axis == BATCH_AXIS ? job->ends->layout.n[BATCH_AXIS] : spec->axis[job->axis].n;
    snprintf(schedule->steps.at[named].name, STEP_NAME_CAPACITY,
             "axis of %" PRId64 ", %" PRId64 " at a time", n, lines.total);
    return WEFFT_OK;
}

/* All ranks make the spectra of chirps together, so an idle one plans a line to learn of them. */
static wefft_status add_chirps(struct job job, struct schedule *trial)
{
    for (int end = BEFORE; end <= AFTER; end++) {
        struct layout line = layout_whole(&job.in_place->spec->problem, 0, NULL);
        for (int axis = 0; axis < TUPLE_AXIS; axis++)
            line.n[axis] = axis == job.axis ? job.ends[end].layout.n[axis] : 1;
        job.box[end] = layout_box(&line, 0);
    }
    const struct lines one = lines_of(&job, 1);
    TRY(try_part(&job, &one, trial));
    EACH (const struct chirp, chirp, trial->chirps)
        TRY(APPEND(job.in_place->schedule->chirps, *chirp));
    return WEFFT_OK;
}

/* Parts that shift must go strictly in the order of the memory, so all slower axes become one. That
 * is an axis with no transform if there is any, lest two-for-one mix separate arrays. */
static void find_shift(struct job *job)
{
    const struct spec *spec = job->in_place->spec;
    struct box merged[2] = {job->box[BEFORE], job->box[AFTER]};
    int64_t count = 1, stride[2] = {0, 0};
    int outer = NO_AXIS;
    for (const int *axis = job->order; *axis != job->axis; axis++) {
        if (job->box->range[*axis].count == 1) continue;
        if (outer == NO_AXIS || !(axes_with_work(spec) & AXIS(*axis))) outer = *axis;
        count *= job->box->range[*axis].count;
        for (int end = BEFORE; end <= AFTER; end++) {
            stride[end] = job->box[end].stride[*axis];
            merged[end].range[*axis].count = 1;
        }
    }
    const int64_t growth =
        stride[AFTER] * value_bytes(job, AFTER) - stride[BEFORE] * value_bytes(job, BEFORE);
    job->shift = (growth > 0) - (growth < 0);
    for (int end = BEFORE; end <= AFTER && job->shift; end++) {
        job->box[end] = merged[end];
        job->box[end].range[outer].count = count;
        job->box[end].stride[outer] = stride[end];
    }
}

wefft_status axis_in_place_add(struct in_place *in_place, const struct task *task, int axis,
                               const struct array ends[2], double scale)
{
    struct job job = {in_place, task, axis, ends, .scale = scale};
    struct schedule trial = {0};

    for (int end = BEFORE; end <= AFTER; end++)
        job.box[end] = layout_box(&ends[end].layout, in_place->context->rank);

    /* A row of one real may come anywhere in the order, but its modes are always contiguous. */
    const struct layout rows = layout_with_fastest(ends[AFTER].layout, axis);
    const struct layout *ordered = axis == in_place->spec->real_axis ? &rows : &ends[AFTER].layout;
    memcpy(job.order, ordered->storage.order, sizeof job.order);
    find_shift(&job);
    if (axis == BATCH_AXIS && !job.shift) return WEFFT_OK;
    const wefft_status status =
        box_volume(job.box) > 0 ? add_parts(&job, &trial) : add_chirps(job, &trial);
    schedule_free(&trial);
    return status;
}
