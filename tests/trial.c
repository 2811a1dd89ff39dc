#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FENCE_BYTES = 256, POISON = 0xff }; /* as a number, the poison is a NaN */

void box_walk(const wefft_problem *problem, wefft_side side, const wefft_box *box,
              void (*visit)(void *state, int64_t number, int64_t place), void *state)
{
    const int64_t batch = problem->batch ? problem->batch : 1;
    int64_t weight[WEFFT_MAX_DIMS], volume = 1, whole = 1;
    for (int axis = box->ndim - 1; axis >= 0; axis--) {
        weight[axis] = whole;
        volume *= box->count[axis];
        if (box->ndim == problem->ndim) whole *= problem->n[axis];
    }
    whole = reference_count(problem, side) / batch;
    for (int64_t element = 0; element < batch * volume; element++) {
        int64_t rest = element, number = 0, place = 0;
        for (int axis = box->ndim - 1; axis >= 0; rest /= box->count[axis--]) {
            const int64_t local = rest % box->count[axis];
            number += (box->start[axis] + local * box->step[axis]) * weight[axis];
            place += local * box->stride[axis];
        }
        visit(state, number + rest * whole, place + rest * box->batch_stride);
    }
}

/* One side on the host, followed by a fence. */
struct array {
    const wefft_problem *problem;
    wefft_side side;
    wefft_box box;
    size_t bytes;
    void *data;
    uint64_t seed;
};

static struct array array_of(const struct trial *trial, wefft_side side)
{
    struct array array = {.problem = trial->problem, .side = side};
    REQUIRE_OK(wefft_plan_box(trial->plan, side, &array.box));
    array.bytes = array.box.bytes + FENCE_BYTES;
    array.data = memset(allocate(array.bytes), POISON, array.bytes);
    return array;
}

static void fill_element(void *state, int64_t number, int64_t place)
{
    const struct array *array = state;
    const exact value = reference_input(array->problem, number, array->seed);
    if (array->problem->precision == WEFFT_F32)
        ((float complex *)array->data)[place] = (float complex)value;
    else
        ((double complex *)array->data)[place] = (double complex)value;
}

static bool is_poison(const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)data)[i] != POISON) return false;
    return true;
}

static cl_mem send_up(const struct trial *trial, const struct array *array)
{
    cl_mem buffer = NULL;
    if (trial->memory == IN_BUFFERS) return buffer_with(trial->context, array->data, array->bytes);
    REQUIRE_OK(wefft_buffer_create(trial->context, array->bytes, &buffer));
    write_buffer(trial->context, buffer, array->data, array->bytes);
    return buffer;
}

static void bring_down(const struct trial *trial, cl_mem buffer, struct array *array)
{
    read_buffer(trial->context, buffer, array->data, array->bytes);
    if (trial->memory == IN_BUFFERS)
        clReleaseMemObject(buffer);
    else
        wefft_buffer_destroy(trial->context, buffer);
}

/* In place, `dst` starts with the input and `src` is not used. */
static void execute(const struct trial *trial, wefft_direction direction, struct array *src,
                    struct array *dst)
{
    const bool in_place = trial->problem->in_place;
    if (trial->memory == ON_HOST) {
        REQUIRE_OK(
            wefft_execute_host(trial->plan, direction, (in_place ? dst : src)->data, dst->data));
        return;
    }
    cl_mem to = send_up(trial, dst), from = in_place ? to : send_up(trial, src);
    REQUIRE_OK(wefft_execute(trial->plan, direction, from, to));
    bring_down(trial, to, dst);
    if (!in_place) bring_down(trial, from, src);
}

struct comparison {
    struct array array;
    const exact *wanted;
    int64_t count, strays;
    bool *seen;
    long double difference, norm;
};

static long double squared(exact z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

static void compare_element(void *state, int64_t number, int64_t place)
{
    struct comparison *comparison = state;
    const struct array *array = &comparison->array;
    if (number < 0 || number >= comparison->count || comparison->seen[number]) {
        comparison->strays++;
        return;
    }
    const exact got = array->problem->precision == WEFFT_F32
                          ? ((float complex *)array->data)[place]
                          : ((double complex *)array->data)[place];
    comparison->seen[number] = true;
    comparison->difference += squared(got - comparison->wanted[number]);
    comparison->norm += squared(comparison->wanted[number]);
}

/* The first rank compares all shares. Gives NaN if the boxes do not tile the array. */
static double measure_error(const struct trial *trial, wefft_direction direction,
                            const struct array *dst, uint64_t seed)
{
    int place = 0, size = 0;
    MPI_Comm_rank(trial->comm, &place);
    MPI_Comm_size(trial->comm, &size);
    if (place != 0) {
        MPI_Send(&dst->box, sizeof dst->box, MPI_BYTE, 0, 0, trial->comm);
        MPI_Send(dst->data, (int)dst->box.bytes, MPI_BYTE, 0, 0, trial->comm);
        return 0;
    }
    exact *wanted = reference_result(trial->problem, direction, seed);
    struct comparison comparison = {
        .array = *dst, .wanted = wanted, .count = reference_count(trial->problem, dst->side)};
    struct array *array = &comparison.array;
    comparison.seen = allocate((size_t)comparison.count);
    box_walk(trial->problem, dst->side, &dst->box, compare_element, &comparison);
    for (int peer = 1; peer < size; peer++) {
        MPI_Recv(&array->box, sizeof array->box, MPI_BYTE, peer, 0, trial->comm, MPI_STATUS_IGNORE);
        array->data = allocate(array->box.bytes);
        MPI_Recv(array->data, (int)array->box.bytes, MPI_BYTE, peer, 0, trial->comm,
                 MPI_STATUS_IGNORE);
        box_walk(trial->problem, dst->side, &array->box, compare_element, &comparison);
        free(array->data);
    }
    const bool tiled = !comparison.strays && !memchr(comparison.seen, 0, (size_t)comparison.count);
    free(comparison.seen);
    free(wanted);
    return tiled ? (double)sqrtl(comparison.difference / comparison.norm) : NAN;
}

static const char *describe(const struct trial *trial, wefft_direction direction)
{
    static char text[1500];
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    const wefft_machine machine = {.ranks = ranks};
    fprintf(stream, "direction %d, memory %d: ", direction, trial->memory);
    wefft_describe(trial->problem, &machine, stream);
    fclose(stream);
    text[strcspn(text, "\n")] = '\0';
    return text;
}

double trial_run(const struct trial *trial, wefft_direction direction)
{
    const wefft_problem *problem = trial->problem;
    const char *name = describe(trial, direction);
    struct array src = array_of(trial, side_read(direction));
    struct array dst = array_of(trial, side_written(direction));
    src.seed = (uint64_t)draw(0, INT32_MAX);
    box_walk(problem, src.side, &src.box, fill_element, &src);
    void *original = memcpy(allocate(src.bytes), src.data, src.bytes);
    require(!problem->in_place || src.bytes == dst.bytes, "%s: the boxes' bytes differ", name);
    if (problem->in_place) memcpy(dst.data, src.data, src.bytes);

    execute(trial, direction, &src, &dst);
    const size_t given_up = problem->destroy_input ? src.box.bytes : 0;
    const bool kept =
        memcmp((char *)src.data + given_up, (char *)original + given_up, src.bytes - given_up) == 0;
    const bool fenced = is_poison((char *)dst.data + dst.box.bytes, FENCE_BYTES);
    const double error = measure_error(trial, direction, &dst, src.seed);
    free(original);
    free(src.data);
    free(dst.data);

    require(kept, "%s: src has changed", name);
    require(fenced, "%s: bytes past the box have changed", name);
    require(error <= reference_bound(problem, direction), "%s: the error is %g", name, error);
    return error;
}

void verify(const wefft_problem *problem)
{
    struct trial trial = {MPI_COMM_WORLD, context, problem, NULL,
                          (enum memory)draw(IN_BUFFERS, ON_HOST)};
    if (!sampled()) return;
    const wefft_status status = wefft_plan_create(context, problem, &trial.plan);
    require(status == WEFFT_OK, "%s", wefft_error_message());
    trial_run(&trial, WEFFT_FORWARD);
    trial_run(&trial, WEFFT_BACKWARD);
    wefft_plan_destroy(trial.plan);
}

void draw_options(wefft_problem *problem)
{
    problem->precision = toss() ? WEFFT_F64 : WEFFT_F32;
    problem->batch = toss() ? 0 : draw(1, 3);
    problem->in_place = toss();
    problem->flip_sign = draw(0, 3) == 0;
    problem->destroy_input = draw(0, 3) == 0;
    problem->single_wire = problem->precision == WEFFT_F64 && draw(0, 7) == 0;
    problem->forward_scale = draw(0, 3) == 0 ? -0.3 : 0;
    problem->backward_scale = draw(0, 3) == 0 ? 7 : 0;
}
