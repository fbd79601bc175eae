/* What the targets share.  */
#ifndef MLFILT_TESTS_FUZZ_SUPPORT_H
#define MLFILT_TESTS_FUZZ_SUPPORT_H

#include "base/writer.h"
#include "profile/profile.h"

/* A writer whose output is lost.  Free its buffer, and do not close it.  */
struct writer null_writer(void);
/* Write one of the views of mlreport and mlannotate, which CHOICE picks.  PROFILE is named, with
   categories, and expanded.  */
void write_some_view(struct profile *profile, uint32_t event, size_t choice);

#endif
