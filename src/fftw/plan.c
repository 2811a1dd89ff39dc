#include "plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "session.h"
#include "translate.h"
#include "wisdom.h"

struct plan {
    const void *mark;
    _Atomic int handles; /* the planner's, and its copies */
    struct session *session;
    wefft_plan *native;
    wefft_direction direction;
    struct process process;
    bool in_place, idle;
    void *array[2];
    size_t bytes[2];
    void *spare[2]; /* an empty side may come with any pointer, but wefft wants an array */
    double flops;
};

/* An FFTW plan also begins with a pointer, but never with this one. */
static const char mark;

struct plan *plan_of(void *handle)
{
    const void *first = NULL;
    if (handle) memcpy(&first, handle, sizeof first);
    return first == &mark ? handle : NULL;
}

/* ---- Planning ---- */

static double count_flops(const struct request *request)
{
    double points = 1;
    for (int axis = 0; axis < request->ndim; axis++)
        points *= (double)request->n[axis];
    const double each = request->kind == WEFFT_C2C ? 5 : request->kind == WEFFT_TRANSPOSE ? 0 : 2.5;
    return each * points * log2(points) * (double)request->howmany;
}

/* Says on stderr why there is no plan. */
static struct plan *refuse(const struct request *request, const char *reason)
{
    if (process_in(request->comm).rank == 0) fprintf(stderr, "wefft: no plan: %s\n", reason);
    return NULL;
}

/* Where FFTW-MPI gives NULL too, the program may expect it: the reason comes only on request. */
static struct plan *decline(const struct request *request, const char *reason)
{
    const char *verbose = getenv("WEFFT_VERBOSE");
    return verbose && strcmp(verbose, "1") == 0 ? refuse(request, reason) : NULL;
}

static bool allocate_spares(struct plan *plan)
{
    for (wefft_side side = WEFFT_INPUT; side <= WEFFT_OUTPUT; side++) {
        wefft_box box;
        if (plan->bytes[side]) continue;
        const bool swapped = plan->direction == WEFFT_BACKWARD;
        if (wefft_plan_box(plan->native, (wefft_side)(side != swapped), &box) == WEFFT_OK)
            plan->spare[side] = calloc(1, box.bytes);
        if (!plan->spare[side]) return false;
    }
    return true;
}

/* Collective. */
static const char *prepare(struct plan *plan, wefft_problem *problem, MPI_Comm comm)
{
    /* The pointers of a rank without data say nothing: they may both be NULL. */
    const bool has_data = plan->bytes[WEFFT_INPUT] || plan->bytes[WEFFT_OUTPUT];
    plan->in_place = !on_all_ranks(!has_data || plan->array[0] != plan->array[1], comm);
    problem->in_place = plan->in_place;

    const char *failure = session_hold(comm, &plan->session);
    if (failure) return failure;
    pthread_mutex_lock(&plan->session->busy);
    const wefft_status status = wefft_plan_create(plan->session->context, problem, &plan->native);
    pthread_mutex_unlock(&plan->session->busy);
    if (status != WEFFT_OK) return wefft_error_message();
    return on_all_ranks(allocate_spares(plan), comm) ? NULL : "out of host memory";
}

/* Collective. */
static bool same_on_all_ranks(unsigned bits, MPI_Comm comm)
{
    unsigned common[2] = {bits, ~bits};
    MPI_Allreduce(MPI_IN_PLACE, common, 2, MPI_UNSIGNED, MPI_BAND, comm);
    return common[0] == ~common[1];
}

struct plan *plan_create(const struct request *request, bool in_front)
{
    struct translation translation;
    const bool too_many = request->ndim > WEFFT_MAX_DIMS, idle = request->howmany == 0;
    const bool wisdom_only = request->flags & FFTW_WISDOM_ONLY;
    const char *obstacle =
        too_many ? "there are more than 8 axes" : translate(request, &translation);
    if (!on_all_ranks(in_front, request->comm))
        return refuse(request, "FFTW comes before libwefft_fftw in the link order, or is static");

    /* wefft compares the ranks' problems, but these choices decide who gets that far, and who takes
     * part in an execution. */
    const unsigned choices = (obstacle ? 1U : 0) | (too_many ? 2U : 0) | (idle ? 4U : 0) |
                             (wisdom_only ? 8U : 0) | (request->sign == FFTW_FORWARD ? 16U : 0);
    if (!same_on_all_ranks(choices, request->comm))
        return refuse(request, "the ranks differ in their lengths, blocks, howmany, sign or flags");
    if (obstacle) return (too_many ? refuse : decline)(request, obstacle);
    if (wisdom_only && !on_all_ranks(wisdom_has(request), request->comm))
        return decline(request, "there is no wisdom for it");

    struct plan *plan = malloc(sizeof *plan);
    if (!on_all_ranks(plan != NULL, request->comm)) {
        free(plan);
        return refuse(request, "out of host memory");
    }
    *plan = (struct plan){.mark = &mark,
                          .handles = 1,
                          .direction = translation.direction,
                          .idle = idle,
                          .process = process_in(request->comm),
                          .array = {request->array[0], request->array[1]},
                          .bytes = {translation.bytes[0], translation.bytes[1]},
                          .flops = count_flops(request)};
    const char *failure = prepare(plan, &translation.problem, request->comm);
    if (failure) {
        refuse(request, failure);
        plan_destroy(plan);
        return NULL;
    }
    wisdom_add(request);
    return plan;
}

struct plan *plan_copy(struct plan *plan)
{
    plan->handles++;
    return plan;
}

void plan_destroy(struct plan *plan)
{
    if (--plan->handles > 0) return;
    if (plan->native) {
        pthread_mutex_lock(&plan->session->busy);
        wefft_plan_destroy(plan->native);
        pthread_mutex_unlock(&plan->session->busy);
    }
    session_release(plan->session);
    free(plan->spare[WEFFT_INPUT]);
    free(plan->spare[WEFFT_OUTPUT]);
    free(plan);
}

/* ---- Execution ---- */

/* For a plan that was made on two arrays, and is run on one. NULL makes all ranks fail. */
static void *copy_input(const struct plan *plan, const void *src)
{
    void *copy = malloc(plan->bytes[WEFFT_INPUT]);
    if (copy) return memcpy(copy, src, plan->bytes[WEFFT_INPUT]);
    fputs("wefft: out of host memory for a copy of the input\n", stderr);
    return NULL;
}

void plan_execute_on(struct plan *plan, void *in, void *out)
{
    if (plan->idle) return;

    void *src = plan->spare[WEFFT_INPUT] ? plan->spare[WEFFT_INPUT] : in;
    void *dst = plan->spare[WEFFT_OUTPUT] ? plan->spare[WEFFT_OUTPUT] : out;

    /* FFTW lets each rank choose whether to work in place, and wefft does not. Either of the
     * caller's arrays has room for both sides. */
    if (plan->in_place) {
        if (plan->bytes[WEFFT_INPUT] && plan->spare[WEFFT_OUTPUT]) dst = out ? out : in;
        if (src && dst && src != dst) memcpy(dst, src, plan->bytes[WEFFT_INPUT]);
        if (src) src = dst;
    }
    const bool collide = !plan->in_place && src && src == dst;
    void *copy = collide ? copy_input(plan, src) : NULL;
    pthread_mutex_lock(&plan->session->busy);
    const wefft_status status =
        wefft_execute_host(plan->native, plan->direction, collide ? copy : src, dst);
    pthread_mutex_unlock(&plan->session->busy);
    free(copy);
    if (status == WEFFT_OK) return;

    if (plan->process.rank == 0)
        fprintf(stderr, "wefft: the transform failed, and its output is NaN: %s\n",
                wefft_error_message());
    if (out) memset(out, 0xFF, plan->bytes[WEFFT_OUTPUT]);
}

void plan_execute(struct plan *plan)
{
    plan_execute_on(plan, plan->array[WEFFT_INPUT], plan->array[WEFFT_OUTPUT]);
}

/* ---- Questions ---- */

void plan_print(const struct plan *plan, FILE *stream)
{
    fprintf(stream, "(wefft \"%s\"", wefft_context_device_name(plan->session->context));
    for (size_t step = 0; step < wefft_plan_step_count(plan->native, plan->direction); step++)
        fprintf(stream, "\n  (%s)", wefft_plan_step_name(plan->native, plan->direction, step));
    fputc(')', stream);
}

char *plan_text(const struct plan *plan)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream) return NULL;
    plan_print(plan, stream);
    fclose(stream);
    return text;
}

double plan_flops(const struct plan *plan)
{
    return plan->flops;
}

double plan_cost(const struct plan *plan)
{
    return plan->flops / plan->process.ranks;
}
