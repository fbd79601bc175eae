/* The search that lets most text go by unread.  A cue is a few bytes that every symbol, heading
   or row worth a look contains; a line without one is copied as it is.  */
#ifndef MLFILT_FILTER_CUES_H
#define MLFILT_FILTER_CUES_H

#include "base/span.h"

enum { CUE_LENGTH = 4 };

struct cues {
    /* For each position in a cue and each byte, a bit for every cue that allows it there.  */
    uint32_t allowed[CUE_LENGTH][256];
    /* The same folded to eight bits, for each half of a byte.  */
    uint8_t low[CUE_LENGTH][16], high[CUE_LENGTH][16];
    bool vectorised;
};

void cues_init(struct cues *cues);
/* The position of the first cue in TEXT, or its length.  */
size_t cues_find(const struct cues *cues, struct span text);
/* The same on any processor.  */
size_t cues_find_portable(const struct cues *cues, struct span text);

#endif
