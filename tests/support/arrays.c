#include "arrays.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct array array_of(const wefft_problem *problem, wefft_side side, wefft_box box)
{
    struct array array = {problem, side, box, .bytes = box.bytes + FENCE_BYTES};
    array.data = memset(allocate(array.bytes), POISON, array.bytes);
    return array;
}

bool array_is_planar(const struct array *array)
{
    const wefft_problem *problem = array->problem;
    return (array->side == WEFFT_INPUT ? problem->input_format : problem->output_format) ==
           WEFFT_PLANAR;
}

size_t array_real_bytes(const struct array *array)
{
    if (array->problem->input_format == WEFFT_BYTES) return 1;
    return array->problem->precision == WEFFT_F32 ? sizeof(float) : sizeof(double);
}

/* Where the real (0) or the imaginary (1) part of a value lies; NULL if it has no such part. */
static char *part_at(const struct array *array, int64_t place, size_t part)
{
    char *data = array->data;
    const size_t size = array_real_bytes(array);
    if (side_is_real(array->problem, array->side)) return part ? NULL : data + (size_t)place * size;
    if (array_is_planar(array)) return data + (size_t)place * size + part * array->box.bytes / 2;
    return data + (2 * (size_t)place + part) * size;
}

long double array_get(const struct array *array, int64_t place, size_t part)
{
    const void *at = part_at(array, place, part);
    if (at && array_real_bytes(array) == 1) return *(const unsigned char *)at;
    return !at                                        ? 0
           : array_real_bytes(array) == sizeof(float) ? *(const float *)at
                                                      : *(const double *)at;
}

void array_set(const struct array *array, int64_t place, size_t part, long double x)
{
    void *at = part_at(array, place, part);
    if (at && array_real_bytes(array) == 1) *(unsigned char *)at = (unsigned char)x;
    if (at && array_real_bytes(array) == sizeof(float)) *(float *)at = (float)x;
    if (at && array_real_bytes(array) == sizeof(double)) *(double *)at = (double)x;
}

static void fill_element(void *state, int64_t number, int64_t place)
{
    const struct array *array = state;
    const exact value = reference_input(array->problem, array->side, number, array->seed);
    array_set(array, place, 0, creall(value));
    array_set(array, place, 1, cimagl(value));
}

void array_fill(struct array *array, uint64_t seed)
{
    array->seed = seed;
    box_walk(array->problem, array->side, &array->box, fill_element, array);
}

static void poison_element(void *state, int64_t number, int64_t place)
{
    (void)number;
    for (size_t part = 0; part < 2 && part_at(state, place, part); part++)
        memset(part_at(state, place, part), POISON, array_real_bytes(state));
}

bool is_poison(const void *data, size_t bytes)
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

static size_t used_bytes(const struct array *array)
{
    int64_t end = 0;
    box_walk(array->problem, array->side, &array->box, note_end, &end);
    return (size_t)end * array_real_bytes(array) *
           (side_is_real(array->problem, array->side) ? 1 : 2);
}

/* With `low_memory`, a box may ask for padding after the last value of both sides, and use it. */
static void poison_padding(const struct array *src, struct array *dst)
{
    const size_t size = array_real_bytes(dst) * (side_is_real(dst->problem, dst->side) ? 1 : 2);
    const size_t used = used_bytes(src) > used_bytes(dst) ? used_bytes(src) : used_bytes(dst);
    for (size_t place = used / size; place < dst->box.bytes / size; place++)
        poison_element(dst, 0, (int64_t)place);
}

bool array_kept_within_box(const struct array *src, struct array *dst)
{
    const wefft_problem *problem = dst->problem;
    const bool has_ghosts = dst->box.offset > 0 || (problem->in_place && src->box.offset > 0);
    const bool chosen = has_ghosts                 ? true
                        : problem->in_place        ? problem->input_box && problem->output_box
                        : dst->side == WEFFT_INPUT ? problem->input_box != NULL
                                                   : problem->output_box != NULL;
    if (!chosen) return is_poison((char *)dst->data + dst->box.bytes, FENCE_BYTES);
    struct array former = *src;
    former.data = dst->data;
    box_walk(problem, dst->side, &dst->box, poison_element, dst);
    if (problem->in_place) box_walk(src->problem, src->side, &src->box, poison_element, &former);
    if (problem->low_memory) poison_padding(src, dst);
    return is_poison(dst->data, dst->bytes);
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
    const exact got = __builtin_complex(array_get(array, place, 0), array_get(array, place, 1));
    comparison->seen[number] = true;
    comparison->difference += squared(got - comparison->wanted[number]);
    comparison->norm += squared(comparison->wanted[number]);
}

double array_error(MPI_Comm comm, const struct array *dst, const exact *wanted)
{
    int place = 0, size = 0;
    MPI_Comm_rank(comm, &place);
    MPI_Comm_size(comm, &size);
    if (place != 0) {
        MPI_Send(&dst->box, sizeof dst->box, MPI_BYTE, 0, 0, comm);
        MPI_Send(dst->data, (int)dst->box.bytes, MPI_BYTE, 0, 0, comm);
        return 0;
    }
    struct comparison comparison = {
        .array = *dst, .wanted = wanted, .count = reference_count(dst->problem, dst->side)};
    struct array *array = &comparison.array;
    comparison.seen = allocate((size_t)comparison.count);
    box_walk(dst->problem, dst->side, &dst->box, compare_element, &comparison);
    for (int peer = 1; peer < size; peer++) {
        MPI_Recv(&array->box, sizeof array->box, MPI_BYTE, peer, 0, comm, MPI_STATUS_IGNORE);
        array->data = allocate(array->box.bytes);
        MPI_Recv(array->data, (int)array->box.bytes, MPI_BYTE, peer, 0, comm, MPI_STATUS_IGNORE);
        box_walk(dst->problem, dst->side, &array->box, compare_element, &comparison);
        free(array->data);
    }
    const bool tiled = !comparison.strays && !memchr(comparison.seen, 0, (size_t)comparison.count);
    free(comparison.seen);
    return tiled ? (double)sqrtl(comparison.difference / comparison.norm) : NAN;
}
