/* A file cut into the passages that are shown and those that are too cold.  */
#ifndef MLFILT_VIEWS_SOURCE_LISTING_H
#define MLFILT_VIEWS_SOURCE_LISTING_H

#include "analysis/annotation.h"

struct source_view {
    bool whole_files;
    double threshold; /* percent */
    uint32_t context; /* lines round a hot one */
    bool color;
    bool starts_folded; /* the page's flame graph */
};

struct passage {
    bool is_cold;
    uint32_t first, last;
    struct span text;
    struct mark *const *marks;
    size_t mark_count;
};

struct listing {
    ARRAY(struct passage) passages;
};

struct listed_line {
    uint32_t number;
    struct span text;        /* with its ending */
    const struct mark *mark; /* or NULL */
};

/* The caller frees the passages.  */
struct listing listing_of(const struct figures *figures, const struct source_file *file,
                          const struct source_view *view);
bool passage_take_line(struct passage *passage, struct listed_line *out);
struct amount *passage_sums(const struct figures *figures, const struct passage *passage);

#endif
