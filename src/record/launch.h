/* Starts the program as a traced child, with the signal state that mlrecord was given.  */
#ifndef MLFILT_RECORD_LAUNCH_H
#define MLFILT_RECORD_LAUNCH_H

#include "record/front.h"

/* Reports a failure and gives -1; then nothing has run.  A child that cannot exec says why and
   ends as a shell's would.  */
pid_t launch(char **arguments, const struct front *front);

#endif
