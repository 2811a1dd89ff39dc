/* What a test does on either runtime. TEST_RUNTIME=cuda chooses CUDA, where a cl_mem of the tests'
 * holds a device pointer, and all contexts share one stream. */
#ifndef TESTS_RUNTIMES_H
#define TESTS_RUNTIMES_H

#include <wefft.h>

#include "cuda_extras.h"
#include "runtime/runtime.h"

extern bool on_cuda;
extern struct queue *cuda_stream;
extern struct cuda_extras {
    CUDA_EXTRA_FUNCTIONS(CUDA_POINTER_TO)
} cuda_extras;

/* Under CUDA, this deals out the GPUs by rank, as a program would. */
void start_runtime(int rank);

/* Ends the job unless `holds`: for what is not under test. */
void insist(bool holds, const char *what);
#define INSIST_CUDA(call) insist((call) == 0, #call)

/* A context on a queue of its own or, unless `beside` is NULL, on that one's. */
wefft_status open_context(MPI_Comm comm, const wefft_context *beside, wefft_context **made);

cl_context opencl_context(const wefft_context *of);
cl_device_id opencl_device(const wefft_context *of);

/* An ordinary buffer with these contents, or with any if `data` is NULL. */
cl_mem buffer_with(const wefft_context *of, const void *data, size_t bytes);
void free_buffer(cl_mem buffer);

/* Collective. One that peers can reach, for wefft_buffer_destroy. */
wefft_status create_reachable(wefft_context *of, size_t bytes, cl_mem *buffer);

/* The first only enqueues. */
void move_buffer(const wefft_context *of, cl_mem buffer, void *data, size_t bytes, bool up);
void write_buffer(const wefft_context *of, cl_mem buffer, const void *data, size_t bytes);
void read_buffer(const wefft_context *of, cl_mem buffer, void *data, size_t bytes);

/* Under CUDA, every other call adds the offsets to the pointers. */
wefft_status execute_with(wefft_plan *plan, wefft_execution execution);
wefft_status execute_on(wefft_plan *plan, wefft_direction direction, cl_mem src, cl_mem dst);

/* Builds a test's own kernel from two texts, runs it on so many work-items, and waits. */
void run_kernel(const wefft_context *of, const char *header, const char *text, const char *name,
                const struct argument *arguments, size_t count, int64_t items);

#endif
