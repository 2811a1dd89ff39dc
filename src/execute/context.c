#include "execute/context.h"

#include <stdlib.h>

#include "base/text.h"
#include "exchange/launcher.h"
#include "exchange/notice.h"
#include "exchange/routes.h"
#include "execute/plan.h"
#include "execute/wisdom_store.h"

/* Collective. */
static wefft_status open_context(wefft_context *context, runtime_opener *open, void *queue)
{
    struct transport *transport = &context->transport;
    struct local_rank local = {0};
    bool fell_back = false;
    wefft_status status = communicator_of_node(&transport->all, &transport->node);
    THEN(status, launcher_local_rank(&transport->node, &local));
    THEN(status, text_read_switch("WEFFT_VERBOSE", &context->verbose));
    THEN(status, text_read_switch("WEFFT_PROFILE", &context->profiles));
    THEN(status, open(queue, local, &fell_back, &context->device.runtime));
    THEN(status, device_configure(&context->device));
    THEN(status, wisdom_store_import_from_environment(context));
    TRY(communicator_agree(&transport->all, status));
    context->profiles = !communicator_all(&transport->all, !context->profiles);
    TRY(notice_fallback(transport, fell_back));
    TRY(notice_idle_gpus(transport));
    return routes_open(transport);
}

wefft_status context_create(MPI_Comm comm, runtime_opener *open, void *queue, wefft_status status,
                            wefft_context **context)
{
    struct communicator all;
    wefft_context *made = NULL;
    wefft_status agreed = communicator_duplicate(comm, &all);
    if (agreed == WEFFT_OK) {
        made = calloc(1, sizeof *made);
        agreed = communicator_agree(&all, made ? status : OUT_OF_HOST_MEMORY());
    }
    if (agreed != WEFFT_OK) {
        free(made);
        communicator_free(&all);
        return agreed;
    }
    made->transport = (struct transport){.device = &made->device, .all = all};
    agreed = open_context(made, open, queue);
    if (agreed == WEFFT_OK)
        *context = made;
    else
        context_destroy(made);
    return agreed;
}

void context_destroy(wefft_context *context)
{
    while (context->plans)
        plan_destroy(context->plans);
    device_drain(&context->device);
    wisdom_store_forget(context);
    host_transfer_close(&context->host_transfer);
    routes_close(&context->transport);
    device_close(&context->device);
    int finalized = 0;
    if (MPI_Finalized(&finalized) == MPI_SUCCESS && !finalized) {
        communicator_free(&context->transport.node);
        communicator_free(&context->transport.all);
    }
    free(context);
}
