/* --gc: one command becomes several, each with a setting of its collector.  */
#ifndef MLFILT_COMPARE_SETTINGS_H
#define MLFILT_COMPARE_SETTINGS_H

#include "compare/comparison.h"
#include "compare/launcher.h"

/* No more commands than this come of one.  */
size_t most_settings(void);
/* Add them for the one command of COMPARISON, of which RECORDING is a run.  A further run shows
   which settings the program heeds.  Reports a failure.  */
bool add_settings(struct comparison *comparison, struct launcher *launcher, struct span recording);

#endif
