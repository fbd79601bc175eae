/* The search that lets most text go by unread.  A cue is a few bytes that a symbol, heading or row
   must contain to be worth a look.  Start with all zeros, add the lists, and then search.  */
#ifndef MLFILT_BASE_CUES_H
#define MLFILT_BASE_CUES_H

#include "base/span.h"

enum { CUE_LENGTH = 4, CUE_BUCKETS = 8, MOST_CUES = 64 };

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The bytes allowed at each position.  NULL allows any, and comes only last.  A newline can only
   end a cue, which so lies within a line.  A list ends with {0}.  */
struct cue {
    const char *bytes[CUE_LENGTH];
};

/* For one position: a bit for each low half of a byte that is allowed, and for each high half.  */
struct halves {
    unsigned low, high;
};

struct cues {
    /* For each position in a cue and each byte, a bit for every cue that allows it there.  */
    uint64_t allowed[CUE_LENGTH][256];
    unsigned count;
    /* The same folded to a bit for each bucket of cues, for each half of a byte.  */
    uint8_t low[CUE_LENGTH][16], high[CUE_LENGTH][16];
    struct halves buckets[CUE_BUCKETS][CUE_LENGTH];
    bool vectorised;
};

/* LIST may be NULL.  */
void cues_add(struct cues *cues, const struct cue *list);
/* The position of the first cue in TEXT, or its length.  */
size_t cues_find(const struct cues *cues, struct span text);
/* The same on any processor.  */
size_t cues_find_portable(const struct cues *cues, struct span text);
/* Take the whole lines before the first that has a cue.  */
struct span cues_skip_lines(const struct cues *cues, struct span *lines);

#endif
