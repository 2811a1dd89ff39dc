#include "contenders.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tool/arrays.h"

static const struct peer *const peers[] = {&peer_wefft, &peer_wefft_cuda,
#ifdef HAVE_CUDA_PEERS
                                           &peer_cufft,
#endif
#ifdef HAVE_VKFFT
                                           &peer_vkfft,
#endif
#ifdef HAVE_CLFFT
                                           &peer_clfft,
#endif
#ifdef HAVE_FFTW_MPI
                                           &peer_fftw,
#endif
                                           &peer_copy,  NULL};

_Noreturn void quit(const char *subject, const char *complaint)
{
    fprintf(stderr, "compare: %s: %s\n", subject, complaint);
    exit(EXIT_FAILURE);
}

/* NULL if it cannot be made. */
static wefft_context *plain_context(struct contenders *contenders, const struct peer *peer)
{
    const wefft_runtime runtime = peer->memory->runtime;
    wefft_context **context = &contenders->plain[runtime];
    if (!*context && arrays_open_context(runtime, context) != WEFFT_OK) *context = NULL;
    return *context;
}

static struct contender *add(struct contenders *contenders, const struct peer *peer)
{
    if (contenders->count == MOST_CONTENDERS) quit(peer->name, "one contender too many");
    struct contender *contender = &contenders->at[contenders->count++];
    *contender = (struct contender){.peer = peer, .context = plain_context(contenders, peer)};
    if (!contender->context) quit(peer->name, wefft_error_message());
    snprintf(contender->name, sizeof contender->name, "%s", peer->name);
    return contender;
}

static void add_named(struct contenders *contenders, const char *name, size_t length)
{
    const struct peer *const *peer = peers;
    while (*peer && strncasecmp(name, (*peer)->name, length) != 0)
        peer++;
    if (!*peer) quit(name, "this build has no such peer");
    add(contenders, *peer);
}

/* The GPU need not be one that CUDA knows. */
static void add_suited(struct contenders *contenders)
{
    int ranks = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool cpu = context_is_on_cpu(add(contenders, peers[0])->context);
    for (const struct peer *const *peer = peers + 1; *peer; peer++) {
        if (!((*peer)->device & (cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU))) continue;
        if (!(*peer)->distributed && ranks > 1) continue;
        if (plain_context(contenders, *peer))
            add(contenders, *peer);
        else
            fprintf(stderr, "compare: %s is left out: %s\n", (*peer)->name, wefft_error_message());
    }
}

void contenders_add_peers(struct contenders *contenders, const char *names)
{
    if (!names) add_suited(contenders);
    for (const char *name = names; name && *name; name += strspn(name, ",")) {
        add_named(contenders, name, strcspn(name, ","));
        name += strcspn(name, ",");
    }
    if (contenders->count == 0) quit("--peers", "names nobody");
}

/* With the contender's settings, and then any others. A context reads its tuning when it is made.
 * Those of one runtime share its queue or stream. */
static wefft_context *tuned_context(const struct contender *contender, const char *more)
{
    const char *job = getenv("WEFFT_TUNING");
    char *before = strdup(job ? job : ""), *settings = NULL;
    const char *own = contender->tuning ? contender->tuning : before;
    wefft_context *context = NULL;
    if (!before || asprintf(&settings, "%s%s%s", own, *own && *more ? "," : "", more) < 0)
        quit(contender->name, "out of memory");
    setenv("WEFFT_TUNING", settings, 1);
    if (wefft_context_create_on(MPI_COMM_WORLD, contender->peer->memory->runtime,
                                wefft_context_queue(contender->context), &context) != WEFFT_OK)
        quit(settings, wefft_error_message());
    setenv("WEFFT_TUNING", before, 1);
    free(settings);
    free(before);
    return context;
}

/* One that measures has a context of its own too, or the others would follow its wisdom. */
void contenders_add_tuning(struct contenders *contenders, const char *tuning)
{
    const struct peer *peer = &peer_wefft;
    for (size_t i = contenders->count; i-- > 0;)
        if (peer_is_wefft(contenders->at[i].peer)) peer = contenders->at[i].peer;
    struct contender *contender = add(contenders, peer);
    if (snprintf(contender->name, LABEL_SIZE, "%s %s", peer->name, tuning) >= LABEL_SIZE)
        quit(tuning, "too long");
    contender->measure = strcmp(tuning, "measure") == 0;
    contender->tuning = contender->measure ? NULL : tuning;
    contender->context = tuned_context(contender, "");
}

wefft_context *contender_open(const struct contender *contender, const char *tuning)
{
    return tuning && peer_is_wefft(contender->peer) ? tuned_context(contender, tuning)
                                                    : contender->context;
}

void contender_close(const struct contender *contender, wefft_context *context)
{
    if (context != contender->context) wefft_context_destroy(context);
}

void contenders_close(struct contenders *contenders)
{
    for (const struct contender *at = contenders->at; at < contenders->at + contenders->count; at++)
        if (at->context != contenders->plain[at->peer->memory->runtime])
            wefft_context_destroy(at->context);
    for (wefft_runtime runtime = WEFFT_OPENCL; runtime <= WEFFT_CUDA; runtime++)
        if (contenders->plain[runtime]) wefft_context_destroy(contenders->plain[runtime]);
}
