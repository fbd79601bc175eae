#ifndef MLFILT_REPORT_MERGE_READ_PROFILE_H
#define MLFILT_REPORT_MERGE_READ_PROFILE_H

#include "base/reader.h"
#include "report/merge/labels.h"
#include "report/merge/profile.h"

/* Read a report of any dialect that has samples, and show its symbols to LABELER.  Only
   whole_stacks may be set in *PROFILE.  Reports a failure, which includes finding no samples;
   the profile must still be freed.  */
bool read_profile(struct reader *input, struct labeler *labeler, struct profile *profile);

#endif
