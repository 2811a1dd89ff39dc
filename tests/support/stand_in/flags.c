/* Stream memory operations. To show that the tests would notice, two variables break them:
 *   STAND_IN_LOST_SIGNAL  the number, from 1, of a signal that is never written
 *   STAND_IN_HASTY        1 if the first barrier of each execution in a graph is left out, whose
 *                         flags are the third of five sets. So peers store too early. */
#include <stdatomic.h>
#include <unistd.h>

#include "stand_in.h"

/* Now and then a stream dozes as it leaves a barrier. Its peers then run as far ahead as they may,
 * and overwrite any buffer that they take too early. */
static void doze(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + (uint32_t)getpid() * 2 + 1;
    if (state >> 28 == 0) usleep(1000);
}

static const char *run_op(void *data)
{
    const struct cuda_memory_op *op = data;
    static int signals;
    const bool hasty = variable("STAND_IN_HASTY", 0);
    if (hasty && (uintptr_t)op->address % 4096 / 128 % 5 == 2) return NULL;
    if (op->operation == CUDA_STREAM_MEM_OP_WRITE_VALUE_32) {
        _Atomic uint32_t *flag = op->address;
        if (op->value && ++signals == variable("STAND_IN_LOST_SIGNAL", 0)) return NULL;
        if (hasty) /* so that a rank which is too far ahead loses no signal */
            *flag += op->value ? 1 : UINT32_MAX;
        else
            *flag = (uint32_t)op->value;
        if (!op->value) doze();
        return NULL;
    }
    const uint64_t found = atomic_load((_Atomic uint64_t *)op->address);
    return (int64_t)(found - op->value) < 0 ? "a flag" : NULL;
}

int cuStreamBatchMemOp_v2(struct queue *stream, unsigned count, struct cuda_memory_op *ops,
                          unsigned flags)
{
    ENTER();
    int code = flags || count == 0 || count > 255 ? INVALID_VALUE : 0;
    for (const struct cuda_memory_op *op = ops; op < ops + count && !code; op++) {
        const bool known = op->operation == CUDA_STREAM_MEM_OP_WRITE_VALUE_32 ||
                           op->operation == CUDA_STREAM_MEM_OP_WAIT_VALUE_64;
        code = known && !op->flags && is_pinned(op->address) && (uintptr_t)op->address % 8 == 0
                   ? enqueue_shared(stream, run_op, op, sizeof *op)
                   : INVALID_VALUE;
    }
    return code;
}
