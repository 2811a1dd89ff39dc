/* The routes: which are taken, and that they hold up when ranks run out of step. */
#include <dirent.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trial.h"

/* Between GPUs, any route may win the timing. */
START_TEST(each_pair_takes_the_fastest_route_allowed)
{
    const char *forced = getenv("WEFFT_ROUTE");
    const wefft_route fastest = !forced || strcmp(forced, "direct") == 0 ? WEFFT_ROUTE_DIRECT
                                : strcmp(forced, "shared") == 0          ? WEFFT_ROUTE_SHARED
                                                                         : WEFFT_ROUTE_MPI;
    char host[MPI_MAX_PROCESSOR_NAME] = "", theirs[MPI_MAX_PROCESSOR_NAME];
    int length = 0;
    MPI_Get_processor_name(host, &length);
    for (int peer = 0; peer < ranks; peer++) {
        wefft_route route = WEFFT_ROUTE_MPI;
        MPI_Bcast(memcpy(theirs, host, sizeof host), sizeof host, MPI_CHAR, peer, MPI_COMM_WORLD);
        char gpu[64];
        snprintf(gpu, sizeof gpu, "%s", wefft_context_device_address(context));
        MPI_Bcast(gpu, sizeof gpu, MPI_CHAR, peer, MPI_COMM_WORLD);
        const bool apart = strcmp(gpu, wefft_context_device_address(context)) != 0;
        REQUIRE_OK(wefft_context_route(context, peer, &route));
        const bool lacks_access = apart && fastest == WEFFT_ROUTE_DIRECT && route != fastest;
        const bool timed = !forced && (apart || setting("WEFFT_SEPARATE_GPUS", 0));
        const wefft_route near = timed ? route : lacks_access ? WEFFT_ROUTE_SHARED : fastest;
        require(route == (peer == rank                ? WEFFT_ROUTE_DIRECT
                          : strcmp(host, theirs) == 0 ? near
                                                      : WEFFT_ROUTE_MPI),
                "the route to rank %d is %d", peer, route);
    }
}
END_TEST

START_TEST(both_ends_agree_on_the_route)
{
    int *ours = allocate(2 * (size_t)ranks * sizeof *ours), *theirs = ours + ranks;
    for (int peer = 0; peer < ranks; peer++) {
        wefft_route route = WEFFT_ROUTE_MPI;
        REQUIRE_OK(wefft_context_route(context, peer, &route));
        ours[peer] = (int)route;
    }
    MPI_Alltoall(ours, 1, MPI_INT, theirs, 1, MPI_INT, MPI_COMM_WORLD);
    const bool same = memcmp(ours, theirs, (size_t)ranks * sizeof *ours) == 0;
    free(ours);
    REQUIRE(same);
}
END_TEST

/* The way to the next rank must match the expression TEST_WAY, lest a case pass on a fallback. */
START_TEST(the_way_has_words)
{
    const char *way = wefft_context_way(context, (rank + 1) % ranks), *wanted = getenv("TEST_WAY");
    regex_t expression;
    REQUIRE(regcomp(&expression, wanted ? wanted : ".", REG_EXTENDED | REG_NOSUB) == 0);
    const bool matches = way && regexec(&expression, way, 0, NULL, 0) == 0;
    regfree(&expression);
    require(matches, "the way is %s", way);
    REQUIRE(!wefft_context_way(context, ranks) && !wefft_context_way(context, -1));
    REQUIRE(!wefft_context_way(NULL, 0));
}
END_TEST

/* The plane wave of a mode that changes with `turn`, whose transform is an impulse. */
struct wave {
    int64_t n, turn;
    double complex *data;
    int64_t wrong;
};

static int64_t mode_of(const struct wave *wave)
{
    return (int64_t)(scramble((uint64_t)wave->turn) % (uint64_t)wave->n);
}

static void fill_wave(void *state, int64_t number, int64_t place)
{
    const struct wave *wave = state;
    const double turns = (double)(number * mode_of(wave) % wave->n) / (double)wave->n;
    wave->data[place] = (double)wave->turn * cexp(2 * 3.14159265358979323846 * I * turns);
}

static void check_impulse(void *state, int64_t number, int64_t place)
{
    struct wave *wave = state;
    const double height = (double)(wave->n * wave->turn);
    wave->wrong += !(cabs(wave->data[place] - (number == mode_of(wave)) * height) < 1e-14 * height);
}

/* Nothing waits between the executions: the queue alone orders the writes and the reads. */
START_TEST(a_thousand_executions_with_a_slow_rank)
{
    enum { TURNS = 1000 };
    const wefft_problem problem = {
        .ndim = 1, .n = {720}, .in_place = _i == 1, .order = _i < 2 ? WEFFT_NATURAL : WEFFT_CYCLIC};
    wefft_plan *plan = NULL;
    wefft_box box;
    cl_mem src = NULL, dst = NULL;
    REQUIRE_OK(wefft_plan_create(context, &problem, &plan));
    REQUIRE_OK(wefft_plan_box(plan, WEFFT_INPUT, &box));
    REQUIRE_OK(create_reachable(context, box.bytes, &dst));
    char *arrays = allocate(TURNS * box.bytes);
    src = problem.in_place ? dst : buffer_with(context, arrays, box.bytes);

    struct wave wave = {.n = problem.n[0]};
    int64_t failures = 0;
    for (wave.turn = 1; wave.turn <= TURNS; wave.turn++) {
        wave.data = (void *)(arrays + (size_t)(wave.turn - 1) * box.bytes);
        box_walk(&problem, WEFFT_INPUT, &box, fill_wave, &wave);
        move_buffer(context, src, wave.data, box.bytes, true);
        failures += !!execute_on(plan, WEFFT_FORWARD, src, dst);
        if (rank == ranks / 2) usleep((useconds_t)(scramble((uint64_t)wave.turn) % 2000));
        move_buffer(context, dst, wave.data, box.bytes, false);
    }
    REQUIRE_OK(wefft_finish(context));
    for (wave.turn = 1; wave.turn <= TURNS; wave.turn++) {
        wave.data = (void *)(arrays + (size_t)(wave.turn - 1) * box.bytes);
        box_walk(&problem, WEFFT_OUTPUT, &box, check_impulse, &wave);
    }
    REQUIRE(failures == 0);
    REQUIRE(wave.wrong == 0);
    free(arrays);
    if (src != dst) free_buffer(src);
    wefft_buffer_destroy(context, dst);
    wefft_plan_destroy(plan);
}
END_TEST

START_TEST(pieces_longer_than_the_ring)
{
    const wefft_problem problem = {
        .kind = WEFFT_TRANSPOSE, .ndim = 2, .n = {1201 + 250L * ranks, 1009}, .batch = 3};
    struct trial trial = {MPI_COMM_WORLD, context, &problem, NULL, IN_BUFFERS};
    REQUIRE_OK(wefft_plan_create(context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

static int entries_in(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder) closedir(folder);
    return count;
}

static void open_and_close(void)
{
    const wefft_problem problem = {.ndim = 1, .n = {720}};
    wefft_context *another = NULL;
    wefft_plan *plan = NULL;
    cl_mem buffer = NULL;
    REQUIRE_OK(open_context(MPI_COMM_WORLD, context, &another));
    REQUIRE_OK(wefft_plan_create(another, &problem, &plan));
    REQUIRE_OK(create_reachable(another, 1000, &buffer));
    wefft_context_destroy(another);
}

START_TEST(a_context_leaves_no_descriptor_behind)
{
    open_and_close(); /* MPI and the driver may keep some from the first time */
    const int before = entries_in("/proc/self/fd");
    for (int i = 0; i < 3; i++)
        open_and_close();
    const int after = entries_in("/proc/self/fd");
    require(before > 0 && after == before, "%d descriptors became %d", before, after);
}
END_TEST

/* An empty box has the `bytes` of one element, which would just hold the first send buffer. */
START_TEST(an_empty_box_of_the_callers_is_no_send_buffer)
{
    const wefft_box on_two_ranks = {.ndim = 2,
                                    .start = {rank == 1},
                                    .count = {rank == 0   ? 1
                                              : rank == 1 ? ranks - 1
                                                          : 0,
                                              1}};
    const wefft_problem problem = {.ndim = 2, .n = {ranks, 1}, .output_box = &on_two_ranks};
    struct trial trial = {MPI_COMM_WORLD, context, &problem, NULL, IN_BUFFERS};
    REQUIRE_OK(wefft_plan_create(context, &problem, &trial.plan));
    trial_run(&trial, WEFFT_FORWARD);
    wefft_plan_destroy(trial.plan);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_empty_box_of_the_callers_is_no_send_buffer);
    tcase_add_test(tests, each_pair_takes_the_fastest_route_allowed);
    tcase_add_test(tests, both_ends_agree_on_the_route);
    tcase_add_test(tests, the_way_has_words);
    tcase_add_loop_test(tests, a_thousand_executions_with_a_slow_rank, 0, 3);
    tcase_add_test(tests, pieces_longer_than_the_ring);
    tcase_add_test(tests, a_context_leaves_no_descriptor_behind);
}
