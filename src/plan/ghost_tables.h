/* What the kernel needs beside a launch's pieces. */
#ifndef WEFFT_PLAN_GHOST_TABLES_H
#define WEFFT_PLAN_GHOST_TABLES_H

#include "plan/schedule/schedule.h"

/* Gives each launch of a halo its work-groups, and the pieces that are added their cores. */
wefft_status ghost_tables_complete(struct schedule *schedule);

#endif
