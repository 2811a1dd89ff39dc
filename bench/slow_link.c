/* How well passes hide behind a slow link, between two pretend hosts with one CPU rank each:
 *     tests/on-hosts 1,1 bench/slow_link ['SIZE OPTIONS'...]
 * Each case is given as for "wefft plan", and runs in transposed order: with no cap, and then with
 * the link capped so that the data alone takes as long as that. Perfect overlap would give a ratio
 * of 1, and none nearly 2. The two take turns, as a machine's speed drifts. */
#include <math.h>
#include <string.h>

#include "helpers.h"
#include "timed_job.h"
#include "tool/rates.h"

/* To so many bytes of data in a second, or with 0 to none. A frame of 1514 bytes carries 1448. The
 * link must be that of a pretend host, and never a real one. */
static void cap_link(double rate)
{
    char command[128] = "tc qdisc replace dev eth0 root noqueue";
    insist(getenv("ON_HOSTS_INSIDE") != NULL, "this must run under tests/on-hosts");
    if (rate > 0)
        snprintf(command, sizeof command,
                 "tc qdisc replace dev eth0 root tbf rate %.0fbit burst 1mb latency 50ms",
                 8 * rate * 1514 / 1448);
    insist(system(command) == 0, "tc has failed");
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The model's first figure on the line with this label, in ms. */
static double predict(const struct request *request, const wefft_machine *machine,
                      const char *label)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    insist(stream != NULL, "out of memory");
    check(request->pointwise.function
              ? wefft_operator_describe(&request->problem, &request->pointwise, machine, stream)
              : wefft_problem_describe(&request->problem, machine, stream));
    fclose(stream);
    const char *line = strstr(text, label);
    const double time = line ? strtod(line + strlen(label), NULL) : NAN;
    free(text);
    return time;
}

/* The ms in which MPI alone trades so many bytes with the other rank. */
static double bare_exchange(char *buffer, int bytes)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    MPI_Sendrecv(buffer, bytes, MPI_BYTE, !rank, 0, buffer + bytes, bytes, MPI_BYTE, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return 1e3 * (MPI_Wtime() - start);
}

/* The cache remembers a link's rates, so each cap needs its own. */
static struct timed_job plan_under(const struct request *request, double rate, const char *caches)
{
    char cache[64];
    snprintf(cache, sizeof cache, "%s/%.0f", caches, rate);
    setenv("WEFFT_CACHE_DIR", cache, 1);
    cap_link(rate);
    return timed_job_create(WEFFT_OPENCL, &request->problem, &request->pointwise);
}

static bool compare(const char *name, const struct request *request, const char *caches)
{
    enum { ROUNDS = 21, BARE_BYTES = 64 << 20 };
    static char bare[2 * BARE_BYTES];
    double free_ms[ROUNDS], capped_ms[ROUNDS], ratios[ROUNDS], local_ms[ROUNDS], bare_ms[ROUNDS];
    wefft_machine machine = {2, .cpu = true, .network_rate = 1e3, .latency = 1e-12};
    const double bytes = predict(request, &machine, "link alone"); /* at a byte in each ms */
    const struct request local_request = {.problem = rates_local_fft(machine.ranks)};
    const struct timed_job local = plan_under(&local_request, 0, caches);
    const struct timed_job uncapped = plan_under(request, 0, caches);
    const struct timed_job capped =
        plan_under(request, 1e3 * bytes / timed_job_run(&uncapped, 3), caches);
    timed_job_run(&capped, 1);
    memset(bare, 1, sizeof bare);
    for (int round = 0; round < ROUNDS; round++) {
        cap_link(0);
        local_ms[round] = timed_job_run(&local, 1);
        bare_ms[round] = bare_exchange(bare, BARE_BYTES);
        free_ms[round] = timed_job_run(&uncapped, 1);
        cap_link(1e3 * bytes / free_ms[round]);
        capped_ms[round] = timed_job_run(&capped, 1);
        ratios[round] = capped_ms[round] / free_ms[round];
    }
    const double error = timed_job_difference(&capped, &uncapped), time = median(free_ms, ROUNDS);
    check(wefft_context_machine(uncapped.context, &machine));
    machine.device_rate = 1e9; /* any would do, as the local FFT's time is in proportion */
    machine.device_rate *=
        predict(&local_request, &machine, "predicted total") / median(local_ms, ROUNDS);
    machine.network_rate = 1e3 * BARE_BYTES / median(bare_ms, ROUNDS);
    const double free_model = predict(request, &machine, "predicted total");
    machine.network_rate = 1e3 * bytes / time;
    if (machine.rank == 0)
        printf("%-30s %6.1f %7.0f %6.0f %6.2f %7.0f %6.0f %6.2f%s\n", name,
               1e-9 * machine.device_rate, time, free_model, 1e-9 * machine.network_rate,
               median(capped_ms, ROUNDS), predict(request, &machine, "predicted total"),
               median(ratios, ROUNDS), error < 1e-14 ? "" : " WRONG");
    timed_job_destroy(&local);
    timed_job_destroy(&uncapped);
    timed_job_destroy(&capped);
    return error < 1e-14;
}

static struct request read_case(const char *text)
{
    enum { MOST_WORDS = 16 };
    char line[256], *words[MOST_WORDS], *rest = NULL;
    int count = 0;
    struct request request = {.command = COMMAND_PLAN};
    snprintf(line, sizeof line, "plan --order transposed %s", text);
    for (char *word = strtok_r(line, " ", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    insist(options_read(count, words, &request), request.complaint);
    insist(request.problem.precision == WEFFT_F64 && !request.problem.in_place &&
               !request.pointwise.tables[0],
           "a case must be in double precision, out of place, and need no table");
    return request;
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"192x192x192 --operator cross", "128x128x128 --batch 8",
                                        "256x256x256", "4096x4096", NULL};
    char caches[] = "/tmp/slow_link.XXXXXX", command[64];
    int rank = 0;
    bool correct = true;
    setenv("WEFFT_DEVICE", "cpu", 1);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    insist(mkdtemp(caches) != NULL, "cannot make a folder for the caches");
    if (rank == 0)
        printf("%-30s %6s %7s %6s %6s %7s %6s %6s\n", "rates in GB/s, times in ms", "device",
               "no cap", "model", "cap", "capped", "model", "ratio");
    for (const char *const *text = argc > 1 ? (const char *const *)argv + 1 : usual; *text;
         text++) {
        const struct request request = read_case(*text);
        correct = compare(*text, &request, caches) && correct;
    }
    snprintf(command, sizeof command, "rm -r %s", caches);
    correct = system(command) == 0 && correct;
    MPI_Finalize();
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
