#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FENCE_BYTES = 256, POISON = 0xff }; /* as a number, the poison is a NaN */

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

static bool is_planar(const struct array *array)
{
    const wefft_problem *problem = array->problem;
    return (array->side == WEFFT_INPUT ? problem->input_format : problem->output_format) ==
           WEFFT_PLANAR;
}

static size_t real_bytes(const struct array *array)
{
    if (array->problem->input_format == WEFFT_BYTES) return 1;
    return array->problem->precision == WEFFT_F32 ? sizeof(float) : sizeof(double);
}

/* Where the real (0) or the imaginary (1) part of a value lies; NULL if it has no such part. */
static char *part_at(const struct array *array, int64_t place, size_t part)
{
    char *data = array->data;
    const size_t size = real_bytes(array);
    if (side_is_real(array->problem, array->side)) return part ? NULL : data + (size_t)place * size;
    if (is_planar(array)) return data + (size_t)place * size + part * array->box.bytes / 2;
    return data + (2 * (size_t)place + part) * size;
}

static long double get_part(const struct array *array, int64_t place, size_t part)
{
    const void *at = part_at(array, place, part);
    if (at && real_bytes(array) == 1) return *(const unsigned char *)at;
    return !at ? 0 : real_bytes(array) == sizeof(float) ? *(const float *)at : *(const double *)at;
}

static void fill_element(void *state, int64_t number, int64_t place)
{
    const struct array *array = state;
    const exact value = reference_input(array->problem, array->side, number, array->seed);
    for (size_t part = 0; part < 2; part++) {
        void *at = part_at(array, place, part);
        const long double x = part ? cimagl(value) : creall(value);
        if (at && real_bytes(array) == 1) *(unsigned char *)at = (unsigned char)x;
        if (at && real_bytes(array) == sizeof(float)) *(float *)at = (float)x;
        if (at && real_bytes(array) == sizeof(double)) *(double *)at = (double)x;
    }
}

static void poison_element(void *state, int64_t number, int64_t place)
{
    (void)number;
    for (size_t part = 0; part < 2 && part_at(state, place, part); part++)
        memset(part_at(state, place, part), POISON, real_bytes(state));
}

static bool is_poison(const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        if (((const unsigned char *)data)[i] != POISON) return false;
    return true;
}

static void note_end(void *state, int64_t number, int64_t place)
{
    (void)number;
    if (place >= *(int64_t *)state) *(int64_t *)state = place + 1;
}

/* With `low_memory`, a box may ask for padding after the last value of both sides, and use it. */
static void poison_padding(const struct array *src, struct array *dst)
{
    const size_t size = real_bytes(dst) * (side_is_real(dst->problem, dst->side) ? 1 : 2);
    int64_t end = 0;
    box_walk(dst->problem, src->side, &src->box, note_end, &end);
    box_walk(dst->problem, dst->side, &dst->box, note_end, &end);
    for (; end < (int64_t)(dst->box.bytes / size); end++)
        poison_element(dst, 0, end);
}

/* Whether nothing was written past the box, nor into the gaps of a caller's box. Spoils `dst`. */
static bool kept_within_box(const struct array *src, struct array *dst)
{
    const wefft_problem *problem = dst->problem;
    const bool chosen = problem->in_place          ? problem->input_box && problem->output_box
                        : dst->side == WEFFT_INPUT ? problem->input_box != NULL
                                                   : problem->output_box != NULL;
    if (!chosen) return is_poison((char *)dst->data + dst->box.bytes, FENCE_BYTES);
    struct array former = *src;
    former.data = dst->data;
    box_walk(problem, dst->side, &dst->box, poison_element, dst);
    if (problem->in_place) box_walk(problem, src->side, &src->box, poison_element, &former);
    if (problem->low_memory) poison_padding(src, dst);
    return is_poison(dst->data, dst->bytes);
}

/* An array on the device. AT_OFFSETS, it starts after a fence, and its planes lie apart. */
struct upload {
    cl_mem buffer, imag;
    size_t offset, split; /* `imag` has the array's bytes from `split` on */
};

static cl_mem fenced_buffer(const struct trial *trial, size_t offset, const char *data,
                            size_t bytes)
{
    char *all = memset(allocate(offset + bytes), POISON, offset);
    cl_mem buffer = NULL;
    memcpy(all + offset, data, bytes);
    if (trial->memory == IN_BUFFERS) {
        buffer = buffer_with(trial->context, all, offset + bytes);
    } else {
        REQUIRE_OK(create_reachable(trial->context, offset + bytes, &buffer));
        write_buffer(trial->context, buffer, all, offset + bytes);
    }
    free(all);
    return buffer;
}

static void empty_buffer(const struct trial *trial, cl_mem buffer, size_t offset, char *data,
                         size_t bytes)
{
    char *all = allocate(offset + bytes);
    read_buffer(trial->context, buffer, all, offset + bytes);
    memcpy(data, all + offset, bytes);
    const bool fenced = is_poison(all, offset);
    free(all);
    require(fenced, "bytes before the offset have changed");
    if (trial->memory == IN_BUFFERS)
        free_buffer(buffer);
    else
        wefft_buffer_destroy(trial->context, buffer);
}

static struct upload send_up(const struct trial *trial, const struct array *array)
{
    const bool odd = trial->memory == AT_ODD_OFFSETS, apart = odd || trial->memory == AT_OFFSETS;
    const wefft_kind kind = trial->problem->kind;
    const size_t least = kind == WEFFT_R2C || kind == WEFFT_R2R ? real_bytes(array) : 16;
    const int64_t units = draw(1, 5) + rank;

    /* At odd offsets, one array or rank in three is aligned after all. */
    struct upload up = {.offset = !apart             ? 0
                                  : odd && units % 3 ? least * (size_t)(2 * units + 1)
                                                     : 16 * (size_t)units,
                        .split = apart && is_planar(array) ? array->box.bytes / 2 : array->bytes};
    up.buffer = fenced_buffer(trial, up.offset, array->data, up.split);
    if (up.split < array->bytes)
        up.imag = fenced_buffer(trial, 2 * up.offset, (char *)array->data + up.split,
                                array->bytes - up.split);
    return up;
}

static void bring_down(const struct trial *trial, struct upload up, struct array *array)
{
    empty_buffer(trial, up.buffer, up.offset, array->data, up.split);
    if (up.imag)
        empty_buffer(trial, up.imag, 2 * up.offset, (char *)array->data + up.split,
                     array->bytes - up.split);
}

/* In place, `dst` starts with the input and `src` is not used. */
static void execute_on_host(const struct trial *trial, wefft_direction direction,
                            const struct array *src, const struct array *dst)
{
    const size_t skew = trial->memory == ASKEW_ON_HOST ? sizeof(double) : 0;
    char *from = allocate(skew + src->bytes), *to = allocate(skew + dst->bytes);
    memcpy(from + skew, src->data, src->bytes);
    memcpy(to + skew, dst->data, dst->bytes);
    REQUIRE_OK(wefft_execute_host(trial->plan, direction,
                                  (trial->problem->in_place ? to : from) + skew, to + skew));
    memcpy(src->data, from + skew, src->bytes);
    memcpy(dst->data, to + skew, dst->bytes);
    free(from);
    free(to);
}

/* ---- Callbacks ---- */

enum { LOAD_FACTOR = -1, USERS_FACTOR = 4, STORE_FACTOR = 2 };

static const char scaling_source[] =
    "#define FACTOR (wefft_real)(at->user ? *(WEFFT_GLOBAL int *)at->user : -1)\n"
    "wefft_complex load(const wefft_access *at) { return FACTOR * wefft_load(at); }\n"
    "wefft_real load_real(const wefft_access *at) { return FACTOR * wefft_load_real(at); }\n"
    "void store(const wefft_access *at, wefft_complex z) { wefft_store(at, z + z); }\n"
    "void store_real(const wefft_access *at, wefft_real x) { wefft_store_real(at, x + x); }\n";

void add_scaling_callbacks(wefft_problem *problem)
{
    const bool in = side_is_real(problem, WEFFT_INPUT), out = side_is_real(problem, WEFFT_OUTPUT);
    problem->callback_source = scaling_source;
    problem->forward_load = in ? "load_real" : "load";
    problem->forward_store = out ? "store_real" : "store";
    problem->backward_load = out ? "load_real" : "load";
    problem->backward_store = in ? "store_real" : "store";
}

static bool has_callback_data(const struct trial *trial)
{
    return trial->problem->callback_source == scaling_source && trial->memory < ON_HOST &&
           trial->memory != IN_BUFFERS;
}

static int callback_factor(const struct trial *trial, wefft_direction direction)
{
    const wefft_problem *problem = trial->problem;
    const bool forward = direction == WEFFT_FORWARD;
    const int load = has_callback_data(trial) ? USERS_FACTOR : LOAD_FACTOR;
    if (problem->callback_source != scaling_source) return 1;
    return ((forward ? problem->forward_load : problem->backward_load) ? load : 1) *
           ((forward ? problem->forward_store : problem->backward_store) ? STORE_FACTOR : 1);
}

/* ---- Executions ---- */

/* Draws the fields that leave the result as it is, and runs. */
static void execute_with_extras(const struct trial *trial, wefft_execution execution)
{
    const size_t steps = wefft_plan_step_count(trial->plan, execution.direction);
    const int32_t factor = USERS_FACTOR;
    double *seconds =
        memset(allocate((steps + 1) * sizeof(double)), POISON, (steps + 1) * sizeof(double));
    cl_event before = NULL, done = NULL;
    if (has_callback_data(trial))
        execution.callback_data = buffer_with(trial->context, &factor, sizeof factor);
    if (draw(0, 3) == 0) execution.step_seconds = seconds;
    if (draw(0, 3) == 0 && !on_cuda) execution.done = &done;
    if (draw(0, 3) == 0 && !on_cuda) {
        clEnqueueMarkerWithWaitList(wefft_context_queue(trial->context), 0, NULL, &before);
        execution.wait_count = 1;
        execution.wait_list = &before;
    }
    REQUIRE_OK(execute_with(trial->plan, execution));
    bool sound = is_poison(&seconds[steps], sizeof(double));
    for (size_t step = 0; step < steps && execution.step_seconds; step++)
        sound = sound && seconds[step] >= 0;
    if (execution.done) sound = done && clWaitForEvents(1, &done) == CL_SUCCESS && sound;
    free(seconds);
    if (before) clReleaseEvent(before);
    if (done) clReleaseEvent(done);
    if (execution.callback_data) free_buffer(execution.callback_data);
    require(sound, "the times of the steps, or the event, are wrong");
}

static void execute(const struct trial *trial, wefft_direction direction, struct array *src,
                    struct array *dst)
{
    const bool in_place = trial->problem->in_place;
    if (trial->memory >= ON_HOST) {
        execute_on_host(trial, direction, src, dst);
        return;
    }
    const struct upload to = send_up(trial, dst), from = in_place ? to : send_up(trial, src);
    wefft_execution execution = {.direction = direction,
                                 .src = from.buffer,
                                 .dst = to.buffer,
                                 .src_imag = from.imag,
                                 .dst_imag = to.imag,
                                 .src_offset = from.offset,
                                 .dst_offset = to.offset,
                                 .src_imag_offset = from.imag ? 2 * from.offset : 0,
                                 .dst_imag_offset = to.imag ? 2 * to.offset : 0,
                                 .workspace_offset = 256 * (size_t)rank};
    if (trial->problem->caller_workspace)
        REQUIRE_OK(create_reachable(trial->context,
                                    execution.workspace_offset +
                                        wefft_plan_workspace_bytes(trial->plan) + 1,
                                    &execution.workspace));
    execute_with_extras(trial, execution);
    bring_down(trial, to, dst);
    if (!in_place) bring_down(trial, from, src);
    wefft_buffer_destroy(trial->context, execution.workspace);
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
    const exact got = __builtin_complex(get_part(array, place, 0), get_part(array, place, 1));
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
    for (int64_t i = 0; i < comparison.count; i++)
        wanted[i] *= callback_factor(trial, direction);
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
    fprintf(stream, "direction %d, memory %d, formats %d %d, r2r %d, boxes %d %d: ", direction,
            trial->memory, trial->problem->input_format, trial->problem->output_format,
            trial->problem->r2r[0], !!trial->problem->input_box, !!trial->problem->output_box);
    wefft_problem_describe(trial->problem, &machine, stream);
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
    const double error = measure_error(trial, direction, &dst, src.seed);
    const bool fenced = kept_within_box(&src, &dst);
    free(original);
    free(src.data);
    free(dst.data);

    require(kept, "%s: src has changed", name);
    require(fenced, "%s: bytes outside the box have changed", name);
    require(error <= reference_bound(problem, direction), "%s: the error is %g", name, error);
    return error;
}

void verify(const wefft_problem *problem)
{
    const enum placement memory =
        (enum placement)draw(IN_BUFFERS, problem->caller_workspace ? AT_OFFSETS : ASKEW_ON_HOST);
    if (sampled(problem)) verify_in(problem, memory);
}

void verify_in(const wefft_problem *problem, enum placement memory)
{
    struct trial trial = {MPI_COMM_WORLD, context, problem, NULL, memory};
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
    problem->flip_sign = draw(0, 3) == 0 && problem->kind != WEFFT_R2R;
    problem->caller_workspace = draw(0, 5) == 0;
    problem->destroy_input = draw(0, 3) == 0;
    problem->single_wire = problem->precision == WEFFT_F64 && draw(0, 7) == 0;
    problem->forward_scale = draw(0, 3) == 0 ? -0.3 : 0;
    problem->backward_scale = draw(0, 3) == 0 ? 7 : 0;
}

void verify_varied(wefft_problem problem)
{
    draw_options(&problem);
    verify(&problem);
}

wefft_order draw_order(void)
{
    return toss() ? WEFFT_NATURAL : WEFFT_TRANSPOSED;
}

void draw_grid(wefft_problem *problem)
{
    const int across = (int)draw(1, ranks);
    if (problem->ndim < 3 || ranks % across != 0) return;
    problem->grid[0] = ranks / across;
    problem->grid[1] = across;
}
