#include "exchange/choice.h"

#include "base/text.h"
#include "exchange/direct/proof.h"
#include "exchange/mpi/pointers.h"
#include "exchange/nccl/method.h"
#include "exchange/notice.h"
#include "exchange/pipeline.h"
#include "exchange/proof.h"
#include "exchange/rings.h"
#include "exchange/shared/shared.h"
#include "exchange/timing.h"

static const char slower[] = "MPI was slower on device memory in a trial";

/* Every function that takes this is collective. */
struct choice {
    struct transport *transport;
    const struct settings *settings;
    bool times_routes;                       /* against each other */
    bool times_staging;                      /* against a GPU-aware MPI */
    char why_staged[2][NOTICE_CAPACITY / 2]; /* within a node, and between nodes */
    char why_no_nccl[NOTICE_CAPACITY / 2];   /* once it has been tried in vain */
};

static bool any_stages(const struct transport *transport, bool off_node)
{
    return !communicator_all(&transport->all, !transport_stages(transport, off_node));
}

/* Takes the status of proving or timing METHOD_POINTERS. Its failure only means staging. */
static wefft_status fall_back(struct choice *choice, bool off_node, wefft_status status)
{
    if (status == WEFFT_OK || status == WEFFT_MPI_ERROR) return status;
    transport_replace_method(choice->transport, off_node, METHOD_POINTERS, METHOD_STAGED);
    text_append(choice->why_staged[off_node], sizeof *choice->why_staged, "%s", error_text());
    return WEFFT_OK;
}

/* Takes the status of opening, proving or timing NCCL. Its failure only leaves the pairs to MPI. */
static wefft_status do_without_nccl(struct choice *choice, bool off_node, wefft_status status)
{
    if (status == WEFFT_OK || status == WEFFT_MPI_ERROR) return status;
    transport_replace_method(choice->transport, off_node, METHOD_NCCL, METHOD_STAGED);
    if (!*choice->why_no_nccl)
        text_append(choice->why_no_nccl, sizeof choice->why_no_nccl, "%s", error_text());
    return WEFFT_OK;
}

static wefft_status prove_nccl(const struct choice *choice, bool off_node)
{
    struct transport *transport = choice->transport;
    if (*choice->why_no_nccl) return WEFFT_UNSUPPORTED;
    if (!transport->nccl_queue) TRY(nccl_method_open(transport));
    return proof_of_method(transport, off_node, METHOD_NCCL);
}

/* ---- Within a node ---- */

static wefft_status try_direct(const struct choice *choice)
{
    struct transport *transport = choice->transport;
    const struct settings *settings = choice->settings;
    const bool allowed = transport->node.size > 1 && settings->fastest == WEFFT_ROUTE_DIRECT;
    TRY(communicator_agree(&transport->all,
                           allowed ? direct_prove(transport, settings->separate) : WEFFT_OK));
    const bool timed = choice->times_routes && settings->nccl != 1;
    return timed ? timing_in_node(transport, METHOD_STORES) : WEFFT_OK;
}

/* WEFFT_ROUTE names the route that is wanted, so then NCCL must be asked for too. */
static wefft_status try_nccl_in_node(struct choice *choice)
{
    struct transport *transport = choice->transport;
    const int setting = choice->settings->nccl;
    if (setting == 0 || (setting == NOT_SET && !choice->times_routes) ||
        !any_stages(transport, false))
        return WEFFT_OK;
    wefft_status status = prove_nccl(choice, false);
    if (setting == NOT_SET) THEN(status, timing_in_node(transport, METHOD_NCCL));
    return do_without_nccl(choice, false, status);
}

static wefft_status try_shared(const struct choice *choice)
{
    struct transport *transport = choice->transport;
    const bool allowed = !communicator_all(&transport->node, !transport_stages(transport, false)) &&
                         choice->settings->fastest != WEFFT_ROUTE_MPI;
    if (communicator_all(&transport->all, !allowed)) return WEFFT_OK;
    TRY(shared_open(transport, allowed));
    return choice->times_routes ? timing_in_node(transport, METHOD_SHARED) : WEFFT_OK;
}

static wefft_status try_mpi_in_node(struct choice *choice)
{
    struct transport *transport = choice->transport;
    if (!any_stages(transport, false)) return WEFFT_OK;
    wefft_status status = pointers_open(transport, false, choice->settings->gpu_aware);
    if (choice->times_routes || choice->times_staging)
        THEN(status, timing_in_node(transport, METHOD_POINTERS));
    TRY(fall_back(choice, false, status));
    if (status != WEFFT_OK || !choice->times_staging || !any_stages(transport, false))
        return WEFFT_OK;

    TRY(rings_open(transport));
    TRY(timing_in_node(transport, METHOD_STAGED));
    text_append(choice->why_staged[false], sizeof *choice->why_staged, "%s", slower);
    return WEFFT_OK;
}

/* ---- Between nodes ---- */

/* The fastest method so far. Its time is 0 if there is none yet. */
struct leader {
    enum method method;
    double seconds;
    int64_t packet_bytes;
};

/* Times the method that the pairs have now, and stages them again for the next trial. */
static wefft_status compete(const struct choice *choice, enum method method, struct leader *leader)
{
    struct transport *transport = choice->transport;
    double seconds = 0;
    TRY(timing_between_nodes(
        transport, method == METHOD_NCCL ? GPU_CHUNK_BYTES : choice->settings->packet_bytes,
        &seconds));
    if (leader->seconds == 0 || timing_wins(seconds, leader->seconds))
        *leader = (struct leader){method, seconds, transport->network.packet_bytes};
    transport_replace_method(transport, true, method, METHOD_STAGED);
    return WEFFT_OK;
}

static wefft_status try_nccl_between_nodes(struct choice *choice, struct leader *leader)
{
    const int setting = choice->settings->nccl;
    if (setting == 0 || (setting == NOT_SET && !choice->times_staging)) return WEFFT_OK;
    wefft_status status = prove_nccl(choice, true);
    if (setting == NOT_SET) THEN(status, compete(choice, METHOD_NCCL, leader));
    return do_without_nccl(choice, true, status);
}

static wefft_status choose_between_nodes(struct choice *choice)
{
    struct transport *transport = choice->transport;
    const bool sizes_packets = !choice->settings->packet_bytes;
    struct leader leader = {METHOD_STAGED, .packet_bytes = GPU_CHUNK_BYTES};
    TRY(try_nccl_between_nodes(choice, &leader));
    if (!any_stages(transport, true)) return WEFFT_OK;

    wefft_status status = pointers_open(transport, true, choice->settings->gpu_aware);
    if (status == WEFFT_OK && !sizes_packets && !choice->times_staging) return WEFFT_OK;
    THEN(status, compete(choice, METHOD_POINTERS, &leader));
    TRY(fall_back(choice, true, status));
    if (status != WEFFT_OK || choice->times_staging) {
        TRY(rings_open(transport));
        if (sizes_packets || leader.seconds > 0) TRY(compete(choice, METHOD_STAGED, &leader));
    }
    if (status == WEFFT_OK)
        text_append(choice->why_staged[true], sizeof *choice->why_staged, "%s", slower);
    transport_replace_method(transport, true, METHOD_STAGED, leader.method);
    transport->network.packet_bytes = leader.packet_bytes;
    return WEFFT_OK;
}

/* ---- What users are told ---- */

static wefft_status report_staging(const struct choice *choice)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct transport *transport = choice->transport;
    const bool off_node = transport_stages(transport, true);
    char text[NOTICE_CAPACITY] = "";
    if (communicator_all(&transport->all, choice->settings->gpu_aware != 0) &&
        transport_uses(transport, METHOD_STAGED))
        text_append(text, sizeof text,
                    "messages are staged through the host (WEFFT_GPU_AWARE=0 accepts that); %s",
                    choice->why_staged[off_node]);
    if (*text && *choice->why_no_nccl && choice->settings->nccl == NOT_SET)
        text_append(text, sizeof text, "; NCCL is not used (%s)", choice->why_no_nccl);
    return notice_once(&transport->all, &said, text);
}

static wefft_status report_missing_nccl(const struct choice *choice)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    char text[NOTICE_CAPACITY] = "";
    if (choice->settings->nccl == 1 && *choice->why_no_nccl)
        text_append(text, sizeof text, "WEFFT_NCCL is 1, but NCCL is not used; %s",
                    choice->why_no_nccl);
    return notice_once(&choice->transport->all, &said, text);
}

static wefft_status report_host_in_node(const struct transport *transport)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    char text[NOTICE_CAPACITY] = "";
    for (int i = 0; i < transport->node.size && !*text && transport->rank_context.gpus_only; i++) {
        const struct neighbour *neighbour = &transport->neighbours[i];
        if (*neighbour->obstacle &&
            method_is_staged((enum method)transport_link(transport, i)->method))
            text_append(text, sizeof text,
                        "ranks %d and %d are on one node, but exchange through the host "
                        "(WEFFT_ROUTE=shared accepts that); %s",
                        transport->all.rank, neighbour->rank, neighbour->obstacle);
    }
    return notice_once(&transport->all, &said, text);
}

wefft_status choice_of_methods(struct transport *transport, const struct settings *settings)
{
    const bool gpus = transport->rank_context.gpus_only;
    struct choice choice = {
        transport, settings, .times_routes = gpus && !settings->route_is_set,
        .times_staging = !communicator_all(&transport->all, settings->gpu_aware == 1) && gpus};
    TRY(communicator_agree(&transport->all, pipeline_open(transport)));
    if (transport->node.size > 1 && settings->fastest != WEFFT_ROUTE_MPI)
        descriptors_connect(&transport->node, &transport->sockets);
    TRY(try_direct(&choice));
    TRY(try_nccl_in_node(&choice));
    TRY(try_shared(&choice));
    TRY(try_mpi_in_node(&choice));
    timing_keep_fastest(transport);
    direct_count_peers(transport);
    if (any_stages(transport, false)) TRY(rings_open(transport));
    if (transport->node.size < transport->all.size) TRY(choose_between_nodes(&choice));
    if (communicator_all(&transport->all, !transport_uses(transport, METHOD_NCCL)))
        nccl_method_close(transport);
    TRY(report_missing_nccl(&choice));
    TRY(report_host_in_node(transport));
    return report_staging(&choice);
}
