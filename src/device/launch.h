/* A pass made ready for a device: its kernel and its tables. */
#ifndef WEFFT_DEVICE_LAUNCH_H
#define WEFFT_DEVICE_LAUNCH_H

#include "device/program.h"
#include "plan/schedule.h"

/* Where an array starts. */
struct place {
    cl_mem memory;
    int64_t offset; /* in bytes */
    cl_mem imag;    /* the second plane, if it has one */
    int64_t imag_offset;
};

struct ports {
    struct place in, out; /* a scatter's `out` is the outbox */
    struct place peer[MAX_DIRECT];
    cl_mem user;    /* for callbacks */
    bool unaligned; /* a complex element in one of these may be aligned only as its parts are */
};

/* What the kernels of one plan are made with. */
struct workshop {
    struct device *device;
    const struct engine *engine;
    const wefft_problem *problem; /* for its callbacks */
    const cl_mem *tables;         /* one for each of the schedule's chirps */
};

enum { OPTIONS_ROOM = 2048 };

/* The program that runs a pass. The recipe points into `options`. */
void launch_recipe(const struct engine *engine, const wefft_problem *problem,
                   const struct pass *pass, bool unaligned, char options[OPTIONS_ROOM],
                   struct recipe *recipe);

struct launch {
    const struct pass *pass;
    const struct engine *engine;
    cl_kernel kernel[2]; /* for aligned ports, and for unaligned ones */
    cl_mem nest, roots, twiddles, load_roots, store_roots, filter, targets;
};

/* The engine and `step` must outlive the launch. Free it even if this fails. */
wefft_status launch_prepare(const struct workshop *workshop, const struct step *step,
                            const struct pass *pass, struct launch *launch);

/* launch_prepare finds only the kernel for aligned ports, as few callers need the other. */
wefft_status launch_find_kernel(const struct workshop *workshop, bool unaligned,
                                struct launch *launch);

void launch_free(struct launch *launch);

/* `event` may be NULL. */
wefft_status launch_enqueue(const struct device *device, const struct launch *launch,
                            const struct ports *ports, cl_event *event);

#endif
