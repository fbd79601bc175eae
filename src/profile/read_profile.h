/* From a report of any dialect to a profile.  */
#ifndef MLFILT_PROFILE_READ_PROFILE_H
#define MLFILT_PROFILE_READ_PROFILE_H

#include "profile/report.h"

/* Read a report of any dialect that has samples, and show its symbols to LABELER.  Only
   whole_stacks may be set in *PROFILE.  Reports a failure, which includes finding no samples;
   the profile must still be freed.  */
bool read_profile(struct reader *input, struct labeler *labeler, struct profile *profile);

/* Add the rows of the report's tables to its samples.  On failure its fault is set.  */
bool report_count_tables(struct report *report);

#endif
