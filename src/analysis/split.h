/* What a sample was spent on, and so a row's charged samples, or all of them.  */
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

/* What a thread's time went to.  At the barrier, it waits for other domains to stop or to collect.
 */
enum effort {
    EFFORT_WORK,
    EFFORT_COLLECTOR,
    EFFORT_BARRIER,
    EFFORT_WAITING,
    EFFORT_IDLE,
    EFFORT_NOT_SAMPLED,
    EFFORT_COUNT
};

enum effort effort_of(enum category_kind kind);

struct efforts {
    uint64_t of[EFFORT_COUNT];
};

struct efforts efforts_of(const struct spending *spendings);

/* Set VISIT's category, and the frames that it covers.  figures_visit calls it.  */
void find_sample_category(const struct figures *figures, struct visit *visit);

#endif
