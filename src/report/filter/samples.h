/* perf script's lines, which come by the million and so have a loop of their own.  */
#ifndef MLFILT_REPORT_FILTER_SAMPLES_H
#define MLFILT_REPORT_FILTER_SAMPLES_H

#include "base/writer.h"
#include "names/namer.h"

struct samples {
    bool in_stack;      /* the line before was a sample's */
    struct buf program; /* the image of inlined frames */
};

/* Take from *LINES, and write, as many as are perf script's.  Gives whether there was one.  */
bool samples_take(struct samples *samples, struct span *lines, struct namer *namer,
                  struct writer *out);

#endif
