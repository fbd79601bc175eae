/* What mlreport makes of finished figures.  */
#ifndef MLFILT_VIEWS_TABLE_WRITE_H
#define MLFILT_VIEWS_TABLE_WRITE_H

#include "analysis/calls.h"
#include "base/writer.h"

struct report_view {
    const struct figures *figures;
    struct span mine_rule;
    /* With --callers: a flag for each row that was asked for, and their calls.  Else NULL.  */
    const bool *chosen;
    const struct calls *calls;
    const struct call_tree *tree; /* with --tree; else NULL */

    /* For text.  */
    double threshold;
    double focused_percent; /* of the profile that --focus left, or 0 */
    size_t width, height;   /* 0 for no bound */
    bool color;
};

typedef void report_writer(const struct report_view *view, struct writer *out);

report_writer write_report_text, write_report_json, write_report_csv;

#endif
