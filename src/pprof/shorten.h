/* pprof's format repeats every frame in every sample, so a deep recursion would make a file that no
   tool can open.  Such a stack is shortened for other tools: it loses the turns of a cycle that add
   no new call.  It keeps every location and every call, and the order in which they first come, so
   self, total, charged and callers' figures stay exact.  All zeros is a fresh shortener.  */
#ifndef MLFILT_PPROF_SHORTEN_H
#define MLFILT_PPROF_SHORTEN_H

#include "base/intern.h"

struct shortener {
    ARRAY(uint32_t) stack; /* the result, from the innermost */
    ARRAY(struct location_seen) seen;
    uint32_t stack_number;
};

void shorten(struct shortener *shortener, const uint32_t *locations, size_t depth);
void shortener_free(struct shortener *shortener);

#endif
