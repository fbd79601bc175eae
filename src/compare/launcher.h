/* Runs one command at a time under mlrecord.  From launcher_start to launcher_stop, a signal that
   would end this program ends only the run.  */
#ifndef MLFILT_COMPARE_LAUNCHER_H
#define MLFILT_COMPARE_LAUNCHER_H

#include "base/buf.h"

struct launcher {
    char *recorder;
    const char *recording_path, *errors_path;
    unsigned frequency; /* or 0 for mlrecord's own */

    /* Of the last run.  */
    int status;        /* as wait gives it */
    struct buf errors; /* the end of its standard error, with mlrecord's lines */
};

/* Reports a failure.  */
bool launcher_start(struct launcher *launcher);
/* Whether COMMAND succeeded.  If so, and RECORDING is not NULL, that gets its pprof file.  */
bool launcher_run(struct launcher *launcher, const char *command, struct buf *recording);
/* Report that the last run, of COMMAND, failed, and give the status to exit with.  */
int launcher_report_failure(const struct launcher *launcher, const char *command);
/* Pass on what mlrecord had to say of the last run, other than its closing line.  */
void launcher_tell_warnings(const struct launcher *launcher);
/* The signal that came since the start, or 0.  */
int launcher_interruption(void);
void launcher_stop(struct launcher *launcher);

#endif
