/* The last step: gather the parts and the functions' totals by line.  */
#ifndef MLFILT_ANNOTATE_MARKS_H
#define MLFILT_ANNOTATE_MARKS_H

#include "annotate/annotation.h"

void mark_lines(struct annotation *annotation);

#endif
