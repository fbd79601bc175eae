/* The file of a recording.  */
#ifndef MLFILT_RECORD_OUTPUT_H
#define MLFILT_RECORD_OUTPUT_H

#include "base/writer.h"

/* Whether PATH could and should be written, so that no run is wasted.  It leaves nothing behind
   for the program to see.  Reports a failure.  */
bool output_check(const char *path);
/* Close OUT, from writer_open.  The file that it replaces gets ".old" after its name.  */
void output_close(struct writer *out);

#endif
