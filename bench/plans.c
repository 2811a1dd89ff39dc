/* Prints the plans of seeded random problems on random machines, as `wefft plan` would. To see what
 * a change to the planner does, compare the output before and after it.
 *
 *     bench/plans [COUNT [FIRST_SEED]] */
#include <inttypes.h>
#include <stdlib.h>
#include <wefft.h>

static unsigned short state[3];

/* From `least` to `most`, inclusive. */
static int64_t draw(int64_t least, int64_t most)
{
    return least + (int64_t)(erand48(state) * (double)(most - least + 1));
}

static bool one_in(int64_t count)
{
    return draw(1, count) == 1;
}

/* About 2^bits. One length in six may have a large prime factor. */
static int64_t draw_length(int64_t bits)
{
    static const int64_t primes[] = {2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13, 17, 31};
    const int64_t kinds = draw(1, sizeof primes / sizeof *primes);
    int64_t n = 1;
    while (3 * n < INT64_C(2) << bits)
        n *= primes[draw(0, 16 * n < INT64_C(1) << bits ? kinds - 1 : 4)];
    return n + one_in(6);
}

static wefft_machine draw_machine(void)
{
    wefft_machine machine = {.ranks = 1};
    if (!one_in(3)) machine.ranks = (int)(one_in(2) ? INT64_C(1) << draw(1, 7) : draw(2, 24));
    machine.rank = one_in(2) ? 0 : (int)draw(0, machine.ranks - 1);
    machine.ranks_per_node = 1 << draw(0, 3);
    machine.route = one_in(2) ? WEFFT_ROUTE_DIRECT : (wefft_route)draw(0, WEFFT_ROUTE_MPI);
    machine.cpu = one_in(4);
    machine.gpu_aware = one_in(2);
    return machine;
}

static void draw_axes(int64_t bits, wefft_problem *problem)
{
    const bool transforms = problem->kind != WEFFT_TRANSPOSE;
    const bool mixed = transforms && one_in(6), pruned = transforms && one_in(4);
    for (int axis = 0; axis < problem->ndim; axis++) {
        const int64_t left = problem->ndim - axis;
        const int64_t own = left > 1 && one_in(4) ? draw(0, bits) : bits / left;
        const int64_t n = problem->n[axis] = draw_length(own);
        bits -= own;
        if (mixed && left > 1) problem->axis[axis] = one_in(2) ? WEFFT_AXIS_SKIP : WEFFT_AXIS_R2R;
        if (problem->axis[axis] == WEFFT_AXIS_SKIP) continue;
        if (problem->kind == WEFFT_R2R || problem->axis[axis] == WEFFT_AXIS_R2R)
            problem->r2r[axis] = (wefft_r2r_kind)draw(WEFFT_R2HC, WEFFT_DST4);
        if (pruned && !one_in(3)) problem->modes[axis] = (2 * n + 2) / 3;
        if (pruned && one_in(4)) problem->points[axis] = (n + 1) / 2;
    }
}

static void draw_options(wefft_problem *problem)
{
    problem->in_place = one_in(2);
    problem->destroy_input = one_in(4);
    problem->single_wire = problem->precision == WEFFT_F64 && one_in(10);
    problem->twiddle = problem->kind == WEFFT_TRANSPOSE && one_in(2);
    problem->backward_scale = one_in(2) ? 0.5 : 1;
    if (problem->kind == WEFFT_C2C && one_in(8))
        problem->input_format = problem->output_format = WEFFT_PLANAR;
    if (!one_in(8)) return;
    problem->callback_source = "";
    problem->forward_load = problem->backward_store = "callback";
}

/* Each rank gets about 2^bits elements. */
static wefft_problem draw_problem(int ranks, int64_t bits)
{
    wefft_problem problem = {.kind = (wefft_kind)(draw(0, 6) % 4)};
    problem.precision = one_in(2) ? WEFFT_F64 : WEFFT_F32;
    problem.ndim = problem.kind == WEFFT_TRANSPOSE ? 2 : (int)draw(1, one_in(5) ? 5 : 3);
    for (int more = ranks; more > 1; more /= 2)
        bits++;
    const int64_t batch_bits = one_in(3) ? draw(1, bits / 2) : 0;
    problem.batch = draw_length(batch_bits);
    problem.tuple = one_in(8) ? draw(2, 3) : 1;
    draw_axes(bits - batch_bits, &problem);
    if (problem.ndim > 1 || problem.kind == WEFFT_C2C)
        problem.order = one_in(2) ? WEFFT_NATURAL : WEFFT_TRANSPOSED;
    if (problem.ndim == 1 && problem.kind == WEFFT_C2C && one_in(3)) {
        problem.order = WEFFT_CYCLIC;
        problem.n[0] = (problem.n[0] / ranks / ranks + 1) * ranks * ranks;
    }
    if (problem.ndim > 2 && ranks % 2 == 0 && one_in(3)) problem.grid[1] = 2;
    draw_options(&problem);
    return problem;
}

static wefft_status describe(int64_t seed)
{
    static const int fields[][2] = {{1, 1}, {1, 1}, {6, 3}, {2, 3}};
    state[0] = state[1] = (unsigned short)seed;
    state[2] = (unsigned short)(seed >> 16);
    erand48(state);
    const wefft_machine machine = draw_machine();
    const int64_t bits = draw(6, 26);
    wefft_problem problem = draw_problem(machine.ranks, bits);
    problem.low_memory = one_in(8);
    if (one_in(5)) problem.workspace_limit = draw(2, 40) << bits;
    printf("==== %" PRId64 ": limit %" PRId64 "\n", seed, problem.workspace_limit);
    if (problem.kind == WEFFT_TRANSPOSE || !one_in(4))
        return wefft_problem_describe(&problem, &machine, stdout);
    const int *counts = fields[draw(0, 3)];
    const wefft_pointwise pointwise = {one_in(2) ? WEFFT_INPUT : WEFFT_OUTPUT, counts[0], counts[1],
                                       "", .function = "function"};
    return wefft_operator_describe(&problem, &pointwise, &machine, stdout);
}

int main(int argc, char **argv)
{
    const int64_t count = argc > 1 ? strtoll(argv[1], NULL, 10) : 4000;
    const int64_t first = argc > 2 ? strtoll(argv[2], NULL, 10) : 0;
    for (int64_t seed = first; seed < first + count; seed++)
        if (describe(seed) != WEFFT_OK) printf("refused: %s\n", wefft_error_message());
    return 0;
}
