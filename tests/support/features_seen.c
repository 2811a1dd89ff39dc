#include "features_seen.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/pass_source.h"
#include "execute/plan.h"
#include "harness.h"
#include "kernels/abi/radices.h"
#include "kernels/sources.h"
#include "plan/model/machine.h"
#include "plan/planner.h"
#include "tuning/tile.h"

#define BIT(n) (UINT64_C(1) << (n))
#define FIRST(count) (BIT(count) - 1)

/* ---- Kinds of value ---- */

static uint64_t itself(int64_t value)
{
    return BIT(value);
}

static uint64_t zero_or_not(int64_t value)
{
    return BIT(value != 0);
}

static uint64_t sign(int64_t value)
{
    return BIT(value == 0 ? 0 : value > 0 ? 1 : 2);
}

static uint64_t one_or_more(int64_t value)
{
    return BIT(value > 1);
}

static uint64_t two_or_more(int64_t value)
{
    return BIT(value > 2);
}

static uint64_t one_or_power_or_other(int64_t value)
{
    return BIT(value == 1 ? 0 : (value & (value - 1)) == 0 ? 1 : 2);
}

static uint64_t odd_or_even(int64_t value)
{
    return BIT(value % 2);
}

static uint64_t none_or_each_member(int64_t set)
{
    return set ? (uint64_t)set << 1 : 1;
}

/* For each field: how its values are told apart, and the kinds that it can take. A new field of
 * struct shape does not compile until it has a line here. */
#define FLAG zero_or_not, FIRST(2)
#define STORE_OPS                                                                              \
    (OP_GUARD | OP_WEIGHT | OP_PHASE | OP_CHIRP | OP_SPLIT | OP_RESUME | OP_ZERO | OP_LEVELS | \
     OP_PERMUTE)
#define SCATTERS (BIT(STORE_SCATTER_EVENLY) | BIT(STORE_SCATTER_UNEVENLY))
#define POINTWISE_OPS (OP_GUARD | OP_WEIGHT | OP_PHASE | OP_RESUME | OP_ZERO)
#define KINDS_length one_or_power_or_other, FIRST(3)
#define KINDS_width one_or_more, FIRST(2)
#define KINDS_items one_or_power_or_other, FIRST(3)
#define KINDS_pitch odd_or_even, FIRST(2)
#define KINDS_gap FLAG
#define KINDS_words itself, BIT(1) | BIT(2) | BIT(4)
#define KINDS_loops two_or_more, FIRST(2)
#define KINDS_radix0 one_or_power_or_other, FIRST(3)
#define KINDS_radix1 FLAG
#define KINDS_radix2 FLAG
#define KINDS_radix3 FLAG
#define KINDS_radix4 FLAG
#define KINDS_radix5 FLAG
#define KINDS_load_along FLAG
#define KINDS_load_format itself, FIRST(FORMAT_ONES + 1)
#define KINDS_load_ops none_or_each_member, (uint64_t)OP_PERMUTE * 4 - 1 - (uint64_t)OP_ZERO * 2
#define KINDS_store_along FLAG
#define KINDS_store_format itself, FIRST(FORMAT_ONES)
#define KINDS_store_ops none_or_each_member, (uint64_t)STORE_OPS * 2 + 1
#define KINDS_arithmetic FLAG
#define KINDS_twiddled FLAG
#define KINDS_ragged itself, FIRST(RAGGED_ACROSS + 1)
#define KINDS_wide FLAG
#define KINDS_minor FLAG
#define KINDS_sectioned FLAG
#define KINDS_row FLAG
#define KINDS_points FLAG
#define KINDS_load itself, FIRST(LOAD_PARTNERS_OPPOSITE + 1)
#define KINDS_body itself, FIRST(BODY_TWO_REAL_RESULTS + 1) - BIT(BODY_SQUARES)
#define KINDS_store itself, FIRST(ACCESS_BACKWARD_CALLBACK + 1) | SCATTERS
#define KINDS_role itself, FIRST(ROLE_FOLLOWER + 1)
#define KINDS_registers FLAG
#define KINDS_prefetch FLAG
#define KINDS_adjacent FLAG
#define KINDS_order itself, FIRST(ORDER_INTERLEAVED + 1)
#define KINDS_scale_exponent sign, FIRST(3)
#define KINDS_inputs FLAG
#define KINDS_outputs FLAG
#define KINDS_there_ops none_or_each_member, (uint64_t)POINTWISE_OPS * 2 + 1
#define KINDS_back_ops none_or_each_member, (uint64_t)(POINTWISE_OPS - OP_ZERO) * 2 + 1
#define KINDS_half_length FLAG
#define KINDS_reductions FLAG

#define OR_BIT(radix, on_cpu, method, a, b, points) | BIT(radix)
#define BUTTERFLIES (BIT(1) RADICES(OR_BIT))

static nest_int scatters(const struct shape *shape)
{
    return IS_SCATTER(shape->store.kind);
}

static nest_int role_of_scatter(const struct shape *shape)
{
    return scatters(shape) ? shape->role : ROLE_ALONE;
}

static nest_int loads_by_callback(const struct shape *shape)
{
    return IS_CALLBACK(shape->load.kind);
}

/* Each body, and each way to partners, has its own code to take values through the cells. */
enum { JOIN_IN_WORDS = BODY_TWO_REAL_RESULTS + 1, SPLIT_IN_WORDS };
#define USES_OF_WORDS (FIRST(SPLIT_IN_WORDS + 1) - BIT(BODY_POINTWISE) - BIT(BODY_SQUARES))

static nest_int use_of_words(const struct shape *shape)
{
    if (shape->words <= 1) return 0;
    if (shape->load.kind == LOAD_PARTNERS_IN_LINE) return JOIN_IN_WORDS;
    return shape->store.ops & OP_SPLIT && !shape->order ? SPLIT_IN_WORDS : shape->body.kind;
}

/* The fields of a pass, then its butterflies in any stage, then those that the pointwise pass of an
 * operator has code of its own for, and then what the kernel that transposes squares makes of its
 * fields. */
static const struct field {
    const char *name;
    nest_int (*read)(const struct shape *shape);
    uint64_t (*kind)(int64_t value);
    uint64_t all;
} fields[] = {
#define FIELD(name, value) {#name, shape_##name, KINDS_##name},
#define SQUARE(name, ...) {"square's " #name, shape_##name, __VA_ARGS__},
#define POINTWISE(name, ...) {"pointwise " #name, shape_##name, __VA_ARGS__},
    /* clang-format off */
    SHAPE_FIELDS(FIELD)
    {"use of words", use_of_words, itself, USES_OF_WORDS},
    {"role of a scatter", role_of_scatter, FLAG},
    {"butterfly", NULL, itself, BUTTERFLIES},
    POINTWISE(radix0, one_or_more, FIRST(2)) POINTWISE(radix2, FLAG) POINTWISE(twiddled, FLAG)
    {"pointwise scatter", scatters, FLAG}, POINTWISE(load_along, FLAG) {"pointwise callback", loads_by_callback, FLAG},
    {"depth of a square's tile", NULL, one_or_more, FIRST(2)},
    SQUARE(twiddled, FLAG) SQUARE(arithmetic, FLAG) SQUARE(wide, FLAG)
    SQUARE(load, FLAG) SQUARE(store, FLAG) SQUARE(scale_exponent, FLAG)
    /* clang-format on */
};

#define FIELD_NUMBER(name, value) FIELD_##name,
enum {
    SHAPE_FIELDS(FIELD_NUMBER) USE_OF_WORDS,
    ROLE_OF_SCATTER,
    BUTTERFLY,
    SQUARE_DEPTH = BUTTERFLY + 7
};
_Static_assert(COUNT(fields) <= FEATURE_CAPACITY, "a set of features holds every field");

/* ---- The passes of a problem ---- */

typedef void visitor(const wefft_plan *plan, const struct pass *pass, void *state);

static void visit_schedule(const wefft_plan *plan, const struct schedule *schedule, visitor *visit,
                           void *state)
{
    EACH (const struct step, step, schedule->steps)
        EACH (const struct pass, pass, step->passes)
            visit(plan, pass, state);
}

/* Also those that make its tables. Nothing is built. */
static void visit_spec(const struct spec *spec, visitor *visit, void *state)
{
    wefft_plan *plan = NULL;
    if (plan_schedule(context, spec, "", PLAN_TO_RUN, &plan) == WEFFT_OK) {
        for (int task = 0; task < spec->tasks; task++)
            visit_schedule(plan, &plan->schedules[task], visit, state);
        EACH (const struct table, table, plan->tables) {
            const struct spec maker = spec_of_chirp(&plan->spec, &table->chirp);
            visit_spec(&maker, visit, state);
        }
    }
    wefft_plan_destroy(plan);
}

static void visit_problem(const wefft_problem *problem, const wefft_pointwise *pointwise,
                          visitor *visit, void *state)
{
    struct spec spec;
    if (planner_specify(problem, pointwise, ranks, &spec) == WEFFT_OK)
        visit_spec(&spec, visit, state);
}

/* ---- Features ---- */

enum { MOST_KERNELS = 64 };

struct tally {
    struct features features;
    uint64_t shapes[MOST_KERNELS];
};

static void tally_pass(const wefft_plan *plan, const struct pass *pass, void *state)
{
#define OF_SHAPE(name) pass->nest.shape.name
    const int64_t radices[MAX_STAGES] = SHAPE_RADICES(OF_SHAPE);
    struct tally *tally = state;
    struct features *features = &tally->features;
    const bool squares = pass_body(pass) == BODY_SQUARES;
    const int end = squares                             ? COUNT(fields)
                    : pass_body(pass) == BODY_POINTWISE ? SQUARE_DEPTH
                                                        : BUTTERFLY;
    (void)plan;
    for (int i = squares ? SQUARE_DEPTH + 1 : 0; i < end; i++) {
        if (i == BUTTERFLY) continue;
        features->kinds[i] |= fields[i].kind(fields[i].read(&pass->nest.shape));
    }
    if (squares) features->kinds[SQUARE_DEPTH] |= one_or_more(pass->square_tile.depth);
    for (int stage = 0; stage < MAX_STAGES && radices[stage]; stage++)
        features->kinds[BUTTERFLY] |= BIT(radices[stage]);

    const uint64_t hash = hash_bytes(HASH_SEED, &pass->nest.shape, sizeof pass->nest.shape);
    for (int64_t i = 0; i < features->kernels; i++)
        if (tally->shapes[i] == hash) return;
    if (features->kernels < MOST_KERNELS) tally->shapes[features->kernels++] = hash;
}

struct features features_of(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    struct tally tally = {0};
    struct features *features = &tally.features;
    visit_problem(problem, pointwise, tally_pass, &tally);
    MPI_Allreduce(MPI_IN_PLACE, features->kinds, FEATURE_CAPACITY, MPI_UINT64_T, MPI_BOR,
                  MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &features->kernels, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return *features;
}

bool features_have_body(const wefft_problem *problem, int kind)
{
    return features_of(problem, NULL).kinds[FIELD_body] & BIT(kind);
}

bool features_have_order(const wefft_problem *problem, int order)
{
    return features_of(problem, NULL).kinds[FIELD_order] & BIT(order);
}

bool features_have_adjacent_lines(const wefft_problem *problem)
{
    return features_of(problem, NULL).kinds[FIELD_adjacent] & BIT(1);
}

bool features_have_a_pair(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    return features_of(problem, pointwise).kinds[FIELD_role] > 1;
}

bool features_have_a_paired_scatter(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    return features_of(problem, pointwise).kinds[ROLE_OF_SCATTER] > 1;
}

void features_allow_pairs(void)
{
    for (wefft_precision precision = WEFFT_F64; precision <= WEFFT_F32; precision++)
        context->device.config[precision].tuning.pair_bytes =
            tuning_default(false, precision).pair_bytes;
}

static struct features noted;

int features_new(const struct features *features)
{
    int count = 0;
    for (int i = 0; i < COUNT(fields); i++)
        count += __builtin_popcountll(features->kinds[i] & ~noted.kinds[i]);
    return count;
}

void features_add(const struct features *features)
{
    for (int i = 0; i < COUNT(fields); i++)
        noted.kinds[i] |= features->kinds[i];
}

bool features_are_new(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    const struct features features = features_of(problem, pointwise);
    return features_new(&features) > 0;
}

void features_note(const wefft_problem *problem, const wefft_pointwise *pointwise)
{
    const struct features features = features_of(problem, pointwise);
    features_add(&features);
}

/* One rank neither scatters nor has a wire to narrow. */
static uint64_t kinds_that_need_ranks(const struct field *field)
{
    if (strstr(field->name, "format")) return BIT(FORMAT_NARROW) | BIT(FORMAT_NARROW_REAL);
    if (field->read == scatters || field->read == role_of_scatter) return BIT(1);
    return field->read == shape_store ? SCATTERS : 0;
}

const char *features_missing(void)
{
    static char text[1500];
    *text = '\0';
    for (int i = 0; i < COUNT(fields); i++) {
        uint64_t all = fields[i].all & ~(ranks == 1 ? kinds_that_need_ranks(&fields[i]) : 0);
        if ((i == FIELD_role || i == ROLE_OF_SCATTER) && !config_pairs(context->device.config))
            all = BIT(0);
        for (int kind = 0; kind < 64; kind++)
            if (all & ~noted.kinds[i] & BIT(kind))
                text_append(text, sizeof text, " %s: kind %d;", fields[i].name, kind);
    }
    return text;
}

/* ---- Sources ---- */

static void write_file(const char *folder, uint64_t name, const char *suffix,
                       const char *const *texts, int most)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".%s", folder, name, suffix);
    FILE *file = fopen(path, "w");
    if (!file) abort();
    for (int i = 0; i < most && texts[i]; i++)
        fputs(texts[i], file);
    fclose(file);
}

static void write_kernel(const wefft_plan *plan, const struct pass *pass, void *folder)
{
    struct pass_texts texts;
    if (pass_role(pass) == ROLE_FOLLOWER) return;
    const struct source source =
        pass_source(getenv("TEST_KERNELS_FOR_CUDA") ? source_cuda : source_opencl, &plan->config,
                    &plan->spec, &plan->schedules->pointwise, pass, false, &texts);
    const uint64_t name = pass_texts_hash(&texts);
    write_file(folder, name, "cl", source.texts, MOST_TEXTS);
    write_file(folder, name, "options", &source.options, 1);
    if (pass_role(pass) != ROLE_ALONE || pass_body(pass) == BODY_SQUARES) return;
    char bytes[32];
    snprintf(bytes, sizeof bytes, "%" PRId64, tile_local_bytes(&plan->config, &pass->nest.shape));
    write_file(folder, name, "local", (const char *[]){bytes}, 1);
}

void features_write_kernels(const wefft_problem *problem, const wefft_pointwise *pointwise,
                            const char *folder)
{
    visit_problem(problem, pointwise, write_kernel, (void *)folder);
}

void features_write_kernels_on_paper(const wefft_problem *problem, const char *tuning,
                                     const char *folder)
{
    static wefft_plan plan;
    struct machine machine;
    plan.config.precision = problem->precision;
    wefft_status status = machine_open(&(wefft_machine){0}, &machine);
    THEN(status, tuning_parse(tuning, problem->precision, &plan.config.tuning));
    THEN(status, planner_specify(problem, NULL, 1, &plan.spec));
    THEN(status, machine_schedule(&machine, plan.config, &plan.spec, plan.schedules));
    require_ok(status, "planning on paper");
    for (int task = 0; task < plan.spec.tasks; task++) {
        if (rank == 0) visit_schedule(&plan, &plan.schedules[task], write_kernel, (void *)folder);
        schedule_free(&plan.schedules[task]);
    }
    machine_close(&machine);
}
