/* The wefft command. */
#ifndef WEFFT_TOOL_H
#define WEFFT_TOOL_H

#include "operators.h"

enum { EXIT_USAGE = 2 };

/* Each command is also a bit, so that an option can name those that take it. */
enum command {
    COMMAND_INFO = 1,
    COMMAND_PLAN = 2,
    COMMAND_BENCH = 4,
    COMMAND_TUNE = 8,
    COMMAND_SELFTEST = 16
};

/* As given: one value for all axes that it suits, or one for each. */
struct choices {
    int count, at[WEFFT_MAX_DIMS];
};

struct lengths {
    int count;
    int64_t at[WEFFT_MAX_DIMS];
};

struct request {
    enum command command;
    wefft_runtime runtime;
    wefft_problem problem;
    struct choices r2r, axes; /* by r2r_names and axis_names */
    struct lengths modes, points;
    enum standard_operator standard;
    wefft_pointwise pointwise; /* that one's, if --operator is given; else it has no function */
    wefft_machine machine;
    int repeats;
    bool json, reachable, backward;
    const char *wisdom;
    char complaint[512], remark[256];
};

enum { WITH_A_SIZE = COMMAND_PLAN | COMMAND_BENCH | COMMAND_TUNE };

/* Reads the words after the first, which names the command. On failure, sets the complaint. */
bool options_read(int count, char **words, struct request *request);
bool options_read_size(const char *text, struct request *request);
void options_print(FILE *stream);

/* By the values of wefft's enums, and then NULL. */
extern const char *const kind_names[];
extern const char *const r2r_names[];
extern const char *const axis_names[]; /* from WEFFT_AXIS_FOURIER on */
extern const char *const precision_names[];
extern const char *const order_names[];
extern const char *const format_names[];
extern const char *const route_names[];
extern const char *const runtime_names[];
extern const char *const operator_names[];

/* All collective. They return the exit status, and rank 0 has said why if that is not 0. */
int info_run(wefft_context *context, const struct request *request);
int bench_run(wefft_context *context, const struct request *request);
int tune_run(wefft_context *context, const struct request *request);
int selftest_run(wefft_context *context, const struct request *request);

/* The route to a rank and its way, such as "mpi (staged through the host)". */
struct way_text {
    char text[96];
};
struct way_text way_text(const wefft_context *context, int rank);

/* Without MPI, as the launcher tells it. */
int world_rank(void);
int world_size(void);

/* Prints on rank 0, and returns EXIT_FAILURE. */
int complain(const char *message);

/* Complains if not. */
bool succeeded(wefft_status status);

/* Collective. A plan for the problem, which is an operator if the request has one. */
wefft_status request_plan(wefft_context *context, const struct request *request,
                          const wefft_problem *problem, wefft_plan **plan);

/* Collective. Complains, and returns false, unless `holds` on all ranks. */
bool all_require(bool holds, const char *message);

#endif
