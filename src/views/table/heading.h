/* What stands above and below each of mlreport's tables.  */
#ifndef MLFILT_VIEWS_TABLE_HEADING_H
#define MLFILT_VIEWS_TABLE_HEADING_H

#include "views/table/screen.h"
#include "views/table/write.h"

/* The profile's size, the rule for mine, the split by category or the change, and any advice.  */
void print_report_heading(struct screen *screen, const struct report_view *view);
/* My functions that only one of two profiles has.  */
void print_came_and_went(struct screen *screen, const struct report_view *view);

#endif
