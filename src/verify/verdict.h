/* A driver that wefft has not been tested on must first give known answers. */
#ifndef WEFFT_VERIFY_VERDICT_H
#define WEFFT_VERIFY_VERDICT_H

#include "execute/context.h"

/* Collective. Fails if the driver of any rank gets a sample wrong, now or according to the cache.
 * `open` is what has opened the context's runtime. */
wefft_status verdict_require(wefft_context *context, runtime_opener *open);

#endif
