/* A recording of perf's, read through perf itself.  For input.c.  */
#ifndef MLFILT_READ_PERF_DATA_H
#define MLFILT_READ_PERF_DATA_H

#include "base/reader.h"
#include "builds/map_set.h"

/* READER is open on the recording, and has handed on nothing; it is turned to the text of perf
   script.  PATH is NULL if perf cannot open it by name.  NULL after reporting a failure.  */
struct recording *recording_open(struct reader *reader, const char *path, struct map_set *maps,
                                 bool is_for_filter);
/* False if perf failed before the end, which was reported.  */
bool recording_close(struct recording *recording, struct reader *reader);

#endif
