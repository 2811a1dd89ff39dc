/* The transform of a rank's share along one axis, in place. */
#ifndef WEFFT_PLAN_INPLACE_JOB_H
#define WEFFT_PLAN_INPLACE_JOB_H

#include "plan/inplace/steps.h"

enum { BEFORE, AFTER };

struct axis_job {
    struct in_place *in_place;
    const struct task *task;
    int axis;
    double scale;
    struct box box[2]; /* the share before and after. They differ only on a real axis. */
};

/* The side of the transform on which one of these lies. */
static inline wefft_side job_side(const struct axis_job *job, int end)
{
    return end == BEFORE ? job->task->source : job->task->result;
}

static inline bool job_is_real(const struct axis_job *job)
{
    return job->axis == job->in_place->spec->real_axis;
}

#endif
