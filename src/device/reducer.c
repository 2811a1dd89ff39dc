#include "device/reducer.h"

#include <stdlib.h>

#include "base/integer.h"
#include "device/program.h"
#include "kernels/sources.h"
#include "plan/schedule/tables.h"

enum { ITEMS = 32 };

wefft_status reducer_prepare(struct device *device, const struct spec *spec,
                             struct reducer *reducer)
{
    const int columns = spec->pointwise.sums + spec->pointwise.maxima;
    if (columns == 0) return WEFFT_OK;
    const struct source source = {
        {device->runtime->info.dialect, source_nest, source_prelude, source_reduce},
        spec->problem.precision == WEFFT_F64 ? "-w -DDOUBLE=1" : "-w -DDOUBLE=0",
        "wefft_reduce",
        .gpu_pass = false};
    TRY(program_kernel(device, &source, &reducer->kernel));
    return device_allocate(device, tables_folded_bytes(spec), &reducer->folded);
}

void reducer_free(struct runtime *runtime, struct reducer *reducer)
{
    runtime_drop_memory(runtime, &reducer->folded);
}

wefft_status reducer_collect(const struct reducer *reducer, const struct launch *launch,
                             double *totals)
{
    struct runtime *runtime = launch->device->runtime;
    const int32_t sums = launch->spec->pointwise.sums,
                  columns = sums + launch->spec->pointwise.maxima;
    const int64_t rows = pass_groups(launch->pass), folded_rows = min64(rows, FOLDED_ROWS);
    const int64_t count = folded_rows * columns, real_bytes = spec_real_bytes(launch->spec);
    const int64_t items = min64(ITEMS, launch->config->tuning.max_items);
    const struct argument arguments[] = {
        MEMORY_ARGUMENT(launch->partials), ARGUMENT(rows),       ARGUMENT(sums), ARGUMENT(columns),
        MEMORY_ARGUMENT(reducer->folded),  ARGUMENT(folded_rows)};
    const struct invocation invocation = {reducer->kernel, arguments, COUNT_OF(arguments),
                                          ceil_div(count, items), items};
    TRY(runtime->launch(runtime, &invocation, NULL));

    void *folded = malloc((size_t)(count * real_bytes));
    if (!folded) return OUT_OF_HOST_MEMORY();
    const wefft_status status =
        device_read(launch->device, reducer->folded, folded, count * real_bytes);
    for (int64_t i = 0; i < count && status == WEFFT_OK; i++) {
        const double x =
            real_bytes == sizeof(double) ? ((double *)folded)[i] : ((float *)folded)[i];
        double *total = &totals[i % columns];
        *total = i % columns < sums ? *total + x : *total > x || isnan(*total) ? *total : x;
    }
    free(folded);
    return status;
}
