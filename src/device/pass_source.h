/* The program that runs a pass: which files make it up, and with which build constants. */
#ifndef WEFFT_DEVICE_PASS_SOURCE_H
#define WEFFT_DEVICE_PASS_SOURCE_H

#include "plan/schedule/schedule.h"
#include "runtime/runtime.h"
#include "tuning/config.h"

enum { OPTIONS_CAPACITY = 2048 };

/* What tells the programs of one plan apart. */
struct pass_texts {
    char options[OPTIONS_CAPACITY];
    char known[3 * (sizeof(struct nest) + sizeof(struct pointwise_ops))]; /* as initialisers */
    char next[3 * sizeof(struct nest) + OPTIONS_CAPACITY];                /* both, for a follower */
};

uint64_t pass_texts_hash(const struct pass_texts *texts);

/* The source points into `texts`, and to the spec's texts. */
struct source pass_source(const char *dialect, const struct kernel_config *config,
                          const struct spec *spec, const struct pointwise_plan *pointwise,
                          const struct pass *pass, bool unaligned, struct pass_texts *texts);

static inline bool pass_uses_vectors(const struct kernel_config *config, const struct pass *pass)
{
    return config->tuning.vectors && pass_body(pass) != BODY_SQUARES;
}

static inline bool pass_calls_back(const struct pass *pass)
{
    return IS_CALLBACK(pass->nest.shape.load.kind) || IS_CALLBACK(launch_store_kind(pass));
}

/* Whether it is built with a text of the caller's, and takes values and buffers for that. */
static inline bool pass_has_callers_code(const struct pass *pass)
{
    return pass_calls_back(pass) || pass_body(pass) == BODY_POINTWISE;
}

#endif
