#include "data.h"

#include <math.h>

#include "../verify/definition.h"
#include "tool.h"

enum { STRETCH = 1024, TRANSFORM_SAMPLES = 8, TRANSPOSE_SAMPLES = 512 };

uint64_t scramble(uint64_t x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29 ^ 1) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ x >> 32;
}

static double get_real(const struct signal *signal, size_t offset, int64_t place)
{
    const void *data = (const char *)signal->data + offset;
    return signal->problem->precision == WEFFT_F32 ? ((const float *)data)[place]
                                                   : ((const double *)data)[place];
}

double complex signal_get(const struct signal *signal, int64_t place)
{
    switch (signal->format) {
    case WEFFT_BYTES: return ((const unsigned char *)signal->data)[place];
    case WEFFT_REALS: return get_real(signal, 0, place);
    case WEFFT_PLANAR:
        return get_real(signal, 0, place) + I * get_real(signal, signal->box.bytes / 2, place);
    case WEFFT_INTERLEAVED: break;
    }
    return get_real(signal, 0, 2 * place) + I * get_real(signal, 0, 2 * place + 1);
}

void signal_set(struct signal *signal, int64_t place, double complex value)
{
    const int64_t parts = signal->format == WEFFT_REALS ? 1 : 2;
    for (int64_t part = 0; part < parts; part++) {
        const double x = part ? cimag(value) : creal(value);
        if (signal->problem->precision == WEFFT_F32)
            ((float *)signal->data)[parts * place + part] = (float)x;
        else
            ((double *)signal->data)[parts * place + part] = x;
    }
}

void signal_randomise(struct signal *signal)
{
    const bool single = signal->problem->precision == WEFFT_F32;
    const uint64_t seed = scramble((uint64_t)world_rank());
    if (signal->format == WEFFT_BYTES) {
        for (size_t i = 0; i < signal->box.bytes; i++)
            ((unsigned char *)signal->data)[i] = (unsigned char)scramble(seed + i);
        return;
    }
    for (size_t i = 0; i < signal->box.bytes / (single ? sizeof(float) : sizeof(double)); i++) {
        const double value = (double)(scramble(seed + i) >> 11) * 0x1p-53 - 0.5;
        if (single)
            ((float *)signal->data)[i] = (float)value;
        else
            ((double *)signal->data)[i] = value;
    }
}

/* A value: its global indices, its array, and where it lies on the rank that has it. Each member
 * of the tuples makes an array of its own. */
struct element {
    int64_t index[WEFFT_MAX_DIMS], array, place;
};

static int64_t box_volume(const wefft_box *box)
{
    int64_t volume = 1;
    for (int axis = 0; axis < box->ndim; axis++)
        volume *= box->count[axis];
    return volume;
}

static int64_t element_count(const struct signal *signal)
{
    return box_volume(&signal->box) * problem_arrays(signal->problem);
}

/* In values. */
static int64_t stride_of(const struct signal *signal, int axis)
{
    return signal->box.stride[axis] * at_least_1(signal->problem->tuple);
}

static int64_t array_place(const struct signal *signal, int64_t array)
{
    const wefft_problem *problem = signal->problem;
    const int64_t tuple = at_least_1(problem->tuple), member = array % tuple;
    int64_t place = array / tuple % at_least_1(problem->batch) * signal->box.batch_stride;
    array /= tuple * at_least_1(problem->batch);
    for (int outer = 0; outer < WEFFT_MAX_OUTER; array /= at_least_1(problem->outer_batch[outer++]))
        place += array % at_least_1(problem->outer_batch[outer]) * signal->box.outer_stride[outer];
    return place * tuple + member;
}

/* The elements are numbered in C order, with the arrays slowest. */
static struct element element_at(const struct signal *signal, int64_t number)
{
    const wefft_box *box = &signal->box;
    struct element element = {0};
    for (int axis = box->ndim - 1; axis >= 0; number /= box->count[axis--]) {
        const int64_t local = number % box->count[axis];
        element.index[axis < signal->problem->ndim ? axis : 0] +=
            box->start[axis] + local * box->step[axis];
        element.place += local * stride_of(signal, axis);
    }
    element.array = number;
    element.place += array_place(signal, number);
    return element;
}

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

/* This rank's part of a sum of weighted inputs. The sum of the terms' squares says how large such a
 * sum typically is, which for WEFFT_R2R depends on the kinds and on the mode. */
struct part {
    long double complex sum;
    double squares;
};

static void add_term(struct part *part, double complex term)
{
    part->sum += term;
    part->squares += squared(term);
}

static struct along along_axis(const struct signal *input, int axis)
{
    return (struct along){input->problem,
                          input->side == WEFFT_INPUT ? WEFFT_FORWARD : WEFFT_BACKWARD, axis};
}

/* The terms of `count` neighbours on the last axis. `ratios` are their waves over that of the
 * first.
 */
static struct part stretch_part(const struct signal *input, const struct element *mode,
                                const struct element *first, int64_t count,
                                const double complex *ratios)
{
    const int last = input->problem->ndim - 1;
    const int64_t *j = first->index, *k = mode->index, step = input->box.step[last];
    const struct along line = along_axis(input, last);
    const bool fourier = axis_sort(input->problem, last) == WEFFT_AXIS_FOURIER;
    const double complex lead = (double complex)axis_wave(line, j[last], k[last]);
    struct part part = {0};
    for (int64_t i = 0; i < count; i++) {
        const double complex weight =
            fourier
                ? ratios[i]
                : (double complex)axis_weight(line, j[last] + i * step, k[last], lead * ratios[i]);
        add_term(&part, signal_get(input, first->place + i * stride_of(input, last)) * weight);
    }
    for (int axis = 0; axis < last + fourier; axis++) {
        const struct along along = along_axis(input, axis);
        const long double complex weight =
            axis_weight(along, j[axis], k[axis], axis_wave(along, j[axis], k[axis]));
        part.sum *= weight;
        part.squares *= squared((double complex)weight);
    }
    return part;
}

/* One mode, summed in stretches of the last axis. */
static struct part mode_part(const struct signal *input, const struct element *mode)
{
    const wefft_box *box = &input->box;
    const int last = input->problem->ndim - 1;
    const struct along line = along_axis(input, last);
    const int64_t volume = box_volume(box);
    double complex ratios[STRETCH];
    for (int64_t i = 0; i < STRETCH; i++)
        ratios[i] = (double complex)axis_advance(line, i * box->step[last], mode->index[last]);

    struct part total = {0};
    for (int64_t done = 0, count = 0; done < volume; done += count) {
        const struct element first = element_at(input, mode->array * volume + done);
        const int64_t linear = (axis_stretch(line, first.index[last]) - 1) / box->step[last] + 1;
        count = box->count[last] - done % box->count[last];
        if (count > STRETCH) count = STRETCH;
        if (count > linear) count = linear;
        const struct part part = stretch_part(input, mode, &first, count, ratios);
        total.sum += part.sum;
        total.squares += part.squares;
    }
    return total;
}

/* An element of a transpose has one term, on the rank that had it. */
static struct part moved_part(const struct signal *input, const struct element *element)
{
    const wefft_box *box = &input->box;
    const int64_t *n = input->problem->n, *index = element->index, row = index[0] - box->start[0];
    struct part part = {0};
    if (row < 0 || row >= box->count[0]) return part;
    add_term(&part,
             signal_get(input, array_place(input, element->array) + row * stride_of(input, 0) +
                                   index[1] * stride_of(input, 1)));
    if (input->problem->twiddle) part.sum *= root_of_unity(index[0], index[1], n[0] * n[1]);
    return part;
}

/* Collective. Draws an element of the output, on a rank that has any, and returns that rank. */
static int draw(const struct signal *output, int sample, struct element *element)
{
    const uint64_t lot = scramble(scramble((uint64_t)sample) + (uint64_t)world_rank());
    const int64_t count = element_count(output);
    int winner[2] = {count > 0 ? (int)(lot >> 33) : -1, world_rank()};
    MPI_Allreduce(MPI_IN_PLACE, winner, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
    if (count > 0) *element = element_at(output, (int64_t)(scramble(lot) % (uint64_t)count));
    MPI_Bcast(element, sizeof *element, MPI_BYTE, winner[1], MPI_COMM_WORLD);
    return winner[1];
}

double signal_sample_error(const struct signal *input, const struct signal *output)
{
    const double scale =
        input->side == WEFFT_INPUT ? input->problem->forward_scale : input->problem->backward_scale;
    const bool transposes = input->problem->kind == WEFFT_TRANSPOSE;
    /* A mode is a sum over the whole input, so a huge transform gets fewer. */
    const int modes =
        problem_points(input->problem) > 0x1p28 ? TRANSFORM_SAMPLES / 4 : TRANSFORM_SAMPLES;
    double errors = 0, typical = 0;
    for (int sample = 0; sample < (transposes ? TRANSPOSE_SAMPLES : modes); sample++) {
        struct element element = {0};
        const int owner = draw(output, sample, &element);
        const struct part part = (transposes ? moved_part : mode_part)(input, &element);
        long double complex error =
            (output->format == WEFFT_REALS ? creall(part.sum) : part.sum) * scale;
        if (owner == world_rank()) error -= signal_get(output, element.place);
        MPI_Allreduce(MPI_IN_PLACE, &error, 2, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        errors += squared((double complex)error);
        typical += part.squares * scale * scale;
    }
    MPI_Allreduce(MPI_IN_PLACE, &typical, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return errors == 0 ? 0 : sqrt(errors / typical);
}

double signal_round_trip_error(const struct signal *input, const struct signal *returned)
{
    const wefft_box *box = &input->box;
    const int last = box->ndim - 1;
    double sums[2] = {0};
    for (int64_t done = 0; done < element_count(input); done += box->count[last]) {
        const int64_t first = element_at(input, done).place;
        for (int64_t i = 0; i < box->count[last]; i++) {
            const double complex wanted = signal_get(input, first + i * stride_of(input, last));
            sums[0] += squared(signal_get(returned, first + i * stride_of(input, last)) - wanted);
            sums[1] += squared(wanted);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / sums[1]);
}
