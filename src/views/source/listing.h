/* A file cut into the stretches that are shown and those that are too cold.  */
#ifndef MLFILT_VIEWS_SOURCE_LISTING_H
#define MLFILT_VIEWS_SOURCE_LISTING_H

#include "analysis/annotation.h"

struct view {
    bool whole_files;
    double threshold; /* percent */
    uint32_t context; /* lines round a hot one */
    bool color;
};

struct stretch {
    bool is_cold;
    uint32_t first, last;
    struct span text;
    const struct mark *marks;
    size_t mark_count;
};

struct listing {
    ARRAY(struct stretch) stretches;
};

struct listed_line {
    uint32_t number;
    struct span text;        /* with its ending */
    const struct mark *mark; /* or NULL */
};

/* The caller frees the stretches.  */
struct listing listing_of(const struct annotation *annotation, const struct source_file *file,
                          const struct view *view);
bool stretch_take_line(struct stretch *stretch, struct listed_line *out);
/* For the caller to free.  */
struct amount *stretch_sums(const struct annotation *annotation, const struct stretch *stretch);

#endif
