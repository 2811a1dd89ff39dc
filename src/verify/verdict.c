#include "verify/verdict.h"

#include <string.h>

#include "base/text.h"
#include "device/cache.h"
#include "exchange/notice.h"
#include "verify/known_answer.h"
#include "wefft.h"

enum { BY_DRIVER = -1, NEVER, ALWAYS }; /* WEFFT_VERIFY */

/* This is what the cache holds. */
struct verdict {
    char wrong[64]; /* the name of the first sample that came out wrong, if any */
};

/* Another release, or another tuning, has other kernels. */
static uint64_t key_of(const struct device *device)
{
    uint64_t key =
        hash_bytes(device->runtime->info.identity, wefft_version(), strlen(wefft_version()) + 1);
    for (wefft_precision precision = WEFFT_F64; precision <= WEFFT_F32; precision++)
        key = hash_bytes(key, &device->config[precision].tuning, sizeof(struct tuning));
    return key;
}

static bool recall(const struct cache_entry *entry, struct verdict *verdict)
{
    return cache_read_record(entry, verdict, sizeof *verdict);
}

/* One rank's check. Its samples run on a context of their own, on the same queue. */
struct check {
    const struct device *device;
    runtime_opener *open;
    MPI_Comm alone; /* not MPI_COMM_SELF, which another thread may be using */
    bool afresh;
    struct cache_entry entry;
    struct verdict verdict;
};

static wefft_status try_samples(wefft_context *context, struct verdict *verdict)
{
    for (const struct sample *next = samples; next->name && !*verdict->wrong; next++) {
        struct sample sample = *next;
        bool wrong = false;
        if (!context->device.runtime->info.has_double) sample.problem.precision = WEFFT_F32;
        const wefft_status status = known_answer_check(context, &sample, &wrong);
        if (status != WEFFT_OK)
            return FAIL(status, "checking the driver with %s: %s", sample.name, error_text());
        if (wrong) text_append(verdict->wrong, sizeof verdict->wrong, "%s", sample.name);
    }
    return WEFFT_OK;
}

/* A failure to reach a verdict is not recorded, since its cause may pass. */
static wefft_status judge(struct check *check)
{
    const struct binary record = {(unsigned char *)&check->verdict, sizeof check->verdict};
    wefft_context *context = NULL;
    TRY(context_create(check->alone, check->open, check->device->runtime->queue, WEFFT_OK,
                       &context));
    context->verbose = context->profiles = 0;
    const wefft_status status = try_samples(context, &check->verdict);
    context_destroy(context);
    if (status == WEFFT_OK && check->entry.writable)
        cache_write(&check->entry, &record, check->device->cache_bytes);
    return status;
}

/* Collective. Of the ranks that lack a verdict and share a cache, one judges while the others wait.
 */
static wefft_status reach_verdicts(const struct communicator *all, bool lacks_one,
                                   struct check *check)
{
    wefft_status status = WEFFT_OK;
    if (communicator_all(all, !lacks_one)) return WEFFT_OK;
    TRY_MPI(MPI_Comm_split(all->comm, lacks_one ? all->rank : MPI_UNDEFINED, 0, &check->alone));
    if (!lacks_one) return WEFFT_OK;
    cache_lock(&check->entry);
    if (check->afresh || !recall(&check->entry, &check->verdict)) status = judge(check);
    cache_unlock(&check->entry);
    MPI_Comm_free(&check->alone);
    return status;
}

wefft_status verdict_require(wefft_context *context, runtime_opener *open)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct communicator *all = &context->transport.all;
    const struct device_info *info = &context->device.runtime->info;
    char notice[NOTICE_CAPACITY] = "";
    int when = BY_DRIVER;
    TRY(communicator_agree(all, text_read_switch("WEFFT_VERIFY", &when)));
    struct check check = {&context->device, open, .afresh = when == ALWAYS};
    const bool wanted = check.afresh || (when == BY_DRIVER && !info->tested);
    if (wanted) cache_open(key_of(check.device), &check.entry);
    const bool lacks_one = wanted && (check.afresh || !recall(&check.entry, &check.verdict));
    if (lacks_one && !check.afresh)
        text_append(notice, sizeof notice,
                    "the driver of %s is not one that wefft was tested on; checking its results "
                    "first, which may take a minute",
                    info->name);
    TRY(notice_once(all, &said, notice));
    wefft_status status = reach_verdicts(all, lacks_one, &check);
    if (status == WEFFT_OK && *check.verdict.wrong)
        status = FAIL(WEFFT_DEVICE_ERROR,
                      "the driver of %s gives a wrong result for %s, so it cannot be trusted; use "
                      "another driver or version (WEFFT_VERIFY=1 checks again)",
                      info->name, check.verdict.wrong);
    return communicator_agree(all, status);
}
