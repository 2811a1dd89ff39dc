#include "exchange/choice.h"

#include "base/text.h"
#include "exchange/direct/proof.h"
#include "exchange/mpi/pointers.h"
#include "exchange/notice.h"
#include "exchange/pipeline.h"
#include "exchange/rings.h"
#include "exchange/shared/shared.h"
#include "exchange/timing.h"

static const char slower[] = "MPI was slower on device memory in a trial";

/* Every function that takes this is collective. */
struct choice {
    struct fabric *fabric;
    const struct settings *settings;
    bool times_routes;                       /* against each other */
    bool times_staging;                      /* against a GPU-aware MPI */
    char why_staged[2][NOTICE_CAPACITY / 2]; /* within a node, and between nodes */
};

static bool any_stages(const struct fabric *fabric, bool off_node)
{
    return !team_all(&fabric->all, !fabric_stages(fabric, off_node));
}

/* Takes the status of proving or timing WAY_POINTERS. Its failure only means staging. */
static wefft_status fall_back(struct choice *choice, bool off_node, wefft_status status)
{
    if (status == WEFFT_OK || status == WEFFT_MPI_ERROR) return status;
    fabric_replace_way(choice->fabric, off_node, WAY_POINTERS, WAY_STAGED);
    text_append(choice->why_staged[off_node], sizeof *choice->why_staged, "%s", error_text());
    return WEFFT_OK;
}

/* ---- Within a node ---- */

static wefft_status try_direct(const struct choice *choice)
{
    struct fabric *fabric = choice->fabric;
    const struct settings *settings = choice->settings;
    const bool allowed = fabric->node.size > 1 && settings->fastest == WEFFT_ROUTE_DIRECT;
    TRY(team_agree(&fabric->all, allowed ? direct_prove(fabric, settings->separate) : WEFFT_OK));
    return choice->times_routes ? timing_in_node(fabric, WAY_STORES) : WEFFT_OK;
}

static wefft_status try_shared(const struct choice *choice)
{
    struct fabric *fabric = choice->fabric;
    const bool allowed = !team_all(&fabric->node, !fabric_stages(fabric, false)) &&
                         choice->settings->fastest != WEFFT_ROUTE_MPI;
    if (team_all(&fabric->all, !allowed)) return WEFFT_OK;
    TRY(shared_open(fabric, allowed));
    return choice->times_routes ? timing_in_node(fabric, WAY_SHARED) : WEFFT_OK;
}

static wefft_status try_mpi_in_node(struct choice *choice)
{
    struct fabric *fabric = choice->fabric;
    if (!any_stages(fabric, false)) return WEFFT_OK;
    wefft_status status = pointers_open(fabric, false, choice->settings->gpu_aware);
    if (choice->times_routes || choice->times_staging)
        THEN(status, timing_in_node(fabric, WAY_POINTERS));
    TRY(fall_back(choice, false, status));
    if (status != WEFFT_OK || !choice->times_staging || !any_stages(fabric, false)) return WEFFT_OK;

    TRY(rings_open(fabric));
    TRY(timing_in_node(fabric, WAY_STAGED));
    text_append(choice->why_staged[false], sizeof *choice->why_staged, "%s", slower);
    return WEFFT_OK;
}

/* ---- Between nodes ---- */

static wefft_status choose_between_nodes(struct choice *choice)
{
    struct fabric *fabric = choice->fabric;
    const int64_t given = choice->settings->packet_bytes;
    double by_pointers = 0, by_staging = 0;
    wefft_status status = pointers_open(fabric, true, choice->settings->gpu_aware);
    if (!given || choice->times_staging)
        THEN(status, timing_between_nodes(fabric, given, &by_pointers));
    TRY(fall_back(choice, true, status));
    if (status == WEFFT_OK && !choice->times_staging) return WEFFT_OK;

    const int64_t packets_by_pointers = fabric->network.packet_bytes;
    fabric_replace_way(fabric, true, WAY_POINTERS, WAY_STAGED);
    TRY(rings_open(fabric));
    if (!given || status == WEFFT_OK) TRY(timing_between_nodes(fabric, given, &by_staging));
    if (status != WEFFT_OK) return WEFFT_OK;
    if (timing_wins(by_staging, by_pointers)) {
        text_append(choice->why_staged[true], sizeof *choice->why_staged, "%s", slower);
    } else {
        fabric_replace_way(fabric, true, WAY_STAGED, WAY_POINTERS);
        fabric->network.packet_bytes = packets_by_pointers;
    }
    return WEFFT_OK;
}

/* ---- What users are told ---- */

static wefft_status report_staging(const struct choice *choice)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct fabric *fabric = choice->fabric;
    const bool off_node = fabric_stages(fabric, true);
    char text[NOTICE_CAPACITY] = "";
    if (team_all(&fabric->all, choice->settings->gpu_aware != 0) && fabric_uses(fabric, WAY_STAGED))
        text_append(text, sizeof text,
                    "messages are staged through the host (WEFFT_GPU_AWARE=0 accepts that); %s",
                    choice->why_staged[off_node]);
    return notice_once(&fabric->all, &said, text);
}

static wefft_status report_host_in_node(const struct fabric *fabric)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    char text[NOTICE_CAPACITY] = "";
    for (int i = 0; i < fabric->node.size && !*text && fabric->site.gpus_only; i++) {
        const struct neighbour *neighbour = &fabric->neighbours[i];
        if (*neighbour->obstacle && way_is_staged((enum way)fabric_link(fabric, i)->way))
            text_append(text, sizeof text,
                        "ranks %d and %d are on one node, but exchange through the host "
                        "(WEFFT_ROUTE=shared accepts that); %s",
                        fabric->all.rank, neighbour->rank, neighbour->obstacle);
    }
    return notice_once(&fabric->all, &said, text);
}

wefft_status choice_of_ways(struct fabric *fabric, const struct settings *settings)
{
    const bool gpus = fabric->site.gpus_only;
    struct choice choice = {fabric, settings, .times_routes = gpus && !settings->route_is_set,
                            .times_staging =
                                !team_all(&fabric->all, settings->gpu_aware == 1) && gpus};
    TRY(team_agree(&fabric->all, pipeline_open(fabric)));
    if (fabric->node.size > 1 && settings->fastest != WEFFT_ROUTE_MPI)
        descriptors_connect(&fabric->node, &fabric->sockets);
    TRY(try_direct(&choice));
    TRY(try_shared(&choice));
    TRY(try_mpi_in_node(&choice));
    timing_keep_fastest(fabric);
    direct_count_peers(fabric);
    if (any_stages(fabric, false)) TRY(rings_open(fabric));
    if (fabric->node.size < fabric->all.size) TRY(choose_between_nodes(&choice));
    TRY(report_host_in_node(fabric));
    return report_staging(&choice);
}
