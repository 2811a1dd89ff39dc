/* Faults, from outside the library. A program that links fault.c has the linker put a wrapper
 * between the library and each call that can fail or that makes something to be given back. */
#ifndef TESTS_FAULT_H
#define TESTS_FAULT_H

#include <wefft.h>

struct fault {
    int64_t turn;     /* which call fails, from 1; 0 for none */
    const char *only; /* if set, count only the calls whose names start like this */
    bool lasting;     /* whether all that count fail from then on, as on a device that has died */
    bool interrupted; /* a call that can say so blames a signal */
};

void fault_arm(struct fault fault);

/* Returns the name of the first call that was made to fail, or NULL. */
const char *fault_disarm(void);

/* How many calls have counted since the last fault_arm. */
int64_t fault_count(void);

/* Makes devices give this answer to one question, until `value` is NULL. */
void fault_pretend(cl_device_info question, const void *value, size_t size);

/* How many allocations, mappings, descriptors, communicators and references to OpenCL objects are
 * held. Giving back what is not held ends the job. */
int64_t fault_held(void);

/* The name of the call that made the newest of those, descriptors apart. */
const char *fault_newest(void);

/* Whether no more than `most` are held. Allows the driver's threads a moment to catch up. */
bool fault_settles_at(int64_t most);

#endif
