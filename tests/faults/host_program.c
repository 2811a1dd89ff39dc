/* A program with a life of its own, which wefft must leave alone.
 * Usage: host_program signals | children | memory | environment */
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <wefft.h>

static void require(bool holds, const char *what)
{
    if (holds) return;
    printf("FAILED: %s; %s\n", what, wefft_error_message());
    exit(EXIT_FAILURE);
}

static volatile sig_atomic_t checkpoints;

static void checkpoint(int number)
{
    (void)number;
    checkpoints++;
}

static void transform(void)
{
    const wefft_problem problem = {.ndim = 2, .n = {12, 10}, .in_place = true};
    static double data[2 * 12 * 10] = {1};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    require(!wefft_context_create(MPI_COMM_SELF, NULL, &context), "a context");
    require(!wefft_plan_create(context, &problem, &plan), "a plan");
    require(!wefft_execute_host(plan, WEFFT_FORWARD, data, data) && data[22] == 1, "the transform");
    wefft_context_destroy(context);
}

static void check_signals(void)
{
    static struct sigaction before[NSIG], after;
    stack_t stack_before, stack_after;
    signal(SIGUSR1, checkpoint);
    signal(SIGTERM, checkpoint);
    signal(SIGHUP, SIG_IGN);
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
    const int traps = fegetexcept();
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    sigaltstack(NULL, &stack_before);

    transform();
    for (int number = 1; number < NSIG; number++)
        require(sigaction(number, NULL, &after) != 0 ||
                    after.sa_handler == before[number].sa_handler,
                strsignal(number));
    sigaltstack(NULL, &stack_after);
    require(stack_after.ss_sp == stack_before.ss_sp, "the stack for signals");
    require(fegetexcept() == traps, "the floating-point traps");
    require(raise(SIGUSR1) == 0 && checkpoints == 1, "a checkpoint");
    fedisableexcept(FE_ALL_EXCEPT);
}

/* On PoCL, which would abort. */
static void check_children(void)
{
    const wefft_problem problem = {.ndim = 1, .n = {8}};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    signal(SIGCHLD, SIG_IGN);
    require(!wefft_context_create(MPI_COMM_SELF, NULL, &context), "a context");
    require(wefft_plan_create(context, &problem, &plan) == WEFFT_UNSUPPORTED &&
                strstr(wefft_error_message(), "ignores SIGCHLD"),
            "a plan that cannot be built");
    signal(SIGCHLD, SIG_DFL);
    require(!wefft_plan_create(context, &problem, &plan), "a plan");
    wefft_context_destroy(context);
}

/* The limit leaves 512 MiB, and the plan's workspace takes twice that. */
static void check_memory(void)
{
    const wefft_problem problem = {.ndim = 1, .n = {1 << 26}, .in_place = true};
    wefft_context *context = NULL;
    wefft_plan *plan = NULL;
    cl_mem buffer = NULL;
    char pages[32] = "";
    transform();
    require(!wefft_context_create(MPI_COMM_SELF, NULL, &context), "a context");
    FILE *use = fopen("/proc/self/statm", "r");
    require(use && fgets(pages, sizeof pages, use) && fclose(use) == 0,
            "reading the use of memory");
    const rlim_t most = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + (512 << 20);
    require(setrlimit(RLIMIT_AS, &(struct rlimit){most, RLIM_INFINITY}) == 0, "setting a limit");
    require(wefft_plan_create(context, &problem, &plan) == WEFFT_NO_MEMORY, "a plan too large");
    require(wefft_buffer_create(context, 1 << 30, &buffer) == WEFFT_NO_MEMORY,
            "a buffer too large");
    require(wefft_buffer_create(context, 1 << 20, &buffer) == WEFFT_OK, "a small buffer");
    wefft_context_destroy(context);
}

/* If the array were replaced, a getenv on another thread could read freed memory. */
static void check_environment(void)
{
    static char *before[4096];
    size_t count = 0;
    cl_device_id device = NULL;
    cl_uint threads = 0;
    wefft_context *context = NULL;
    unsetenv("POCL_MAX_PTHREAD_COUNT");
    setenv("WEFFT_DEVICE", "none", 1);
    require(wefft_context_create(MPI_COMM_WORLD, NULL, &context) == WEFFT_INVALID, "a bad device");
    setenv("WEFFT_DEVICE", "cpu", 1);
    setenv("A_VARIABLE_OF_THE_PROGRAM", "1", 1);
    char **const array = environ;
    for (; environ[count] && count < 4095; count++)
        before[count] = environ[count];

    require(!wefft_context_create(MPI_COMM_WORLD, NULL, &context), "a context");
    require(environ == array && memcmp(before, array, (count + 1) * sizeof *array) == 0,
            "the environment");
    clGetCommandQueueInfo(wefft_context_queue(context), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                          &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL);
    require(threads == 1 || 2L * threads <= sysconf(_SC_NPROCESSORS_ONLN), "half of the cores");
    wefft_context_destroy(context);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    require(argc == 2, "an argument");
    if (strcmp(argv[1], "signals") == 0) check_signals();
    if (strcmp(argv[1], "children") == 0) check_children();
    if (strcmp(argv[1], "memory") == 0) check_memory();
    if (strcmp(argv[1], "environment") == 0) check_environment();
    puts("unharmed");
    return MPI_Finalize();
}
