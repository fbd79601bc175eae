/* The three steps that make an annotation, in their order.  */
#ifndef MLFILT_ANNOTATE_STEPS_H
#define MLFILT_ANNOTATE_STEPS_H

#include "annotate/find_source.h"

/* collect.c: fill in the events, functions, categories, references and parts of an ANNOTATION that
   is all zeros.  MAIN_EVENT becomes the first.  It borrows from the named PROFILE.  */
void collect_samples(struct annotation *annotation, const struct profile *profile,
                     uint32_t main_event);
/* place.c: find the sources, see which parts they can show, add up and sort.  Warns once of each
   file that is missing, newer than its program, or too short.  */
void place_samples(struct annotation *annotation, struct finder *finder);
/* marks.c: gather the parts and the functions' totals by line.  */
void mark_lines(struct annotation *annotation);

#endif
