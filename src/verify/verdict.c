#include "verify/verdict.h"

#include <stdlib.h>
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
    const struct binary found = cache_read(entry);
    const bool known = found.bytes && found.size == sizeof *verdict;
    if (known) memcpy(verdict, found.bytes, sizeof *verdict);
    free(found.bytes);
    return known;
}

/* The samples run on this rank alone, on the same queue. */
static wefft_status judge(const struct runtime *runtime, runtime_opener *open,
                          struct verdict *verdict)
{
    wefft_context *alone = NULL;
    wefft_status status = WEFFT_OK;
    TRY(context_create(MPI_COMM_SELF, open, runtime->queue, WEFFT_OK, &alone));
    alone->verbose = 0;
    for (const struct sample *next = samples; next->name && !*verdict->wrong; next++) {
        struct sample sample = *next;
        bool wrong = false;
        if (!runtime->info.has_double) sample.problem.precision = WEFFT_F32;
        status = known_answer_check(alone, &sample, &wrong);
        if (status != WEFFT_OK) {
            status = FAIL(status, "checking the driver with %s: %s", sample.name, error_text());
            break;
        }
        if (wrong) text_append(verdict->wrong, sizeof verdict->wrong, "%s", sample.name);
    }
    context_destroy(alone);
    return status;
}

/* One rank judges while the others that share its cache wait. A failure to reach a verdict is not
 * recorded, since its cause may pass. */
static wefft_status reach_verdict(const struct device *device, runtime_opener *open, bool afresh,
                                  struct cache_entry *entry, struct verdict *verdict)
{
    wefft_status status = WEFFT_OK;
    cache_lock(entry);
    if (afresh || !recall(entry, verdict)) {
        status = judge(device->runtime, open, verdict);
        if (status == WEFFT_OK && entry->writable)
            cache_write(entry, &(struct binary){(unsigned char *)verdict, sizeof *verdict},
                        device->cache_bytes);
    }
    cache_unlock(entry);
    return status;
}

wefft_status verdict_require(wefft_context *context, runtime_opener *open)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct team *all = &context->fabric.all;
    const struct device_info *info = &context->device.runtime->info;
    struct verdict verdict = {0};
    struct cache_entry entry;
    char notice[NOTICE_CAPACITY] = "";
    int when = BY_DRIVER;
    wefft_status status = text_read_switch("WEFFT_VERIFY", &when);
    const bool wanted = status == WEFFT_OK && (when == BY_DRIVER ? !info->tested : when == ALWAYS);
    if (wanted) cache_open(key_of(&context->device), &entry);
    const bool runs = wanted && (when == ALWAYS || !recall(&entry, &verdict));
    if (runs && when == BY_DRIVER)
        text_append(notice, sizeof notice,
                    "the driver of %s is not one that wefft was tested on; checking its results "
                    "first, which may take a minute",
                    info->name);
    TRY(notice_once(all, &said, notice));
    if (runs) status = reach_verdict(&context->device, open, when == ALWAYS, &entry, &verdict);
    if (status == WEFFT_OK && *verdict.wrong)
        status = FAIL(WEFFT_DEVICE_ERROR,
                      "the driver of %s gives a wrong result for %s, so it cannot be trusted; use "
                      "another driver or version (WEFFT_VERIFY=1 checks again)",
                      info->name, verdict.wrong);
    return team_agree(all, status);
}
