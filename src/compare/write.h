/* mlcompare's three outputs, of a comparison that has been judged.  */
#ifndef MLFILT_COMPARE_WRITE_H
#define MLFILT_COMPARE_WRITE_H

#include "compare/comparison.h"

struct comparison_view {
    const struct comparison *comparison;
    double threshold; /* a row with less, as a percentage of either command, is not shown */
    bool color;
};

typedef void comparison_writer(const struct comparison_view *view, struct writer *out);

comparison_writer write_comparison_text, write_comparison_markdown, write_comparison_json;

#endif
