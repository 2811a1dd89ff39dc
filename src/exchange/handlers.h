/* The stages that a segment goes through. Each starts something that the next must wait for. */
#ifndef WEFFT_EXCHANGE_HANDLERS_H
#define WEFFT_EXCHANGE_HANDLERS_H

#include "exchange/backend.h"
#include "exchange/pipeline.h"

typedef void handler(struct pipeline *pipeline, struct request *request);

/* By the kind of lane and by direction. NULL for a stage that starts nothing. */
extern handler *const pipeline_handlers[LANE_KINDS][2][HANDLERS];

/* Makes the request's receipts its messages. */
void handler_await_receipts(struct pipeline *pipeline, struct request *request);

#endif
