/* How a name is written: NAME [FILE:LINE] {ORIGINAL}.  */
#ifndef MLFILT_NAMES_SPELLING_H
#define MLFILT_NAMES_SPELLING_H

#include "names/resolver.h"

struct spelling {
    bool keep_original, no_location;
};

enum style {
    STYLE_TEXT,
    /* For stacks, which later stages add up by name: one function has one spelling, two never
       share one, and FlameGraph's scripts keep it whole.  */
    STYLE_FRAME,
};

/* ORIGINAL is added if it is not empty.  */
void spell(struct buf *out, const struct name *name, struct span original, enum style style,
           const struct spelling *spelling);
void spell_original(struct buf *out, struct span original);
/* Add text that names no ML function as a frame.  */
void spell_plain_frame(struct buf *out, struct span text);

#endif
