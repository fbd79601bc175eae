/* The events of mlrecord --heap, which one table shows side by side.  */
#ifndef MLFILT_ANALYSIS_HEAP_H
#define MLFILT_ANALYSIS_HEAP_H

#include "analysis/figures.h"

enum heap_column { HEAP_ALLOCATED, HEAP_PROMOTED, HEAP_PEAK, HEAP_AT_END, HEAP_COLUMNS };

/* Whether the main event is one of them, in a recording of ours.  With a base, a heap recording is
   shown as any other, by its main event.  */
bool figures_show_heap(const struct figures *figures);
/* Add the others to the figures.  */
void add_heap_events(struct figures *figures);
/* The series of COLUMN, or NO_ID if the figures lack it.  */
uint32_t heap_series(const struct figures *figures, enum heap_column column);

#endif
