/* Starts the program as a traced child, with the signal state that mlrecord was given.  */
#ifndef MLFILT_RECORD_LAUNCH_H
#define MLFILT_RECORD_LAUNCH_H

#include "record/tracer.h"

/* Reports a failure; then nothing has run.  A child that cannot exec says why and
   ends as a shell's would.  */
bool launch(struct tracer *tracer, char **arguments);

#endif
