/* What a row's charged samples, or all samples, were spent on.  */
#ifndef MLFILT_ANALYSIS_SPLIT_H
#define MLFILT_ANALYSIS_SPLIT_H

#include "analysis/figures.h"

struct split_part {
    struct span name;
    enum category_kind kind;
    uint64_t weight;
};

/* The samples outside my own code by category, with the whole collector as one part.  */
struct split {
    ARRAY(struct split_part) parts; /* hottest first */
    uint64_t mine;
    uint64_t of_kind[CATEGORY_KIND_COUNT];
};

/* The caller frees the parts.  */
struct split split_of(const struct spending *spendings);
/* The sums of all the collector's categories.  */
struct amount *collector_sums(const struct figures *figures);

#endif
