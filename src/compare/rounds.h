/* The order of the runs, and their progress on a terminal.  */
#ifndef MLFILT_COMPARE_ROUNDS_H
#define MLFILT_COMPARE_ROUNDS_H

#include "compare/comparison.h"
#include "compare/launcher.h"

/* Run each command once to warm up, and then for ROUND_COUNT rounds or until an interruption.  Only
   whole rounds are kept.  Gives 0, or the status to exit with after a failure that it reported.  */
int run_rounds(struct comparison *comparison, struct launcher *launcher, size_t round_count);

#endif
