/* The three steps that make an annotation, in their order.  */
#ifndef MLFILT_ANALYSIS_STEPS_H
#define MLFILT_ANALYSIS_STEPS_H

#include "analysis/annotation.h"

/* collect.c: fill in the events, functions, categories, references and parts of an ANNOTATION that
   has only its first three fields.  The figures' event becomes the first.  */
void collect_samples(struct annotation *annotation);
/* place.c: find the sources, see which parts they can show, add up and sort.  Warns once of each
   file that is missing, newer than its program, or too short.  */
void place_samples(struct annotation *annotation, struct finder *finder);
/* marks.c: gather the parts and the functions' totals by line.  */
void mark_lines(struct annotation *annotation);

/* line_costs.c, for mark_lines: give the marks their costs, and mark the other lines that have
 * some.  */
void cost_lines(struct annotation *annotation);

#endif
