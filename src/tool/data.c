#include "data.h"

#include <complex.h>
#include <math.h>

#include "tool.h"

enum { STRETCH = 1024, TRANSFORM_SAMPLES = 8, TRANSPOSE_SAMPLES = 512 };

static uint64_t scramble(uint64_t x)
{
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29 ^ 1) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ x >> 32;
}

static double complex get(const struct signal *signal, int64_t place)
{
    const bool single = signal->problem->precision == WEFFT_F32;
    if (signal->real)
        return single ? ((const float *)signal->data)[place]
                      : ((const double *)signal->data)[place];
    if (single) return ((const float complex *)signal->data)[place];
    return ((const double complex *)signal->data)[place];
}

void signal_randomise(struct signal *signal)
{
    const bool single = signal->problem->precision == WEFFT_F32;
    const uint64_t seed = scramble((uint64_t)world_rank());
    for (size_t i = 0; i < signal->box.bytes / (single ? sizeof(float) : sizeof(double)); i++) {
        const double value = (double)(scramble(seed + i) >> 11) * 0x1p-53 - 0.5;
        if (single)
            ((float *)signal->data)[i] = (float)value;
        else
            ((double *)signal->data)[i] = value;
    }
}

/* An element: its global indices, and where it lies on the rank that has it. */
struct element {
    int64_t index[WEFFT_MAX_DIMS], batch, place;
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
    return box_volume(&signal->box) * (signal->problem->batch ? signal->problem->batch : 1);
}

/* The elements are numbered in C order, with the batch slowest. */
static struct element element_at(const struct signal *signal, int64_t number)
{
    const wefft_box *box = &signal->box;
    struct element element = {0};
    for (int axis = box->ndim - 1; axis >= 0; number /= box->count[axis--]) {
        const int64_t local = number % box->count[axis];
        element.index[axis < signal->problem->ndim ? axis : 0] +=
            box->start[axis] + local * box->step[axis];
        element.place += local * box->stride[axis];
    }
    element.batch = number;
    element.place += number * box->batch_stride;
    return element;
}

/* exp(-2 pi i jk / n) */
static long double complex root(int64_t j, int64_t k, int64_t n)
{
    __extension__ const int64_t turns = (int64_t)((__int128)j * k % n);
    return cexpl(-2 * M_PIl * I * (long double)turns / (long double)n);
}

/* This rank's part of one mode, summed in stretches of the last axis. */
static long double complex mode_part(const struct signal *input, const struct element *mode)
{
    const wefft_box *box = &input->box;
    const int64_t *n = input->problem->n, volume = box_volume(box);
    const int last = box->ndim - 1;
    double complex along[STRETCH];
    for (int64_t i = 0; i < STRETCH; i++)
        along[i] = (double complex)root(i * box->step[last], mode->index[last], n[last]);

    long double complex total = 0;
    for (int64_t done = 0, count = 0; done < volume; done += count) {
        const struct element first = element_at(input, mode->batch * volume + done);
        long double complex sum = 0;
        count = box->count[last] - done % box->count[last];
        if (count > STRETCH) count = STRETCH;
        for (int64_t i = 0; i < count; i++)
            sum += get(input, first.place + i * box->stride[last]) * along[i];
        for (int axis = 0; axis <= last; axis++)
            sum *= root(first.index[axis], mode->index[axis], n[axis]);
        total += sum;
    }
    return total;
}

/* The element of a transpose if this rank had it, and else 0. */
static long double complex moved_part(const struct signal *input, const struct element *element)
{
    const wefft_box *box = &input->box;
    const int64_t *n = input->problem->n, *index = element->index, row = index[0] - box->start[0];
    if (row < 0 || row >= box->count[0]) return 0;
    const double complex value = get(input, element->batch * box->batch_stride +
                                                row * box->stride[0] + index[1] * box->stride[1]);
    return input->problem->twiddle ? value * root(index[0], index[1], n[0] * n[1]) : value;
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

double problem_gain(const wefft_problem *problem)
{
    double product = 1;
    for (int axis = 0; axis < problem->ndim && problem->kind != WEFFT_TRANSPOSE; axis++)
        product *= (double)problem->n[axis];
    return product;
}

static double squared(double complex z)
{
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

double signal_sample_error(const struct signal *input, const struct signal *output)
{
    const double mean_square = input->real ? 1.0 / 12 : 1.0 / 6; /* of the random values */
    const bool transposes = input->problem->kind == WEFFT_TRANSPOSE;
    /* A mode is a sum over the whole input, so a huge transform gets fewer. */
    const int modes =
        problem_gain(input->problem) > 0x1p28 ? TRANSFORM_SAMPLES / 4 : TRANSFORM_SAMPLES;
    const int samples = transposes ? TRANSPOSE_SAMPLES : modes;
    double sum = 0;
    for (int sample = 0; sample < samples; sample++) {
        struct element element = {0};
        const int owner = draw(output, sample, &element);
        long double complex error = (transposes ? moved_part : mode_part)(input, &element);
        error *= input->problem->forward_scale;
        if (owner == world_rank()) error -= get(output, element.place);
        MPI_Allreduce(MPI_IN_PLACE, &error, 2, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        sum += squared((double complex)error);
    }
    return sqrt(sum / samples / mean_square);
}

double signal_round_trip_error(const struct signal *input, const struct signal *returned)
{
    const wefft_box *box = &input->box;
    const int last = box->ndim - 1;
    double sums[2] = {0};
    for (int64_t done = 0; done < element_count(input); done += box->count[last]) {
        const int64_t first = element_at(input, done).place;
        for (int64_t i = 0; i < box->count[last]; i++) {
            const double complex wanted = get(input, first + i * box->stride[last]);
            sums[0] += squared(get(returned, first + i * box->stride[last]) - wanted);
            sums[1] += squared(wanted);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sqrt(sums[0] / sums[1]);
}
