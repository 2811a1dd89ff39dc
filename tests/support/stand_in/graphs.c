/* Graphs, captured in the global mode. */
#include "streams.h"

static _Thread_local int capture_mode;

int cuThreadExchangeStreamCaptureMode(int *mode)
{
    const int before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

int unsafe_call(void)
{
    int code = 0;
    for (struct queue *stream = streams; stream; stream = stream->next) {
        if (!stream->capture || capture_mode == CUDA_STREAM_CAPTURE_MODE_RELAXED) continue;
        stream->spoiled = true;
        code = CAPTURE_UNSUPPORTED;
    }
    return code;
}

int cuStreamIsCapturing(struct queue *stream, int *status)
{
    const bool standard = !stream;
    ENTER_STREAM(stream);
    for (const struct queue *other = streams; other && standard; other = other->next)
        if (other->capture && other->blocks) return CUDA_ERR_STREAM_CAPTURE_IMPLICIT;
    *status = stream->capture != NULL;
    return 0;
}

int cuStreamBeginCapture_v2(struct queue *stream, int mode)
{
    ENTER_STREAM(stream);
    if (mode != 0 || stream->capture) return INVALID_VALUE;
    stream->capture = zeroed(sizeof *stream->capture);
    stream->origin = stream;
    stream->spoiled = false;
    return 0;
}

int cuStreamEndCapture(struct queue *stream, struct cuda_graph **graph)
{
    ENTER_STREAM(stream);
    *graph = stream->capture;
    bool joined = true;
    for (struct queue *member = streams; member; member = member->next) {
        if (member->capture != *graph) continue;
        joined = joined && (member == stream || member->joined == member->captured);
        member->capture = NULL;
        member->joined = member->captured = 0;
    }
    return stream->spoiled ? CAPTURE_INVALIDATED : joined ? 0 : CAPTURE_UNJOINED;
}

int cuGraphInstantiateWithFlags(struct cuda_graph **copy, struct cuda_graph *graph, uint64_t flags)
{
    (void)flags;
    *copy = zeroed(sizeof **copy);
    for (const struct command *command = graph->first; command; command = command->next)
        append(*copy, command, command->data);
    return 0;
}

int cuGraphLaunch(struct cuda_graph *graph, struct queue *stream)
{
    int code = 0;
    for (const struct command *command = graph->first; command && !code; command = command->next)
        code = enqueue_command(stream, command, command->data);
    return code;
}

int cuGraphDestroy(struct cuda_graph *graph)
{
    for (struct command *command = graph->first, *next = NULL; command; command = next) {
        next = command->next;
        free(command);
    }
    free(graph);
    return 0;
}

int cuGraphExecDestroy(struct cuda_graph *graph)
{
    return cuGraphDestroy(graph);
}
