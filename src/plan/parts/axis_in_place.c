#include "plan/parts/axis_in_place.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integer.h"
#include "plan/parts/long_rows.h"
#include "plan/schedule/buffers.h"
#include "plan/strategy/axis.h"

/* A box of lines. The axes that are faster than `cut` are whole, and the slower have one index. */
struct pack {
    int64_t count[AXES];
    int cut;
};

/* The share, as it counts the values of the buffer. */
static const struct box *share_of(const struct axis_job *job)
{
    return &job->box[job_side(job, BEFORE) == WEFFT_OUTPUT ? BEFORE : AFTER];
}

/* The members of a tuple of reals share the place of their modes, so they cannot be parted. */
static bool is_always_whole(const struct axis_job *job, int axis)
{
    return axis == job->axis || (axis == TUPLE_AXIS && job_is_real(job));
}

static int64_t lines_of(const struct axis_job *job, const struct pack *group)
{
    int64_t lines = 1;
    for (int axis = 0; axis < AXES; axis++)
        if (!is_always_whole(job, axis)) lines *= group->count[axis];
    return lines;
}

/* The group of at most so many lines that has the longest runs. */
static struct pack group_of(const struct axis_job *job, int64_t lines)
{
    enum { RUN = 16 };
    const struct box *share = share_of(job);
    struct pack group = {.cut = NO_AXIS};
    int order[AXES];
    for (int axis = 0; axis < AXES; axis++)
        order[axis] = axis;
    box_sort_axes(share, order);
    for (int place = AXES - 1; place >= 0; place--) {
        const int axis = order[place];
        int64_t *count = &group.count[axis];
        *count = share->range[axis].count;
        if (is_always_whole(job, axis)) continue;
        if (*count > lines && group.cut == NO_AXIS) group.cut = axis;
        if (*count > lines) *count = lines / RUN < 4 ? lines : lines / RUN * RUN;
        lines = group.cut == NO_AXIS ? lines / *count : 1;
    }
    return group;
}

/* ---- The plan of one group ---- */

/* The layout points to `box`. */
static struct array end_of(const struct axis_job *job, const struct pack *group, int end,
                           struct box *local)
{
    const struct in_place *in_place = job->in_place;
    const bool reals = job_is_real(job) && job_side(job, end) == WEFFT_INPUT;
    struct layout layout = layout_whole(&in_place->spec->problem, 0, NULL);
    *local = job->box[end];
    for (int axis = 0; axis < AXES; axis++) {
        layout.n[axis] = axis == job->axis ? local->range[axis].count : group->count[axis];
        local->range[axis] = (struct range){0, layout.n[axis], 1};
    }
    return (struct array){layout_given(layout, local, 1),
                          {.format = reals ? FORMAT_REAL : in_place->format}};
}

static wefft_status build_group(const struct axis_job *job, const struct pack *group, bool detour,
                                struct schedule *part)
{
    const struct spec *spec = job->in_place->spec;
    struct rank_context alone = *job->in_place->context;
    struct box boxes[2];
    const struct array start = end_of(job, group, BEFORE, &boxes[BEFORE]);
    const struct array end = end_of(job, group, AFTER, &boxes[AFTER]);
    struct builder *builder = NULL;
    alone.rank = 0;
    alone.ranks = 1;
    alone.config.tuning.pair_bytes = 0;
    schedule_free(part);
    wefft_status status =
        builder_open(&(struct build){&alone, part, .detour = detour}, spec, &start, &end, &builder);
    THEN(status, axis_transform(builder, job->axis, &spec->axis[job->axis], job->task, true));
    THEN(status, builder_finish(builder, job->scale));
    free(builder);
    return status;
}

/* A tile loads all of a line before it stores any of it. So a pass that transforms whole rows may
 * overwrite them even as it changes their format, if no other row shares their place. */
static bool stays_in_rows(const struct axis_job *job, const struct step *step)
{
    return job_is_real(job) && share_of(job)->range[TUPLE_AXIS].count == 1 &&
           step->local.at->nest.shape.radix0 > 1;
}

/* Free the schedule even if this fails. */
static wefft_status plan_group(const struct axis_job *job, const struct pack *group,
                               struct schedule *part)
{
    const struct buffer_rules rules = {.in_place = true, .src_scratch = -1, .dst_scratch = -1};
    TRY(build_group(job, group, false, part));
    const struct step *step = part->steps.at;
    if (part->steps.count == 1 && !step->may_overwrite && !stays_in_rows(job, step))
        TRY(build_group(job, group, true, part));
    buffers_assign(part, 0, &rules);
    return WEFFT_OK;
}

/* A group's workspace has two buffers at most, which follow each other in the scratch. */
static int64_t start_of(const struct schedule *part, enum buffer buffer)
{
    return buffer > BUFFER_WORK ? round_up(part->work_bytes[BUFFER_WORK], WORK_ALIGNMENT) : 0;
}

static int64_t workspace_of(const struct schedule *part)
{
    const int64_t second = part->work_bytes[BUFFER_WORK + 1];
    return second > 0 ? start_of(part, BUFFER_WORK + 1) + second : part->work_bytes[BUFFER_WORK];
}

/* The workspace, over what it may be. */
static double excess_of(const struct in_place *in_place, const struct schedule *part)
{
    return (double)workspace_of(part) /
           (double)(in_place->scratch * in_place->value_bytes * in_place->planes);
}

/* Plans the largest group that fits, or else the smallest. */
static wefft_status fit_group(const struct axis_job *job, struct pack *group, struct schedule *part)
{
    for (int64_t most = INT64_MAX;;) {
        *group = group_of(job, most);
        TRY(plan_group(job, group, part));
        const int64_t lines = lines_of(job, group);
        const double excess = excess_of(job->in_place, part);
        if (excess <= 1 || lines == 1) return WEFFT_OK;
        most = max64(1, min64(lines - 1, (int64_t)((double)lines / excess)));
    }
}

/* ---- All groups ---- */

static wefft_status take_chirps(struct schedule *schedule, const struct schedule *part)
{
    EACH (const struct chirp, chirp, part->chirps)
        TRY(APPEND(schedule->chirps, *chirp));
    return WEFFT_OK;
}

/* Returns the buffer that stands for one of a group's, and moves a side of the pass there. */
static enum buffer relocate(const struct in_place *in_place, const struct schedule *part,
                            enum buffer buffer, enum form_name side, struct nest *nest)
{
    const struct kernel_config *config = &in_place->context->config;
    const nest_int format = side == FORM_LOAD ? nest->shape.load.format : nest->shape.store.format;
    if (buffer == BUFFER_DST) return in_place->schedule->home;
    nest->origin[side] +=
        start_of(part, buffer) / max64(1, format_bytes((enum format)format, config->precision));
    nest_choose_width(config, nest, 0);
    return BUFFER_WORK;
}

/* Adds the steps of a group's plan, under their own names unless they have been `named` as one. */
static wefft_status take_steps(struct in_place *in_place, const struct schedule *part, bool named)
{
    struct schedule *schedule = in_place->schedule;
    EACH (const struct step, own, part->steps) {
        struct pass pass = *own->local.at;
        pass.table += schedule->chirps.count;
        if (!named) in_place_announce(in_place, "%s", own->name);
        TRY(in_place_add_step(in_place, STEP_LOCAL, 0));
        struct step *step = LAST(schedule->steps);
        step->from = relocate(in_place, part, own->from, FORM_LOAD, &pass.nest);
        step->to = relocate(in_place, part, own->to, FORM_STORE, &pass.nest);
        TRY(APPEND(step->local, pass));
        if (part->steps.count == 1 && own->may_overwrite)
            TRY(in_place_offer_for_pair(in_place, own->desc));
    }
    in_place_occupy(
        in_place, SCRATCH + ceil_div(workspace_of(part), in_place->value_bytes * in_place->planes));
    return take_chirps(schedule, part);
}

/* Lists where the groups start that fit into `box`, from this axis on. */
static wefft_status list_offsets(const struct axis_job *job, const struct pack *group,
                                 const struct box *box, int axis, int64_t offset)
{
    if (axis == AXES) {
        offset *= job->in_place->value_bytes;
        return APPEND(job->in_place->schedule->group_offsets, offset);
    }
    const int64_t count = group->count[axis];
    for (int64_t i = 0; i + count <= box->range[axis].count; i += count)
        TRY(list_offsets(job, group, box, axis + 1, offset + i * box->stride[axis]));
    return WEFFT_OK;
}

/* Makes the steps from `first_step` on run on each group that fits into `box`. */
static wefft_status repeat(const struct axis_job *job, const struct pack *group,
                           const struct box *box, size_t first_step)
{
    const size_t first_offset = job->in_place->schedule->group_offsets.count;
    TRY(list_offsets(job, group, box, 0, box->offset));
    in_place_repeat(job->in_place, first_step, first_offset);
    return WEFFT_OK;
}

/* The groups at the far end of the cut axis may be smaller. */
static wefft_status add_last_groups(const struct axis_job *job, struct pack group,
                                    struct schedule *part)
{
    const size_t first_step = job->in_place->schedule->steps.count;
    struct box box = *share_of(job);
    int64_t *left = &box.range[group.cut].count;
    const int64_t count = *left % group.count[group.cut];
    if (count == 0) return WEFFT_OK;
    box.offset = (*left - count) * box.stride[group.cut];
    *left = group.count[group.cut] = count;
    TRY(plan_group(job, &group, part));
    TRY(take_steps(job->in_place, part, true));
    return repeat(job, &group, &box, first_step);
}

static wefft_status add_groups(const struct axis_job *job, struct schedule *part)
{
    struct in_place *in_place = job->in_place;
    const size_t first_step = in_place->schedule->steps.count;
    struct pack group;
    TRY(fit_group(job, &group, part));
    if (excess_of(in_place, part) > 1 && long_rows_apply(job)) {
        TRY(long_rows_add_steps(job));
        return repeat(job, &group, share_of(job), first_step);
    }
    if (group.cut == NO_AXIS) return take_steps(in_place, part, false);
    in_place_announce(in_place, "axis of %" PRId64 ", %" PRId64 " at a time",
                      in_place->spec->axis[job->axis].n, lines_of(job, &group));
    TRY(take_steps(in_place, part, true));
    TRY(repeat(job, &group, share_of(job), first_step));
    return add_last_groups(job, group, part);
}

/* All ranks make the tables of chirps together, so an idle one learns of them from a single line.
 */
static wefft_status add_chirps_alone(struct axis_job job, struct schedule *part)
{
    const struct spec *spec = job.in_place->spec;
    for (int end = BEFORE; end <= AFTER; end++) {
        struct layout line = layout_whole(&spec->problem, 0, NULL);
        for (int axis = 0; axis < TUPLE_AXIS; axis++)
            line.n[axis] = axis == job.axis ? spec->axis[axis].length[job_side(&job, end)] : 1;
        job.box[end] = layout_box(&line, 0);
    }
    const struct pack group = group_of(&job, 1);
    TRY(plan_group(&job, &group, part));
    return take_chirps(job.in_place->schedule, part);
}

wefft_status groups_add_steps(const struct axis_job *job)
{
    struct schedule part = {0};
    const wefft_status status =
        box_volume(share_of(job)) > 0 ? add_groups(job, &part) : add_chirps_alone(*job, &part);
    schedule_free(&part);
    return status;
}
