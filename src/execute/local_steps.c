/* The steps that only enqueue work. */
#include "execute/steps.h"

struct place run_place(const struct run *run, const struct step *step, enum operand operand)
{
    struct place place = operand_place(run->plan, run->execution, step, operand);
    const int64_t shift = operand <= OPERAND_TO && step->buffer[operand] == BUFFER_RESULT
                              ? run->shift.bytes[operand]
                              : 0;
    place.offset += shift;
    place.imag_offset += shift;
    return place;
}

struct kernel_args run_args(const struct run *run, const struct step *step)
{
    return (struct kernel_args){
        .in = run_place(run, step, OPERAND_FROM),
        .out = run_place(run, step, step->kind == STEP_START ? OPERAND_SCRATCH : OPERAND_TO),
        .blocks = run_place(run, step, OPERAND_BLOCKS),
        .given = &run->execution->given,
        .unaligned = step_is_unaligned(run->plan, run->execution, step)};
}

wefft_status run_passes(const struct run *run, const struct prepared_step *prepared,
                        const struct kernel_args *args)
{
    const bool watched = prepared->step->alltoall.sends.count > 0;
    const struct overlap *overlaps = run->execution->overlaps;
    if (prepared->step->ghosts.count > 0)
        return ghost_mover_enqueue(&run->executable->ghost_mover, &prepared->step->ghosts, args,
                                   watched ? &prepared->events[1] : NULL);
    for (const struct overlap *overlap = overlaps; overlap < overlaps + 2; overlap++)
        if (overlap->step == prepared->step)
            return overlap_run(overlap, prepared->launches, args,
                               watched ? &prepared->events[1] : NULL);
    for (size_t i = 0; i < prepared->step->passes.count; i++) {
        TRY(launch_enqueue(&prepared->launches[i], args,
                           watched ? &prepared->events[1 + i] : NULL));

        /* Some drivers complete events only a flushed batch at a time. */
        if (watched) TRY(run->runtime->flush(run->runtime, run->runtime->queue));
    }
    return WEFFT_OK;
}

void run_local(struct run *run, struct prepared_step *prepared)
{
    const struct kernel_args args = run_args(run, prepared->step);
    THEN(run->status, run_passes(run, prepared, &args));
}

void run_shuffle(struct run *run, struct prepared_step *prepared)
{
    const struct kernel_args args = run_args(run, prepared->step);
    THEN(run->status,
         shuffler_enqueue(&run->executable->shuffler, prepared->step, args.in,
                          run_place(run, prepared->step, OPERAND_SCRATCH), args.unaligned));
}
