/* The folder of -o, with a pprof file for each command.  */
#ifndef MLFILT_COMPARE_KEEP_H
#define MLFILT_COMPARE_KEEP_H

#include "base/span.h"

/* Whether FOLDER can take COUNT files, and has none of their names that mlcompare did not write.
   It is made if it is missing.  Reports a failure.  */
bool keep_check(const char *folder, size_t count);
/* Write the file of command NUMBER, from 1, after the same check.  Reports a failure.  */
bool keep_file(const char *folder, size_t number, struct span bytes);
/* Reports a failure.  */
bool write_whole_file(const char *path, struct span bytes);

#endif
