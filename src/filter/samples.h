/* perf script's lines, which come by the million and so have a loop of their own.  */
#ifndef MLFILT_FILTER_SAMPLES_H
#define MLFILT_FILTER_SAMPLES_H

#include "base/writer.h"
#include "names/name_cache.h"

struct samples {
    bool in_stack;      /* the line before was a sample's */
    struct buf program; /* the image of inlined frames */
    size_t unnamed;     /* frames since the last that had a name */
    struct cues *cues;  /* for skipping frames; made at first use */
};

/* Take from *LINES, and write, as many as are perf script's.  Gives whether there was one.  */
bool samples_take(struct samples *samples, struct span *lines, struct name_cache *names,
                  struct writer *out);

void samples_free(struct samples *samples);

#endif
