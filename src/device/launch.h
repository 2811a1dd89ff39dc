/* A pass made ready for a device: its kernel and its tables. */
#ifndef WEFFT_DEVICE_LAUNCH_H
#define WEFFT_DEVICE_LAUNCH_H

#include "device/device.h"
#include "plan/schedule/schedule.h"

enum { FIRST_TABLE = MOST_BUFFERS, BUFFERS_AND_TABLES = FIRST_TABLE + WEFFT_MAX_TABLES };

/* What an execution brings for the caller's code. */
struct given {
    struct memory *user, *buffers[BUFFERS_AND_TABLES];
    double values[MOST_VALUES];
};

/* The arrays of one launch. */
struct kernel_args {
    struct place in, out; /* a scatter's `out` is the send buffer */
    struct place blocks;  /* between the passes of a pair */
    struct place peer[MAX_DIRECT];
    const struct given *given;
    bool unaligned; /* a complex element in one of these may be aligned only as its parts are */
};

struct launch {
    struct device *device;
    const struct kernel_config *config;
    const struct spec *spec;                /* for the caller's code */
    const struct pointwise_plan *pointwise; /* of its schedule */
    struct memory *const *roots;            /* a table for each of the schedule's `roots` */
    const struct pass *pass;
    struct memory *chirp_table; /* the plan's, for OP_TABLE or a filter */

    struct kernel *kernel[2]; /* for aligned args, and for unaligned ones */
    struct memory *nest;      /* NULL if the kernel takes it by value */
    struct memory *targets;
    struct memory *pointwise_table, *partials; /* for BODY_POINTWISE */
    struct memory *counters; /* for ROLE_LEADER; its follower's launch must be the next in memory */
};

/* Completes a launch whose first seven fields are set; what they point to must outlive it.
 * `targets` are those of its step. Free it even if this fails. */
wefft_status launch_prepare(struct launch *launch, const nest_int *targets);

/* launch_prepare finds only the kernel for aligned args, as few callers need the other. */
wefft_status launch_find_kernel(struct launch *launch, bool unaligned);

void launch_free(struct launch *launch);

/* `done` may be NULL. */
wefft_status launch_enqueue(const struct launch *launch, const struct kernel_args *args,
                            struct event **done);

/* The same for a part of the pass, which `nest` describes. */
wefft_status launch_enqueue_slice(const struct launch *whole, const struct nest *nest,
                                  const struct kernel_args *args, struct event **done);

#endif
