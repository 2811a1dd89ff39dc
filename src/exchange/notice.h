/* Warnings that a job runs far slower than it could. All of these calls are collective. */
#ifndef WEFFT_EXCHANGE_NOTICE_H
#define WEFFT_EXCHANGE_NOTICE_H

#include <stdatomic.h>

#include "exchange/transport.h"

enum { NOTICE_CAPACITY = 512 };

/* Of the ranks that have a `text`, the lowest prints it on stderr. It does so once in the life of
 * its process, for which the caller keeps `said`. */
wefft_status notice_once(const struct communicator *all, atomic_flag *said, const char *text);

/* Some ranks run on a CPU, although nobody has asked for that. */
wefft_status notice_fallback(const struct transport *transport, bool fell_back);

/* Ranks share a GPU while another of their node is idle. */
wefft_status notice_idle_gpus(const struct transport *transport);

#endif
