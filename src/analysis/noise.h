/* Whether a figure has really changed since the base.  */
#ifndef MLFILT_ANALYSIS_NOISE_H
#define MLFILT_ANALYSIS_NOISE_H

#include "analysis/figures.h"

enum change { CHANGE_NOISE, CHANGE_MORE, CHANGE_LESS };

/* A change is noise if it is within this many times its sampling error.  It is 0 if the samples
   were not counted.  */
unsigned noise_errors(const struct figures *figures);
enum change change_of(const struct figures *figures, const struct amount *sums);

/* In weight, and without its sign.  With no base, it is the current weight.  */
static inline uint64_t change_size(const struct figures *figures, const struct amount *sums)
{
    uint64_t base = sums_base(figures, sums).weight;
    return sums->weight > base ? sums->weight - base : base - sums->weight;
}

#endif
