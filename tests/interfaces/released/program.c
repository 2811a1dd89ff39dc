/* A program as a user of release 0.1.0 has built it: it sees only that release's headers.
 * Usage: program boxes   prints the shares of a fixed set of problems
 *        program run WISDOM   under mpirun, makes every call, and checks what it gives */
#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wefft.h>

#define REQUIRE(condition) require(condition, #condition)
#define OK(call) require((call) == WEFFT_OK, #call)

static void require(bool holds, const char *what)
{
    if (holds) return;
    printf("FAILED: %s; %s\n", what, wefft_error_message());
    exit(EXIT_FAILURE);
}

/* A struct, and what follows it in the program's memory. The library may neither read that as
 * fields, nor write it. */
#define FENCED(type, name, ...)     \
    struct {                        \
        type it;                    \
        unsigned char fence[256];   \
    } name = {.it = {__VA_ARGS__}}; \
    memset(name.fence, 0xA5, sizeof name.fence)
#define INTACT(name) REQUIRE(name.fence[0] == 0xA5 && !memcmp(name.fence, name.fence + 1, 255))

/* ---- Boxes ---- */

/* clang-format off */
static const wefft_problem shapes[] = {
    {.ndim = 1, .n = {1}}, {.ndim = 1, .n = {720}}, {.ndim = 1, .n = {149}},
    {.ndim = 1, .n = {13 << 20}}, {.ndim = 1, .n = {17 << 20}}, {.ndim = 1, .n = {31L * 1024}},
    {.ndim = 1, .n = {28224}, .batch = 3, .tuple = 2},
    {.ndim = 2, .n = {5, 8}}, {.ndim = 2, .n = {1000, 999}, .precision = WEFFT_F32},
    {.ndim = 2, .n = {34, 19}, .outer_batch = {2, 0, 3}, .input_format = WEFFT_PLANAR, .output_format = WEFFT_PLANAR},
    {.ndim = 3, .n = {9, 9, 9}}, {.ndim = 3, .n = {100, 35, 17}}, {.ndim = 3, .n = {512, 512, 512}},
    {.ndim = 3, .n = {24, 30, 16}, .grid = {1, 0}}, {.ndim = 5, .n = {6, 5, 4, 3, 2}},
};
/* clang-format on */

static void print_box(const wefft_problem *problem, int ranks, int rank, wefft_side side)
{
    FENCED(wefft_box, box, 0);
    OK(wefft_problem_box(problem, ranks, rank, side, &box.it));
    INTACT(box);
    for (int axis = 0; axis < box.it.ndim; axis++)
        printf(" %" PRId64 "+%" PRId64 "*%" PRId64 "@%" PRId64, box.it.start[axis],
               box.it.count[axis], box.it.step[axis], box.it.stride[axis]);
    printf(" b%" PRId64 ",%" PRId64 " %zu;", box.it.batch_stride, box.it.outer_stride[2],
           box.it.bytes);
}

/* One line for each problem that exists; the ranks and the placement go round. */
static void print_boxes(void)
{
    static const int sizes[] = {1, 2, 3, 4, 7, 12, 64};
    int turn = 0;
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; shape++)
        for (int variant = 0; variant < 4 * 3 * 4; variant++) {
            wefft_problem problem = shapes[shape];
            const int ranks = sizes[turn++ % 7], rank = turn * 5 / 7 % ranks;
            wefft_box box;
            problem.kind = (wefft_kind)(variant / 12);
            problem.order = (wefft_order)(variant / 4 % 3);
            problem.in_place = variant % 2;
            problem.low_memory = variant % 4 == 3;
            if (problem.kind != WEFFT_C2C && problem.order == WEFFT_CYCLIC) continue;
            if (wefft_problem_box(&problem, ranks, rank, WEFFT_INPUT, &box) != WEFFT_OK) continue;
            printf("shape %zu, variant %d, rank %d of %d:", shape, variant, rank, ranks);
            print_box(&problem, ranks, rank, WEFFT_INPUT);
            print_box(&problem, ranks, rank, WEFFT_OUTPUT);
            putchar('\n');
        }
}

/* ---- Calls ---- */

enum { ROWS = 12, COLUMNS = 10, MODES = COLUMNS / 2 + 1 };

static void ask(wefft_context *context, const wefft_problem *problem, const wefft_plan *plan)
{
    FENCED(wefft_memory, memory, 0);
    FENCED(wefft_machine, machine, .ranks = 4);
    FENCED(wefft_kernel_box, items, 0);
    FENCED(wefft_box, box, 0);
    wefft_route route = WEFFT_ROUTE_MPI;
    OK(wefft_problem_memory(context, problem, &memory.it));
    OK(wefft_problem_describe(problem, &machine.it, stdout));
    OK(wefft_plan_kernel_box(plan, WEFFT_INPUT, &items.it));
    OK(wefft_plan_box_of(plan, 0, WEFFT_OUTPUT, &box.it));
    OK(wefft_context_route(context, 0, &route));
    INTACT(memory), INTACT(items), INTACT(box);
    REQUIRE(memory.it.workspace_bytes == wefft_plan_workspace_bytes(plan));
    REQUIRE(items.it.axis[1].count == COLUMNS && box.it.count[0] == ROWS &&
            route <= WEFFT_ROUTE_MPI);
    REQUIRE(
        wefft_plan_step_name(plan, WEFFT_FORWARD, wefft_plan_step_count(plan, WEFFT_FORWARD) - 1));
    REQUIRE(*wefft_version() && *wefft_context_device_name(context));
    REQUIRE(strstr(wefft_opencl_header(), "wefft_locate"));
}

/* The load callback makes an impulse at (0, 1), whatever the array holds. */
static void require_spectrum(const wefft_box *box, const double complex *modes)
{
    for (int64_t i = 0; i < box->count[0]; i++)
        for (int64_t j = 0; j < box->count[1]; j++)
            REQUIRE(cabs(modes[i * box->stride[0] + j * box->stride[1]] -
                         3 * cexp(-2 * M_PI * I * (double)(box->start[1] + j) / COLUMNS)) < 1e-14);
}

static void run(const char *wisdom)
{
    int rank = 0, ranks = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    FENCED(wefft_box, own, .ndim = 2, .start = {rank * ROWS / ranks},
           .count = {ROWS / ranks, COLUMNS});
    FENCED(wefft_problem, problem, .kind = WEFFT_R2C, .ndim = 2, .n = {ROWS, COLUMNS},
           .order = WEFFT_TRANSPOSED, .forward_scale = 3, .input_box = &own.it,
           .forward_load = "real",
           .callback_source = "double real(const wefft_access *at)\n"
                              "{ return at->index[0] == 0 && at->wavenumber[1] == 1; }");
    FENCED(wefft_execution, execution, .direction = WEFFT_FORWARD, .dst_offset = 16);
    static double reals[ROWS * COLUMNS];
    static double complex modes[ROWS * MODES];
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    wefft_box box;
    OK(wefft_context_create(MPI_COMM_WORLD, NULL, &context));
    OK(wefft_wisdom_import(context, wisdom));
    OK(wefft_plan_create(context, &problem.it, &plan));
    OK(wefft_plan_box(plan, WEFFT_OUTPUT, &box));
    ask(context, &problem.it, plan);
    OK(wefft_execute_host(plan, WEFFT_FORWARD, reals, modes));
    require_spectrum(&box, modes);

    OK(wefft_buffer_create(context, sizeof reals, &execution.it.src));
    OK(wefft_buffer_create(context, sizeof modes + 16, &execution.it.dst));
    OK(wefft_execute(plan, WEFFT_FORWARD, execution.it.src, execution.it.dst));
    OK(wefft_execute_with(plan, &execution.it));
    OK(wefft_finish(context));
    memset(modes, 0, sizeof modes);
    OK(clEnqueueReadBuffer(wefft_context_queue(context), execution.it.dst, CL_TRUE, 16, box.bytes,
                           modes, 0, NULL, NULL));
    require_spectrum(&box, modes);
    OK(wefft_wisdom_export(context, "/dev/null"));
    wefft_wisdom_forget(context);
    wefft_buffer_destroy(context, execution.it.src);
    wefft_plan_destroy(plan);
    wefft_context_destroy(context);
    puts("correct");
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    if (argc == 3)
        run(argv[2]);
    else
        print_boxes();
    return EXIT_SUCCESS;
}
