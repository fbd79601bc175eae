/* perf script's lines, which come by the million and so have a loop of their own.  */
#ifndef MLFILT_FILTER_SAMPLES_H
#define MLFILT_FILTER_SAMPLES_H

#include "base/writer.h"
#include "names/name_cache.h"

struct samples {
    bool in_stack;      /* the line before was a sample's */
    struct buf program; /* the image of inlined frames */
    size_t unnamed;     /* frames since the last that had a name */
};

/* After so many frames of C, it is quicker to search for a cue than to read each line.  */
static inline bool samples_are_plain(const struct samples *samples)
{
    return samples->unnamed >= 1000;
}

/* Take from *LINES, and write, as many as are perf script's.  Gives whether there was one.  */
bool samples_take(struct samples *samples, struct span *lines, struct name_cache *names,
                  struct writer *out);

#endif
