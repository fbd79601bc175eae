/* What mlrecord says when the recording is saved.  */
#ifndef MLFILT_RECORD_CLOSING_H
#define MLFILT_RECORD_CLOSING_H

#include "record/tracer.h"

/* The recording's notes, the signal that ended the program, and then one line with the samples and
   the next command.  */
void say_closing_lines(const struct tracer *tracer, const char *output);

#endif
