#include "rates.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results.h"

/* Collective. `problem` is what the job runs, and `modelled` what the model is to be asked. */
static struct timed time_problem(wefft_context *context, wefft_problem problem,
                                 wefft_problem modelled)
{
    const struct request request = {.problem = problem, .repeats = 5};
    struct results results;
    const bool correct = bench_quietly(context, &request, &results) && results.correct;
    return (struct timed){modelled, results.transform.median, results.copy.median, correct};
}

struct timed rates_time_local_fft(wefft_context *context)
{
    const wefft_problem problem = rates_local_fft(world_size());
    return time_problem(context, problem, problem);
}

struct timed rates_time_transpose(wefft_context *context, struct members members, bool large)
{
    /* Of a large box. A network may carry the first megabytes faster than it can go on. */
    const double gpu_elements = 1 << 23, cpu_elements = 1 << 21;
    wefft_machine machine;
    wefft_context_machine(context, &machine);
    int cpu = machine.cpu;
    MPI_Allreduce(MPI_IN_PLACE, &cpu, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    const double piece = large ? (cpu ? cpu_elements : gpu_elements) / members.count : 1;
    const int64_t side = members.count * (int64_t)ceil(sqrt(piece));
    const wefft_problem modelled = {.kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {side, side}};

    wefft_box boxes[2] = {{.ndim = 2}, {.ndim = 2}};
    for (wefft_side which = WEFFT_INPUT; which <= WEFFT_OUTPUT && members.place >= 0; which++)
        wefft_problem_box(&modelled, members.count, members.place, which, &boxes[which]);
    wefft_problem problem = modelled;
    problem.input_box = &boxes[WEFFT_INPUT];
    problem.output_box = &boxes[WEFFT_OUTPUT];
    return time_problem(context, problem, modelled);
}

double rates_share_bytes(const struct timed *timed, int members)
{
    return (double)timed->problem.n[0] * (double)timed->problem.n[1] / members * 2 * sizeof(double);
}

/* NaN if there is no prediction. */
static double predict(const wefft_problem *problem, const wefft_machine *machine)
{
    static const char label[] = "predicted total";
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NAN;
    wefft_problem_describe(problem, machine, stream);
    fclose(stream);
    const char *total = text ? strstr(text, label) : NULL;
    const double seconds = total ? 1e-3 * strtod(total + strlen(label), NULL) : NAN;
    free(text);
    return seconds;
}

/* The prediction moves one way with each number, so bisection finds it. A time that even the best
 * value cannot explain gets that value. */
void rates_fit(const struct timed *timed, wefft_machine *machine, double *number)
{
    enum { HALVINGS = 14 };
    const bool latency = number == &machine->latency;
    double best = latency ? 1e-8 : 1e13, worst = latency ? 1 : 1e5;
    *number = worst;
    const double slowest = predict(&timed->problem, machine);
    *number = best;
    const bool matters = slowest > predict(&timed->problem, machine);
    for (int i = 0; i < HALVINGS && matters; i++) {
        *number = sqrt(best * worst);
        *(predict(&timed->problem, machine) < timed->seconds ? &best : &worst) = *number;
    }
    if (!matters) *number = 0;
}

void rates_print(const wefft_machine *machine)
{
    printf("--ranks %d --ranks-per-node %d --route %s%s%s%s%s", machine->ranks,
           machine->ranks_per_node, route_names[machine->route],
           machine->peer_copies ? " --peer-copies" : "", machine->gpu_aware ? " --gpu-aware" : "",
           machine->cpu ? " --cpu" : "", machine->one_gpu ? " --one-gpu" : "");
    printf(" --local-bytes %" PRId64 "%s", machine->local_bytes,
           machine->no_pairs ? " --no-pairs" : "");
    if (machine->cpu)
        printf(" --vector-bytes %" PRId64, machine->vector_bytes);
    else
        printf(" --max-items %" PRId64, machine->max_items);
    if (machine->wavefront > 0) printf(" --wavefront %" PRId64, machine->wavefront);
    if (machine->ranks > machine->ranks_per_node)
        printf(" --packet-bytes %" PRId64, machine->packet_bytes);
    if (machine->device_rate > 0) printf(" --device-rate %.4g", 1e-9 * machine->device_rate);
    if (machine->node_rate > 0) printf(" --node-rate %.4g", 1e-9 * machine->node_rate);
    if (machine->network_rate > 0) printf(" --network-rate %.4g", 1e-9 * machine->network_rate);
    if (machine->latency > 0) printf(" --latency %.4g", 1e6 * machine->latency);
}
