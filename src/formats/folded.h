/* Folded stacks: "outer;inner COUNT", with a second count if they are differential.  */
#ifndef MLFILT_FORMATS_FOLDED_H
#define MLFILT_FORMATS_FOLDED_H

#include "base/span.h"

struct folded_line {
    struct span frames, count;
    bool differential;
};

bool folded_read(struct span text, struct folded_line *out);
/* Take the next frame, outermost first, without an offset or a mark such as "_[k]".  *MARK is
   the mark's letter, or 0.  */
struct span folded_take_frame(struct span *frames, int *mark);

#endif
