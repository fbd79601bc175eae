/* The second step: find the sources, see which parts they can show, add up and sort.  */
#ifndef MLFILT_ANNOTATE_PLACE_H
#define MLFILT_ANNOTATE_PLACE_H

#include "annotate/find_source.h"

/* Warns once of each file that is missing, newer than its program, or too short.  */
void place_samples(struct annotation *annotation, struct finder *finder);

#endif
