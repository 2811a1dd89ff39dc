/* Running one sample, and comparing what comes out with the definition. */
#ifndef WEFFT_VERIFY_KNOWN_ANSWER_H
#define WEFFT_VERIFY_KNOWN_ANSWER_H

#include "verify/samples.h"

/* On a context of one rank. Sets `wrong` if a result is; that is no failure of the call. */
wefft_status known_answer_check(wefft_context *context, const struct sample *sample, bool *wrong);

#endif
